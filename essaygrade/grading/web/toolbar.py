"""The controls that every page of a question has: undo, redo, and showing names."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from essaygrade.answers.models import Question
from essaygrade.core.forms import posted
from essaygrade.courses import log
from essaygrade.courses.access import for_graders
from essaygrade.courses.models import Event, Membership
from essaygrade.grading.decisions import redo as redoing
from essaygrade.grading.decisions import undo as undoing
from essaygrade.grading.decisions.scope import answers_in_scope
from essaygrade.grading.models import Action, ActionKind
from essaygrade.grading.team.anonymity import set_shows_names
from essaygrade.grading.web.forms import UndoForm
from essaygrade.grading.web.lookup import find_question
from essaygrade.grading.web.mentions import mention_of

_MAKES_A_PAGE = (ActionKind.CREATE_ARGUMENT, ActionKind.SPLIT, ActionKind.COPY_RUBRIC)
_ENDS_A_PAGE = (ActionKind.DELETE_ARGUMENT, ActionKind.MERGE)


@for_graders
@require_POST
def undo(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question, form = find_question(member, question_id), posted(request, UndoForm)
    kind = question.kind
    undone, left = undoing.undo(member.user, question, form["last"])
    _tell(request, question, _("Undone: %(action)s."), undone)
    is_gone = question.is_essay and undone.kind in _MAKES_A_PAGE and not form["serving"]
    return _show(request, question, undone, left, is_gone=is_gone or kind != question.kind)


@for_graders
@require_POST
def redo(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question, form = find_question(member, question_id), posted(request, UndoForm)
    kind = question.kind
    redone, left = redoing.redo(member.user, question, form["last"])
    _tell(request, question, _("Redone: %(action)s."), redone)
    is_gone = redone.kind in _ENDS_A_PAGE and not form["serving"]
    return _show(request, question, redone, left, is_gone=is_gone or kind != question.kind)


def _tell(request: HttpRequest, question: Question, sentence: str, action: Action) -> None:
    marked = answers_in_scope(question).filter(marks__decided_in=action).distinct()
    mention = mention_of(request, question, list(marked.select_related("student")))
    messages.success(request, f"{sentence % {'action': action.description}} {mention}".strip())


def _show(
    request: HttpRequest, question: Question, action: Action, left: int, *, is_gone: bool
) -> HttpResponse:
    """Where to see what became of the action. `is_gone` if the grader's page may be no more."""
    if left:
        messages.warning(
            request, _("What others have changed or used since then was left as it is.")
        )
    route = [question.assessment.course_id, question.pk]
    # Pages that serve one answer after another go back to the one whose mark it was.
    mark = action.marks.filter(answer__is_current=True).first()
    if mark and action.kind == ActionKind.MARK and posted(request, UndoForm)["serving"]:
        if question.is_essay:
            return HttpResponseClientRedirect(reverse("essay", args=[*route, mark.answer_id]))
        query = {"answer": mark.answer_id} | ({"alone": 1} if "alone" in request.POST else {})
        return HttpResponseClientRedirect(reverse("guided", args=route, query=query))
    if is_gone:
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
