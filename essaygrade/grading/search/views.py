"""The pages and forms for searching a class, ranking its essays, and comparing two."""

from http import HTTPStatus
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_GET

from essaygrade.analysis.api import current_analysis, encoding_failure
from essaygrade.analysis.models import Analysis
from essaygrade.analysis.stored import sentences_of
from essaygrade.answers.models import Question
from essaygrade.answers.records import Kind
from essaygrade.core.forms import IdField, asked
from essaygrade.courses.access import for_graders, is_htmx
from essaygrade.courses.models import Membership
from essaygrade.grading.decisions.marks import marks_in_scope
from essaygrade.grading.models import INDIVIDUAL
from essaygrade.grading.search.matches import Search
from essaygrade.grading.search.ranking import Ranking, essay_side, reference_side
from essaygrade.grading.web.lookup import find_analysed, find_answer, find_question, page_context

_PAGE_SIZE = 20
_EXEMPLARS = 3


class SearchForm(forms.Form):
    q = forms.CharField(label=gettext_lazy("Search the class"), required=False, max_length=500)
    exact = forms.BooleanField(required=False)


class RankForm(forms.Form):
    reference = IdField(required=False)
    essay = IdField(required=False)


@for_graders
@require_GET
def search(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_question(member, question_id)
    form = SearchForm(request.GET)
    context = page_context(member, question) | {"form": form}
    analysis = current_analysis(question)
    query = " ".join(form.cleaned_data["q"].split()) if form.is_valid() else ""
    if analysis and query:
        found = Search(question, analysis, query)
        rows = found.exact_rows if form.cleaned_data["exact"] else found.rows
        page = Paginator(rows, _PAGE_SIZE).get_page(request.GET.get("page"))
        describe = found.sentences if question.is_essay else found.answers
        context |= {"query": query, "found": found, "page": page, "hits": describe(list(page))}
        context |= _waiting(analysis) if found.is_waiting else {}
    elif question.is_essay:
        best = marks_in_scope(question).filter(how__in=INDIVIDUAL, points__gt=0)
        best = best.exclude(answer__text="").select_related("answer__student")
        context["exemplars"] = best.order_by("-points", "pk")[:_EXEMPLARS]
    return _respond(request, "search", context | {"is_analysed": bool(analysis)})


@for_graders
@require_GET
def rank(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    if not ("reference" in request.GET or "essay" in request.GET):
        return redirect("search", member.course_id, question_id)
    context = page_context(member, question) | _ranked(request, question, analysis)
    if ranking := context.get("ranking"):
        page = Paginator(ranking.answer_ids, _PAGE_SIZE).get_page(request.GET.get("page"))
        comparisons = enumerate(ranking.compare(list(page)), start=page.start_index())
        context |= {"page": page, "comparisons": list(comparisons)}
    return _respond(request, "rank", context)


@for_graders
@require_GET
def compare(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int
) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    context = page_context(member, question) | _ranked(request, question, analysis)
    if ranking := context.get("ranking"):
        ranked = ranking.answer_ids
        if answer_id not in ranked:
            raise Http404(_("This essay is not in the ranking. It may have been replaced."))
        place = ranked.index(answer_id)
        context |= {
            "comparison": ranking.compare([answer_id])[0],
            "place": place + 1,
            "page_number": place // _PAGE_SIZE + 1,
            "previous": ranked[place - 1] if place else None,
            "next": ranked[place + 1] if place + 1 < len(ranked) else None,
        }
    return _respond(request, "compare", context)


def _ranked(request: HttpRequest, question: Question, analysis: Analysis) -> dict[str, Any]:
    """What the class is ranked against, and the ranking unless that has to wait or is blank."""
    form = asked(request, RankForm)
    index, essay_id = form["reference"], form["essay"]
    context: dict[str, Any]
    if essay_id is not None:
        essay = find_answer(question, essay_id)
        side = essay_side(sentences_of(analysis), essay_id)
        context = {"against": f"essay={essay_id}", "exemplar": essay, "query_text": essay.text}
    elif index is not None and index < len(question.references):
        essay, text = None, question.references[index]
        context = {"against": f"reference={index}", "number": index + 1, "query_text": text}
        if (reference := reference_side(question, analysis, index)) is None:
            return context | _waiting(analysis)
        side = reference
    else:
        raise Http404
    return context | (
        {"ranking": Ranking(question, analysis, side, essay)} if side.sentences else {}
    )


def _waiting(analysis: Analysis) -> dict[str, Any]:
    failure = encoding_failure(analysis)
    return {"failure": failure, "is_encoding": not failure}


def _respond(request: HttpRequest, name: str, context: dict[str, Any]) -> HttpResponse:
    # A poll that brings nothing new must not replace what the grader is reading.
    if is_htmx(request) and context.get("is_encoding"):
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    return render(request, f"grading/search/{name}.html", context)
