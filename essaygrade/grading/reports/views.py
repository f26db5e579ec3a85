"""A question's class report, and an answer's history. Neither needs an analysis."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_GET

from essaygrade.analysis.api import current_analysis
from essaygrade.courses.access import for_graders
from essaygrade.courses.models import Membership
from essaygrade.grading.reports.argument_report import ArgumentReport
from essaygrade.grading.reports.class_report import MarkReport
from essaygrade.grading.reports.history import history_of
from essaygrade.grading.reports.mistakes import commonest_mistakes
from essaygrade.grading.web.lookup import find_answer, find_question, page_context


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
    return render(request, "grading/reports/report.html", context)


@for_graders
@require_GET
def history(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int
) -> HttpResponse:
    question = find_question(member, question_id)
    context = page_context(member, question)
    versions = history_of(find_answer(question, answer_id))
    context |= {"versions": versions, "answer": versions[0].answer}
    return render(request, "grading/reports/history.html", context)
