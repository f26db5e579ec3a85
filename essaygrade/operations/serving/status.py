"""How the site is: the administrator's Status page, and the health check."""

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.db.models import Count, Min, Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.withdrawal.students import awaiting_erasure
from essaygrade.accounts.forms import TestMessageForm
from essaygrade.accounts.mail import mail_state, send_test
from essaygrade.core.errors import Refused
from essaygrade.core.forms import posted
from essaygrade.core.shortages import is_disk_full
from essaygrade.courses.access import for_administrators, refuse, signed_in_user
from essaygrade.courses.models import ConnectionPause, Course
from essaygrade.jobs.kinds import Queue
from essaygrade.jobs.models import State
from essaygrade.jobs.queues import jobs_in
from essaygrade.jobs.worker import live_workers
from essaygrade.operations.backups.unfinished_work import resume_connections


@for_administrators
def status(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        resume_connections(signed_in_user(request))
        return redirect("status")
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
    context = {
        "workers": workers,
        "queues": queues,
        "is_paused": ConnectionPause.objects.exists(),
        "is_disk_full": is_disk_full(),
        "erasing": awaiting_erasure(),
        "mail": mail_state(),
    }
    return render(request, "operations/status.html", context)


@for_administrators
@require_POST
def test_mail(request: HttpRequest) -> HttpResponse:
    try:
        send_test(posted(request, TestMessageForm)["address"])
    except Refused as refusal:
        return refuse(request, refusal, reverse("status"))
    return redirect(reverse("status", fragment="mail"))


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        Course.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "database unavailable"}, status=503)
    if is_disk_full():
        return JsonResponse({"status": "disk full"}, status=503)
    return JsonResponse({"status": "ok"})
