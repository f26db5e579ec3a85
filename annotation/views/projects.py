"""Sending, syncing, and how the annotation stands."""

from dataclasses import asdict, replace

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotation import forms
from annotation.labels.adjudication import standings
from annotation.labels.codebook import Codebook
from annotation.labels.collecting import count_again
from annotation.models import Annotation, Dataset, Server
from annotation.projects import live_project, request_sync, sync_job
from annotation.sharing.permission import shared_answers
from annotation.views.access import for_researchers, for_researchers_and_instructors, project_of
from annotation.workflow.progress import count_unsent, progress_of, reports_on
from annotation.workflow.sending import Options, change_options, send_cohort, send_for_annotation
from essaygrade.core.forms import posted
from essaygrade.courses import log
from essaygrade.courses.access import signed_in_user
from essaygrade.courses.models import Event
from essaygrade.courses.repeats import once

_REPORTS_PER_PAGE = 50


@for_researchers_and_instructors
def overview(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    project = live_project(dataset)
    if not (dataset.has_arguments and (project or dataset.shares.exists())):
        raise Http404
    if project is None or project.is_draft:
        context: dict[str, object] = {
            "dataset": dataset,
            "labels": project.labels.count() if project else 0,
            "server": Server.objects.first(),
            "essays": sum(len(shared_answers(one)) for one in dataset.shares.all()),
            "form": forms.OptionsForm(),
        }
        return render(request, "annotation/workflow/send.html", context)
    current = standings(Codebook(project))
    reports = Paginator(list(reports_on(project, current)), _REPORTS_PER_PAGE)
    context = {
        "dataset": dataset,
        "project": project,
        "job": sync_job(project),
        "progress": progress_of(current),
        "unsent": count_unsent(project, current),
        "page": reports.get_page(request.GET.get("page")),
        "form": forms.OptionsForm(initial=asdict(Options.of(project))),
    }
    return render(request, "annotation/workflow/overview.html", context)


@for_researchers_and_instructors
def sync_status(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    job = sync_job(project_of(dataset))
    if not (job and job.is_active):
        return HttpResponseClientRefresh()
    return render(request, "annotation/_job.html", {"job": job, "status_url": request.path})


@for_researchers_and_instructors
@require_POST
def send(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    has_options = "annotators_per_essay" in request.POST
    send_for_annotation(
        dataset, Options(**posted(request, forms.OptionsForm)) if has_options else None
    )
    log.record(Event.RESEARCH_SENT, signed_in_user(request), dataset.course, dataset=dataset.pk)
    return redirect("annotation", dataset.pk)


@for_researchers
@require_POST
def annotate_cohort(request: HttpRequest, dataset: Dataset, number: int) -> HttpResponse:
    version = get_object_or_404(dataset.versions, number=number)
    form = posted(request, forms.CohortForm)
    name, with_labels = form.pop("cohort"), form.pop("with_labels")

    def create() -> str:
        project = send_cohort(version, name, Options(**form), with_labels=with_labels)
        log.record(Event.RESEARCH_SENT, signed_in_user(request), None, dataset=project.dataset_id)
        return reverse("annotation", args=[project.dataset_id])

    return redirect(once(request, create))


@for_researchers_and_instructors
@require_POST
def sync(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    request_sync(project_of(dataset))
    return redirect("annotation", dataset.pk)


@for_researchers_and_instructors
@require_POST
def options(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    chosen = Options(**posted(request, forms.OptionsForm))
    change_options(project_of(dataset), replace(chosen, is_paused="is_paused" in request.POST))
    messages.success(request, _("Saved."))
    return redirect("annotation", dataset.pk)


@for_researchers_and_instructors
@require_POST
def restore(request: HttpRequest, dataset: Dataset, annotation_id: int) -> HttpResponse:
    count_again(get_object_or_404(Annotation, pk=annotation_id, essay__project=project_of(dataset)))
    return redirect("annotation", dataset.pk)
