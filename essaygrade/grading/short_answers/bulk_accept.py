"""Confident predictions, gathered by the mark that they would give, for accepting in bulk."""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from django.core import signing
from django.db import transaction
from django.utils.translation import gettext as _

from essaygrade.analysis.api import current_analysis
from essaygrade.analysis.models import Analysis
from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.decisions.actions import lock
from essaygrade.grading.decisions.marks import accept_predictions
from essaygrade.grading.decisions.rubric import live_items
from essaygrade.grading.decisions.totals import item_points
from essaygrade.grading.models import RubricItem
from essaygrade.grading.short_answers.lines import AnswerLine, MarkedClass
from essaygrade.grading.team.claims import colleagues_claims

_SAMPLE = 5


@dataclass(frozen=True)
class Offer:
    """The ungraded answers that are confidently predicted to get one mark."""

    marked: MarkedClass
    points: Decimal
    items: list[RubricItem]
    rows: list[int]

    @property
    def sample(self) -> list[AnswerLine]:
        """A few of its answers.

        Drawn at random, since the surest or the commonest would flatter the rest.
        """
        texts = self.marked.identical(self.rows)
        drawn = random.Random(len(self.rows)).sample(texts, min(_SAMPLE, len(texts)))
        return [AnswerLine(self.marked, twins) for twins in drawn]

    @property
    def chance(self) -> float:
        return float(self.marked.predicted.estimate.chance[self.rows].mean())

    @property
    def token(self) -> str:
        """The offer in signed form, so that what is accepted is what was shown."""
        answer_ids = [self.marked.ids[row] for row in self.rows]
        terms = [str(self.points), [item.pk for item in self.items], answer_ids]
        salt = _salt(self.marked.question, self.marked.analysis, self.marked.predicted.rubric_items)
        return signing.dumps(terms, salt=salt, compress=True)


def acceptable(grader: User, marked: MarkedClass) -> dict[int, Decimal]:
    """Points by row, for the ungraded answers that no colleague is reading."""
    points = marked.predicted.confident_points
    held = set(colleagues_claims(grader, marked.question).values_list("answer", flat=True))
    return {
        row: points[pk]
        for row in marked.rows
        if (pk := marked.ids[row]) in points and row not in marked.marks and pk not in held
    }


def offers_to(grader: User, marked: MarkedClass) -> list[Offer]:
    """What a grader can accept in bulk, the highest mark first."""
    alike = defaultdict(list)
    for row, points in acceptable(grader, marked).items():
        alike[points, marked.predicted.items_to_give(marked.ids[row])].append(row)
    offers = [Offer(marked, points, list(items), rows) for (points, items), rows in alike.items()]
    return sorted(offers, key=lambda offer: (-offer.points, -len(offer.rows)))


@transaction.atomic
def accept_offers(actor: User, question: Question, tokens: Iterable[str]) -> int:
    """Give the offers' marks, and return how many answers were still ungraded and took them."""
    lock(question)
    analysis = current_analysis(question)
    if analysis is None or analysis.awaits_second_stage:
        raise Refused(
            _("No prediction can be accepted until the second model has read the answers.")
        )
    if analysis.is_outdated(question):
        raise Refused(
            _("The question has changed. No prediction can be accepted until it is analysed again.")
        )
    outdated = Refused(
        _("The rubric or the analysis has changed since this summary was made. Reload the page.")
    )
    live = live_items(question).in_bulk()
    salt = _salt(question, analysis, live.values())
    points: dict[int, Decimal] = {}
    items: dict[int, list[int]] = {}
    for token in tokens:
        try:
            shown, item_ids, answer_ids = signing.loads(token, salt=salt)
        except signing.BadSignature:
            raise outdated from None
        used = [live[pk] for pk in item_ids if pk in live]
        if len(used) < len(item_ids) or (used and item_points(question, used) != Decimal(shown)):
            raise outdated
        points |= dict.fromkeys(answer_ids, Decimal(shown))
        items |= dict.fromkeys(answer_ids, item_ids)
    return accept_predictions(actor, question, points, items)


def _salt(question: Question, analysis: Analysis, items: Iterable[RubricItem]) -> str:
    """An offer ends with what it was predicted from."""
    rubric = sorted((item.pk, item.name, f"{item.points:.2f}") for item in items)
    return f"offer of analysis {analysis.pk} out of {question.max_points:.2f} by {rubric}"
