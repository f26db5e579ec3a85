"""What stands decided in a question, as plain values, and the rules of grading written anew.

Nothing here uses the product's queries or arithmetic, so it can disagree with them.
"""

from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from essaygrade.answers.models import Question
from essaygrade.grading.models import (
    Argument,
    Evidence,
    Example,
    Mark,
    PassageComment,
    Placement,
    RubricItem,
)

ZERO = Decimal(0)
SETTINGS = ("max_points", "floor", "cap", "starts_from_full", "references", "fineness")
ITEM = ("name", "points", "comment")
ARGUMENT = (*ITEM, "stance", "parent_id", "counts_at_most")
CONFIRMED, ACCEPTED, REJECTED = "confirmed", "accepted", "rejected"
BY_ARGUMENTS = "by arguments"


class Judgement(NamedTuple):
    basis: object = None
    """Typed points, a tuple of rubric items, BY_ARGUMENTS, or None for remarks without a mark."""
    how: str = ""
    feedback: str = ""
    adjustment: Decimal = ZERO
    start: object = None
    """Typed points that rubric items add to."""


class Ledger(dict):
    """A value for each thing decided.

    The keys are ("mark" or "place", answer), ("comment", answer, start, end, text), ("evidence" or
    "example", answer, start, end, argument), ("entry", pk, field) and ("setting", name).
    """

    def __init__(self, cells=()):
        super().__init__(cells)
        self.decided = set()
        """The keys that were given a value, even the one that they had."""
        self.answers_touched = set()

    @classmethod
    def read(cls, question):
        ledger, inside = cls(), {"answer__question": question, "is_current": True}
        for name, value in Question.objects.values(*SETTINGS).get(pk=question.pk).items():
            ledger["setting", name] = value
        model, fields = (Argument, ARGUMENT) if question.is_essay else (RubricItem, ITEM)
        for row in model.objects.filter(question=question, is_deleted=False).values("pk", *fields):
            ledger.update({("entry", row["pk"], name): row[name] for name in fields})
        ledger.points = {}
        for mark in Mark.objects.filter(**inside):
            basis = BY_ARGUMENTS if mark.follows_arguments else tuple(mark.items) or mark.start
            remarks = mark.how, mark.feedback, mark.adjustment
            ledger.mark(
                mark.answer_id, Judgement(basis, *remarks, mark.start if mark.items else None)
            )
            ledger.points[mark.answer_id] = mark.points
        if not question.is_essay:
            for one in Placement.objects.filter(**inside):
                ledger["place", one.answer_id] = one.beside_id
            return ledger
        for one in Evidence.objects.filter(**inside).exclude(present=None):
            verdict = ACCEPTED if one.is_accepted else CONFIRMED if one.present else REJECTED
            ledger["evidence", *one.place, one.argument_id] = verdict
        for one in Example.objects.filter(**inside):
            ledger["example", *one.place, one.argument_id] = True
        for one in PassageComment.objects.filter(**inside):
            ledger["comment", *one.place, one.text] = True
        return ledger

    def keys_of(self, kind):
        return sorted(key for key in self if key[0] == kind)

    def differences(self, other):
        return {key for key in {*self, *other} if self.get(key) != other.get(key)}

    @property
    def entries(self):
        return sorted({key[1] for key in self.keys_of("entry")})

    def children(self, parent):
        return [pk for pk in self.entries if self.get(("entry", pk, "parent_id")) == parent]

    def set_entry(self, pk, **fields):
        self.update({("entry", pk, name): value for name, value in fields.items()})

    def delete_entry(self, pk, heir=None):
        for child in self.children(pk):
            self.set_entry(child, parent_id=heir)
        for name in ARGUMENT:
            self.pop(("entry", pk, name), None)

    def judgement(self, answer):
        return self.get(("mark", answer), Judgement())

    def mark(self, answer, judgement):
        self.answers_touched.add(answer)
        self["mark", answer] = judgement._replace(how="") if judgement.basis is None else judgement
        if self["mark", answer] == Judgement():
            del self["mark", answer]
        elif judgement.basis is not None:
            self.decided.add(("mark", answer))

    def under(self, argument, passage):
        """The argument's decisions that share a character with the passage."""
        answer, start, end = passage
        return [
            key
            for key in self.keys_of("evidence")
            if (key[1], key[4]) == (answer, argument)
            and set(range(start, end)) & set(range(key[2], key[3]))
        ]

    def decide(self, argument, passage, verdict):
        self.answers_touched.add(passage[0])
        for key in self.under(argument, passage):
            del self[key]
        if verdict:
            self["evidence", *passage, argument] = verdict
            self.decided.add(("evidence", *passage, argument))

    def made(self, answer):
        return {
            key[4]
            for key in self.keys_of("evidence")
            if key[1] == answer and self[key] != REJECTED and key[4] in self.entries
        }

    def earned(self, answer):
        """The best sum that the essay's arguments allow, found by trying every choice."""
        worth = {pk: self["entry", pk, "points"] for pk in self.made(answer)}
        gains = [pk for pk in worth if worth[pk] > 0]
        limits = [
            (set(self.children(pk)), self["entry", pk, "counts_at_most"] or len(gains))
            for pk in self.entries
        ]
        best = max(
            sum(worth[pk] for pk in chosen)
            for size in range(len(gains) + 1)
            for chosen in combinations(gains, size)
            if all(len(nested.intersection(chosen)) <= most for nested, most in limits)
        )
        return best + sum(points for points in worth.values() if points < 0)

    def total(self, answer):
        """None is ungraded."""
        basis, how, _feedback, adjustment, start = self.judgement(answer)
        most, floor, cap = (self["setting", name] for name in ("max_points", "floor", "cap"))
        if basis == BY_ARGUMENTS:
            earned = self.earned(answer)
            if earned <= 0 and how != "read":
                return None
        elif isinstance(basis, tuple):
            worth = [self["entry", pk, "points"] for pk in basis if pk in self.entries]
            if start is not None:
                raised = min(start + sum(one for one in worth if one > 0), most)
                given = max(raised + sum(one for one in worth if one < 0), ZERO)
                return sorted([ZERO, given + adjustment, most])[1]
            if not worth:
                return None
            earned = sum(worth) + (most if self["setting", "starts_from_full"] else 0)
        elif basis is None:
            return None
        else:
            return sorted([ZERO, min(basis, most) + adjustment, most])[1]
        bounded = sorted([floor, earned, most if cap is None else cap])[1]
        return sorted([ZERO, bounded + adjustment, most])[1]

    def has_own_mark(self, answer):
        is_individual = self.judgement(answer).how in ("read", "imported")
        return is_individual and self.total(answer) is not None

    def check_rubric(self):
        for pk in self.entries:
            parent = self.get(("entry", pk, "parent_id"))
            assert parent is None or self["entry", parent, "parent_id"] is None
            points = self["entry", pk, "points"]
            allowed = {"wanted": points >= 0, "unwanted": points <= 0, "neutral": points == 0}
            assert allowed.get(self.get(("entry", pk, "stance")), True)
        assert len({self["entry", pk, "name"] for pk in self.entries}) == len(self.entries)
