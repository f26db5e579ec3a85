"""The one owner of a delivery's state. Nothing else assigns it.

A preview finds each row ready, unchanged, held or in conflict. Releasing queues rows. Sending ends
a queued row as delivered, failed, held or in conflict, and never touches a row that is not queued.
"""

from collections.abc import Callable, Collection
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from essaygrade.courses.models import User
from essaygrade.grading.models import Delivery, DeliveryState, Release

Rows = QuerySet[Delivery]

ON_DELIVERY: list[Callable[[Delivery], None]] = []
"""What is to follow a row's delivery, in the same transaction."""


def as_shown(row: Delivery) -> tuple[object, ...]:
    """All that its student is shown. If this has changed, there is something to release again."""
    return row.marks, row.total, row.out_of, row.working


def preview_ready(row: Delivery) -> None:
    row.state = DeliveryState.READY


def preview_unchanged(row: Delivery, note: str) -> None:
    row.state, row.reason = DeliveryState.UNCHANGED, note


def preview_held(row: Delivery, reason: str) -> None:
    row.state, row.reason = DeliveryState.HELD, reason


def preview_conflict(row: Delivery, reason: str) -> None:
    row.state, row.reason = DeliveryState.CONFLICT, reason


def releasable(preview: Release, overwrite: Collection[int]) -> Rows:
    """The rows that are ready or failed, and the conflicts whose IDs are in `overwrite`."""
    waiting = (DeliveryState.READY, DeliveryState.FAILED, DeliveryState.QUEUED)
    return preview.deliveries.filter(
        Q(state__in=waiting) | Q(state=DeliveryState.CONFLICT, pk__in=overwrite)
    )


def queue(rows: Rows, actor: User) -> int:
    """Queue rows for sending, and return how many."""
    return rows.update(state=DeliveryState.QUEUED, reason="", released_by=actor)


def queued(**filters: Any) -> Rows:
    return Delivery.objects.filter(state=DeliveryState.QUEUED, **filters)


def begin_write(row: Delivery) -> bool:
    """Record that a write starts now. False if another worker has written the row meanwhile."""
    return bool(queued(pk=row.pk, sent_at=row.sent_at).update(sent_at=timezone.now()))


def write_unconfirmed(row: Delivery, reason: str) -> None:
    """Record that a write has just ended with no answer, and may still land."""
    queued(pk=row.pk).update(reason=reason, sent_at=timezone.now())


def writer_lost(rows: Rows) -> None:
    """Record that whoever was sending these may have made a write at any time until now."""
    rows.filter(state=DeliveryState.QUEUED).exclude(sent_at=None).update(sent_at=timezone.now())


def postpone(row: Delivery, reason: str) -> None:
    """Leave the row queued for another try, and say why."""
    queued(pk=row.pk).update(reason=reason)


@transaction.atomic
def deliver(row: Delivery, note: str, hidden: str) -> None:
    if queued(pk=row.pk).update(
        state=DeliveryState.DELIVERED, reason=note, hidden=hidden, delivered_at=timezone.now()
    ):
        for follow in ON_DELIVERY:
            follow(row)


def hold(row: Delivery, reason: str) -> None:
    queued(pk=row.pk).update(state=DeliveryState.HELD, reason=reason)


def ask_again(row: Delivery, reason: str, found: dict[str, str], warning: str) -> None:
    """Return the row to the instructor, with what the gradebook holds now."""
    queued(pk=row.pk).update(
        state=DeliveryState.CONFLICT, reason=reason, found=found, warning=warning
    )


def fail(rows: Rows, reason: str | None = None) -> int:
    """Fail the queued rows, and return how many. Without a reason, each keeps its own."""
    said = {} if reason is None else {"reason": reason}
    return rows.filter(state=DeliveryState.QUEUED).update(state=DeliveryState.FAILED, **said)
