"""Drawing an unread mark at random, and recording a blind reading of its answer.

A draw cannot be put back, whatever then happens to its mark: dodging the ones that look wrong
would bias the sample.
"""

import secrets
from collections.abc import Collection
from datetime import timedelta
from decimal import Decimal

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from essaygrade.answers.api import lock_assessment
from essaygrade.answers.models import Assessment, Question
from essaygrade.courses.api import Refused
from essaygrade.courses.models import User
from essaygrade.grading.actions import acting, lock
from essaygrade.grading.audit_marks import apply_reading
from essaygrade.grading.audit_pool import carried_over, scoring_digests, unread_stamps
from essaygrade.grading.marks import current_marks, require_in_range, standing_marks
from essaygrade.grading.models import ActionKind, Audit, Draw, Mark
from essaygrade.grading.rubric import live_arguments, live_items
from essaygrade.grading.totals import item_points, total_points

HANDOVER = timedelta(minutes=10)


def open_draws(assessment: Assessment) -> QuerySet[Draw]:
    return Draw.objects.filter(audit__assessment=assessment, closed_at=None)


@transaction.atomic
def draw_next(reader: User, assessment: Assessment) -> Draw | None:
    """The reader's open draw, one that a colleague has left, or a new one. None if all are read."""
    lock_assessment(assessment)
    audit = Audit.objects.get_or_create(assessment=assessment)[0]
    now = timezone.now()
    open_draws(assessment).filter(answer=None).update(closed_at=now)
    waiting = list(open_draws(assessment))
    own = [one for one in waiting if one.reader_id == reader.pk]
    left = [one for one in waiting if one.served_at < now - HANDOVER]
    draw = next(iter(own + left), None) or _draw(audit, waiting) or next(iter(waiting), None)
    if draw:
        draw.reader, draw.served_at = reader, now
        draw.save()
    return draw


@transaction.atomic
def record_reading(
    reader: User, draw: Draw, points: Decimal | None, ticked: Collection[int] = ()
) -> Draw:
    """Give these points, or with None the sum of the ticked rubric entries.

    Only a draw's first reading counts. It never replaces a mark that someone gave by reading.
    """
    assessment = Assessment.objects.get(audit=draw.audit_id)
    lock_assessment(assessment)
    draw.refresh_from_db()
    if draw.closed_at or draw.answer is None:
        return draw
    question = draw.answer.question
    lock(question)
    given = sum_of(question, ticked) if points is None else points
    require_in_range(question, given)
    if draw.scoring == scoring_digests(assessment)[question.pk]:
        draw.is_wrong = given != draw.points

    standing = standing_marks().filter(answer=draw.answer).first()
    is_current = question.current_answers().filter(pk=draw.answer.pk).exists()
    if is_current and not (standing and standing.is_individual):
        draw.is_applied, draw.replaced = True, standing.points if standing else None
        with acting(reader, question, ActionKind.AUDIT) as action:
            earlier = current_marks([draw.answer.pk]).get(draw.answer.pk, Mark(answer=draw.answer))
            apply_reading(action, earlier, given, set(ticked if points is None else ()))
    draw.reader, draw.given, draw.closed_at = reader, given, timezone.now()
    draw.save()
    return draw


def sum_of(question: Question, ticked: Collection[int]) -> Decimal:
    """The points for these arguments of an essay, or rubric items of a short answer."""
    arguments = list(live_arguments(question).filter(pk__in=ticked))
    items = list(live_items(question).filter(pk__in=ticked))
    if len(arguments) + len(items) != len(set(ticked)):
        raise Refused(_("The rubric has changed. Reload the page."))
    return total_points(question, arguments) if question.is_essay else item_points(question, items)


def _draw(audit: Audit, waiting: list[Draw]) -> Draw | None:
    stamps, number = unread_stamps(audit.assessment), audit.draws.count()
    for one in waiting:
        stamps.pop(str(one.answer_id), None)
    if not stamps:
        return None
    pool = carried_over(audit.pool, stamps, number)
    answer = secrets.choice(list(pool))
    points, scoring = pool[answer][0].split()
    draw = Draw(
        audit=audit,
        number=number,
        answer_id=int(answer),
        points=Decimal(points),
        scoring=scoring,
        pool=len(pool),
        since=pool[answer][1],
        follows_change=any(since == number for _stamp, since in pool.values()),
    )
    del pool[answer]
    audit.pool = pool
    audit.save()
    return draw
