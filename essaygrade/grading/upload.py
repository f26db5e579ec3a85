"""An upload being previewed: the file, the instructor's choices so far, and what they would do.

Nothing is stored between previews. The browser sends the file again with each change.
"""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from django.db import transaction
from django.http import QueryDict

from essaygrade.answers import api as answers
from essaygrade.answers.comparison import (
    Comparison,
    Stored,
    compare,
    is_reworded,
    likely_assessment,
    same_answers,
)
from essaygrade.answers.models import Assessment, Question
from essaygrade.answers.readers import (
    ColumnRole,
    Repeats,
    UnreadableFile,
    guess_roles,
    read_records,
    read_table,
)
from essaygrade.answers.records import AnswerRecord, ClassRecords, QuestionRecord
from essaygrade.courses.api import Refused
from essaygrade.courses.models import Membership
from essaygrade.grading.forms import QuestionForm
from essaygrade.grading.importing import ImportResult, graded_changes, import_class

_SAMPLES = 3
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

    @property
    def is_reworded(self) -> bool:
        return self.stored is not None and is_reworded(self.stored, self.form.record)

    @property
    def samples(self) -> list[AnswerRecord]:
        return [answer for answer in self.answers if answer.text][:_SAMPLES]

    @property
    def blanks(self) -> int:
        return sum(not answer.text for answer in self.answers)


class Upload:
    def __init__(
        self, member: Membership, content: bytes, file_name: str, posted: QueryDict
    ) -> None:
        self.member = member
        self.table = read_table(content, file_name, posted.get("sheet", ""))
        self.fingerprint = _digest(content + self.table.sheet.encode())
        # Choices made for another file or sheet say nothing about this one.
        self.is_previewed = posted.get("fingerprint") == self.fingerprint
        self.choices = posted if self.is_previewed else QueryDict()
        self.opened_from = posted.get("opened_from", "")
        self.assessments = list(member.course.assessments.all())
        self.title = self.choices.get("title", "").strip() or PurePath(file_name).stem
        repeats = self.choices.get("repeats", "")
        self.repeats = Repeats(repeats) if repeats in Repeats.values else Repeats.REFUSE
        self.replace_graded = {"replace": True, "keep": False}.get(self.choices.get("graded", ""))
        self.trust_outdated = "outdated" in self.choices
        self.roles = self._roles()
        self.problem = ""
        try:
            self.records = read_records(self.table, self.roles, self.repeats)
        except UnreadableFile as error:
            self.records, self.problem = ClassRecords([], []), str(error)

    @property
    def columns(self) -> list[ColumnChoice]:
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
            return likely_assessment(self.member.course, self.records)
        return next((one for one in self.assessments if str(one.pk) == wanted), None)

    @cached_property
    def lookalike(self) -> Assessment | None:
        """When a new assessment is about to be made, one that has all these questions."""
        keys = {question.key for question in self.records.questions}
        for assessment in [] if self.target else reversed(self.assessments):
            if keys <= set(assessment.questions.values_list("key", flat=True)):
                return assessment
        return None

    @property
    def is_unrelated(self) -> bool:
        return self.target is not None and not any(choice.stored for choice in self.questions)

    @cached_property
    def questions(self) -> list[QuestionChoice]:
        stored = {q.key: q for q in self.target.questions.all()} if self.target else {}
        skipped = self.target.skipped_questions if self.target else []
        given: dict[str, list[AnswerRecord]] = {q.key: [] for q in self.records.questions}
        for answer in self.records.answers:
            given[answer.question_key].append(answer)
        absent = [question for key, question in stored.items() if key not in given]
        choices = []
        for record in self.records.questions:
            # Named by its prefilled values, so typing survives a new mapping that keeps them.
            prefix = _digest(repr((record, self.target and self.target.pk)).encode())
            seen = f"{prefix}-kind" in self.choices
            form = QuestionForm(record, self.choices if seen else None, prefix)
            is_new = record.key not in stored
            copy_of = same_answers(absent, given[record.key]) if is_new and absent else None
            by_default = not is_new or not (record.key in skipped or copy_of)
            included = f"{prefix}-include" in self.choices if seen else by_default
            choices.append(
                QuestionChoice(form, included, stored.get(record.key), given[record.key], copy_of)
            )
        return choices

    @cached_property
    def comparison(self) -> Comparison:
        included = (one for choice in self.questions if choice.included for one in choice.answers)
        return compare(self.target, included, trust_outdated=self.trust_outdated)

    @cached_property
    def graded_changes(self) -> list[Stored]:
        return graded_changes(self.target, self.comparison)

    @property
    def students(self) -> int:
        return len({answer.student.key for answer in self.records.answers})

    @transaction.atomic
    def store(self) -> tuple[Assessment, ImportResult]:
        if self.problem or not self.is_previewed:
            raise Refused(self.problem or "The file has changed. Check the preview again.")
        included = [choice for choice in self.questions if choice.included]
        if not included:
            raise Refused("Every question is skipped, so there is nothing to import.")
        records = ClassRecords([_confirmed(choice) for choice in included], self.records.answers)
        assessment = self.target or answers.create_assessment(self.member.course, self.title)
        result = import_class(
            self.member.user,
            assessment,
            records,
            self.replace_graded,
            trust_outdated=self.trust_outdated,
        )
        skipped = [choice.form.record.key for choice in self.questions if not choice.included]
        roles = [ColumnRole.IGNORED if role in _GRADE_ROLES else role for role in self.roles]
        answers.remember_choices(assessment, zip(self.table.headers, roles, strict=True), skipped)
        return assessment, result

    def _roles(self) -> list[ColumnRole]:
        """As chosen, else as they were for the last file with these headers, else guessed."""
        chosen = self.choices.getlist("role")
        if len(chosen) == len(self.table.headers) and set(chosen) <= set(ColumnRole.values):
            return [ColumnRole(role) for role in chosen]
        for assessment in reversed(self.assessments):
            if [header for header, _ in assessment.column_roles] == self.table.headers:
                return [ColumnRole(role) for _, role in assessment.column_roles]
        return guess_roles(self.table.headers, [row.cells for row in self.table.rows])


def _confirmed(choice: QuestionChoice) -> QuestionRecord:
    if choice.stored or not choice.form.is_bound:
        return choice.form.record
    if not choice.form.is_valid():
        raise Refused(f"Correct the settings of question {choice.form.record.label}.")
    return choice.form.edited_record()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
