"""Masking text that a researcher has imported, which may be an export of a course here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from annotation.gold.drafts import Row
from annotation.masking import OnlyWordsOf, Replacer
from annotation.masking.masked_names import NO_ROSTER, masker_for
from annotation.models import Essay, Project, Pseudonym
from ml.text.sentences import Span

_CODES_AT_ONCE = 500


def pseudonyms_among(codes: Iterable[str]) -> list[Pseudonym]:
    """The pseudonyms with these codes that stand for an answer on this site."""
    listed, live = sorted(set(codes)), Pseudonym.objects.exclude(answer=None)
    live = live.select_related("answer__question__assessment__course")
    starts = range(0, len(listed), _CODES_AT_ONCE)
    return [one for at in starts for one in live.filter(code__in=listed[at : at + _CODES_AT_ONCE])]


def _maskers(texts: Mapping[str, str], prompt: str, *, is_new: bool) -> dict[str, Replacer]:
    """By essay. An essay that is no course's is masked only as it comes in."""
    maskers: dict[str, Replacer] = {}
    if is_new:
        maskers = dict.fromkeys(texts, NO_ROSTER.masker(texts.values(), prompt))
    of_question = cache(masker_for)
    for one in pseudonyms_among(texts):
        assert one.answer
        maskers[one.code] = OnlyWordsOf(of_question(one.answer.question).mask(one.answer.text))
    return maskers


def whole_essays(rows: list[Row]) -> dict[str, str]:
    essays = defaultdict(list)
    for row in rows:
        essays[row["essay_id"]].append(row["text"])
    return {code: " ".join(sentences) for code, sentences in essays.items()}


def masked_rows(rows: list[Row], *, is_new: bool = False) -> list[Row]:
    texts = whole_essays(rows)
    maskers = _maskers(texts, " ".join({row["prompt"] for row in rows}), is_new=is_new)
    return [
        row | {"text": masker.mask(row["text"])}
        if (masker := maskers.get(row["essay_id"]))
        else row
        for row in rows
    ]


def mask_essays(project: Project, *, is_new: bool = False) -> bool:
    """Mask an imported project's essays, and return whether any has changed."""
    essays, has_changed = list(project.essays.all()), False
    maskers = _maskers({one.code: one.text for one in essays}, project.prompt, is_new=is_new)
    for essay in (one for one in essays if one.code in maskers):
        masker, spans = maskers[essay.code], [Span(*span) for span in essay.spans]
        if any(masker.find(essay.text)):
            text, spans = masker.mask_essay(essay.text, spans)
            Essay.objects.filter(pk=essay.pk).update(text=text, spans=spans, is_outdated=not is_new)
            has_changed |= text != essay.text
    return has_changed
