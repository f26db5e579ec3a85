"""Starting a benchmark run, its tables, and runs side by side."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotation import forms
from annotation.gold.benchmarks import request_run
from annotation.gold.downloads import plot_response
from annotation.gold.short_answer_runs import GUIDED, RANDOM
from annotation.models import BenchmarkRun, Dataset, DatasetKind
from annotation.researchers import visible_datasets
from annotation.views.access import for_researchers, for_researchers_and_instructors
from essaygrade.core.errors import Refused
from essaygrade.core.forms import posted
from essaygrade.courses.access import go_to, is_htmx, signed_in_user
from essaygrade.courses.repeats import once

_RANKS = ("first", "median", "mean", "last")
_SHARES = (*_RANKS, "accuracy")
_FIGURES = (*_RANKS, "mrr", "map", "ari", "ami", "accuracy")


@for_researchers
@require_POST
def start(request: HttpRequest, dataset: Dataset, number: int) -> HttpResponse:
    version = get_object_or_404(dataset.versions, number=number)
    encoders = request.POST.getlist("encoders")
    form = posted(request, forms.RunForm)

    def create() -> str:
        return reverse("run", args=[request_run(version, encoders, **form).pk])

    return go_to(request, once(request, create))


@for_researchers_and_instructors
def run(request: HttpRequest, run_id: int) -> HttpResponse:
    found = get_object_or_404(_runs(request), pk=run_id)
    context: dict[str, Any] = {"job": found.job, "status_url": request.path}
    if is_htmx(request):
        if found.job and found.job.is_active:
            return render(request, "annotation/_job.html", context)
        return HttpResponseClientRefresh()
    context |= {"run": found, "dataset": found.version.dataset, "version": found.version}
    if not found.version.dataset.has_arguments:
        context |= _of_short_answers(found.report) if found.report else {}
        return render(request, "annotation/gold/short_answer_run.html", context)
    if report := found.report:
        context["rows"] = _table((found, one["ran"], one["mean"]) for one in report["encoders"])
        context["models"] = [(found, model) for model in report["models"]]
        context["cohorts"] = [
            (cohort, _table((found, e["ran"], e["by_cohort"][place]) for e in report["encoders"]))
            for place, cohort in enumerate(report["cohorts"])
        ]
    return render(request, "annotation/gold/run.html", context)


@for_researchers_and_instructors
def plot(request: HttpRequest, run_id: int) -> HttpResponse:
    return plot_response(get_object_or_404(_runs(request), pk=run_id))


@for_researchers_and_instructors
def compare(request: HttpRequest) -> HttpResponse:
    wanted = [int(pk) for pk in request.GET.getlist("runs") if pk.isdecimal() and len(pk) < 18]
    ticked = _runs(request).filter(pk__in=wanted, version__dataset__kind=DatasetKind.ARGUMENTS)
    runs = [one for one in ticked.order_by("pk") if one.report]
    if len(runs) < 2:
        raise Refused(_("Tick two or more finished runs to compare."))
    context = {
        "versions": dict.fromkeys(one.version for one in runs),
        "rows": _table((one, e["ran"], e["mean"]) for one in runs for e in one.report["encoders"]),
        "models": [(one, model) for one in runs for model in one.report["models"]],
        "is_same_data": len({one.version.checksum for one in runs}) == 1,
        "is_same_count": len({one.clusters for one in runs}) == 1,
    }
    return render(request, "annotation/gold/compare.html", context)


def _runs(request: HttpRequest) -> QuerySet[BenchmarkRun]:
    visible = visible_datasets(signed_in_user(request))
    return BenchmarkRun.objects.filter(version__dataset__in=visible).defer("plot")


def _of_short_answers(report: dict[str, Any]) -> dict[str, Any]:
    finishing, stages = report["finishing"], report["stages"]
    unread = finishing["never_read"]
    return {
        "never_read": unread / finishing["answers"],
        "right": finishing["right"] / unread if unread else None,
        "stages": list(zip(stages[GUIDED], stages[RANDOM], strict=True)),
        "groups": report["groups"][GUIDED],
    }


def _table(results: Iterable[tuple[BenchmarkRun, Any, Any]]) -> list[dict[str, Any]]:
    """The paper's columns. The best of each is marked among rows measured on the same data."""
    rows = [
        {"run": run, "ran": ran, "figures": scores["retrieval"] | scores["clustering"]}
        for run, ran, scores in results
        if scores
    ]
    for row in rows:
        checksum = row["run"].version.checksum
        rivals = [one["figures"] for one in rows if one["run"].version.checksum == checksum]
        row["cells"] = []
        for name in _FIGURES:
            value, best = row["figures"][name], min if name in _RANKS else max
            values = {one[name] for one in rivals}
            row["cells"].append(
                {
                    "value": 100 * value if name in _SHARES else value,
                    "is_share": name in _SHARES,
                    "sd": row["figures"].get(f"{name}_sd"),
                    "is_best": len(values) > 1 and value == best(values),
                }
            )
    return rows
