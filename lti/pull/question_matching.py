"""Recognising a pulled question that is already here under another key.

A file may have called it otherwise, or its wording may have been corrected in Moodle.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from django.utils.translation import gettext as _

from essaygrade.answers.models import Answer, Question
from essaygrade.answers.readers.questions import stable_key
from essaygrade.answers.versions import bare, is_flattened
from essaygrade.core.errors import Refused
from lti.lms.connector import Attempt
from lti.lms.question_keys import QuestionKeys
from lti.models import ActivityKind, Source, Submission
from lti.pull.authors import Placed
from lti.pull.submissions import identity_of


def recognised_keys(
    source: Source, placed: Sequence[Placed], stored: Mapping[int, Sequence[Answer]]
) -> dict[str, str]:
    """Our key by the LMS's, wherever the two differ."""
    keys: dict[str, str] = source.question_keys
    our_key = QuestionKeys(source).ours
    texts = {part.question_key: part.question for one in placed for part in one.work.responses}
    questions = {question.key: question for question in source.assessment.questions.all()}
    unknown = [key for key in texts if our_key(key) not in questions]
    spare = set(questions) - {our_key(key) for key in texts}
    pairs = [
        (theirs, ours)
        for theirs in unknown
        for ours in spare
        # Files name Moodle's questions by their text.
        if source.kind == ActivityKind.ASSIGNMENT or stable_key(texts[theirs]) == ours
    ]
    pairs += [
        (theirs, ours)
        for theirs, ours in product(unknown, spare)
        if texts[theirs] and is_flattened(questions[ours].source_text, texts[theirs])
    ]
    alike = _with_the_same_answers(placed, stored)
    for theirs, ours in pairs + alike:
        if theirs in unknown and ours in spare:
            keys = keys | {theirs: ours}
            unknown.remove(theirs)
            spare.remove(ours)
    for theirs, ours in alike:
        taken = questions.get(our_key(keys.get(theirs, theirs)))
        if taken and ours in spare:
            _require_not_split(taken, questions[ours], stored)
    return keys


def _require_not_split(
    one: Question, other: Question, stored: Mapping[int, Sequence[Answer]]
) -> None:
    """Both have answers to one question of the LMS's, and the other's would lose their marks."""
    places = Counter(
        (student, answer.attempt)
        for student, answers in stored.items()
        for answer in answers
        if answer.question_id in (one.pk, other.pk)
    )
    if max(places.values()) == 1:
        raise Refused(
            _(
                "%(one)s and %(other)s are one question in the LMS. Merge them under the "
                "question's Settings, and pull again."
            )
            % {"one": one.label, "other": other.label}
        )


def _with_the_same_answers(
    placed: Sequence[Placed], stored: Mapping[int, Sequence[Answer]]
) -> list[tuple[str, str]]:
    """Likeliest first. Another attempt says nothing, since it may have drawn other questions."""
    students = [one.student for one in placed]
    pulled: dict[int, dict[int, Any]] = defaultdict(dict)
    for row in Submission.objects.filter(student__in=students):
        pulled[row.student_id][row.number] = identity_of(row.attempt)
    votes: Counter[tuple[str, str]] = Counter()
    for one in placed:
        earlier = pulled[one.student.pk]
        for attempt, answer in product(one.work.attempts, stored[one.student.pk]):
            if earlier and earlier.get(answer.attempt) != identity_of(attempt.key):
                continue
            if not earlier and len(one.work.attempts) > 1 and not _shares_text(attempt, answer):
                continue
            for response in attempt.responses:
                theirs, ours = bare(response.text), bare(answer.text)
                if theirs or ours:
                    votes[response.question_key, answer.question.key] += 1 if theirs == ours else -1
    return [pair for pair, lead in votes.most_common() if lead > 0]


def _shares_text(attempt: Attempt, answer: Answer) -> bool:
    """A file does not say which of the LMS's attempts it had."""
    return bare(answer.text) in {bare(response.text) for response in attempt.responses}
