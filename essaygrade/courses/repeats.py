"""Creating something once, however often its form arrives."""

import hashlib
from collections.abc import Callable
from datetime import timedelta

from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone

from essaygrade.courses.models import Receipt

_REMEMBERED = timedelta(days=7)


@transaction.atomic
def once(request: HttpRequest, create: Callable[[], str]) -> str:
    """`create` returns the address to go on to, which is all that a repeat gets.

    Each rendering of a form has its own `{% csrf_token %}`, so a new page can create anew.
    """
    if "csrfmiddlewaretoken" not in request.POST:
        return create()
    files = [(one.name, one.size) for _name, some in request.FILES.lists() for one in some]
    sent = request.user.pk, request.path, sorted(request.POST.lists()), files
    # A repeat that comes while the first is at work waits here, at the unique index.
    receipt, is_first = Receipt.objects.get_or_create(
        digest=hashlib.sha256(ascii(sent).encode()).hexdigest()
    )
    if is_first:
        receipt.address = create()
        receipt.save()
        Receipt.objects.filter(at__lt=timezone.now() - _REMEMBERED).delete()
    return receipt.address
