"""Reading each answer beside the references, and what that changes in its predicted credit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ml.encoders.base import Encoder, Numbers, Scores, Vectors
from ml.entailment import CONTRADICTION, CREDIT, SUPPORT, CrossEncoder, chances
from ml.learning import logit
from ml.short_answers.calibration import Signs
from ml.short_answers.findings import INCOMPLETE, NO_VERDICT, OPPOSED
from ml.short_answers.pairs import answer_pair
from ml.text.sentences import split_sentences

# Each further one takes as long again, and an answer seldom makes a claim that it is unlike.
MOST_REFERENCES = 3
# From this many characters to that, a reference turns into notes that no answer gives in full.
_LONG_REFERENCE = (120, 300)
# The tuned logit from which an answer may earn credit, and is worth reading a second time.
_PROMISING = -1.0
# In characters. A reference can imply or rule out an answer as brief as this, and seldom a longer.
_BRIEF = 120


class AnswerReadings(NamedTuple):
    """The cross-encoder's readings, by answer and then by each of its nearest references."""

    references: Numbers
    forward: Vectors
    """In each cell, a tuned reading of whether the answer says what the reference does."""
    backward: Scores
    """The chances that the reference implies the answer, does neither, or rules it out.

    They are 0 where that was not read.
    """

    @property
    def verdicts(self) -> Numbers:
        """A verdict per reading, of shape (answers, references read)."""
        denial = np.maximum(chances(self.forward), self.backward)[..., CONTRADICTION]
        is_part = (self.backward[..., SUPPORT] > 0.5) & (self.forward[..., CREDIT] <= _PROMISING)
        return np.select([denial > 0.5, is_part], [OPPOSED, INCOMPLETE], NO_VERDICT)

    @property
    def best(self) -> Numbers:
        """Per answer, the column of the reference that it comes nearest to giving."""
        return np.asarray(self.forward[..., CREDIT].argmax(axis=1))


def read_beside_references(
    question: str,
    answers: Sequence[str],
    references: Sequence[str],
    language: str,
    encoder: Encoder,
    cross_encoder: CrossEncoder,
) -> AnswerReadings:
    vectors = encoder.encode(answers)
    nearest = np.argsort(-vectors @ encoder.encode(references).T, axis=1, kind="stable")
    nearest = nearest[:, :MOST_REFERENCES]
    claims = [_claims_in(one, vectors, language, encoder) for one in references]
    texts = [(answers[row], claims[one][row]) for (row, _), one in np.ndenumerate(nearest)]
    forward = cross_encoder.read([answer_pair(question, *pair) for pair in texts], tuned=True)
    # Asked whether an answer implies a reference, the model stops at anything that is missing,
    # and overlooks what is wrong. Asked the other way round, it sees that.
    is_brief = np.array([len(answer) <= _BRIEF for answer, _ in texts])
    again = np.flatnonzero((forward[:, CREDIT] > _PROMISING) | is_brief)
    backward = np.zeros((len(texts), CREDIT))
    turned = [(" ".join(texts[n][1].split()), " ".join(texts[n][0].split())) for n in again]
    backward[again] = chances(cross_encoder.read(turned))
    return AnswerReadings(
        nearest, forward.reshape(*nearest.shape, -1), backward.reshape(*nearest.shape, -1)
    )


def typical_answer(answers: Sequence[str], encoder: Encoder) -> str:
    """What stands in for a missing reference, so that its opposites are still found.

    It is of the longer half, since "I don't know" can be the commonest answer.
    """
    vectors, lengths = encoder.encode(answers), np.array([len(one) for one in answers])
    likeness = np.where(lengths >= np.median(lengths), vectors @ vectors.sum(axis=0), -np.inf)
    return answers[int(likeness.argmax())]


def blend_signs(
    first: Scores, clashes: NDArray[np.bool_], readings: AnswerReadings, references: Sequence[str]
) -> Signs:
    """What the blend weighs, as named arrays of shape (answers, references read).

    The first stage's credit and `clashes` are (answers, references).
    """
    # A word or two from the reference, likeness is high whichever way those words go.
    is_close = np.take_along_axis(clashes, readings.references, axis=1)
    lengths = np.log([len(reference) for reference in references])[readings.references]
    is_long = np.interp(lengths, np.log(_LONG_REFERENCE), (0, 1))
    likeness = logit(np.take_along_axis(first, readings.references, axis=1))
    signs = {
        "first_stage": likeness * ~is_close,
        "close": is_close.astype(float),
        "close_first_stage": likeness * is_close,
        "tuned": readings.forward[..., CREDIT].astype(float),
        "contradicts": chances(readings.forward)[..., CONTRADICTION],
        "implied": readings.backward[..., SUPPORT],
        "ruled_out": readings.backward[..., CONTRADICTION],
    }
    return {
        **{name: sign * (1 - is_long) for name, sign in signs.items()},
        "notes": is_long,
        "notes_first_stage": is_long * likeness,
    }


def is_notes(reference: str) -> bool:
    return len(reference) > _LONG_REFERENCE[1]


def _claims_in(reference: str, answers: Vectors, language: str, encoder: Encoder) -> list[str]:
    """What each answer is read beside: the reference, or of notes the sentence nearest to it."""
    spans = split_sentences(reference, language) if is_notes(reference) else []
    if len(spans) < 2:
        return [reference] * len(answers)
    sentences = [reference[slice(*span)] for span in spans]
    return [sentences[one] for one in (answers @ encoder.encode(sentences).T).argmax(axis=1)]
