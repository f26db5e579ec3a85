"""Storing pulled submissions. A student's answers are always those of one attempt."""

from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from essaygrade.analysis.api import request_analysis
from essaygrade.answers.api import lock_assessment, withdraw_answers
from essaygrade.answers.comparison import Stored, compare
from essaygrade.answers.models import Answer, Assessment, Question
from essaygrade.answers.readers.questions import QuestionDraft
from essaygrade.answers.records import AnswerRecord, ClassRecords, QuestionRecord, StudentRecord
from essaygrade.core.wording import grouped
from essaygrade.grading.uploads.importing import graded_changes, import_class
from lti.lms.connector import Pull, Response, Work
from lti.lms.gradebook import rounded
from lti.models import Source, Submission
from lti.pull.authors import Authors, Placed
from lti.pull.link_upload import adopt_maximums, require_same_work
from lti.pull.question_matching import recognised_keys


class Intake:
    def __init__(self, source: Source, pull: Pull) -> None:
        self._source, self._pull = source, pull
        present = source.assessment.questions.values_list("key", flat=True)
        self._skipped = set(source.assessment.skipped_questions) - set(present)
        self._new = self._replaced = 0
        self.withheld: list[int] = []

    @property
    def summary(self) -> str:
        new, replaced = self._new, self._replaced
        parts = [
            new
            and ngettext("added %(count)s answer", "added %(count)s answers", new)
            % {"count": grouped(new)},
            replaced
            and ngettext(
                "replaced %(count)s answer with a newer version",
                "replaced %(count)s answers with a newer version",
                replaced,
            )
            % {"count": grouped(replaced)},
        ]
        listed = ", ".join(part for part in parts if part)
        return f"{capfirst(listed)}." if listed else _("Nothing was added.")

    @transaction.atomic
    def store(self, works: Sequence[Work]) -> None:
        # Before it looks at which answers are graded, so that none is marked after that.
        lock_assessment(self._source.assessment)
        assessment = Assessment.objects.get(pk=self._source.assessment_id)
        authors = Authors(self._source)
        placed = [one for work in works for one in authors.place(work)]
        stored: dict[int, dict[str, Answer]] = defaultdict(dict)
        current = Answer.objects.filter(question__assessment=assessment, is_current=True)
        for answer in current.select_related("question", "student"):
            stored[answer.student_id][answer.question.key] = answer
        placed = [one for one in placed if not self._would_lose_a_file(one, stored)]
        self._source.question_keys = recognised_keys(self._source, placed, stored)
        self._source.save(update_fields=["question_keys"])
        responses = {self._key(part): part for one in placed for part in one.work.responses}
        if self._source.pulled_at is None:
            require_same_work(placed, stored)
            adopt_maximums(self._source, responses)

        records = {one.student.pk: self._records(one) for one in placed}
        undrawn = [
            (_record(answer), answer)
            for student, given in records.items()
            for key, answer in stored[student].items()
            if key not in {record.question_key for record in given}
        ]
        withheld = self._withheld(assessment, records, undrawn)
        taken = [one for one in placed if one.student.pk not in withheld]
        answers = [record for one in taken for record in records[one.student.pk]]
        result = import_class(
            self._source.requested_by,
            assessment,
            ClassRecords(_questions(assessment, responses, answers), answers),
            replace_graded=True,
            trust_outdated=True,
        )
        retired = [answer for _, answer in undrawn if answer.student_id not in withheld]
        withdraw_answers(retired)
        for question in {answer.question for answer in retired}:
            request_analysis(question)
        _remember_attempts(taken)
        self._new, self._replaced = self._new + result.new, self._replaced + result.replaced
        self.withheld += sorted(withheld)

    def _would_lose_a_file(self, placed: Placed, stored: dict[int, dict[str, Answer]]) -> bool:
        would = placed.work.lacks_download and bool(stored[placed.student.pk])
        if would:
            self._pull.note(_("Left as they were, because a file could not be downloaded"))
        return would

    def _key(self, response: Response) -> str:
        return str(self._source.question_keys.get(response.question_key, response.question_key))

    def _records(self, placed: Placed) -> list[AnswerRecord]:
        author = StudentRecord(placed.student.key)
        return [
            AnswerRecord(author, self._key(response), response.text, documents=response.documents)
            for response in placed.work.responses
            if self._key(response) not in self._skipped
        ]

    def _withheld(
        self, assessment: Assessment, records: dict[int, list[AnswerRecord]], undrawn: list[Stored]
    ) -> set[int]:
        """The students whose newer submission would supersede grading, until that is allowed."""
        given = (record for own in records.values() for record in own)
        comparison = compare(assessment, given, trust_outdated=True)
        comparison.changed += undrawn
        graded = {answer.student_id for _, answer in graded_changes(assessment, comparison)}
        return graded - set(self._source.replaceable)


def _questions(
    assessment: Assessment, responses: dict[str, Response], answers: list[AnswerRecord]
) -> list[QuestionRecord]:
    known = set(Question.objects.filter(assessment=assessment).values_list("key", flat=True))
    drafts: dict[str, QuestionDraft] = {}
    for answer in answers:
        key, response = answer.question_key, responses[answer.question_key]
        if key not in drafts:
            known.add(key)
            worth = rounded(response.worth) if response.worth else None
            drafts[key] = QuestionDraft(key, key, f"Q{len(known)}", response.question, worth)
            drafts[key].references = dict.fromkeys(response.references)
        drafts[key].answers[answer.student.key] = answer
    return [draft.finish(responses[key].kind) for key, draft in drafts.items()]


def _record(answer: Answer) -> AnswerRecord:
    return AnswerRecord(StudentRecord(answer.student.key), answer.question.key, "")


def _remember_attempts(placed: list[Placed]) -> None:
    Submission.objects.bulk_create(
        (
            Submission(
                student=one.student,
                author_key=one.work.author_key,
                attempt=one.work.attempt,
                parts=list(one.work.parts),
            )
            for one in placed
        ),
        update_conflicts=True,
        unique_fields=["student"],
        update_fields=["author_key", "attempt", "parts"],
    )
