"""Comparing what the graders were told with what the database holds.

Each page that a grader opens has an id, which is stored with the action that it posts. A page posts
one write here, so its id names that write.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise


@dataclass(frozen=True)
class Write:
    """A change as the grader made it."""

    page: str
    subjects: tuple[str, ...]
    value: str
    is_acknowledged: bool
    """If not, it was refused. One that ended in an error may be either, and is no `Write`."""
    seen: int = 0
    overrules: bool = False
    is_for_group: bool = False


@dataclass(frozen=True)
class Row:
    """A change as it is stored."""

    page: str
    subject: str
    value: str
    action: int = 0
    is_current: bool = True
    is_individual: bool = False


def mark_value(points: Decimal | None, feedback: str) -> str:
    """A mark as text to compare.

    None stands for the sum of an essay's arguments, which colleagues go on changing.
    """
    given = "the sum" if points is None else f"{points:.2f}"
    return f"{given}, “{feedback}”"


def lost_writes(writes: Iterable[Write], rows: Iterable[Row]) -> list[str]:
    """What became of each write that is not as its grader was told. The rows come oldest first."""
    histories = defaultdict(list)
    for row in rows:
        histories[row.subject].append(row)
    by_page = {write.page: write for write in writes}
    lost = dict(fault for write in by_page.values() for fault in _unlike(write, histories))
    for history in histories.values():
        lost |= _overwritten(history, by_page)
    return list(lost.values())


def _unlike(write: Write, histories: defaultdict[str, list[Row]]) -> Iterator[tuple[str, str]]:
    stored = [row for one in write.subjects for row in histories[one] if row.page == write.page]
    if not write.is_acknowledged:
        yield from ((write.page, f"{row.subject}: refused, yet stored") for row in stored)
        return
    action = min((row.action for row in stored), default=0)
    for subject in write.subjects:
        values = {row.value for row in stored if row.subject == subject}
        has_own = any(row.is_individual and row.action < action for row in histories[subject])
        if values != (set() if write.is_for_group and has_own else {write.value}):
            found = "; ".join(sorted(values)) or "nothing"
            yield write.page, f"{subject}: acknowledged {write.value}, stored {found}"


def _overwritten(history: list[Row], by_page: dict[str, Write]) -> Iterator[tuple[str, str]]:
    for old, new in pairwise(history):
        write = by_page.get(new.page)
        if write and new.value != old.value and write.seen < old.action and not write.overrules:
            yield old.page, f"{old.subject}: {old.value} was overwritten unseen, with no warning"
    for last in history[-1:]:
        if not last.is_current:
            yield last.page, f"{last.subject}: {last.value} no longer counts"
