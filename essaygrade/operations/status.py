"""The administrator's view of the workers and their queues."""

from django.db.models import Count, Min, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from essaygrade.courses.access import for_administrators
from essaygrade.jobs.models import Queue, State
from essaygrade.jobs.queues import jobs_in
from essaygrade.jobs.worker import live_workers


@for_administrators
def status(request: HttpRequest) -> HttpResponse:
    workers, waiting = list(live_workers()), Q(state=State.QUEUED)
    queues = [
        jobs_in(queue)
        .filter(finished_at=None)
        .aggregate(
            waiting=Count("pk", filter=waiting),
            running=Count("pk", filter=Q(state=State.RUNNING)),
            oldest=Min("created_at", filter=waiting),
        )
        | {"name": queue.label, "workers": sum(queue in one.queues for one in workers)}
        for queue in Queue
    ]
    return render(request, "operations/status.html", {"workers": workers, "queues": queues})
