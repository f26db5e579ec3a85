"""The administrator's page for teachers whose role their LMS leaves in doubt."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from essaygrade.courses.access import for_administrators, signed_in_user
from lti.lookup import posted_ids
from lti.models import Platform, Standing
from lti.roster.standings import appoint


@for_administrators
def instructors(request: HttpRequest, platform_id: int) -> HttpResponse:
    """Only someone whom the LMS has launched as a teacher is listed, so never a local account."""
    platform = get_object_or_404(Platform, pk=platform_id)
    standings = (
        Standing.objects.filter(
            is_in_doubt=True, member__course__lms__deployment__platform=platform
        )
        .select_related("member__user", "member__course__lms")
        .order_by("member__course__title", "member__course", "member__user__display_name")
    )
    if request.method != "POST":
        context = {"platform": platform, "standings": standings}
        return render(request, "lti/launch/instructors.html", context)
    is_appointed = "appoint" in request.POST
    chosen = posted_ids([request.POST.get("appoint" if is_appointed else "withdraw", "")])
    standing = get_object_or_404(standings, pk__in=chosen)
    appoint(signed_in_user(request), standing, is_appointed=is_appointed)
    told = (
        _("%(user)s is now an instructor of “%(course)s”.")
        if is_appointed
        else _("%(user)s is now an assistant in “%(course)s”.")
    )
    messages.success(
        request, told % {"user": standing.member.user, "course": standing.member.course}
    )
    return redirect("platform-instructors", platform_id)
