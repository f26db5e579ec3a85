"""Looking over the essays that need no reading, or in a large class marking them unseen."""

import zlib
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect

from essaygrade.analysis.models import Analysis
from essaygrade.answers.models import Question
from essaygrade.answers.records import Kind
from essaygrade.core.errors import Refused
from essaygrade.core.forms import posted
from essaygrade.courses.access import for_graders, is_htmx
from essaygrade.courses.models import Membership
from essaygrade.grading.decisions.actions import decision_revision
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.essays import arguments, looking_over, marks
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.essays.forms import CreditForm, SheetForm
from essaygrade.grading.essays.sheet import lay_out, next_sheet
from essaygrade.grading.essays.steps import address
from essaygrade.grading.essays.views.second_stage import notice
from essaygrade.grading.essays.worklist import Worklist
from essaygrade.grading.models import Argument
from essaygrade.grading.team.claims import claim_first
from essaygrade.grading.web.checks import check_if_accepted
from essaygrade.grading.web.lookup import find_analysed, find_argument, guarded, page_context
from essaygrade.grading.web.undone_sheets import undone_corrections


@for_graders
@require_http_methods(["GET", "POST"])
def look_over(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    with_unseen = "unseen" in request.GET
    if request.method == "GET":
        context = _sheet(member, question, analysis, with_unseen)
        return render(request, "grading/essays/look_over.html", context)
    form, work = posted(request, SheetForm), Worklist(member.user, Essays(question, analysis))
    if not (form["shown"] or form["out"]):
        raise Refused(_("Scroll through an essay first. Only those that you have seen are marked."))
    shown = [
        one
        for one in form["shown"]
        if one.answer_id in form["out"]
        or work.is_marked(one.answer_id)
        or not work.must_be_read(one.answer_id)
    ]
    with guarded(request, question):
        outcome = looking_over.look_over(member.user, question, shown, form["out"])
    outcome = outcome._replace(changed=outcome.changed + len(form["shown"]) - len(shown))
    context = _sheet(member, question, analysis, with_unseen)
    context |= {"told": _told(outcome), "outcome": outcome}
    if context["sheet"]:
        return render(request, "grading/essays/_sheet_update.html", context)
    if context["told"]:
        (messages.warning if outcome.changed else messages.success)(request, context["told"])
    return HttpResponseClientRedirect(address("grade", question))


@for_graders
@require_POST
def credit(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    """Confirm a sentence for an argument that was missed, and show its essay's new mark."""
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    form = posted(request, CreditForm)
    argument, passage = find_argument(question, form["target"]), form["passages"][0]
    with guarded(request, question):
        arguments.decide(member.user, argument, [passage], True)
    context = page_context(member, question)
    essays = Essays(question, analysis)
    (essay,) = lay_out(Worklist.of(member.user, essays), [passage.answer_id])
    context |= {"essays": essays, "essay": essay, "answer": essay.answer}
    return render(request, "grading/essays/_sheet_essay_update.html", context)


@for_graders
@require_POST
def mark_unseen(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    """Mark the essays that are ready. A suggestion counts only if the page had offered it."""
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    work = Worklist(member.user, Essays(question, analysis))
    ready, every = _unmarked(work), set(work.essays.answer_ids)
    with guarded(request, question):
        if "offer" not in request.POST:
            complete = {pk for pk in ready if not work.sure_in(pk)}
            count = marks.mark_by_arguments(member.user, question, every - complete)
        elif request.POST["offer"] == _offer(work, decision_revision(question_id)):
            count = marks.accept_suggestions(member.user, question, _sure(work), every - {*ready})
        else:
            raise Refused(_("The suggestions have changed since this page was loaded. Reload it."))
    told = ngettext(
        "Marked %(count)s essay that nobody has seen. Look it over or audit it before a release.",
        "Marked %(count)s essays that nobody has seen. Look them over or audit them before a "
        "release.",
        count,
    )
    messages.success(request, told % {"count": count})
    onward = address("grade", question)
    return HttpResponseClientRedirect(onward) if is_htmx(request) else redirect(onward)


def _sheet(
    member: Membership, question: Question, analysis: Analysis, with_unseen: bool
) -> dict[str, Any]:
    context = page_context(member, question)
    essays = Essays(question, analysis)
    work = Worklist.of(member.user, essays)
    if with_unseen:
        work = Worklist(member.user, essays, with_unseen=True)
    sheet = next_sheet(work)
    answer_ids = [one.answer.pk for one in sheet]
    claim_first(member.user, question, [answer_ids])
    context["taken_out"] = undone_corrections(member.user, question, answer_ids)
    context |= notice(essays) | {"essays": essays, "work": work, "sheet": sheet}
    texts = [essays.stored.texts.get(pk, "") for pk in _unmarked(work)]
    is_quicker = check_if_accepted(question.assessment, texts).is_by_audit
    # Until the second model has finished, an essay might be marked without all that it has earned.
    if is_quicker and not context["unread"]:
        offer = _offer(work, context["seen"]) if _sure(work) else ""
        context |= {"unmarked": len(texts), "offer": offer}
    return context


def _unmarked(work: Worklist) -> list[int]:
    return [pk for pk in work.ready if not work.is_marked(pk)]


def _sure(work: Worklist) -> dict[Argument, list[Passage]]:
    found: dict[Argument, list[Passage]] = {}
    for pk in _unmarked(work):
        for argument, row in work.sure_in(pk).items():
            found.setdefault(argument, []).append(work.essays.passage(row))
    return found


def _offer(work: Worklist, revision: int) -> str:
    """The grader accepts only the suggestions that the page counted."""
    unread = work.essays.unread
    counted = sorted((one.pk, passages) for one, passages in _sure(work).items())
    state = counted, bool(unread and unread.arguments)
    return f"{work.essays.analysis.pk} {revision} {zlib.crc32(str(state).encode())}"


def _told(outcome: looking_over.Outcome) -> str:
    sentences = [
        ngettext("Confirmed %(count)s mark.", "Confirmed %(count)s marks.", outcome.confirmed),
        ngettext(
            "Took out %(count)s essay, to be read.",
            "Took out %(count)s essays, to be read.",
            outcome.taken_out,
        ),
        ngettext(
            "%(count)s essay had changed since it was shown, and was left as it is.",
            "%(count)s essays had changed since they were shown, and were left as they are.",
            outcome.changed,
        ),
    ]
    counted = zip(sentences, outcome, strict=True)
    return " ".join(sentence % {"count": count} for sentence, count in counted if count)
