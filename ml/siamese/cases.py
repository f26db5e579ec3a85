"""A network's inputs for one answer: the answer, a reference, and correct answers as exemplars."""

from collections.abc import Iterable, Sequence
from itertools import islice

from ml.siamese.lexicon import Stems

Case = tuple[Stems, ...]


def exemplars_among(texts: Sequence[Stems], correct: Sequence[bool]) -> list[Stems]:
    """The correct answers that have words, each wording once."""
    pairs = zip(texts, correct, strict=True)
    return list(dict.fromkeys(text for text, is_correct in pairs if is_correct and text))


def make_case(answer: Stems, reference: Stems, candidates: Iterable[Stems], count: int) -> Case:
    """A network's input: the answer, the reference, and the first `count` candidates as exemplars.

    The reference stands in for any that are lacking.
    The answer is told from them by its stems, not its row: a twin would give its label away too.
    """
    exemplars = list(islice((text for text in candidates if text != answer), count))
    return answer, reference, *exemplars, *[reference] * (count - len(exemplars))
