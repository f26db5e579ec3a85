"""The graders' pages: an assessment's queue with its window, and one request."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from essaygrade.answers.models import Answer, Assessment
from essaygrade.core.errors import Refused
from essaygrade.core.forms import posted
from essaygrade.courses.access import for_graders, for_instructors
from essaygrade.courses.models import Membership
from essaygrade.courses.repeats import once
from essaygrade.grading.decisions.actions import lock
from essaygrade.grading.decisions.conflicts import Conflict
from essaygrade.grading.decisions.rubric import live_items
from essaygrade.grading.models import RegradeRequest
from essaygrade.grading.regrades import replies, windows
from essaygrade.grading.regrades.corrections import Correction, correct, mark_of, takes_new_feedback
from essaygrade.grading.regrades.forms import LONGEST_REPLY, ReplyForm, WindowForm
from essaygrade.grading.regrades.like_answers import like_answers
from essaygrade.grading.regrades.parts import LAST_OPENED
from essaygrade.grading.regrades.queue import Queue
from essaygrade.grading.release.results import MarkedAnswer
from essaygrade.grading.web.lookup import (
    find_answer,
    find_assessment,
    find_question,
    guarded,
    page_context,
)


@for_graders
@require_GET
def regrades(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = get_object_or_404(member.course.assessments, pk=assessment_id)
    return _queue_page(request, member, assessment, WindowForm(windows.window_of(assessment)))


@for_instructors
@require_POST
def window(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = find_assessment(member, assessment_id)
    form = WindowForm(windows.window_of(assessment), request.POST)
    if "end" in request.POST:
        windows.end_window(assessment, form.chosen_zone)
    elif form.is_valid():
        windows.set_window(assessment, form.times)
    else:
        return _queue_page(request, member, assessment, form)
    return redirect("regrades", member.course_id, assessment_id)


@for_graders
def regrade(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int
) -> HttpResponse:
    question = find_question(member, question_id)
    answer = find_answer(question, answer_id)
    answer.question = question
    if request.method == "POST":
        return HttpResponseClientRedirect(once(request, lambda: _decide(request, member, answer)))
    context, queue = page_context(member, question), Queue(member, question.assessment)
    requests = list(answer.regrade_requests.select_related("replied_by"))
    if not requests:
        return redirect("regrades", member.course_id, question.assessment_id)
    asked, now = requests[-1], queue.marks.get(answer.pk)
    request.session[LAST_OPENED] = answer.pk
    others = [one.asked for one in queue.to_reply if one.asked != asked]
    later = [one for one in others if (one.answer.question_id, one.pk) > (question.pk, asked.pk)]
    context |= {
        "answer": answer,
        "documents": list(answer.documents.all()),
        "requests": requests,
        "asked": asked,
        "entry": queue.entry(asked),
        "replied": _stamp(asked),
        "mark": mark_of(answer),
        "now": now,
        "outcome": replies.outcome_of(now),
        "is_changed": replies.outcome_of(now) != replies.outcome_of(asked.contested),
        "items": [] if question.is_essay else list(live_items(question)),
        "following": next(iter(later or others), None),
        "longest": LONGEST_REPLY,
    }
    if answer.is_current:
        context["likes"] = _likes(answer, asked, queue.marks)
    return render(request, "grading/regrades/request.html", context)


def _queue_page(
    request: HttpRequest, member: Membership, assessment: Assessment, form: WindowForm
) -> HttpResponse:
    context = {"member": member, "course": member.course, "assessment": assessment}
    more = {"queue": Queue(member, assessment), "form": form}
    return render(request, "grading/regrades/queue.html", context | more)


def _likes(
    answer: Answer, asked: RegradeRequest, marks: dict[int, MarkedAnswer]
) -> dict[str, list[tuple[Answer, MarkedAnswer, bool, str]]]:
    """By kind, each with its mark, whether it keeps its typed feedback, and that feedback."""
    return {
        kind: [
            (one.answer, mark, not takes_new_feedback(mark, asked.contested), one.feedback)
            for one in found
            if (mark := marks.get(one.answer_id))
        ]
        for kind, found in vars(like_answers(answer, asked.contested)).items()
    }


def _decide(request: HttpRequest, member: Membership, answer: Answer) -> str:
    form, question = posted(request, ReplyForm), answer.question
    lock(question)
    answer.refresh_from_db(fields=["is_current"])
    asked = replies.locked_requests().filter(answer=answer).last()
    if asked is None or asked.pk != form["asked"]:
        raise Conflict(_("The student has made a new request since. Reload the page."))
    is_reply = form["verdict"] != "save"
    if is_reply and (asked.sent_at or _stamp(asked) != form["replied"]):
        raise Conflict(
            _("%(who)s has replied to this meanwhile. Reload the page.") % {"who": asked.replied_by}
        )
    if is_reply and not form["reply"]:
        raise Refused(_("Write a reply to the student."))
    mark = _mark_as_posted(request, member, answer, asked, form)
    if is_reply:
        if answer.is_current and mark is None:
            raise Refused(_("Give this answer its points first."))
        replies.write_reply(member.user, asked, form["reply"], mark)
    if count := len({*form["identical"], *form["near"]}):
        told = ngettext(
            "Corrected %(count)s like answer too.", "Corrected %(count)s like answers too.", count
        )
        messages.success(request, told % {"count": count})
    return request.path


def _mark_as_posted(
    request: HttpRequest,
    member: Membership,
    answer: Answer,
    asked: RegradeRequest,
    form: dict[str, Any],
) -> MarkedAnswer | None:
    """Save any correction, and return the mark that a reply is about."""
    question = answer.question
    marks = replies.marks_to_release(question.assessment)
    is_stale = replies.outcome_of(marks.get(answer.pk)) != form["outcome"]
    stale = Conflict(_("This answer or its mark has changed meanwhile. Reload the page."))
    if is_stale and (form["verdict"] == "keep" or not answer.is_current):
        raise stale
    if not answer.is_current:
        return None
    like_ids = [*form["identical"], *form["near"]]
    correction = Correction(form["points"], form["items"], form["feedback"], like_ids)
    if like_ids or correction.changes(question, mark_of(answer)):
        if form["verdict"] == "keep":
            raise Refused(_("You have changed a mark here. Press “Change the mark and reply”."))
        with guarded(request, question):
            correct(member.user, answer, asked.contested, correction, marks)
        marks = replies.marks_to_release(question.assessment)
    # A change to the rubric is no conflict between graders, but the points were typed without it.
    if is_stale and not form["overrule"]:
        raise stale
    mark = marks.get(answer.pk)
    # A reply that promises more points must not go out because they were left untyped.
    is_kept = replies.outcome_of(mark) == form["outcome"] == replies.outcome_of(asked.contested)
    if is_kept and (form["verdict"] == "change" or like_ids):
        raise Refused(_("The mark is still the one that the student asked about. Change it first."))
    return mark


def _stamp(asked: RegradeRequest) -> str:
    return asked.replied_at.isoformat() if asked.replied_at else ""
