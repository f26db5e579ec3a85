"""The argument board: suggested clusters, and the arguments that are made of them."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from essaygrade.analysis.api import reference_sentences, request_analysis
from essaygrade.analysis.models import Analysis
from essaygrade.answers.models import Fineness, Matching, Question
from essaygrade.answers.records import Kind
from essaygrade.core.errors import Refused
from essaygrade.core.forms import posted
from essaygrade.courses.access import for_graders, for_instructors
from essaygrade.courses.models import Membership
from essaygrade.grading.decisions.questions import change_options
from essaygrade.grading.essays import arguments, naming
from essaygrade.grading.essays.clusters import ClusterCard, cluster_cards, commonest_open
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.essays.forms import ClusterForm, ClusteringForm, posted_argument
from essaygrade.grading.essays.steps import address
from essaygrade.grading.essays.views.second_stage import CLUSTERS, notice
from essaygrade.grading.essays.worklist import Worklist
from essaygrade.grading.models import Argument, Stance
from essaygrade.grading.web.lookup import find_analysed, find_argument, guarded, page_context

_CLUSTERS_PER_PAGE = 24
_MEMBERS_SHOWN = 100


def render_clusters(
    request: HttpRequest, question: Question, analysis: Analysis, context: dict[str, Any]
) -> HttpResponse:
    essays = Essays(question, analysis)
    cards = cluster_cards(essays)
    listed = [card for card in cards if not card.is_dismissed]
    pages = Paginator(listed, _CLUSTERS_PER_PAGE, orphans=8)
    context |= _board(context["member"], essays, cards) | {
        "analysis": analysis,
        "page": pages.get_page(request.GET.get("page")),
        "dismissed": [card for card in cards if card.is_dismissed],
        "matchings": Matching.choices,
        "finenesses": Fineness.choices,
    }
    return render(request, "grading/essays/clusters.html", context)


@for_graders
@require_GET
def cluster_members(
    request: HttpRequest, member: Membership, question_id: int, cluster_id: int
) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    card = _find_cluster(question, analysis, cluster_id)
    context = {
        "course": member.course,
        "question": question,
        "members": card.essays.quotes(card.passages[:_MEMBERS_SHOWN]),
        "others": max(0, len(card.rows) - _MEMBERS_SHOWN),
    }
    return render(request, "grading/essays/_cluster_members.html", context)


@for_graders
@require_POST
def name_cluster(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    """Make an argument, of a cluster or from scratch, or add a cluster to one."""
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    choice = posted(request, ClusterForm)
    cluster_id = choice["cluster"]
    examples = _find_cluster(question, analysis, cluster_id).passages if cluster_id else []
    with guarded(request, question):
        if choice["argument"]:
            argument = find_argument(question, choice["argument"])
            arguments.add_examples(member.user, argument, examples)
        else:
            fields = posted_argument(request)
            argument = arguments.create_argument(member.user, question, examples=examples, **fields)
    if choice["board"]:
        return _update(request, member, question, analysis, cluster_id)
    return to_argument(member, argument)


@for_graders
@require_POST
def dismiss(
    request: HttpRequest, member: Membership, question_id: int, cluster_id: int
) -> HttpResponse:
    """Dismiss a cluster that makes no point, or bring it back."""
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    passages = _find_cluster(question, analysis, cluster_id).passages
    change = naming.bring_back if request.POST.get("action") == "bring-back" else naming.dismiss
    with guarded(request, question):
        change(member.user, question, passages)
    return _update(request, member, question, analysis, cluster_id)


@for_graders
@require_POST
def finish(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_analysed(member, question_id, Kind.ESSAY)[0]
    with guarded(request, question):
        naming.finish_naming(member.user, question)
    return HttpResponseClientRedirect(address("grade", question))


@for_instructors
@require_POST
def recluster(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_analysed(member, question_id, Kind.ESSAY)[0]
    with guarded(request, question):
        change_options(member.user, question, **posted(request, ClusteringForm))
        request_analysis(question, afresh=True)
    return HttpResponseClientRefresh()


def to_argument(member: Membership, argument: Argument) -> HttpResponse:
    """Send the browser to an argument's page."""
    route = [member.course_id, argument.question_id, argument.pk]
    return HttpResponseClientRedirect(reverse("argument", args=route))


def _board(member: Membership, essays: Essays, cards: list[ClusterCard]) -> dict[str, Any]:
    work = Worklist.of(member.user, essays)
    described = {argument.description: argument for argument in essays.arguments}
    references = reference_sentences(essays.question, essays.analysis)
    sentences = dict.fromkeys(one for some in references for one in some)
    # Asking for the notice also sets the second model to a new argument, while the naming goes on.
    return notice(essays, CLUSTERS) | {
        "essays": essays,
        "work": work,
        "summaries": work.summaries(),
        "to_name": len(commonest_open(cards)),
        "reference": [(one, described.get(one)) for one in sentences],
        "stances": Stance.choices,
    }


def _update(
    request: HttpRequest,
    member: Membership,
    question: Question,
    analysis: Analysis,
    cluster_id: int | None,
) -> HttpResponse:
    """The other cards stay as they are, so that the grader keeps their place."""
    context = page_context(member, question)
    essays = Essays(question, analysis)
    cards = cluster_cards(essays)
    card = next((one for one in cards if one.cluster.pk == cluster_id), None)
    if cluster_id and not card:
        return HttpResponseClientRefresh()
    context |= _board(member, essays, cards) | {"card": card}
    return render(request, "grading/essays/_board_update.html", context)


def _find_cluster(question: Question, analysis: Analysis, cluster_id: int) -> ClusterCard:
    for card in cluster_cards(Essays(question, analysis)):
        if card.cluster.pk == cluster_id:
            return card
    raise Refused(_("The essays have been clustered again since this page was loaded. Reload it."))
