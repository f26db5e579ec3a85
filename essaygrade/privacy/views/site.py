"""The public privacy page, and the administrator's retention period."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from annotation.models import Server
from essaygrade.courses.access import for_administrators, signed_in_user
from essaygrade.courses.models import Course, Membership, Role
from essaygrade.courses.notices import has_mail
from essaygrade.privacy import retention as policy
from lti.models import Platform

_PER_PAGE = 50


class RetentionForm(forms.Form):
    months = forms.IntegerField(
        label=gettext_lazy("Months without activity"),
        help_text=gettext_lazy("Leave it empty to keep courses until someone deletes them."),
        required=False,
        min_value=policy.LEAST_MONTHS,
        max_value=policy.MOST_MONTHS,
    )


@login_not_required
@require_safe
def privacy(request: HttpRequest) -> HttpResponse:
    server = Server.objects.first()
    context = {
        "platforms": [
            (one, _public_host(one.api_url or one.keyset_url, one.private_network))
            for one in Platform.objects.order_by("pk")
        ],
        "label_studio": server,
        "label_studio_host": server and _public_host(server.url, server.private_network),
        "model_host": _model_host(),
        "has_mail": has_mail(),
        "has_workers": bool(settings.REDIS_URL),
        "months": policy.retention_months(),
        "warning_days": policy.WARNING.days,
        "session_cookie": settings.SESSION_COOKIE_NAME,
        "session_hours": settings.SESSION_COOKIE_AGE // 3600,
        "csrf_cookie": settings.CSRF_COOKIE_NAME,
    }
    return render(request, "privacy/privacy.html", context)


@for_administrators
def retention(request: HttpRequest) -> HttpResponse:
    months = policy.retention_months()
    is_posted = request.method == "POST"
    form = RetentionForm(request.POST if is_posted else None, initial={"months": months})
    if form.is_valid():
        policy.set_retention(signed_in_user(request), form.cleaned_data["months"])
        messages.success(request, _("Saved."))
        return redirect("retention")
    instructors = Membership.objects.filter(role=Role.INSTRUCTOR).select_related("user")
    warned = Course.objects.exclude(expires_at=None).order_by("expires_at", "pk")
    warned = warned.prefetch_related(Prefetch("memberships", instructors))
    context = {
        "form": form,
        "months": months,
        "warning_days": policy.WARNING.days,
        "page": Paginator(warned, _PER_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "privacy/retention.html", context)


def _public_host(url: str, is_private: bool) -> str:
    """The page is public, and a private network's names are not."""
    return "" if is_private else urlsplit(url).hostname or ""


def _model_host() -> str:
    """Where a language model may be downloaded from, or "" if none is."""
    flags = (os.environ.get(name, "") for name in ("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"))
    is_offline = next(filter(None, flags), "").upper() in ("1", "ON", "YES", "TRUE")
    # The folders may be on the workers' machines only.
    names = (settings.ENCODER, settings.CROSS_ENCODER)
    folders = [Path((name or "by name").rpartition(":")[2]) for name in names]
    is_local = all(one.is_absolute() or one.exists() for one in folders)
    is_local = is_local and not settings.BENCHMARK_ENCODERS
    hub = urlsplit(os.environ.get("HF_ENDPOINT") or "https://huggingface.co")
    return "" if is_offline or is_local else hub.hostname or ""
