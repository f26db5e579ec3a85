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
from essaygrade.grading.essays import arguments
from essaygrade.grading.essays.clusters import ClusterCard, cluster_cards
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.essays.forms import ClusterForm, ClusteringForm, posted_argument
from essaygrade.grading.essays.views.second_stage import CLUSTERS, notice
from essaygrade.grading.models import Argument, Stance
from essaygrade.grading.web.lookup import find_analysed, find_argument, guarded

_CLUSTERS_PER_PAGE = 24
_MEMBERS_SHOWN = 100


def render_clusters(
    request: HttpRequest, question: Question, analysis: Analysis, context: dict[str, Any]
) -> HttpResponse:
    essays = Essays(question, analysis)
    pages = Paginator(cluster_cards(essays), _CLUSTERS_PER_PAGE, orphans=8)
    described = {argument.description: argument for argument in essays.arguments}
    sentences = (one for some in reference_sentences(question, analysis) for one in some)
    context |= notice(essays, CLUSTERS) | {
        "analysis": analysis,
        "page": pages.get_page(request.GET.get("page")),
        "summaries": essays.summaries(),
        "reference": [(one, described.get(one)) for one in dict.fromkeys(sentences)],
        "stances": Stance.choices,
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
    place = {"from": cluster_id, "board": request.POST.get("board", "")} if cluster_id else {}
    return to_argument(member, argument, place)


@for_instructors
@require_POST
def recluster(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_analysed(member, question_id, Kind.ESSAY)[0]
    with guarded(request, question):
        change_options(member.user, question, **posted(request, ClusteringForm))
        request_analysis(question, afresh=True)
    return HttpResponseClientRefresh()


def to_argument(
    member: Membership, argument: Argument, query: dict[str, Any] | None = None
) -> HttpResponse:
    """Send the browser to an argument's page."""
    route = [member.course_id, argument.question_id, argument.pk]
    return HttpResponseClientRedirect(reverse("argument", args=route, query=query))


def _find_cluster(question: Question, analysis: Analysis, cluster_id: int) -> ClusterCard:
    for card in cluster_cards(Essays(question, analysis)):
        if card.cluster.pk == cluster_id:
            return card
    raise Refused(_("The essays have been clustered again since this page was loaded. Reload it."))
