"""The blind audit's pages."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET

from essaygrade.courses.access import for_graders
from essaygrade.courses.models import Membership


@for_graders
@require_GET
def audit(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = get_object_or_404(member.course.assessments, pk=assessment_id)
    context = {"course": member.course, "assessment": assessment}
    return render(request, "grading/audit.html", context)
