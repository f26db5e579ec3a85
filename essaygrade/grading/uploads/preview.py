"""An upload being previewed: the files, the instructor's choices so far, and what they would do.

Nothing is stored between previews. The browser sends the files again with each change.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from django.db import transaction
from django.http import QueryDict
from django.utils.translation import gettext as _

from essaygrade.analysis.api import request_analysis
from essaygrade.answers import api as answers
from essaygrade.answers import prepared
from essaygrade.answers.comparison import (
    Comparison,
    Stored,
    compare_class,
    in_stored_attempts,
    likely_assessment,
    questions_by_key,
    undrawn,
)
from essaygrade.answers.erased_rows import erased_among
from essaygrade.answers.models import Answer, Assessment, Question
from essaygrade.answers.readers import EXPORT_QUESTION_TEXT, Entry, Repeats
from essaygrade.answers.readers.questions import SUBMISSION_KEY
from essaygrade.answers.records import (
    AnswerRecord,
    Counting,
    StudentRecord,
)
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Membership
from essaygrade.courses.tombstones import Tombstone, readmit
from essaygrade.grading.uploads.changes import Changes
from essaygrade.grading.uploads.encodings import EncodingChoice
from essaygrade.grading.uploads.importing import ChangedAnswers, ImportResult, import_class
from essaygrade.grading.uploads.opened_files import OpenedFiles
from essaygrade.grading.uploads.question_choices import (
    QuestionChoice,
    claim_prepared,
    question_choices,
)


class Upload:
    """The posted files with the instructor's choices, to be previewed or stored."""

    def __init__(self, member: Membership, files: Sequence[Entry], posted: QueryDict) -> None:
        self.member = member
        self.assessments = list(member.course.assessments.filter(is_pulled=False))
        self.files = OpenedFiles(files, posted, self.assessments)
        self.table, self.choices = self.files.table, self.files.choices
        self.title = self.choices.get("title", "").strip() or self.files.title
        repeats = self.choices.get("repeats", "")
        self.repeats = Repeats(repeats) if repeats in Repeats.values else Repeats.REFUSE
        self.replace_graded = {"replace": True, "keep": False}.get(self.choices.get("graded", ""))
        self.replace_reread = {"replace": True, "keep": False}.get(self.choices.get("reread", ""))
        self.readmits = "readmit" in self.choices
        self.trust_outdated = "outdated" in self.choices
        self.order = self.choices.get("order", "")
        self.withdraw = {"withdraw": True, "keep": False}.get(self.choices.get("undrawn", ""))
        self.drops_missing = {"withdraw": True, "keep": False}.get(self.choices.get("missing", ""))
        self.records, self.problem = self.files.read(self.repeats)
        if not self.asks_about_attempts:
            self.records = in_stored_attempts(self.target, self.records)
        elif self.repeats == Repeats.REFUSE and any(a.is_counting_known for a in self.assessments):
            self._read_by_stored_rule()

    @property
    def asks_about_attempts(self) -> bool:
        return bool(self.table or self.problem or self.records.has_attempts)

    def _read_by_stored_rule(self) -> None:
        as_read = self.records, self.problem
        if self.problem:
            # The rule is the assessment's, which is recognised by the file's answers.
            self.records, self.problem = self.files.read(Repeats.HIGHEST)
        if self.stored_rule:
            self.repeats = Repeats(self.stored_rule.value)
            self.records, self.problem = self.files.read(self.repeats)
        else:
            self.records, self.problem = as_read

    @cached_property
    def encoding_choice(self) -> EncodingChoice | None:
        # A table whose rows were refused has no records, perhaps because of its encoding.
        of_table = [self.table.decoding] if self.table and self.table.decoding else []
        decodings = of_table or self.records.decodings
        return EncodingChoice(decodings, self.files.encoding) if decodings else None

    @property
    def stored_rule(self) -> Counting | None:
        known = self.target and self.target.is_counting_known
        return Counting(self.target.counting) if self.target and known else None

    @property
    def rules(self) -> list[Repeats]:
        """Those to offer. An assessment that has a rule cannot go without one."""
        return [one for one in Repeats if one.counting or not self.stored_rule]

    @property
    def changes_rule(self) -> bool:
        return self.records.counting is not None and self.stored_rule not in (
            None,
            self.records.counting,
        )

    @cached_property
    def repeaters(self) -> int:
        """How many students have several attempts."""
        return len({one.student.key for one in self.records.answers if one.attempt > 1})

    @cached_property
    def skipped_answers(self) -> list[AnswerRecord]:
        return [one for choice in self.questions if not choice.included for one in choice.answers]

    @property
    def lacks_lms_marks(self) -> bool:
        return any(one.lms_mark.points is None for one in self.skipped_answers)

    @cached_property
    def target(self) -> Assessment | None:
        """The assessment to add to, or None for a new one."""
        wanted = self.choices.get("assessment") or self.files.opened_from
        if not wanted:
            likely = likely_assessment(self.member.course, self.records)
            likely = likely or prepared.prepared_for(self.awaiting, self.records)
            return likely if likely in self.assessments else None
        return next((one for one in self.assessments if str(one.pk) == wanted), None)

    @cached_property
    def awaiting(self) -> list[Assessment]:
        """Those that were started from earlier ones, and have no answers yet."""
        return prepared.awaiting_answers(self.member.course)

    @property
    def unanswered(self) -> list[Question]:
        """The target's prepared questions to which this file gives no answers."""
        landed = {choice.stored for choice in self.questions if choice.included}
        return [one for one in prepared.prepared_questions(self.target) if one not in landed]

    @cached_property
    def erased(self) -> dict[StudentRecord, list[Tombstone]]:
        return erased_among(self.member.course, self.target, self.records.answers)

    @cached_property
    def lookalike(self) -> Assessment | None:
        """When a new assessment is about to be made, one that has all these questions."""
        keys = {question.key for question in self.records.questions}
        # Every assignment has the same one question.
        for assessment in [] if self.target or SUBMISSION_KEY in keys else self.assessments[::-1]:
            if keys <= questions_by_key(assessment).keys():
                return assessment
        return None

    @cached_property
    def pulled_twin(self) -> Assessment | None:
        """A pulled assessment that already has most of these answers."""
        texts = {answer.text for answer in self.records.answers if answer.text}
        for assessment in self.member.course.assessments.filter(is_pulled=True):
            stored = Answer.objects.filter(question__assessment=assessment)
            if 2 * len(texts.intersection(stored.values_list("text", flat=True))) > len(texts):
                return assessment
        return None

    @property
    def is_unrelated(self) -> bool:
        return self.target is not None and not any(choice.stored for choice in self.questions)

    @cached_property
    def questions(self) -> list[QuestionChoice]:
        left_out = set() if self.readmits else {one.key for one in self.erased}
        given = [one for one in self.records.answers if one.student.key not in left_out]
        return question_choices(self.target, replace(self.records, answers=given), self.choices)

    @property
    def likely_choices(self) -> int:
        return sum(choice.included and choice.looks_like_choice for choice in self.questions)

    @property
    def unreadable(self) -> list[AnswerRecord]:
        included = (one for choice in self.questions if choice.included for one in choice.answers)
        return [answer for answer in included if not answer.is_readable]

    @property
    def can_continue(self) -> bool:
        return not self.problem and not (self.records.goes_by_slot and self.order == "random")

    @property
    def order_problem(self) -> str:
        if not self.records.goes_by_slot or self.order == "fixed":
            return ""
        if self.order != "random":
            return _("Say whether the quiz's questions were shuffled or drawn at random.")
        return _(
            "This file cannot be imported, because a column may mix answers to different "
            "questions. %(remedy)s"
        ) % {"remedy": _(EXPORT_QUESTION_TEXT)}

    @cached_property
    def undrawn(self) -> list[Answer]:
        """The stored answers to questions that a student's new attempt did not draw.

        Left in place, they would count towards its total.
        """
        if self.target is None or self.is_unrelated or not self.records.has_attempts:
            return []
        return undrawn(self.target, self.records, self.comparison)

    @property
    def missing_attempts(self) -> list[Answer]:
        """The stored answers of attempts that could count, although the file lacks them."""
        return self.comparison.other_attempts if self.repeats.keeps_all else []

    @cached_property
    def comparison(self) -> Comparison:
        included = [choice.form.record for choice in self.questions if choice.included]
        given = [one for choice in self.questions for one in choice.answers]
        records = replace(self.records, questions=included, answers=given)
        return compare_class(self.target, records, trust_outdated=self.trust_outdated)

    @cached_property
    def _changed(self) -> ChangedAnswers:
        return ChangedAnswers.of(self.target, self.comparison)

    @property
    def graded_changes(self) -> list[Stored]:
        return self._changed.graded

    @property
    def rereads(self) -> list[Stored]:
        return self._changed.rereads

    @cached_property
    def changes(self) -> Changes:
        return Changes.of(self._changed)

    @property
    def students(self) -> int:
        return len({answer.student.key for answer in self.records.answers})

    @transaction.atomic
    def store(self) -> tuple[Assessment, ImportResult]:
        if self.problem or not self.files.is_previewed:
            raise Refused(self.problem or _("The file has changed. Check the preview again."))
        if self.order_problem:
            raise Refused(self.order_problem)
        if self.undrawn and self.withdraw is None:
            raise Refused(_("Choose what to do with the answers that this attempt did not draw."))
        if self.missing_attempts and self.drops_missing is None:
            raise Refused(_("Choose what to do with the attempts that are not in this file."))
        included = [choice for choice in self.questions if choice.included]
        if not included:
            raise Refused(_("Every question is skipped, so there is nothing to import."))
        records = replace(self.records, questions=[choice.confirmed() for choice in included])
        if self.readmits:
            theirs = {one for some in self.erased.values() for one in some}
            readmit(self.member.user, self.member.course, theirs)
        assessment = self.target or answers.create_assessment(self.member.course, self.title)
        answers.lock_assessment(assessment)
        claim_prepared(assessment, included)
        withdrawn = [
            *(self.undrawn if self.withdraw else []),
            *(self.missing_attempts if self.drops_missing else []),
        ]
        result = import_class(
            self.member.user,
            assessment,
            records,
            self.replace_graded,
            replace_reread=self.replace_reread,
            trust_outdated=self.trust_outdated,
        )
        # Only now, so that the import recognises the same attempts as the preview did.
        answers.withdraw_answers(withdrawn)
        for question in {answer.question for answer in withdrawn}:
            request_analysis(question)
        skipped = [choice.form.record.key for choice in self.questions if not choice.included]
        roles = self.files.roles_to_remember or assessment.column_roles
        answers.remember_choices(assessment, roles, skipped)
        return assessment, replace(result, withdrawn=result.withdrawn + len(withdrawn))
