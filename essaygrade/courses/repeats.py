"""Creating something once, however often its form arrives."""

import hashlib
from collections.abc import Callable
from datetime import timedelta

from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone

from essaygrade.courses.models import Receipt

_REMEMBERED = timedelta(days=7)
# saving.js sends the token under the second name.
_RENDERING = {"csrfmiddlewaretoken", "rendering"}


@transaction.atomic
def once(request: HttpRequest, create: Callable[[], str]) -> str:
    """Call `create` once for a form, however often it is sent.

    It returns where to find what it made, which is all that a repeat gets. Each rendering of a form
    has its own `{% csrf_token %}`, so a new page can create anew. A program says which requests are
    the same by its `Idempotency-Key` header.
    """
    key = request.headers.get("Idempotency-Key")
    if not key and _RENDERING.isdisjoint(request.POST):
        return create()
    files = [(one.name, one.size) for _name, some in request.FILES.lists() for one in some]
    sent = request.user.pk, request.path, key or sorted(request.POST.lists()), files
    # A repeat that comes while the first is at work waits here, at the unique index.
    receipt, is_first = Receipt.objects.get_or_create(
        digest=hashlib.sha256(ascii(sent).encode()).hexdigest()
    )
    if is_first:
        receipt.address = create()
        receipt.save()
        Receipt.objects.filter(at__lt=timezone.now() - _REMEMBERED).delete()
    return receipt.address


def secret_once(request: HttpRequest, create: Callable[[], str]) -> str:
    """Like `once`, for a token that is shown once and not stored. A repeat gets an empty one."""
    made = []

    def create_and_keep() -> str:
        made.append(create())
        return request.path

    once(request, create_and_keep)
    return "".join(made)
