"""The instructor's page of second marks, and the page on which they are given."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.core.forms import asked, posted
from essaygrade.courses.access import for_graders, for_instructors
from essaygrade.courses.models import Membership
from essaygrade.courses.repeats import once
from essaygrade.grading.decisions.conflicts import changed_maximum
from essaygrade.grading.decisions.rubric import live_arguments, live_criteria, live_items
from essaygrade.grading.double_marking import sample
from essaygrade.grading.double_marking.agreement import differences_in, given_in, pairs_of
from essaygrade.grading.double_marking.forms import (
    ChosenForm,
    SampleForm,
    SecondMarkForm,
    SettleForm,
)
from essaygrade.grading.double_marking.marking import give_second_mark, settle
from essaygrade.grading.models import SecondMark
from essaygrade.grading.team.graders import graders_of
from essaygrade.grading.web.forms import fixed_points
from essaygrade.grading.web.lookup import find_question, guarded, page_context

_ANSWERS_SHOWN = 20
_USUAL_SAMPLE = 20


@for_instructors
@require_http_methods(["GET", "POST"])
def second_marks(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_question(member, question_id)
    if request.method == "POST":
        if "settle" in request.POST:
            _settle(request, member, question)
        elif "withdraw" in request.POST:
            sample.withdraw_waiting(question)
        else:
            once(request, lambda: _ask(request, member, question))
        return HttpResponseClientRefresh()
    context = page_context(member, question)
    graders = list(graders_of(member.course).filter(user__is_active=True))
    given = given_in(question)
    differences = differences_in(question, given)
    undrawn = sample.judged_marks(question).filter(answer__second_mark=None).count()
    context |= {
        "graders": graders,
        "undrawn": undrawn,
        "size": min(undrawn, _USUAL_SAMPLE),
        "waiting": sample.waiting_by_grader(graders, [question]).items(),
        "given": len(given),
        "pairs": pairs_of(question, given),
        "page": Paginator(differences, _ANSWERS_SHOWN).get_page(request.GET.get("page")),
        "unsettled": sum(not one.is_settled for one in differences),
    }
    return render(request, "grading/double_marking/second_marks.html", context)


def _ask(request: HttpRequest, member: Membership, question: Question) -> str:
    form = posted(request, SampleForm)
    count = sample.ask_for_second_marks(member.user, question, form["size"], form["graders"])
    told = ngettext(
        "Drew %(count)s answer. The course's page tells its grader.",
        "Drew %(count)s answers. The course's page tells their graders.",
        count,
    )
    messages.success(request, told % {"count": count})
    return request.path


def _settle(request: HttpRequest, member: Membership, question: Question) -> None:
    form = posted(request, SettleForm)
    given = SecondMark.objects.filter(answer__question=question).exclude(points=None)
    second = get_object_or_404(given, answer=form["answer"])
    if form["settle"] == "second" and second.out_of != question.max_points:
        raise changed_maximum(question.max_points)
    points = form[{"typed": "points", "keep": "kept", "second": "offered"}[form["settle"]]]
    if points is None:
        raise Refused(_("Enter the points to give."))
    with guarded(request, question):
        settle(member.user, question, second.answer_id, points, form["feedback"])
    messages.success(request, _("Saved the mark."))


@for_graders
@require_http_methods(["GET", "POST"])
def mark_again(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    """Nothing that the first grader decided is loaded here, and no suggestion either."""
    question = find_question(member, question_id)
    if request.method == "POST":
        form = posted(request, SecondMarkForm)
        points = form["points"] if form["action"] == "save" else fixed_points(form["action"])
        if points is None:
            raise Refused(_("Enter the points to give."))
        give_second_mark(member, question, form["answer"], points, form["most"], form["note"])
        return HttpResponseClientRedirect(request.path)
    waiting = sample.waiting_for(member, question)
    given = sample.asked_of(member, question).exclude(points=None).filter(answer__is_current=True)
    chosen = asked(request, ChosenForm)["answer"]
    second = waiting.first() if chosen is None else get_object_or_404(given, answer=chosen)
    before = given.filter(pk__lt=second.pk) if second and chosen is not None else given
    context = {
        "member": member,
        "course": member.course,
        "question": question,
        "second": second,
        "answer": second and second.answer,
        "left": waiting.count(),
        "previous": before.last(),
        "rubric": (live_arguments if question.is_essay else live_items)(question),
        "criteria": live_criteria(question) if question.is_essay else (),
        "comparison": reverse("second-marks", args=[member.course_id, question_id]),
    }
    return render(request, "grading/double_marking/mark_again.html", context)
