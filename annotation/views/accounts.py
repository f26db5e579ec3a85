"""The administrator's research settings, and a researcher's own tokens."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation import forms
from annotation.label_studio.connection import connect
from annotation.models import Project, Server
from annotation.researchers import create_token
from annotation.views.access import for_researchers
from annotation.withdrawal.students import give_up_remote
from essaygrade.core.errors import Refused
from essaygrade.core.forms import posted
from essaygrade.courses.access import for_administrators, signed_in_user
from essaygrade.courses.repeats import secret_once


@for_administrators
def research_settings(request: HttpRequest) -> HttpResponse:
    server = Server.objects.first()
    initial = {"url": server.url, "private_network": server.private_network} if server else {}
    form = forms.ServerForm(request.POST or None, initial=initial)
    if form.is_valid():
        try:
            connect(**form.cleaned_data)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("Connected."))
            return redirect("research-settings")
    context = {"server": server, "form": form, "stranded": _stranded()}
    return render(request, "annotation/settings.html", context)


@for_administrators
@require_POST
def give_up(request: HttpRequest, project_id: int) -> HttpResponse:
    give_up_remote(get_object_or_404(_stranded(), pk=project_id))
    return redirect("research-settings")


@for_researchers
def tokens(request: HttpRequest) -> HttpResponse:
    user, created = signed_in_user(request), ""
    if request.method == "POST":
        name = posted(request, forms.TokenForm)["name"]
        # In the reply itself: a message would be stored in the session.
        if not (created := secret_once(request, lambda: create_token(user, name))):
            raise Refused(_("That token has been made, and cannot be shown again."))
    context = {"tokens": user.api_tokens.all(), "created": created, "form": forms.TokenForm()}
    return render(request, "annotation/tokens.html", context)


@for_researchers
@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    get_object_or_404(signed_in_user(request).api_tokens, pk=token_id).delete()
    messages.success(request, _("The token no longer works."))
    return redirect("tokens")


def _stranded() -> QuerySet[Project]:
    return Project.objects.exclude(server_url="").exclude(
        server_url__in=Server.objects.values("url")
    )
