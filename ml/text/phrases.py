"""The phrases that set one cluster of sentences apart from the rest of the class."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ml.text.languages import word_lists
from ml.text.words import lemma, words

_LONGEST = 3
_CLAUSE_BREAK = re.compile(r"[,.;:!?()\"“”]")

Lemmas = tuple[str, ...]


def key_phrases(
    sentences: Sequence[str], clusters: Sequence[int], language: str, count: int = 4
) -> dict[int, list[str]]:
    """For each cluster but -1, up to `count` phrases in the students' commonest spelling."""
    inside: dict[int, Counter[Lemmas]] = defaultdict(Counter)
    spellings: dict[Lemmas, Counter[str]] = defaultdict(Counter)
    overall: Counter[Lemmas] = Counter()
    for sentence, cluster in zip(sentences, clusters, strict=True):
        found = dict(_phrases(sentence, language))
        inside[cluster].update(found.keys())
        overall.update(found.keys())
        for phrase, spelling in found.items():
            spellings[phrase][spelling] += 1

    def best(cluster: int, size: int) -> list[str]:
        def weight(phrase: Lemmas) -> float:
            share = inside[cluster][phrase] / size
            elsewhere = (overall[phrase] - inside[cluster][phrase] + 1) / (
                len(sentences) - size + 2
            )
            return share * math.log(share / elsewhere) * len(phrase)

        often = max(2, size / 12)
        recurring = [phrase for phrase, times in inside[cluster].items() if times >= often]
        chosen: list[Lemmas] = []
        for phrase in sorted(recurring or inside[cluster], key=weight, reverse=True):
            if len(chosen) < count and all(set(phrase).isdisjoint(other) for other in chosen):
                chosen.append(phrase)
        return [spellings[phrase].most_common(1)[0][0] for phrase in chosen]

    return {
        cluster: best(cluster, size) for cluster, size in Counter(clusters).items() if cluster >= 0
    }


def _phrases(sentence: str, language: str) -> Iterator[tuple[Lemmas, str]]:
    """Each short run of words that starts and ends with a content word: its lemmas and itself."""
    lists = word_lists(language)
    skipped = lists.function_words | lists.signposts
    for clause in _CLAUSE_BREAK.split(sentence):
        tokens = words(clause)
        lemmas = [
            None if token in skipped or len(token) < 2 else lemma(token, language)
            for token in tokens
        ]
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + _LONGEST, len(tokens)) + 1):
                if lemmas[start] and lemmas[end - 1]:
                    yield tuple(filter(None, lemmas[start:end])), " ".join(tokens[start:end])
