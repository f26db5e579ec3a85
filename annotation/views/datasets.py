"""The list of datasets, one dataset's versions, and importing."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from markdown_it import MarkdownIt

from annotation import forms
from annotation.gold.benchmarks import offered_encoders
from annotation.gold.card import card_text
from annotation.gold.downloads import version_file
from annotation.gold.exporting import extensions
from annotation.gold.importing import import_dataset, import_sample
from annotation.models import BenchmarkRun, Dataset
from annotation.projects import live_project
from annotation.researchers import may_set_terms, visible_datasets
from annotation.views.access import for_researchers, for_researchers_and_instructors
from annotation.withdrawal.datasets import delete_dataset, set_terms
from annotation.workflow.freezing import freeze
from essaygrade.core.errors import Refused
from essaygrade.core.forms import posted
from essaygrade.courses import log
from essaygrade.courses.access import signed_in_user
from essaygrade.courses.models import Event
from essaygrade.courses.repeats import once

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


@for_researchers_and_instructors
def datasets(request: HttpRequest) -> HttpResponse:
    visible = visible_datasets(signed_in_user(request))
    listed = visible.prefetch_related("versions").annotate(shared=Count("shares"))
    runs = BenchmarkRun.objects.filter(version__dataset__in=visible).defer("plot", "report")
    context = {
        "datasets": listed.order_by("-pk"),
        "runs": runs.select_related("job").prefetch_related("version__dataset")[:50],
        "form": forms.ImportForm(),
    }
    return render(request, "annotation/gold/datasets.html", context)


@for_researchers
@require_POST
def import_files(request: HttpRequest) -> HttpResponse:
    files = [(file.name or "", file) for file in request.FILES.getlist("files")]
    user = signed_in_user(request)

    def create() -> str:
        if "sample" in request.POST:
            imported = import_sample(user)
        else:
            imported = import_dataset(files, importer=user, **posted(request, forms.ImportForm))
        for warning in imported.warnings:
            messages.warning(request, warning)
        return reverse("dataset", args=[imported.dataset.pk])

    return redirect(once(request, create))


@for_researchers_and_instructors
def home(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    project = live_project(dataset)
    if project and not project.is_draft:
        return redirect("annotation", dataset.pk)
    if dataset.has_arguments and dataset.shares.exists():
        return redirect("codebook", dataset.pk)
    return redirect("versions", dataset.pk)


@for_researchers_and_instructors
def versions(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    project = live_project(dataset)
    terms = {name: getattr(dataset, name) for name in forms.DatasetForm.base_fields}
    context = {
        "dataset": dataset,
        "project": project,
        "has_nesting": project and project.labels.exclude(parent=None).exists(),
        "versions": dataset.versions.prefetch_related("successor").order_by("-number"),
        "form": forms.DatasetForm(initial=terms),
        "may_set_terms": may_set_terms(signed_in_user(request), dataset),
    }
    return render(request, "annotation/gold/versions.html", context)


@for_researchers_and_instructors
@require_POST
def freeze_version(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    return redirect(
        "version", dataset.pk, freeze(dataset, **posted(request, forms.FreezeForm)).number
    )


@for_researchers_and_instructors
@require_POST
def change_terms(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    if not may_set_terms(signed_in_user(request), dataset):
        raise Refused(_("Only the course's instructor can change these."))
    set_terms(dataset, **posted(request, forms.DatasetForm))
    messages.success(request, _("Saved. Versions that are already frozen keep their own."))
    return redirect("versions", dataset.pk)


@for_researchers
@require_POST
def delete(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    number = dataset.pk
    delete_dataset(dataset)
    log.record(Event.DATASET_DELETED, signed_in_user(request), None, dataset=number)
    messages.success(request, _("Deleted “%(name)s”.") % {"name": dataset.title})
    return redirect("research")


@for_researchers_and_instructors
def version(request: HttpRequest, dataset: Dataset, number: int) -> HttpResponse:
    found = get_object_or_404(dataset.versions, number=number)
    cohort_form = forms.CohortForm()
    cohorts = [one["name"] for one in found.summary.get("cohorts", [])]
    cohort_form.fields["cohort"].widget.choices = [(name, name) for name in cohorts]
    context = {
        "dataset": dataset,
        "project": live_project(dataset),
        "version": found,
        "card": mark_safe(_MARKDOWN.render(card_text(found).partition("\n")[2])),
        "extensions": extensions(found),
        "encoders": offered_encoders(),
        "runs": found.runs.select_related("job").defer("plot", "report"),
        "form": cohort_form,
    }
    return render(request, "annotation/gold/version.html", context)


@for_researchers_and_instructors
def download(request: HttpRequest, dataset: Dataset, number: int, extension: str) -> HttpResponse:
    found = get_object_or_404(dataset.versions, number=number)
    return version_file(signed_in_user(request), found, extension)
