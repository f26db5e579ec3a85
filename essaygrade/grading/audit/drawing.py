"""Drawing a mark from the audit's pool at random, and recording a blind reading of its answer.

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
from essaygrade.answers.models import Answer, Assessment
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.audit.marking import apply_reading
from essaygrade.grading.checking.pool import carried_over, scoring_digests, unread_stamps
from essaygrade.grading.decisions.actions import acting, lock
from essaygrade.grading.decisions.marks import current_marks, require_in_range, standing_marks
from essaygrade.grading.decisions.ratings import Ratings
from essaygrade.grading.decisions.rubric import live_arguments, live_items
from essaygrade.grading.decisions.totals import ZERO, item_points, level_points, total_points
from essaygrade.grading.decisions.undo import take_back
from essaygrade.grading.models import FULL, ActionKind, Audit, Draw, Mark

HANDOVER = timedelta(minutes=10)


def open_draws(assessment: Assessment) -> QuerySet[Draw]:
    return Draw.objects.filter(audit__assessment=assessment, closed_at=None)


@transaction.atomic
def set_target(assessment: Assessment, target: int) -> None:
    lock_assessment(assessment)
    Audit.objects.update_or_create(assessment=assessment, defaults={"target": target})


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
    """Record a blind reading: these points, or with None the sum of the ticked rubric entries.

    Only a draw's first reading counts. It never replaces a mark that someone gave by reading.
    """
    if (answer := _locked_answer(draw)) and not draw.closed_at:
        _record(reader, draw, answer, points, ticked)
    return draw


@transaction.atomic
def correct_reading(
    reader: User, draw: Draw, points: Decimal | None, ticked: Collection[int] = ()
) -> Draw:
    """Put right a slip in one's own reading.

    The reader has seen the mark by now. So this can add an error to the bound, but a draw that has
    counted as one goes on counting.
    """
    answer = _locked_answer(draw)
    if answer is None or draw.given is None or draw.reader_id != reader.pk:
        raise Refused(_("Only whoever read an answer can correct that reading."))
    if draw.is_applied:
        mark = current_marks([answer.pk]).get(answer.pk)
        reading = mark and mark.decided_in
        if not reading or reading.kind != ActionKind.AUDIT:
            raise Refused(_("That answer has been marked again since. Open it to change its mark."))
        with acting(reader, answer.question, ActionKind.UNDO) as action:
            take_back(action, reading)
    has_counted = draw.is_wrong is not False
    _record(reader, draw, answer, points, ticked)
    if has_counted and not draw.is_wrong:
        draw.is_wrong = None
        draw.save()
    return draw


def _locked_answer(draw: Draw) -> Answer | None:
    lock_assessment(Assessment.objects.get(audit=draw.audit_id))
    draw.refresh_from_db()
    if draw.answer:
        lock(draw.answer.question)
    return draw.answer


def _record(
    reader: User, draw: Draw, answer: Answer, points: Decimal | None, ticked: Collection[int]
) -> None:
    question = answer.question
    given = question.max_points if points == FULL else points
    given = sum_of(answer, ticked) if given is None else given
    require_in_range(question, given)
    is_comparable = draw.scoring == scoring_digests(question.assessment)[question.pk]
    # An error that was found stays one, though a correction can no longer be compared.
    draw.is_wrong = given != draw.points if is_comparable else draw.is_wrong or None

    standing = standing_marks().filter(answer=answer).first()
    is_current = question.current_answers().filter(pk=answer.pk).exists()
    draw.is_applied = is_current and not (standing and standing.is_individual)
    if draw.is_applied:
        draw.replaced = standing.points if standing else None
        with acting(reader, question, ActionKind.AUDIT) as action:
            earlier = current_marks([answer.pk]).get(answer.pk, Mark(answer=answer))
            apply_reading(action, earlier, given, points, set(ticked if points is None else ()))
    draw.reader, draw.given, draw.closed_at = reader, given, timezone.now()
    draw.save()


def sum_of(answer: Answer, ticked: Collection[int]) -> Decimal:
    """The points for these arguments of an essay with its levels, or these rubric items."""
    question = answer.question
    arguments = list(live_arguments(question).filter(pk__in=ticked))
    items = list(live_items(question).filter(pk__in=ticked))
    if len(arguments) + len(items) != len(set(ticked)):
        raise Refused(_("The rubric has changed. Reload the page."))
    if not question.is_essay:
        return item_points(question, items)
    levels = level_points(Ratings(question, [answer.pk]), answer.pk)
    return total_points(question, arguments, ZERO, levels)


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
