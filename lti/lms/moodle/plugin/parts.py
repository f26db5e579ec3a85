"""An attempt's questions, and the keys that they have here."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from essaygrade.answers.records import Kind
from lti.lms.gradebook import Part
from lti.lms.moodle.plugin.replies import Attempt, Slot

KINDS = {"essay": None, "shortanswer": Kind.SHORT}
_PREFIX = "entry-"


def keyed(attempt: Attempt, pulled: Sequence[Part] = ()) -> list[tuple[str, Slot]]:
    """By question bank entry, which a corrected question keeps. Other types have no key.

    An attempt that was `pulled` without the plugin keeps the keys that it was given then. Both
    routes list its questions in the order in which the student saw them.
    """
    seen: Counter[int] = Counter()
    keys = {}
    for slot in sorted(attempt.slots, key=lambda one: one.slot):
        seen[slot.entryid] += 1
        repeat = f"-{seen[slot.entryid]}" if seen[slot.entryid] > 1 else ""
        keys[slot.slot] = f"{_PREFIX}{slot.entryid}{repeat}" if slot.type in KINDS else ""
    own = [keys[slot.slot] for slot in attempt.slots]
    earlier = [part["question_key"] for part in pulled]
    is_by_text = not any(key.startswith(_PREFIX) for key in earlier)
    lines_up = list(map(bool, earlier)) == list(map(bool, own))
    return list(zip(earlier if is_by_text and lines_up else own, attempt.slots, strict=True))


def mark_in(slot: Slot) -> Decimal | None:
    """A question that was left unanswered has no mark, and counts as nothing."""
    return None if slot.needsgrading else slot.mark or Decimal(0)


def parts_of(attempt: Attempt, pulled: Sequence[Part] = ()) -> list[Part]:
    return [
        Part(
            question_key=key,
            worth=str(slot.maxmark),
            mark=None if (mark := mark_in(slot)) is None else str(mark),
            by_hand=slot.byhand,
        )
        for key, slot in keyed(attempt, pulled)
    ]
