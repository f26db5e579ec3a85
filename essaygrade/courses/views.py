"""The list of a user's courses, signing in by a link, and changing one's password."""

from django import forms
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET

from essaygrade.courses import log, sign_in_links
from essaygrade.courses.access import signed_in_user
from essaygrade.courses.api import create_course
from essaygrade.courses.models import Event
from essaygrade.courses.notices import tell_of_new_password
from essaygrade.courses.repeats import once


class CourseForm(forms.Form):
    title = forms.CharField(label=gettext_lazy("Title"), max_length=255)


def courses(request: HttpRequest) -> HttpResponse:
    user = signed_in_user(request)
    form = CourseForm(request.POST if request.method == "POST" else None)
    if form.is_bound and not user.is_local:
        raise PermissionDenied(_("Courses come from your LMS: open essaygrade from one of them."))
    if form.is_valid():
        title = form.cleaned_data["title"]
        return redirect(
            once(request, lambda: reverse("course", args=[create_course(title, user).pk]))
        )
    memberships = user.memberships.select_related("course").order_by("-course__created_at")
    if user.is_researcher and not (memberships or form.is_bound or "new" in request.GET):
        return redirect("research")
    return render(request, "courses/list.html", {"memberships": memberships, "form": form})


@sensitive_post_parameters()
def password(request: HttpRequest) -> HttpResponse:
    user = signed_in_user(request)
    if not user.is_local:
        raise PermissionDenied(_("Your LMS signs you in, so you have no password here."))
    form = PasswordChangeForm(user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with transaction.atomic():
            # Only this column, or an account that was disabled a moment ago would come back.
            form.save(commit=False).save(update_fields=["password"])
            log.record(Event.PASSWORD_CHANGED, user, None)
            tell_of_new_password(user)
        update_session_auth_hash(request, user)
        messages.success(
            request, _("Your password is changed, and your other sign-ins have ended.")
        )
        return redirect("courses")
    return render(request, "courses/password.html", {"form": form})


@login_not_required
@require_GET
def sign_in_by_link(request: HttpRequest, token: str) -> HttpResponse:
    user = sign_in_links.user_for(token)
    if user is None:
        messages.error(request, _("That sign-in link is wrong or has expired."))
        return redirect("sign-in")
    login(request, user)
    wanted = request.GET.get("course", "")
    if wanted in map(str, user.memberships.values_list("course", flat=True)):
        return redirect("course", wanted)
    return redirect("courses")
