"""The codebook's pages."""

from collections import Counter

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation import forms
from annotation.labels import codebook as editing
from annotation.labels.adjudication import Sentence, standings
from annotation.labels.codebook import Codebook
from annotation.models import Dataset
from annotation.projects import live_project
from annotation.views.access import for_researchers_and_instructors, project_of
from annotation.workflow.progress import progress_of
from annotation.workflow.sending import begin_codebook, masked_question
from essaygrade.core.forms import posted
from essaygrade.courses.access import go_to
from essaygrade.courses.repeats import once

_SENTENCES_PER_PAGE = 30


@for_researchers_and_instructors
def codebook(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    project = live_project(dataset)
    if not (project or (dataset.has_arguments and dataset.shares.exists())):
        raise Http404
    if request.method == "POST":
        form = posted(request, forms.LabelForm)

        def add() -> str:
            if project:
                editing.create_label(project, form["name"], form["description"])
            else:
                begin_codebook(dataset, form["name"], form["description"])
            return request.path

        return go_to(request, once(request, add))
    if project is None:
        unbegun = {"dataset": dataset, "prompt": masked_question(dataset), "is_unsent": True}
        return render(request, "annotation/labels/codebook.html", unbegun)
    book = Codebook(project)
    current = standings(book)
    sentences = [sentence for one in current for sentence in one.sentences]
    uses = Counter(name for one in sentences for name in _mentioned(one))
    gold = Counter(
        name for s in current if s.has_enough for one in s.sentences for name in one.gold or ()
    )
    kappas = progress_of(current).agreement.kappas
    context = {
        "dataset": dataset,
        "project": project,
        "prompt": project.prompt,
        "is_unsent": project.is_draft,
        "rows": [
            (one, uses[one.name], gold[one.name], kappas.get(one.name)) for one in book.outline()
        ],
        "dropped": project.spellings.filter(label=None),
    }
    return render(request, "annotation/labels/codebook.html", context)


@for_researchers_and_instructors
def label(request: HttpRequest, dataset: Dataset, label_id: int) -> HttpResponse:
    project = project_of(dataset)
    found = get_object_or_404(project.labels, pk=label_id)
    if request.method == "POST":
        form = posted(request, forms.LabelForm)
        editing.change_label(found, form["name"], form["description"], form["parent"])
        return go_to(request, reverse("codebook", args=[dataset.pk]))
    book = Codebook(project)
    uses = [s for one in standings(book) for s in one.sentences if found.name in _mentioned(s)]
    page = Paginator(uses, _SENTENCES_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "dataset": dataset,
        "project": project,
        "label": found,
        "others": [one for one in book.outline() if one != found],
        "former": found.spellings.exclude(text=found.name),
        "page": page,
        "uses": [
            (one, sum(found.name in (votes or ()) for votes in one.votes.values())) for one in page
        ],
    }
    return render(request, "annotation/labels/label.html", context)


@for_researchers_and_instructors
@require_POST
def merge(request: HttpRequest, dataset: Dataset, label_id: int) -> HttpResponse:
    found = get_object_or_404(project_of(dataset).labels, pk=label_id)
    into = posted(request, forms.MergeForm)["into"]
    editing.merge_label(found, into)
    messages.success(request, _("“%(name)s” now counts as this label.") % {"name": found.name})
    return redirect("label", dataset.pk, into)


@for_researchers_and_instructors
@require_POST
def drop(request: HttpRequest, dataset: Dataset, label_id: int) -> HttpResponse:
    editing.drop_label(get_object_or_404(project_of(dataset).labels, pk=label_id))
    return redirect("codebook", dataset.pk)


@for_researchers_and_instructors
@require_POST
def restore(request: HttpRequest, dataset: Dataset, spelling_id: int) -> HttpResponse:
    editing.restore_spelling(get_object_or_404(project_of(dataset).spellings, pk=spelling_id))
    return redirect("codebook", dataset.pk)


def _mentioned(sentence: Sentence) -> set[str]:
    return {name for some in (*sentence.votes.values(), sentence.decided) for name in some or ()}
