"""A question's class report. What needs no analysis is shown without one."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_GET

from essaygrade.analysis.api import current_analysis
from essaygrade.courses.access import for_graders
from essaygrade.courses.models import Membership
from essaygrade.grading.argument_report import ArgumentReport
from essaygrade.grading.class_report import MarkReport
from essaygrade.grading.mistakes import commonest_mistakes
from essaygrade.grading.web.lookup import find_question, page_context


@for_graders
@require_GET
def report(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_question(member, question_id)
    context = page_context(member, question)
    marks, analysis = MarkReport(question), current_analysis(question)
    context |= {"marks": marks, "is_analysed": bool(analysis), "today": timezone.now()}
    if question.is_essay:
        context["arguments"] = ArgumentReport(question, analysis, context["progress"].answers)
    elif analysis:
        context["mistakes"] = commonest_mistakes(question, analysis, marks.count)
    return render(request, "grading/insight/report.html", context)
