"""Which sentence each of an annotation's regions is about."""

from collections.abc import Sequence
from typing import NamedTuple

from annotation.label_studio.findings import Finding, Kind
from annotation.label_studio.tasks import LabelPath, Region, region_id
from essaygrade.core.wording import clean_label

# A drag that clips this much of a neighbour, or misses this much of a sentence, is a slip.
_SLIP = 0.2


class Matched(NamedTuple):
    paths: list[list[LabelPath] | None]
    """By sentence. None where no region is about it."""
    findings: list[Finding]


def match_regions(
    regions: Sequence[Region],
    text: str,
    spans: Sequence[Sequence[int]],
    *,
    is_text_ours: bool = True,
) -> Matched:
    """Each sentence's labels, from an annotation's regions.

    A region is matched by its id; failing that, by its offsets, provided that they count in our own
    text.
    """
    by_id = {region_id(position): position for position in range(len(spans))}
    by_span = {(start, end): position for position, (start, end) in enumerate(spans)}
    matched = Matched([None] * len(spans), [])
    for region in regions:
        exact = by_span.get((region.start or 0, region.end or 0))
        positions, is_clear = [by_id[region.id]] if region.id in by_id else [], True
        if not is_text_ours:
            is_clear = bool(positions)
        elif exact is not None and not positions:
            positions = [exact]
        elif [exact] != positions:
            covered, is_clear = _covered(region, text, spans)
            # A sentence's own region that has been moved off it says two things at once.
            is_clear = is_clear and set(positions) <= set(covered)
            positions = sorted({*positions, *covered})
            if is_clear and region.paths:
                matched.findings.append(_finding(Kind.REDRAWN, positions, region))
        if is_clear:
            for position in positions:
                matched.paths[position] = [*(matched.paths[position] or []), *region.paths]
        elif region.paths:
            matched.findings.append(_finding(Kind.UNMATCHED, positions, region))
    if missing := [position for position, paths in enumerate(matched.paths) if paths is None]:
        matched.findings.append({"kind": Kind.NO_REGION, "positions": missing})
    return matched


def _covered(region: Region, text: str, spans: Sequence[Sequence[int]]) -> tuple[list[int], bool]:
    """The sentences, and whether the region is those whole or a part of just one."""
    if (
        region.start is None
        or region.end is None
        or not 0 <= region.start < region.end <= len(text)
    ):
        return [], False
    shares = {
        position: overlap / (end - start)
        for position, (start, end) in enumerate(spans)
        if (overlap := min(end, region.end) - max(start, region.start)) > 0
    }
    meant = [position for position, share in shares.items() if share > _SLIP]
    if len(shares) == 1 or len(meant) == 1:
        return meant or list(shares), True
    if meant and all(shares[position] >= 1 - _SLIP for position in meant):
        return meant, True
    return list(shares), False


def _finding(kind: Kind, positions: list[int], region: Region) -> Finding:
    return {
        "kind": kind,
        "positions": positions,
        "labels": [clean_label(" / ".join(p)) for p in region.paths],
    }
