"""Reading short answers one at a time."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from essaygrade.analysis.api import current_analysis
from essaygrade.answers.records import Kind
from essaygrade.core.forms import asked, posted
from essaygrade.courses.access import for_graders
from essaygrade.courses.models import Membership, User
from essaygrade.grading.learning.predictions import nearest_marked
from essaygrade.grading.short_answers.forms import GuidedForm, PanelForm
from essaygrade.grading.short_answers.guided import rows_shown_with, serve_chosen, serve_next
from essaygrade.grading.short_answers.lines import AnswerLine, MarkedClass, fetch_authors
from essaygrade.grading.short_answers.plan import Plan
from essaygrade.grading.short_answers.trail import Trail, following
from essaygrade.grading.short_answers.views.panel import save_mark
from essaygrade.grading.team.claims import colleagues_claims
from essaygrade.grading.web.lookup import (
    find_analysed,
    find_answer,
    find_short,
    page_context,
)


@for_graders
@require_GET
def guided(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question, form = find_short(member, question_id), asked(request, GuidedForm)
    chosen = form["answer"]
    context, analysis = page_context(member, question), current_analysis(question)
    if analysis is None:
        return redirect("question", member.course_id, question_id)
    marked, rows = MarkedClass(question, analysis), []
    if chosen is not None:
        answer = find_answer(question, chosen)
        if not answer.is_current:
            messages.warning(request, _("That answer has been replaced by a newer one."))
        elif chosen not in marked.stored.row_of:
            return redirect("original", member.course_id, question_id, chosen)
        else:
            rows = rows_shown_with(marked, marked.stored.row_of[chosen])
            if form["alone"]:
                rows, context["is_alone"] = rows[:1], True
    with following(request, question) as trail:
        trail.reads_all |= form["all"]
        context |= _serving(member.user, marked, trail, rows)
    return render(request, "grading/short_answers/guided.html", context)


@for_graders
@require_POST
def mark(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    """Save the served answer's mark.

    Correct, incorrect and next go on. Anything else stays, since more may follow, and so does
    one student's answer.
    """
    question, analysis = find_analysed(member, question_id, Kind.SHORT)
    form = posted(request, PanelForm)
    is_typed = (form["points"], form["feedback"]) != (form["old_points"], form["old_feedback"])
    if form["action"] != "next" or is_typed:
        save_mark(request, member, question, form)
    context = page_context(member, question, is_update=True)
    marked = MarkedClass(question, analysis)
    rows = marked.rows_of(form["answers"])
    context["is_alone"] = form["alone"]
    if form["alone"] and form["action"] == "next":
        student = find_answer(question, form["answers"][0]).student_id
        route = [member.course_id, question.assessment_id, student]
        return HttpResponseClientRedirect(reverse("student", args=route))
    with following(request, question) as trail:
        if rows and not form["alone"] and form["action"] in ("full", "zero", "next"):
            trail.leave(marked.ids[rows[0]], is_skipped=rows[0] not in marked.marks)
            rows = []
        context |= _serving(member.user, marked, trail, rows)
    if not (context["line"] or context["holders"] or context["plan"].to_look_over):
        return HttpResponseClientRedirect(reverse("grade", args=[member.course_id, question_id]))
    return render(request, "grading/short_answers/_guided_update.html", context)


def _serving(grader: User, marked: MarkedClass, trail: Trail, rows: list[int]) -> dict[str, Any]:
    """What the page shows of these rows or, without any, of the next that are worth reading."""
    question, plan = marked.question, Plan(grader, marked, trail)
    line = serve_chosen(grader, marked, rows) if rows else serve_next(grader, plan)
    claims = colleagues_claims(grader, question).select_related("grader")
    if line:
        # One that was served has just been claimed for this grader.
        claims = claims.filter(answer=line.pk) if rows else claims.none()
        fetch_authors([line])
    waiting = [one for one in claims if marked.stored.row_of.get(one.answer_id) not in marked.marks]
    nearest = nearest_marked(question, marked.analysis, marked.predicted, line.pk) if line else []
    return {
        "line": line,
        "items": list(marked.items.values()),
        "predicted_items": marked.predicted.of_items(line.pk) if line else [],
        "is_provisional": marked.analysis.is_provisional(question),
        "plan": plan,
        "nearest": [
            (AnswerLine(marked, marked.rows_of([pk])), likeness) for pk, likeness in nearest
        ],
        "previous": trail.before(line.pk if line else None),
        "was_skipped": line and line.pk in trail.skipped,
        "holders": sorted({str(claim.grader) for claim in waiting}),
        "flags": len(marked.inconsistent),
    }
