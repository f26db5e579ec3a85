"""Questions that were set up before their answers came, and which a source's questions then claim.

A prepared question's key is one that no source gives, since a key such as "response 1" may stand
for another question in each year.
"""

import re
from collections.abc import Iterable, Mapping

from essaygrade.answers.models import Answer, Assessment, Question
from essaygrade.answers.readers.questions import SUBMISSION_KEY
from essaygrade.answers.records import ClassRecords
from essaygrade.courses.models import Course

_PREFIX = "prepared:"


def prepare_question(assessment: Assessment, like: Question) -> Question:
    return assessment.questions.create(
        key=_prepared_key(like.key),
        label=like.label,
        text=like.text,
        source_text=like.source_text,
        kind=like.kind,
        max_points=like.max_points,
        is_max_guessed=like.is_max_guessed,
    )


def prepared_questions(assessment: Assessment | None) -> list[Question]:
    waiting = Question.objects.filter(assessment=assessment, key__startswith=_PREFIX, answers=None)
    return list(waiting)


def wordings_of(question: Question) -> set[str]:
    """As it is now and as it was imported."""
    return {plain(question.text), plain(question.source_text)} - {""}


def claims(assessment: Assessment | None, texts: Mapping[str, str]) -> dict[str, Question]:
    """By key, the prepared question that each of a source's plainly is. `texts` are theirs."""
    if not (assessment and (waiting := prepared_questions(assessment))):
        return {}
    taken = {key for question in assessment.questions.all() for key in question.keys}
    ranked = [
        (rank, key, question)
        for key, text in texts.items()
        for question in waiting
        if key not in taken and (rank := _rank(question, key, plain(text)))
    ]
    found: dict[str, Question] = {}
    for _best, key, question in sorted(ranked, key=lambda one: -one[0]):
        if key not in found and question not in found.values():
            found[key] = question
    return found


def claim_prepared(assessment: Assessment, texts: Mapping[str, str]) -> None:
    for key, question in claims(assessment, texts).items():
        claim(question, key, texts[key])


def claim(question: Question, key: str, text: str) -> None:
    """Have the source's answers land on it. Another wording there replaces its own."""
    if text and plain(text) not in wordings_of(question):
        question.text = text
    question.key, question.source_text = key, text
    question.save(update_fields=["key", "text", "source_text"])


def awaiting_answers(course: Course) -> list[Assessment]:
    """The assessments that are prepared and have no answer at all, the newest first."""
    answered = Answer.objects.filter(question__assessment__course=course)
    prepared = course.assessments.filter(questions__key__startswith=_PREFIX, is_pulled=False)
    return list(prepared.exclude(pk__in=answered.values("question__assessment")).distinct())[::-1]


def prepared_for(assessments: Iterable[Assessment], records: ClassRecords) -> Assessment | None:
    """The one that has the wording of most of these questions, if that is at least half."""
    asked = {plain(one.source_text) for one in records.questions if not one.is_choice} - {""}
    shared = {
        one: len(asked.intersection(w for q in prepared_questions(one) for w in wordings_of(q)))
        for one in assessments
    }
    best = max(shared, key=shared.__getitem__, default=None)
    is_enough = best and 2 * shared[best] >= max(1, min(len(asked), best.questions.count()))
    return best if is_enough else None


def _rank(question: Question, key: str, wording: str) -> int:
    """Above 0 if they are one question."""
    ours, has_key = wordings_of(question), question.key == _prepared_key(key)
    if wording in ours:
        return 2 + has_key
    return has_key and (key == SUBMISSION_KEY or not wording or not question.source_text)


def _prepared_key(key: str) -> str:
    return _PREFIX + key.removeprefix(_PREFIX)[: 255 - len(_PREFIX)]


def plain(text: str) -> str:
    """A wording without its case, its spacing or a closing stop."""
    return re.sub(r"[.?!:。？]+$", "", " ".join(text.casefold().split()))
