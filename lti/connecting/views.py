"""The administrator's pages: connecting LMSs, checking them, and rotating the keys."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from essaygrade.core.errors import Refused
from essaygrade.courses.access import for_administrators
from essaygrade.courses.repeats import once, secret_once
from lti.connecting.connection_check import check_connection
from lti.connecting.forms import PlatformForm
from lti.connecting.moodle_plugin import plugin_zip
from lti.connecting.registration import INVITATION_LIFETIME, invite
from lti.models import Platform
from lti.protocol import keys
from lti.protocol.addresses import Addresses
from lti.protocol.platforms import remove_platform


@for_administrators
def overview(request: HttpRequest) -> HttpResponse:
    tool = Addresses(request)
    context: dict[str, Any] = {
        "tool": tool,
        "platforms": Platform.objects.order_by("pk"),
        "key": keys.current_key(),
        "days": INVITATION_LIFETIME.days,
    }
    if request.method == "POST":
        is_private = "private_network" in request.POST
        context["invitation"] = secret_once(request, lambda: invite(tool, is_private))
        if not context["invitation"]:
            messages.error(request, _("That invitation has been made, and cannot be shown again."))
    return render(request, "lti/connecting/platforms.html", context)


@for_administrators
def moodle_plugin(request: HttpRequest) -> HttpResponse:
    """It holds nobody's data, so its download is not logged."""
    return HttpResponse(plugin_zip(), "application/zip")


@for_administrators
@require_POST
def rotate(request: HttpRequest) -> HttpResponse:
    def create() -> str:
        told = _("essaygrade now signs with the key %(key)s.") % {"key": keys.rotate_keys()}
        messages.success(request, told)
        return reverse("platforms")

    return redirect(once(request, create))


@sensitive_post_parameters("api_secret")
@for_administrators
def edit(request: HttpRequest, platform_id: int | None = None) -> HttpResponse:
    platform = None if platform_id is None else get_object_or_404(Platform, pk=platform_id)
    form = PlatformForm(request.POST if request.method == "POST" else None, platform)
    if form.is_valid():
        try:
            saved = form.store()
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("Saved. Check the connection to see what works."))
            return redirect("platform", saved.pk)
    return render(request, "lti/connecting/platform.html", {"form": form, "platform": platform})


@for_administrators
@require_POST
def check(request: HttpRequest, platform_id: int) -> HttpResponse:
    findings = check_connection(get_object_or_404(Platform, pk=platform_id))
    return render(request, "lti/connecting/_findings.html", {"findings": findings})


@for_administrators
@require_POST
def remove(request: HttpRequest, platform_id: int) -> HttpResponse:
    try:
        remove_platform(get_object_or_404(Platform, pk=platform_id))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("platform", platform_id)
    return redirect("platforms")
