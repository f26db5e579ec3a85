"""An upload being previewed: the files, the instructor's choices so far, and what they would do.

Nothing is stored between previews. The browser sends the files again with each change.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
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
    is_reworded,
    likely_assessment,
    questions_by_key,
    same_answers,
    undrawn,
)
from essaygrade.answers.erased_rows import erased_among
from essaygrade.answers.models import Answer, Assessment, Question
from essaygrade.answers.readers import (
    EXPORT_QUESTION_TEXT,
    ColumnRole,
    Entry,
    Repeats,
    StudentsBy,
    Table,
    UnreadableFile,
    format_of,
    open_files,
    read_records,
    read_submissions,
)
from essaygrade.answers.readers.questions import SUBMISSION_KEY
from essaygrade.answers.records import (
    AnswerRecord,
    ClassRecords,
    Counting,
    QuestionRecord,
    StudentRecord,
)
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Membership
from essaygrade.courses.tombstones import Tombstone, readmit
from essaygrade.grading.uploads.changes import Changes
from essaygrade.grading.uploads.importing import ImportResult, graded_changes, import_class
from essaygrade.grading.web.forms import QuestionForm

_SAMPLES = 3
# Five choices at most, and enough answers that so few different ones are no accident.
_CHOICES, _ANSWERS_PER_CHOICE = 5, 3
_GRADE_ROLES = (ColumnRole.POINTS, ColumnRole.FEEDBACK)


@dataclass(frozen=True)
class ColumnChoice:
    header: str
    role: ColumnRole
    samples: list[str]


@dataclass(frozen=True)
class QuestionChoice:
    form: QuestionForm
    included: bool
    stored: Question | None
    answers: list[AnswerRecord]
    copy_of: Question | None
    """A stored question under another key that has these same answers."""
    lands_on: Question | None = None
    """The prepared question that the instructor chose for it."""
    open_to: Sequence[Question] = ()
    """Those that they can choose."""

    @property
    def has_other_maximum(self) -> bool:
        """Whether it lands on a prepared question that is out of something else."""
        record, stored = self.form.record, self.stored
        if stored is None or record.key in stored.keys or record.is_max_guessed:
            return False
        return record.max_points != stored.max_points

    @property
    def is_reworded(self) -> bool:
        return self.stored is not None and is_reworded(self.stored, self.form.record)

    @property
    def samples(self) -> list[AnswerRecord]:
        return [answer for answer in self.answers if answer.text][:_SAMPLES]

    @property
    def blanks(self) -> int:
        return sum(answer.is_blank for answer in self.answers)

    @property
    def looks_like_choice(self) -> bool:
        texts = [answer.text for answer in self.answers if answer.text]
        return 0 < len(set(texts)) <= min(_CHOICES, len(texts) / _ANSWERS_PER_CHOICE)


class Upload:
    """The posted files with the instructor's choices, to be previewed or stored."""

    def __init__(self, member: Membership, files: Sequence[Entry], posted: QueryDict) -> None:
        self.member = member
        opened = open_files(files, posted.get("sheet", ""))
        self.table = opened if isinstance(opened, Table) else None
        contents = [_digest(file.read()) for file in files]
        self.fingerprint = _digest(repr((contents, self.table and self.table.sheet)).encode())
        # Choices made for another file or sheet say nothing about this one.
        self.is_previewed = posted.get("fingerprint") == self.fingerprint
        self.choices = posted if self.is_previewed else QueryDict()
        self.opened_from = posted.get("opened_from", "")
        self.assessments = list(member.course.assessments.filter(is_pulled=False))
        self.title = self.choices.get("title", "").strip() or _title_of(files)
        repeats = self.choices.get("repeats", "")
        self.repeats = Repeats(repeats) if repeats in Repeats.values else Repeats.REFUSE
        self.replace_graded = {"replace": True, "keep": False}.get(self.choices.get("graded", ""))
        self.readmits = "readmit" in self.choices
        self.trust_outdated = "outdated" in self.choices
        by = self.choices.get("students_by", "")
        self.students_by = StudentsBy(by) if by in StudentsBy.values else None
        self.order = self.choices.get("order", "")
        self.withdraw = {"withdraw": True, "keep": False}.get(self.choices.get("undrawn", ""))
        self.drops_missing = {"withdraw": True, "keep": False}.get(self.choices.get("missing", ""))
        self.roles = self._roles(self.table) if self.table else []
        self.problem = ""
        if not isinstance(opened, Table):
            self.records = read_submissions(opened, self.students_by)
            self.records = in_stored_attempts(self.target, self.records)
            return
        self._read(opened, self.repeats)
        if self.repeats == Repeats.REFUSE and any(a.is_counting_known for a in self.assessments):
            self._read_by_stored_rule(opened)

    def _read(self, table: Table, repeats: Repeats) -> None:
        try:
            self.records, self.problem = read_records(table, self.roles, repeats), ""
        except UnreadableFile as error:
            self.records, self.problem = ClassRecords([], []), str(error)

    def _read_by_stored_rule(self, table: Table) -> None:
        as_read = self.records, self.problem
        if self.problem:
            # The rule is the assessment's, which is recognised by the file's answers.
            self._read(table, Repeats.HIGHEST)
        if self.stored_rule:
            self.repeats = Repeats(self.stored_rule.value)
            self._read(table, self.repeats)
        else:
            self.records, self.problem = as_read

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

    @property
    def columns(self) -> list[ColumnChoice]:
        if self.table is None:
            return []
        columns = []
        for place, header in enumerate(self.table.headers):
            cells = dict.fromkeys(row.cells[place] for row in self.table.rows[:200])
            samples = [cell for cell in cells if cell][:_SAMPLES]
            columns.append(ColumnChoice(header, self.roles[place], samples))
        return columns

    @cached_property
    def target(self) -> Assessment | None:
        """The assessment to add to, or None for a new one."""
        wanted = self.choices.get("assessment") or self.opened_from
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
        texts = {one.key: one.source_text for one in self.records.questions}
        stored = questions_by_key(self.target) | prepared.claims(self.target, texts)
        claimed = {stored.get(key) for key in texts}
        free = {str(q.pk): q for q in prepared.prepared_questions(self.target) if q not in claimed}
        skipped = self.target.skipped_questions if self.target else []
        given: dict[str, list[AnswerRecord]] = {q.key: [] for q in self.records.questions}
        left_out = set() if self.readmits else {one.key for one in self.erased}
        for answer in (one for one in self.records.answers if one.student.key not in left_out):
            given[answer.question_key].append(answer)
        absent = [
            one for one in dict.fromkeys(stored.values()) if given.keys().isdisjoint(one.keys)
        ]
        copies = same_answers(absent, {key: given[key] for key in given.keys() - stored.keys()})
        choices = []
        for record in self.records.questions:
            # Named by its prefilled values, so typing survives a new mapping that keeps them.
            prefix = _digest(repr((record, self.target and self.target.pk)).encode())
            seen = f"{prefix}-kind" in self.choices
            is_new = record.key not in stored
            open_to = list(free.values()) if is_new else []
            lands_on = free.pop(self.choices.get(f"{prefix}-lands", ""), None) if is_new else None
            # While it lands on a stored question, the page has none of its settings.
            has_settings = seen and (not is_new or f"{prefix}-max_points" in self.choices)
            form = QuestionForm(record, self.choices if has_settings else None, prefix)
            copy_of = copies.get(record.key)
            by_default = not is_new or not (record.key in skipped or copy_of or record.is_choice)
            included = f"{prefix}-include" in self.choices if seen else by_default
            choices.append(
                QuestionChoice(
                    form,
                    included,
                    lands_on or stored.get(record.key),
                    given[record.key],
                    copy_of,
                    lands_on,
                    open_to,
                )
            )
        if self.choices.get("action") == "skip-choices":
            return [replace(c, included=c.included and not c.looks_like_choice) for c in choices]
        return choices

    @property
    def likely_choices(self) -> int:
        return sum(choice.included and choice.looks_like_choice for choice in self.questions)

    @property
    def unreadable(self) -> list[AnswerRecord]:
        included = (one for choice in self.questions if choice.included for one in choice.answers)
        return [answer for answer in included if not answer.is_readable]

    @property
    def is_remapped(self) -> bool:
        return self.table is not None and self.roles != format_of(self.table).roles()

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
    def graded_changes(self) -> list[Stored]:
        return graded_changes(self.target, self.comparison)

    @cached_property
    def changes(self) -> Changes:
        return Changes.of(self.target, self.comparison, self.graded_changes)

    @property
    def students(self) -> int:
        return len({answer.student.key for answer in self.records.answers})

    @transaction.atomic
    def store(self) -> tuple[Assessment, ImportResult]:
        if self.problem or not self.is_previewed:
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
        records = replace(self.records, questions=[_confirmed(choice) for choice in included])
        if self.readmits:
            theirs = {one for some in self.erased.values() for one in some}
            readmit(self.member.user, self.member.course, theirs)
        assessment = self.target or answers.create_assessment(self.member.course, self.title)
        answers.lock_assessment(assessment)
        self._claim_prepared(included)
        withdrawn = [
            *(self.undrawn if self.withdraw else []),
            *(self.missing_attempts if self.drops_missing else []),
        ]
        result = import_class(
            self.member.user,
            assessment,
            records,
            self.replace_graded,
            trust_outdated=self.trust_outdated,
        )
        # Only now, so that the import recognises the same attempts as the preview did.
        answers.withdraw_answers(withdrawn)
        for question in {answer.question for answer in withdrawn}:
            request_analysis(question)
        skipped = [choice.form.record.key for choice in self.questions if not choice.included]
        roles = [ColumnRole.IGNORED if role in _GRADE_ROLES else role for role in self.roles]
        mapped = zip(self.table.headers, roles, strict=True) if self.table else None
        answers.remember_choices(assessment, mapped or assessment.column_roles, skipped)
        return assessment, replace(result, withdrawn=result.withdrawn + len(withdrawn))

    def _claim_prepared(self, included: Sequence[QuestionChoice]) -> None:
        waiting = set(prepared.prepared_questions(self.target))
        for choice in included:
            record = choice.form.record
            if choice.stored in waiting and choice.stored:
                prepared.claim(choice.stored, record.key, record.source_text)
            elif choice.lands_on:
                raise Refused(_("The assessment has changed. Check the preview again."))

    def _roles(self, table: Table) -> list[ColumnRole]:
        """As chosen, else as they were for the last file with these headers, else guessed."""
        chosen = self.choices.getlist("role")
        if len(chosen) == len(table.headers) and set(chosen) <= set(ColumnRole.values):
            return [ColumnRole(role) for role in chosen]
        for assessment in reversed(self.assessments):
            if [header for header, _ in assessment.column_roles] == table.headers:
                return [ColumnRole(role) for _, role in assessment.column_roles]
        return format_of(table).roles()


def _title_of(files: Sequence[Entry]) -> str:
    first = files[0].path
    if len(first.parts) > 1:
        return first.parts[0]
    return first.stem if len(files) == 1 else _("Documents")


def _confirmed(choice: QuestionChoice) -> QuestionRecord:
    if choice.stored or not choice.form.is_bound:
        return choice.form.record
    if not choice.form.is_valid():
        raise Refused(
            _("Correct the settings of question %(question)s.")
            % {"question": choice.form.record.label}
        )
    return choice.form.edited_record()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
