"""How an answer compares with a reference answer and with its class: the input to the head."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from ml.encoders.base import Encoder, Scores, Vectors, without_direction
from ml.short_answers.meanings import presence
from ml.short_answers.wording import Wording, coverage, key_words
from ml.text.sentences import split_sentences

CLASS_FEATURE = "like_the_best"
FEATURES = (
    "similarity",
    "similarity_beyond_question",
    "key_words_covered",
    "question_words_covered",
    "words_out_of_order",
    "length_ratio",
    "reference_length",
    "gist_of_long_reference",
    CLASS_FEATURE,
)

# A longer word is likelier to be the subject's own, up to this many letters.
_TELLING_LENGTH = 10
# From this many content words to that, a reference turns into notes that no answer gives in full.
_LONG_REFERENCE = (12, 30)
_FOCUS_ON_THE_BEST = 4
# A class of this many counts half as much as a large one.
_SMALL_CLASS = 4


def pair_features(
    question: str, reference: str, answers: Sequence[str], encoder: Encoder, language: str
) -> Scores:
    """A row per answer and a column per name in FEATURES."""
    vectors = encoder.encode([question, reference, *answers])
    question_vector, answer_vectors = vectors[0], vectors[2:]
    asked, expected = Wording.of(question, language), Wording.of(reference, language)
    given = [Wording.of(answer, language) for answer in answers]
    wanted = key_words(asked, expected)

    rows, sentences = _sentences_of_long_answers(answers, given, expected, language)
    parts = np.vstack([vectors[1:], encoder.encode(sentences)]) if rows else vectors[1:]
    owners = [*range(len(answers)), *rows]

    def best_part(compared: Vectors) -> Scores:
        best = np.full(len(answers), -1.0)
        np.maximum.at(best, owners, compared[1:] @ compared[0])
        return best

    beyond_question = best_part(without_direction(parts, question_vector))
    gist = beyond_question + _meanings_covered(sorted(wanted), given, encoder)
    size = len(expected.lemmas)
    is_long = np.interp(np.log1p(size), np.log1p(_LONG_REFERENCE), (0, 1))
    columns = {
        "similarity": best_part(parts),
        "similarity_beyond_question": beyond_question,
        "key_words_covered": [coverage(wanted, one.lemmas) for one in given],
        "question_words_covered": [coverage(asked.lemmas, one.lemmas) for one in given],
        # Capped, so that writing ever more cannot earn ever more.
        "length_ratio": [np.log(min(2, (one.length + 1) / (expected.length + 1))) for one in given],
        "reference_length": np.log(np.clip(size, 3, 15)),
        "words_out_of_order": [_disorder(expected, one) for one in given],
        "gist_of_long_reference": is_long * gist,
        CLASS_FEATURE: _like_the_best(answers, answer_vectors, gist),
    }
    return np.column_stack(
        [np.broadcast_to(np.asarray(columns[name], float), len(given)) for name in FEATURES]
    )


def _sentences_of_long_answers(
    answers: Sequence[str], given: Sequence[Wording], expected: Wording, language: str
) -> tuple[list[int], list[str]]:
    """Each with its answer's row. As a whole, a long answer buries the sentence that is right."""
    rows, sentences = [], []
    for row, (answer, wording) in enumerate(zip(answers, given, strict=True)):
        spans = split_sentences(answer, language) if wording.length > 2 * expected.length else []
        if len(spans) > 1:
            rows += [row] * len(spans)
            sentences += [answer[slice(*span)] for span in spans]
    return rows, sentences


def _meanings_covered(wanted: Sequence[str], given: Sequence[Wording], encoder: Encoder) -> Scores:
    """Like `coverage`, with part credit for a word of like meaning as well."""
    weights = np.array([min(len(word), _TELLING_LENGTH) for word in wanted])
    found = presence(wanted, [one.lemmas for one in given], encoder)
    return np.asarray(found @ weights / max(1, weights.sum()))


def _disorder(expected: Wording, given: Wording) -> float:
    """Roughly, the share of their common words' pairs that the answer has the other way round."""
    places = [expected.sequence.index(word) for word in given.sequence if word in expected.lemmas]
    swapped = [first > second for first, second in combinations(places, 2)]
    return sum(swapped) / (len(swapped) + 2)


def _like_the_best(answers: Sequence[str], meaning: Vectors, gist: Scores) -> Scores:
    """Each answer's similarity to the classmates that have most of the gist.

    Right answers often share words that the reference lacks. The values sum to zero, so they
    reorder a class without lifting or sinking it as a whole.
    """
    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), sublinear_tf=True)
    wording = tfidf.fit_transform([*answers, "-"])[:-1]
    weights = np.exp(_FOCUS_ON_THE_BEST * gist)
    with_all = (meaning @ (meaning.T @ weights) + wording @ (wording.T @ weights)) / 2
    means = (with_all - weights) / np.maximum(weights.sum() - weights, 1e-6)
    return np.asarray((means - means.mean()) * len(means) / (len(means) + _SMALL_CLASS), float)
