"""One argument: reviewing its passages, and changing it."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from essaygrade.analysis.api import encoding_failure
from essaygrade.analysis.models import Analysis
from essaygrade.answers.records import Kind
from essaygrade.core.errors import Refused
from essaygrade.core.forms import posted
from essaygrade.courses.access import for_graders, is_htmx
from essaygrade.courses.models import Membership
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.quotes import Match
from essaygrade.grading.essays import arguments, merge_split
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.essays.forms import MoveForm, TickedForm, posted_argument
from essaygrade.grading.essays.steps import address
from essaygrade.grading.essays.views.board import to_argument
from essaygrade.grading.essays.views.second_stage import notice
from essaygrade.grading.essays.worklist import Worklist
from essaygrade.grading.models import COLOURS, Argument, How, Stance
from essaygrade.grading.web.forms import DecisionForm, PassagesForm
from essaygrade.grading.web.lookup import find_analysed, find_argument, guarded, page_context
from ml.arguments.matching import SUGGESTED

_CANDIDATES_SHOWN = 10
_LATEST_SHOWN = 4
_DECIDED_PER_PAGE = 30
# By whether the argument is present, and whether that was accepted unseen.
_DECIDED = {"accepted": (True, True), "confirmed": (True, False), "rejected": (False, False)}


@for_graders
@require_GET
def argument(
    request: HttpRequest, member: Membership, question_id: int, argument_id: int
) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    found = find_argument(question, argument_id)
    context = _review(member, analysis, found, request.GET, is_update=is_htmx(request))
    if is_htmx(request):
        return render(request, "grading/essays/_review_update.html", context)
    context |= {"stances": Stance.choices, "colours": _colour_names()}
    return render(request, "grading/essays/argument.html", context)


@for_graders
@require_POST
def decide(
    request: HttpRequest, member: Membership, question_id: int, argument_id: int
) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    argument, form = find_argument(question, argument_id), posted(request, DecisionForm)
    with guarded(request, question):
        arguments.decide(member.user, argument, form["passages"], form["verdict"])
    context = _review(member, analysis, argument, request.POST, is_update=True)
    had_some = request.POST.get("listed-passages", "").strip() and not context["show"]
    if had_some and not context["suggested"] and context["work"].is_named:
        messages.success(request, _("“%(name)s” is done.") % {"name": argument.name})
        return HttpResponseClientRedirect(_onward(context["work"], argument)[1])
    return render(request, "grading/essays/_review_update.html", context)


@for_graders
@require_POST
def leave(
    request: HttpRequest, member: Membership, question_id: int, argument_id: int
) -> HttpResponse:
    """Go on without judging the rest of an argument's suggestions here."""
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    argument = find_argument(question, argument_id)
    with guarded(request, question):
        arguments.leave_argument(member.user, argument)
    work = Worklist(member.user, Essays(question, analysis))
    return HttpResponseClientRedirect(_onward(work, argument)[1])


@for_graders
@require_POST
def edit(
    request: HttpRequest, member: Membership, question_id: int, argument_id: int
) -> HttpResponse:
    question = find_analysed(member, question_id, Kind.ESSAY)[0]
    argument = find_argument(question, argument_id)
    with guarded(request, question):
        arguments.update_argument(member.user, argument, **posted_argument(request))
    messages.success(request, _("Saved. The marks that count this argument are up to date."))
    return to_argument(member, argument)


@for_graders
@require_POST
def delete(
    request: HttpRequest, member: Membership, question_id: int, argument_id: int
) -> HttpResponse:
    question = find_analysed(member, question_id, Kind.ESSAY)[0]
    argument = find_argument(question, argument_id)
    with guarded(request, question):
        arguments.delete_argument(member.user, argument)
    messages.success(request, _("Deleted the argument “%(name)s”.") % {"name": argument.name})
    board = reverse("question", args=[member.course_id, question_id])
    return HttpResponseClientRedirect(board) if is_htmx(request) else redirect(board)


@for_graders
@require_POST
def merge(
    request: HttpRequest, member: Membership, question_id: int, argument_id: int
) -> HttpResponse:
    question = find_analysed(member, question_id, Kind.ESSAY)[0]
    source, target_id = find_argument(question, argument_id), posted(request, MoveForm)["target"]
    if not target_id:
        raise Refused(_("Choose the argument to merge it into."))
    target = find_argument(question, target_id)
    with guarded(request, question):
        merge_split.merge_arguments(member.user, source, target)
    names = {"source": source.name, "target": target.name}
    messages.success(request, _("Merged “%(source)s” into “%(target)s”.") % names)
    return to_argument(member, target)


@for_graders
@require_POST
def move(
    request: HttpRequest, member: Membership, question_id: int, argument_id: int
) -> HttpResponse:
    """Move the ticked passages to another argument, or split them off as a new one."""
    question = find_analysed(member, question_id, Kind.ESSAY)[0]
    source, form = find_argument(question, argument_id), posted(request, MoveForm)
    if "ticked" not in request.POST:
        raise Refused(_("Tick the passages to move."))
    passages = posted(request, TickedForm)["passages"]
    with guarded(request, question):
        if form["target"]:
            target = find_argument(question, form["target"])
            merge_split.move_passages(member.user, source, target, passages)
        else:
            target = merge_split.split_argument(member.user, source, form["name"], passages)
    messages.success(
        request, _("Moved to “%(name)s”, and confirmed there.") % {"name": target.name}
    )
    return HttpResponseClientRefresh() if form["target"] else to_argument(member, target)


def _onward(work: Worklist, argument: Argument) -> tuple[Argument | None, str]:
    """The next argument to confirm, if there is one, and the address that leads on."""
    order, question = work.essays.arguments, work.essays.question
    place = order.index(argument) if argument in order else -1
    others = order[place + 1 :] + order[: max(place, 0)]
    following = next((one for one in others if one in work.to_confirm), None)
    if following:
        return following, address("argument", question, following.pk)
    return None, address("grade", question)


def _review(
    member: Membership, analysis: Analysis, argument: Argument, view: QueryDict, *, is_update: bool
) -> dict[str, Any]:
    """`view` says what to show: the candidates, or all decisions of one kind."""
    context = page_context(member, argument.question, is_update=is_update)
    essays = Essays(argument.question, analysis)
    show = view.get("show", "") if view.get("show") in (*_DECIDED, "every") else ""
    work = Worklist.of(member.user, essays)
    summaries, counts = work.summaries(), essays.evidence_counts(argument)
    summary = next((one for one in summaries if one.argument == argument), None)
    if summary is None:
        raise Refused(_("“%(name)s” has been deleted.") % {"name": argument.name})
    context |= {"argument": argument, "summaries": summaries, "summary": summary, "show": show}
    following, onward = _onward(work, argument)
    context |= {"essays": essays, "work": work, "following": following, "onward": onward}

    lists = []
    for state, (present, is_accepted) in _DECIDED.items():
        count = counts.get((present, is_accepted), 0)
        rows = essays.evidence(argument).filter(present=present, is_accepted=is_accepted)
        if state == show:
            page = context["page"] = Paginator(rows, _DECIDED_PER_PAGE).get_page(view.get("page"))
            lists.append((state, count, essays.matches(page)))
        elif count and show not in _DECIDED:
            lists.append((state, count, essays.matches(rows[:_LATEST_SHOWN])))
    if show in _DECIDED:
        return context | {"lists": lists}

    candidates = essays.candidates(
        argument, _CANDIDATES_SHOWN, None if show else work.open_to(argument)
    )
    # The list only shrinks until it is done, so confirming it takes in nothing that is new.
    suggested = essays.still_suggested(argument, _listed(view, "listed"), only_new=not show)
    suggested = suggested or [match for match in candidates if match.state == "suggested"]
    unlikely = [match for match in candidates if match.state == "unlikely"]
    # The class has no end of them, so none takes the place of one that was judged.
    if earlier := _listed(view, "unlikely"):
        unlikely = [match for match in unlikely if match.quote.passage in earlier]
    is_waiting, match = argument.pk in essays.matched.unencoded, essays.matched.of[argument.pk]
    status, is_likely = notice(essays), essays.open_scores(argument) > SUGGESTED
    has_failed = status["unread"] and status["unread"].job.has_failed and not is_waiting
    is_new = match.is_unread.all() and len(match.to_read)
    # A decision often brings a few unread sentences forward. A notice for each would move the list.
    if has_failed or is_new or (is_likely & match.is_unread).sum() > _CANDIDATES_SHOWN:
        context |= status
    return context | {
        "lists": lists,
        "is_reviewing": True,
        "read": _read_among([*suggested, *candidates]),
        "every": int(is_likely.sum()),
        "suggested": suggested,
        "unlikely": unlikely,
        "is_encoding": is_waiting,
        "encoding_failure": encoding_failure(analysis) if is_waiting else "",
    }


def _listed(view: QueryDict, prefix: str) -> list[Passage]:
    """The sentences that the page had in one of its lists."""
    form = PassagesForm(view, prefix=prefix)
    return form.cleaned_data["passages"][:_CANDIDATES_SHOWN] if form.is_valid() else []


def _read_among(matches: list[Match]) -> set[int]:
    """The essays whose mark a reader has saved, and that confirming would change."""
    essays = [match.quote.passage.answer_id for match in matches]
    marks = standing_marks().filter(answer__in=essays, how=How.READ, follows_arguments=True)
    return set(marks.values_list("answer", flat=True))


def _colour_names() -> list[tuple[int, str]]:
    names = [_("Blue"), _("Orange"), _("Green"), _("Purple"), _("Pink")]
    names += [_("Teal"), _("Yellow"), _("Red"), _("Indigo"), _("Brown")]
    return list(zip(range(COLOURS), names, strict=True))
