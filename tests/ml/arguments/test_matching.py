"""How decisions and essays read move suggestions, on vectors that are made for the purpose."""

import numpy as np

from ml.arguments.known import Argument
from ml.arguments.matching import Matcher
from ml.arguments.space import ARGUMENT_SPACE
from ml.encoders import unit_rows

AXES = np.eye(256, dtype=np.float32)
POINT, SIDE_ISSUE = AXES[:2]


def matcher(*parts, per_essay=1):
    """Each part is a count of sentences and what they share. Each also has words of its own."""
    shared = np.array([vector for count, vector in parts for _ in range(count)])
    vectors = unit_rows(shared + 0.3 * AXES[-len(shared) :])
    texts = [f"Sentence {row}." for row in range(len(vectors))]
    return Matcher(texts, vectors, np.arange(len(vectors)) // per_essay, ARGUMENT_SPACE)


def likely(matching, **arguments):
    return np.flatnonzero(matching.match(arguments)["a"].scores > 0.5).tolist()


def described(vector=POINT, **known):
    return Argument("A point", vector, **known)


def test_a_rejection_removes_its_like_and_not_the_argument():
    matching = matcher((10, POINT), (4, 0.7 * POINT + 0.7 * SIDE_ISSUE), (60, 0 * POINT))
    assert likely(matching, a=described()) == list(range(14))
    assert likely(matching, a=described(rejected=(10,))) == list(range(10))


def test_a_rival_takes_its_sentences_unless_the_argument_is_nested_in_it():
    rival = unit_rows(0.7 * POINT + 0.7 * SIDE_ISSUE)
    matching = matcher((10, POINT), (4, rival), (60, 0 * POINT))
    assert likely(matching, a=described(), b=described(rival)) == list(range(10))
    parent = described(rival, holds_others=True)
    assert likely(matching, a=described(), b=parent) == list(range(14))


def test_the_unread_are_suggested_about_as_often_as_the_read_make_the_argument():
    faint = [(1, 0.05 * POINT if row % 2 else 0 * POINT) for row in range(200)]
    matching, confirmed = matcher(*faint), tuple(range(1, 60, 2))
    assert likely(matching, a=described()) == []
    found = likely(matching, a=described(confirmed=confirmed, read=tuple(range(60))))
    assert all(row % 2 for row in found)
    assert len(found) - len(confirmed) >= 35


def test_a_reader_who_ticked_one_sentence_has_not_rejected_the_essays_others():
    matching = matcher((4, POINT), (60, 0 * POINT), per_essay=2)
    assert likely(matching, a=described(confirmed=(0,), read=(0,))) == [0, 1, 2, 3]
    lacking, unknown = (
        matching.match({"a": described(read=read)})["a"].scores[2] for read in ((0,), ())
    )
    assert lacking < unknown - 0.1


def test_when_every_example_is_rejected_the_claim_is_a_confirmed_sentence():
    argument = Argument(examples=(0, 1), rejected=(0, 1), confirmed=(2,))
    assert matcher((4, POINT)).match({"a": argument})["a"].claim == "Sentence 2."
