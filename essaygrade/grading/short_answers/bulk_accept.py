"""Accepting the surest predictions unseen, where auditing them is less work than looking."""

from collections import defaultdict
from collections.abc import Iterable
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
from essaygrade.grading.models import RubricItem, TakenOut
from essaygrade.grading.short_answers.lines import AnswerLine
from essaygrade.grading.short_answers.plan import Plan


def acceptable(plan: Plan) -> list[AnswerLine]:
    sure = plan.marked.predicted.confident_points
    return [line for line in plan.ungraded if line.pk in sure and not plan.was_taken_out(line)]


def offer_of(plan: Plan, lines: Iterable[AnswerLine]) -> str:
    """The lines' predictions in signed form, so that what is accepted is what was counted."""
    marked, predicted = plan.marked, plan.marked.predicted
    alike: defaultdict[tuple[str, tuple[int, ...]], list[int]] = defaultdict(list)
    for line in lines:
        items = tuple(item.pk for item in predicted.items_to_give(line.pk))
        alike[str(predicted.confident_points[line.pk]), items] += line.ids
    terms = [[*mark, answer_ids] for mark, answer_ids in alike.items()]
    salt = _salt(marked.question, marked.analysis, predicted.rubric_items)
    return signing.dumps(terms, salt=salt, compress=True)


@transaction.atomic
def accept_offer(actor: User, question: Question, offer: str) -> int:
    """Give the offer's marks, and return how many answers were still ungraded and took them."""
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
        _("The rubric or the analysis has changed since this page was loaded. Reload it.")
    )
    live = live_items(question).in_bulk()
    salt = _salt(question, analysis, live.values())
    points: dict[int, Decimal] = {}
    items: dict[int, list[int]] = {}
    try:
        terms = signing.loads(offer, salt=salt)
    except signing.BadSignature:
        raise outdated from None
    for shown, item_ids, answer_ids in terms:
        used = [live[pk] for pk in item_ids if pk in live]
        if len(used) < len(item_ids) or (used and item_points(question, used) != Decimal(shown)):
            raise outdated
        points |= dict.fromkeys(answer_ids, Decimal(shown))
        items |= dict.fromkeys(answer_ids, item_ids)
    taken_out = TakenOut.objects.filter(answer__question=question, is_current=True)
    for pk in taken_out.values_list("answer", flat=True):
        points.pop(pk, None)
    return accept_predictions(actor, question, points, items)


def _salt(question: Question, analysis: Analysis, items: Iterable[RubricItem]) -> str:
    """An offer ends with what it was predicted from."""
    rubric = sorted((item.pk, item.name, f"{item.points:.2f}") for item in items)
    return f"offer of analysis {analysis.pk} out of {question.max_points:.2f} by {rubric}"
