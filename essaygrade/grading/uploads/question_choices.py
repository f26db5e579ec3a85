"""A previewed file's questions: which are included, and which stored question each lands on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

from django.http import QueryDict
from django.utils.translation import gettext as _

from essaygrade.answers import prepared
from essaygrade.answers.comparison import is_reworded, questions_by_key, same_answers
from essaygrade.answers.models import Assessment, Question
from essaygrade.answers.records import AnswerRecord, ClassRecords, QuestionRecord
from essaygrade.core.errors import Refused
from essaygrade.grading.web.forms import QuestionForm

SAMPLES = 3
# Five choices at most, and enough answers that so few different ones are no accident.
_CHOICES, _ANSWERS_PER_CHOICE = 5, 3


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
        return [answer for answer in self.answers if answer.text][:SAMPLES]

    @property
    def blanks(self) -> int:
        return sum(answer.is_blank for answer in self.answers)

    @property
    def looks_like_choice(self) -> bool:
        texts = [answer.text for answer in self.answers if answer.text]
        return 0 < len(set(texts)) <= min(_CHOICES, len(texts) / _ANSWERS_PER_CHOICE)

    def confirmed(self) -> QuestionRecord:
        """The question to import, with the settings that were typed for it."""
        if self.stored or not self.form.is_bound:
            return self.form.record
        if not self.form.is_valid():
            raise Refused(
                _("Correct the settings of question %(question)s.")
                % {"question": self.form.record.label}
            )
        return self.form.edited_record()


def question_choices(
    target: Assessment | None, records: ClassRecords, posted: QueryDict
) -> list[QuestionChoice]:
    """One for each of the file's questions: as it was posted, and else as it is proposed."""
    texts = {one.key: one.source_text for one in records.questions}
    stored = questions_by_key(target) | prepared.claims(target, texts)
    claimed = {stored.get(key) for key in texts}
    free = {str(q.pk): q for q in prepared.prepared_questions(target) if q not in claimed}
    skipped = target.skipped_questions if target else []
    given: dict[str, list[AnswerRecord]] = {q.key: [] for q in records.questions}
    for answer in records.answers:
        given[answer.question_key].append(answer)
    absent = [one for one in dict.fromkeys(stored.values()) if given.keys().isdisjoint(one.keys)]
    copies = same_answers(absent, {key: given[key] for key in given.keys() - stored.keys()})
    choices = []
    for record in records.questions:
        # Named by its prefilled values, so typing survives a new mapping that keeps them.
        prefix = sha256(repr((record, target and target.pk)).encode()).hexdigest()[:16]
        seen = f"{prefix}-kind" in posted
        is_new = record.key not in stored
        open_to = list(free.values()) if is_new else []
        lands_on = free.pop(posted.get(f"{prefix}-lands", ""), None) if is_new else None
        # While it lands on a stored question, the page has none of its settings.
        has_settings = seen and (not is_new or f"{prefix}-max_points" in posted)
        form = QuestionForm(record, posted if has_settings else None, prefix)
        copy_of = copies.get(record.key)
        by_default = not is_new or not (record.key in skipped or copy_of or record.is_choice)
        included = f"{prefix}-include" in posted if seen else by_default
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
    if posted.get("action") == "skip-choices":
        return [replace(c, included=c.included and not c.looks_like_choice) for c in choices]
    return choices


def claim_prepared(assessment: Assessment, included: Sequence[QuestionChoice]) -> None:
    """Give the prepared questions the keys of the file's questions that land on them."""
    waiting = set(prepared.prepared_questions(assessment))
    for choice in included:
        record = choice.form.record
        if choice.stored and choice.stored in waiting:
            prepared.claim(choice.stored, record.key, record.source_text)
        elif choice.lands_on:
            raise Refused(_("The assessment has changed. Check the preview again."))
