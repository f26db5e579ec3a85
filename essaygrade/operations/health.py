from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from essaygrade.core.shortages import is_disk_full
from essaygrade.courses.models import Course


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
