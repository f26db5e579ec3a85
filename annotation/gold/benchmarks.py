"""Benchmark runs on a gold version, as jobs, and the essay paper's evaluation in one."""

import io
from collections.abc import Sequence
from dataclasses import asdict
from itertools import count
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from annotation.gold.short_answer_runs import classes_in, measure_short_answers
from annotation.gold.versions import cohorts_in
from annotation.job_kinds import BENCHMARK_JOB
from annotation.models import BenchmarkRun, Version
from essaygrade.analysis.second_stage.cross_encoding import site_cross_encoder
from essaygrade.core.errors import Refused
from essaygrade.jobs.api import enqueue
from essaygrade.jobs.tasks import JobFailed, Run
from ml.encoders import DEFAULT_ENCODER
from ml.evaluation.arguments.benchmark import benchmark_arguments, default_specs
from ml.evaluation.arguments.plot import plot_arguments

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Retrieval and Ward both grow with the square of a cohort.
MAX_SENTENCES = 15_000


def offered_encoders() -> list[str]:
    """The specs of the encoders that a run may use.

    A spec can name a file or start a download, so only the administrator adds to these.
    """
    added = (spec.strip() for spec in settings.BENCHMARK_ENCODERS)
    return list(dict.fromkeys([*default_specs(_site_spec()), *filter(None, added)]))


@transaction.atomic
def request_run(
    version: Version,
    encoders: Sequence[str] = (),
    *,
    with_model: bool = False,
    clusters: int | None = None,
) -> BenchmarkRun:
    if version.dataset.has_arguments:
        _check_argument_run(version, encoders, clusters)
    elif clusters is not None or with_model or set(encoders) - {_site_spec()}:
        raise Refused(
            _("Short answers are measured with the site's own models, and take no other options.")
        )
    else:
        classes_in(version)
        encoders = [_site_spec()]
    run = version.runs.create(
        encoders=list(dict.fromkeys(encoders)), with_model=with_model, clusters=clusters
    )
    run.job = enqueue(None, BENCHMARK_JOB, run.pk)
    run.save(update_fields=["job"])
    return run


def measure(job: Run) -> None:
    """The job: carry out a run, and store its report and plot."""
    run = BenchmarkRun.objects.filter(pk=job.job.subject_id).first()
    if run is None:
        return
    if run.version.dataset.has_arguments:
        report, figure = _measure_arguments(run, job)
    else:
        report, figure = measure_short_answers(run.version, job)
    plot = io.BytesIO()
    figure.savefig(plot, format="png")
    BenchmarkRun.objects.filter(pk=run.pk).update(report=report, plot=plot.getvalue())


def _check_argument_run(version: Version, encoders: Sequence[str], clusters: int | None) -> None:
    cohorts = cohorts_in(version)
    if not encoders or not set(encoders) <= set(offered_encoders()):
        raise Refused(
            _("Choose one or more of these encoders: %(encoders)s.")
            % {"encoders": ", ".join(offered_encoders())}
        )
    if max(len(one.labels) for one in cohorts) > MAX_SENTENCES:
        raise Refused(
            _("A cohort here can have %(most)s sentences. Export it and use `benchmark arguments`.")
            % {"most": f"{MAX_SENTENCES:,}"}
        )
    measured = [one for one in cohorts if one.shares_a_label]
    if not measured:
        raise Refused(_("No two sentences share a label, so there is nothing to find."))
    smallest = min(measured, key=lambda one: len(one.labels))
    if clusters is not None and not 1 <= clusters <= len(smallest.labels):
        raise Refused(
            _(
                "The cohort “%(name)s” has %(most)s sentences, so it cannot have %(count)s "
                "clusters. Ask for 1 to %(most)s, or leave the number out."
            )
            % {"name": smallest.name, "most": len(smallest.labels), "count": clusters}
        )


def _measure_arguments(run: BenchmarkRun, job: Run) -> tuple[dict[str, Any], "Figure"]:
    started, rows = count(), len(run.encoders) + 2 * run.with_model
    report = benchmark_arguments(
        cohorts_in(run.version),
        run.encoders,
        model_encoder=_site_spec() if run.with_model else None,
        cross_encoder=site_cross_encoder,
        clusters=run.clusters,
        on_start=lambda name: job.report(
            _("Measuring %(name)s") % {"name": name}, 100 * next(started) / rows
        ),
    )
    ran = [*(one.ran for one in report.encoders), *(one.encoder for one in report.models)]
    if not ran:
        raise JobFailed(" ".join(f"{one.spec}: {one.reason}" for one in report.not_measured))
    names = [f"{one.spec}@{one.revision}" for one in ran]
    names += [one.cross_encoder for one in report.models if one.cross_encoder]
    job.record_model("; ".join(dict.fromkeys(names)))
    return asdict(report), plot_arguments(report, str(run.version))


def _site_spec() -> str:
    return settings.ENCODER or DEFAULT_ENCODER
