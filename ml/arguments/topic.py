"""Separating what a sentence says from the topic that the whole class writes about.

Left in, the topic decides the clusters: the largest are "online classes" and "classes at home",
while the points made about them are scattered.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ml.encoders.base import Vectors, unit_rows
from ml.text.languages import word_lists
from ml.text.words import content_lemmas

# An essay makes each point about once, but names its topic again and again.
_TOPIC_SHARE_OF_SENTENCES = 0.14
_TOPIC_USES_PER_ESSAY = 1.5
_MIN_OWN_SHARE = 0.4
_RIDGE = 3.0
_CENTRING = 0.5


def beyond_topic(
    prompt: str, sentences: Sequence[str], essay_count: int, vectors: Vectors, language: str
) -> tuple[Vectors, NDArray[np.bool_]]:
    """The (sentences, width) vectors less the topic words' effect, and a flag per sentence.

    The flag is whether it says more than the topic.
    """
    signposts = word_lists(language).signposts
    lemmas = [set(content_lemmas(sentence, language)) - signposts for sentence in sentences]
    uses = Counter(word for sentence in lemmas for word in sentence)
    often = max(_TOPIC_SHARE_OF_SENTENCES * len(sentences), _TOPIC_USES_PER_ESSAY * essay_count)
    topic = {word for word, count in uses.items() if count >= often}
    topic.update(content_lemmas(prompt, language))

    columns = sorted(topic)
    present = np.array([[word in sentence for word in columns] for sentence in lemmas], np.float32)
    centred = present - present.mean(axis=0)
    gram = centred.T @ centred + _RIDGE * np.eye(len(columns), dtype=np.float32)
    remainder = vectors - present @ np.linalg.solve(gram, centred.T @ vectors)
    remainder -= _CENTRING * remainder.mean(axis=0)

    says_more = [len(words - topic) >= max(1, _MIN_OWN_SHARE * len(words)) for words in lemmas]
    return unit_rows(remainder), np.array(says_more, bool)
