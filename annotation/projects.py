"""Finding and locking a project, and asking for it to be synced with Label Studio."""

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q
from django.utils.translation import gettext as _

from annotation.job_kinds import SYNC_JOB
from annotation.models import Dataset, Project
from essaygrade.core.errors import Refused
from essaygrade.jobs.api import enqueue, enqueue_due, latest_jobs
from essaygrade.jobs.models import Job


def live_project(dataset: Dataset) -> Project | None:
    """The dataset's project, unless it has ended and only waits for Label Studio to delete it."""
    return Project.objects.filter(dataset=dataset, is_ended=False).first()


def lock_project(project: Project) -> None:
    """Lock a project until the transaction ends, and read it anew."""
    try:
        project.refresh_from_db(from_queryset=Project.objects.select_for_update())
    except Project.DoesNotExist:
        raise Refused(_("Research use of these essays has ended.")) from None


@transaction.atomic
def request_sync(project: Project, *, send: bool = False, erase: bool = False) -> Job | None:
    """Queue a sync. None for a project that Label Studio has never been asked to hold."""
    owed = {name: True for name, is_owed in (("must_send", send), ("must_erase", erase)) if is_owed}
    rows = Project.objects.filter(pk=project.pk)
    if not send:
        rows = rows.filter(Q(remote_id__isnull=False) | Q(must_send=True))
    if not rows.update(requests=F("requests") + 1, fingerprint="", **owed):
        return None
    return enqueue(None, SYNC_JOB, project.pk)


def sync_job(project: Project) -> Job | None:
    return latest_jobs(SYNC_JOB, [project.pk]).get(project.pk)


def poll() -> None:
    """Queue the syncs that are due.

    What is owed is tried again even in a paused project, so that no erasure is forgotten.
    Label Studio's webhooks would not do: they are unsigned, are never retried, and by default reach
    no private address.
    """
    watched = Q(remote_id__isnull=False, is_paused=False, is_ended=False)
    wanted = Project.objects.filter(watched | Q(must_erase=True) | Q(must_send=True))
    enqueue_due(SYNC_JOB, list(wanted.values_list("pk", flat=True)), settings.SYNC_SECONDS)


def find_dataset(number: int) -> Dataset:
    dataset = Dataset.objects.filter(pk=number).first()
    if dataset is None:
        raise Refused(f"There is no dataset {number}. `essaygrade gold list` shows them.")
    return dataset
