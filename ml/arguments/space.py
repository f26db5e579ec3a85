"""One class's sentences as vectors, close together when they make the same point."""

from collections.abc import Sequence

import numpy as np
from sklearn.utils.extmath import randomized_svd

from ml.arguments.adapter import beside_prompt, shipped_adapter
from ml.arguments.neighbours import ROWS_AT_ONCE, evenly, towards_neighbours
from ml.arguments.vocabulary import Vocabulary
from ml.encoders import spaces
from ml.encoders.base import (
    Encoder,
    SpaceState,
    Vectors,
    similarity_to_the_rest,
    unit_rows,
    without_direction,
)

# A space is named after its matching, except that essays matched by both have an `ArgumentSpace`.
ARGUMENT_SPACE = "points"

WORDING_DIMENSIONS = 128

_MEANING_SHARE, _SPELLING_SHARE, _WORDS_SHARE = 0.4, 0.19, 0.41
_PROMPT_SHARE = 0.5
_CENTRING = 0.5
_PULL = 3.0
# A sentence's usual cosine with the centre of the others, in texts on any subject and in a class.
_SCATTERED, _ON_ONE_SUBJECT = 0.33, 0.45
# One text's cosine with the class's centre, when it is off the subject and on it.
_STRAY, _AT_HOME = 0.25, 0.45


def likeness_in(space: str, sentences: int) -> float:
    """How much higher the cosine of two texts that make one point is than in a `BlendedSpace`."""
    if space != ARGUMENT_SPACE:
        return spaces.LIKENESS[space]
    # A very small class has few neighbours to draw them together.
    return float(np.interp(sentences, [10, 60], [0.12, 0.22]))


class WithoutPrompt:
    """Any space, less some of what texts share with the prompt."""

    def __init__(self, space: spaces.Space, prompt: str) -> None:
        self._space, self._prompt = space, prompt

    def encode(self, texts: Sequence[str]) -> Vectors:
        vectors = self._space.encode([*texts, self._prompt])
        share = _PROMPT_SHARE if self._prompt.strip() else 0
        return without_direction(vectors[:-1], vectors[-1], share)


class ArgumentSpace:
    """A sentence's meaning, spelling and words, moved towards the class's sentences like it.

    `blend` gives the encoder's columns and then those for spelling. The encoder should cache.
    """

    def __init__(
        self, encoder: Encoder, blend: spaces.Space, prompt: str, language: str, state: SpaceState
    ) -> None:
        self._encoder, self._blend, self._prompt = encoder, blend, prompt
        self._vocabulary = Vocabulary(encoder, prompt, language, state)
        self._state = state

    @classmethod
    def fit(
        cls,
        encoder: Encoder,
        blend: spaces.Space,
        prompt: str,
        essays: Sequence[Sequence[str]],
        language: str,
    ) -> SpaceState:
        """Learn the class's subject, its axes of wording, and a sample of it as neighbours."""
        state = Vocabulary.fit(encoder, essays, language)
        # Each step below uses the space as far as it has been fitted.
        space = cls(encoder, blend, prompt, language, state)
        distinct = list(dict.fromkeys(text for essay in essays for text in essay))
        sample = distinct[evenly(len(distinct))] or [prompt]
        meanings = encoder.encode(sample)
        state["subject"] = unit_rows(meanings.sum(axis=0))
        # Where texts have no subject in common, their neighbours are only noise.
        cohesion = similarity_to_the_rest(meanings).mean()
        state["pull"] = np.array(np.interp(cohesion, [_SCATTERED, _ON_ONE_SUBJECT], [0, _PULL]))

        wording = space._wording(sample)
        rank = min(WORDING_DIMENSIONS, *wording.shape)
        state["wording_axes"] = randomized_svd(wording, rank, n_iter=2, random_state=0)[2].T
        joined = space._joined(sample, wording)
        # Discounted in a small class, where what sentences share is mostly chance.
        state["centre"] = _CENTRING * joined.sum(axis=0) / (len(sample) + 10)
        state["landmarks"] = unit_rows(joined - state["centre"])
        return state

    def encode(self, texts: Sequence[str]) -> Vectors:
        centre, landmarks = self._state["centre"], self._state["landmarks"]
        vectors = np.zeros((len(texts), len(centre)), np.float32)
        for start in range(0, len(texts), ROWS_AT_ONCE):
            some = texts[start : start + ROWS_AT_ONCE]
            alone = unit_rows(self._joined(some, self._wording(some)) - centre)
            # A text on another subject would be drawn to whatever it chanced to resemble.
            on_subject = self._encoder.encode(some) @ self._state["subject"]
            pulls = np.interp(on_subject, [_STRAY, _AT_HOME], [0, float(self._state["pull"])])
            vectors[start : start + len(some)] = towards_neighbours(alone, landmarks, pulls)
        return vectors

    def _wording(self, texts: Sequence[str]) -> Vectors:
        spelling = unit_rows(self._blend.encode(texts)[:, len(self._state["subject"]) :])
        words = self._vocabulary.encode(texts)
        return np.hstack([spelling * _SPELLING_SHARE**0.5, words * _WORDS_SHARE**0.5])

    def _joined(self, texts: Sequence[str], wording: Vectors) -> Vectors:
        meaning = beside_prompt(self._encoder, self._prompt, list(texts))
        if shipped_adapter().suits(self._encoder):
            meaning = shipped_adapter().apply(meaning)
        reduced = wording @ self._state["wording_axes"]
        return unit_rows(np.hstack([meaning * _MEANING_SHARE**0.5, reduced]))
