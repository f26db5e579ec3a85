"""The controls that every page of a question has: undo, and showing names."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from essaygrade.courses import log
from essaygrade.courses.access import for_graders
from essaygrade.courses.models import Event, Membership
from essaygrade.grading import undo as undoing
from essaygrade.grading.anonymity import set_shows_names
from essaygrade.grading.forms import UndoForm, posted
from essaygrade.grading.models import ActionKind
from essaygrade.grading.views.lookup import find_question

_MAKES_A_PAGE = (ActionKind.CREATE_ARGUMENT, ActionKind.SPLIT, ActionKind.COPY_RUBRIC)


@for_graders
@require_POST
def undo(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question, form = find_question(member, question_id), posted(request, UndoForm)
    kind = question.kind
    undone, left = undoing.undo(member.user, question, form["last"])
    messages.success(request, _("Undone: %(action)s.") % {"action": undone.description})
    if left:
        messages.warning(
            request, _("What others have changed or used since then was left as it is.")
        )

    route = [member.course_id, question_id]
    # Pages that serve one answer after another go back to the one whose mark was undone.
    mark = undone.marks.filter(answer__is_current=True).first()
    if mark and undone.kind == ActionKind.MARK and form["serving"]:
        if question.is_essay:
            return HttpResponseClientRedirect(reverse("essay", args=[*route, mark.answer_id]))
        return HttpResponseClientRedirect(
            reverse("guided", args=route, query={"answer": mark.answer_id})
        )
    is_gone = question.is_essay and undone.kind in _MAKES_A_PAGE and not form["serving"]
    if is_gone or kind != question.kind:
        return HttpResponseClientRedirect(reverse("question", args=route))
    return HttpResponseClientRefresh()


@for_graders
@require_POST
def names(request: HttpRequest, member: Membership) -> HttpResponse:
    is_shown = request.POST.get("names") == "show"
    if is_shown:
        log.record(Event.NAMES_SHOWN, member.user, member.course)
    set_shows_names(request, is_shown)
    return HttpResponseClientRefresh()
