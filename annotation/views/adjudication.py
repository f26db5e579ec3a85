"""Disagreements side by side, and the gold decision on each."""

from collections.abc import Callable
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from annotation import forms
from annotation.labels.adjudication import Sentence, decide_gold, standings
from annotation.labels.codebook import Codebook
from annotation.models import Dataset
from annotation.views.access import for_researchers_and_instructors, project_of
from essaygrade.core.forms import posted
from essaygrade.courses.access import signed_in_user

_PER_PAGE = 20
_SHOWN: dict[str, Callable[[Sentence], bool]] = {
    "open": lambda one: one.gold is None,
    "decided": lambda one: one.decided is not None,
    "all": lambda one: True,
}


@for_researchers_and_instructors
def adjudication(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    project = project_of(dataset)
    codebook = Codebook(project)
    current = standings(codebook)
    code, show = request.GET.get("essay"), request.GET.get("show", "")
    if code:
        chosen, show = [one for one in current if one.essay.code == code and one.annotations], "all"
    else:
        chosen, show = (
            [one for one in current if one.has_enough],
            show if show in _SHOWN else "open",
        )
    sentences = [sentence for one in chosen for sentence in one.sentences]
    listed = list(filter(_SHOWN[show], sentences))
    page = Paginator(listed, _PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "dataset": dataset,
        "project": project,
        "labels": codebook.outline(),
        "shown": show,
        "code": code,
        "counts": {name: sum(map(test, sentences)) for name, test in _SHOWN.items()},
        "waiting": sum(not one.has_enough for one in current),
        "page": page,
        "cases": [_case(one, codebook) for one in page],
    }
    return render(request, "annotation/labels/adjudication.html", context)


@for_researchers_and_instructors
@require_POST
def decide(request: HttpRequest, dataset: Dataset, essay_id: int, position: int) -> HttpResponse:
    project = project_of(dataset)
    essay = get_object_or_404(project.essays, pk=essay_id)
    form = posted(request, forms.GoldForm)
    ticked = [*form["labels"], *filter(None, [form["another"]])]
    if form["taking"]:
        ticked = [int(pk) for pk in form["taking"].split()[1:]]
    chosen = None if form["reopen"] else ticked
    decide_gold(signed_in_user(request), essay, position, chosen, form["seen"])
    codebook = Codebook(project)
    sentence = standings(codebook, essay.pk)[0].sentences[position]
    context = {"dataset": dataset, "labels": codebook.outline(), "case": _case(sentence, codebook)}
    return render(request, "annotation/labels/_case.html", context)


def _case(sentence: Sentence, codebook: Codebook) -> dict[str, Any]:
    votes = dict(sorted(sentence.votes.items()))
    given = [labels for labels in votes.values() if labels is not None]
    named = frozenset().union(*given, sentence.decided or ())
    ticked = sentence.decided
    if ticked is None:
        ticked = frozenset.intersection(*given) if given else frozenset()
    labels = [one for one in codebook.outline() if one.name in named]
    texts = sentence.essay.sentences
    return {
        "sentence": sentence,
        "before": "".join(texts[: sentence.position][-1:]),
        "after": "".join(texts[sentence.position + 1 :][:1]),
        "annotators": [
            {
                "name": who,
                "has_region": some is not None,
                "label_ids": [one.pk for one in labels if one.name in (some or ())],
                "stray": sentence.stray.get(who, []),
            }
            for who, some in votes.items()
        ],
        "rows": [(one, one.name in ticked) for one in labels],
    }
