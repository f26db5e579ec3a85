"""What the cross-encoder is given for a short answer."""

from ml.entailment import Pair

# In characters. "It goes up" means something only after its question. A longer answer can do
# without, and takes long enough to read as it is.
_TERSE = 60
_CONTEXT = 110


def answer_pair(question: str, answer: str, claim: str) -> Pair:
    """The pair for the cross-encoder to read. A terse answer gets the question's ending.

    `claim` is a reference answer, a rubric item, or a classmate's answer.
    """
    answer, claim = (" ".join(text.split()) for text in (answer, claim))
    if len(answer) > _TERSE:
        return answer, claim
    return f"{_ending(question)} {answer}".strip(), claim


def _ending(question: str) -> str:
    """A question sets its scene first and asks last."""
    text = " ".join(question.split())
    if len(text) <= _CONTEXT:
        return text
    ending = text[-_CONTEXT:]
    for boundary in (". ", " "):
        _, found, rest = ending.partition(boundary)
        if found and len(rest) >= _CONTEXT / 3:
            return rest
    return ending
