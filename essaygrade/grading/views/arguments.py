"""Clusters, the arguments named from them, and reviewing an argument's sentences."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from essaygrade.analysis.models import Analysis
from essaygrade.answers.models import Question
from essaygrade.answers.records import Kind
from essaygrade.courses.access import for_graders
from essaygrade.courses.api import Refused
from essaygrade.courses.models import Membership
from essaygrade.grading import arguments
from essaygrade.grading.essay_marks import live_arguments
from essaygrade.grading.essays import ClusterCard, Essays
from essaygrade.grading.forms import ArgumentForm, ClusterForm, DecisionForm, posted
from essaygrade.grading.models import Argument
from essaygrade.grading.views.lookup import find_analysed, page_context

_CANDIDATES_SHOWN = 12


def render_clusters(
    request: HttpRequest, question: Question, analysis: Analysis, context: dict[str, Any]
) -> HttpResponse:
    essays = Essays(question, analysis)
    context |= {"cards": essays.clusters(), "summaries": essays.summaries()}
    return render(request, "grading/clusters.html", context)


@for_graders
@require_GET
def cluster_members(
    request: HttpRequest, member: Membership, question_id: int, cluster_id: int
) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    card = _find_cluster(question, analysis, cluster_id)
    context = {"course": member.course, "question": question, "card": card}
    return render(request, "grading/_cluster_members.html", context)


@for_graders
@require_POST
def name_cluster(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    """Make a cluster a new argument, or add it to one."""
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    choice = posted(request, ClusterForm)
    examples = [one.passage for one in _find_cluster(question, analysis, choice["cluster"]).members]
    if choice["argument"]:
        argument = find_argument(question, choice["argument"])
        arguments.add_examples(member.user, argument, examples)
    else:
        form = posted(request, ArgumentForm)
        argument = arguments.create_argument(
            member.user, question, form["name"], form["points"], examples
        )
    return _to_argument(member, argument, f"?from={choice['cluster']}")


@for_graders
@require_GET
def argument(
    request: HttpRequest, member: Membership, question_id: int, argument_id: int
) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    context = _review(member, analysis, find_argument(question, argument_id))
    return render(request, "grading/argument.html", context)


@for_graders
@require_POST
def decide(
    request: HttpRequest, member: Membership, question_id: int, argument_id: int
) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    argument = find_argument(question, argument_id)
    form = posted(request, DecisionForm)
    arguments.decide(member.user, argument, form["passages"], form["verdict"])
    return render(request, "grading/_review_update.html", _review(member, analysis, argument))


@for_graders
@require_POST
def edit(
    request: HttpRequest, member: Membership, question_id: int, argument_id: int
) -> HttpResponse:
    argument = find_argument(find_analysed(member, question_id, Kind.ESSAY)[0], argument_id)
    form = posted(request, ArgumentForm)
    arguments.update_argument(member.user, argument, form["name"], form["points"])
    messages.success(request, "Saved. The marks that count this argument are up to date.")
    return _to_argument(member, argument)


@for_graders
@require_POST
def delete(
    request: HttpRequest, member: Membership, question_id: int, argument_id: int
) -> HttpResponse:
    argument = find_argument(find_analysed(member, question_id, Kind.ESSAY)[0], argument_id)
    arguments.delete_argument(member.user, argument)
    messages.success(request, f"Deleted the argument “{argument.name}”.")
    return redirect("question", member.course_id, question_id)


def find_argument(question: Question, argument_id: int) -> Argument:
    return get_object_or_404(live_arguments(question), pk=argument_id)


def _find_cluster(question: Question, analysis: Analysis, cluster_id: int) -> ClusterCard:
    for card in Essays(question, analysis).clusters():
        if card.cluster.pk == cluster_id:
            return card
    raise Refused("The essays have been clustered again since this page was loaded. Reload it.")


def _review(member: Membership, analysis: Analysis, argument: Argument) -> dict[str, Any]:
    essays = Essays(argument.question, analysis)
    candidates, decided = essays.candidates(argument, _CANDIDATES_SHOWN), essays.decided(argument)
    summaries = essays.summaries()
    return page_context(member, argument.question) | {
        "argument": argument,
        "summaries": summaries,
        "summary": next(one for one in summaries if one.argument == argument),
        "suggested": [match for match in candidates if match.state == "suggested"],
        "unlikely": [match for match in candidates if match.state == "unlikely"],
        "confirmed": [match for match in decided if match.present],
        "rejected": [match for match in decided if not match.present],
    }


def _to_argument(member: Membership, argument: Argument, query: str = "") -> HttpResponse:
    route = [member.course_id, argument.question_id, argument.pk]
    return HttpResponseClientRedirect(reverse("argument", args=route) + query)
