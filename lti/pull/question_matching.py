"""Recognising a pulled question that is already here under another key.

A file may have called it otherwise, or its wording may have been corrected in Moodle.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from essaygrade.answers.models import Answer
from essaygrade.answers.readers.questions import stable_key
from essaygrade.answers.versions import bare
from lti.models import ActivityKind, Source, Submission
from lti.pull.authors import Placed


def recognised_keys(
    source: Source, placed: Sequence[Placed], stored: Mapping[int, Mapping[str, Answer]]
) -> dict[str, str]:
    """Our key by the LMS's, wherever the two differ."""
    keys: dict[str, str] = source.question_keys
    texts = {part.question_key: part.question for one in placed for part in one.work.responses}
    questions = {question.key: question for question in source.assessment.questions.all()}
    unknown = [key for key in texts if keys.get(key, key) not in questions]
    spare = set(questions) - {keys.get(key, key) for key in texts}
    pairs = [
        (theirs, ours)
        for theirs in unknown
        for ours in spare
        # Files name Moodle's questions by their text.
        if source.kind == ActivityKind.ASSIGNMENT or stable_key(texts[theirs]) == ours
    ]
    for theirs, ours in pairs + _with_the_same_answers(placed, stored):
        if theirs in unknown and ours in spare:
            keys = keys | {theirs: ours}
            unknown.remove(theirs)
            spare.remove(ours)
    return keys


def _with_the_same_answers(
    placed: Sequence[Placed], stored: Mapping[int, Mapping[str, Answer]]
) -> list[tuple[str, str]]:
    """Likeliest first. Another attempt says nothing, since it may have drawn other questions."""
    students = [one.student for one in placed]
    attempts = dict(
        Submission.objects.filter(student__in=students).values_list("student", "attempt")
    )
    votes: Counter[tuple[str, str]] = Counter()
    for one in placed:
        if attempts.get(one.student.pk, one.work.attempt) != one.work.attempt:
            continue
        ours = {key: bare(answer.text) for key, answer in stored[one.student.pk].items()}
        for response in one.work.responses:
            theirs = bare(response.text)
            for key, text in ours.items():
                if theirs or text:
                    votes[response.question_key, key] += 1 if theirs == text else -1
    return [pair for pair, lead in votes.most_common() if lead > 0]
