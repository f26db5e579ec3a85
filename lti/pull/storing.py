"""Storing pulled submissions. A student's answers are always those of whole attempts."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal

from django.db import transaction
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from essaygrade.analysis.api import request_analysis
from essaygrade.answers.api import lock_assessment, withdraw_answers
from essaygrade.answers.comparison import compare
from essaygrade.answers.models import Answer, Assessment, Question
from essaygrade.answers.prepared import claim_prepared
from essaygrade.answers.readers.questions import QuestionDraft
from essaygrade.answers.records import AnswerRecord, ClassRecords, QuestionRecord, StudentRecord
from essaygrade.core.wording import grouped
from essaygrade.grading.release.counting import rounded
from essaygrade.grading.uploads.importing import graded_changes, import_class
from lti.lms.connector import Pull, Response, Work
from lti.lms.question_keys import QuestionKeys
from lti.models import Source
from lti.pull.authors import Authors, Placed
from lti.pull.link_upload import adopt_maximums, require_same_work
from lti.pull.question_matching import recognised_keys
from lti.pull.rewording import follow_rewording
from lti.pull.submissions import handed_in_at, marked_by_lms, remember_submissions


class Intake:
    def __init__(self, source: Source, pull: Pull, groups: Mapping[str, list[str]]) -> None:
        self._source, self._pull, self._groups = source, pull, groups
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
        stored: dict[int, list[Answer]] = defaultdict(list)
        current = Answer.objects.filter(question__assessment=assessment, is_current=True)
        for answer in current.select_related("question", "student"):
            stored[answer.student_id].append(answer)
        placed = [one for one in placed if not self._would_lose_a_file(one, stored)]
        asked = {r.question_key: r.question for one in placed for r in one.work.responses}
        claim_prepared(assessment, asked)
        self._source.question_keys = recognised_keys(self._source, placed, stored)
        self._source.save(update_fields=["question_keys"])
        keys = QuestionKeys(self._source)
        placed = [one for one in placed if not self._answers_twice(one, keys)]
        responses = {
            keys.ours(part.question_key): part for one in placed for part in one.work.responses
        }
        if self._source.pulled_at is None:
            require_same_work(placed, stored)
            adopt_maximums(self._source, responses)
        else:
            follow_rewording(self._source, placed, keys)

        maximums = _maximums(assessment, responses)
        times = handed_in_at(self._source)
        records = {one.student.pk: self._records(one, keys, maximums, times) for one in placed}
        given = (record for own in records.values() for record in own)
        comparison = compare(assessment, given, trust_outdated=True)
        paired = {answer for _, answer in comparison.unchanged + comparison.changed}
        undrawn = [answer for pk in records for answer in stored[pk] if answer not in paired]
        comparison.changed += [(_record(answer), answer) for answer in undrawn]
        # A newer submission does not supersede grading until that is allowed.
        graded = [answer for _, answer in graded_changes(assessment, comparison)]
        automatic = marked_by_lms(self._source) if graded else set()
        withheld = {answer.student_id for answer in graded if answer.pk not in automatic}
        withheld -= set(self._source.replaceable)
        taken = [one for one in placed if one.student.pk not in withheld]
        answers = [record for one in taken for record in records[one.student.pk]]
        result = import_class(
            self._source.requested_by,
            assessment,
            ClassRecords(_questions(assessment, responses, answers), answers),
            replace_graded=True,
            trust_outdated=True,
            replace_reread=True,
        )
        retired = [answer for answer in undrawn if answer.student_id not in withheld]
        withdraw_answers(retired)
        for question in {answer.question for answer in retired}:
            request_analysis(question)
        remember_submissions(self._source, taken, self._groups)
        self._new, self._replaced = self._new + result.new, self._replaced + result.replaced
        self.withheld += sorted(withheld)

    def _would_lose_a_file(self, placed: Placed, stored: dict[int, list[Answer]]) -> bool:
        would = placed.work.lacks_download and bool(stored[placed.student.pk])
        if would:
            self._pull.note(_("Left as they were, because a file could not be downloaded"))
        return would

    def _answers_twice(self, placed: Placed, keys: QuestionKeys) -> bool:
        does = any(
            len({keys.ours(one.question_key) for one in attempt.responses}) < len(attempt.responses)
            for attempt in placed.work.attempts
        )
        if does:
            self._pull.note(_("Left out, as an attempt with two questions that were merged here"))
        return does

    def _records(
        self,
        placed: Placed,
        keys: QuestionKeys,
        maximums: Mapping[str, Decimal],
        times: Container[tuple[int, int, datetime | None]],
    ) -> list[AnswerRecord]:
        author = StudentRecord(placed.student.key)
        return [
            AnswerRecord(
                author,
                key,
                response.text,
                maximums.get(key) if response.is_right else None,
                documents=response.documents,
                attempt=number,
                is_resent=(placed.student.pk, number, attempt.circumstances.submitted_at) in times,
            )
            for number, attempt in enumerate(placed.work.attempts, 1)
            for response in attempt.responses
            if (key := keys.ours(response.question_key)) not in self._skipped
        ]


def _maximums(assessment: Assessment, responses: Mapping[str, Response]) -> dict[str, Decimal]:
    """What each question is worth here, or will be once it is added."""
    theirs = {key: rounded(one.worth) for key, one in responses.items() if one.worth}
    known = Question.objects.filter(assessment=assessment).values_list("key", "max_points")
    return {key: worth for key, worth in theirs.items() if worth} | dict(known)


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
        drafts[key].answers.setdefault(answer.student.key, answer)
    return [
        replace(draft.finish(responses[key].kind), note=responses[key].note)
        for key, draft in drafts.items()
    ]


def _record(answer: Answer) -> AnswerRecord:
    return AnswerRecord(StudentRecord(answer.student.key), answer.question.key, "")
