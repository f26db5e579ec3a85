"""Label Studio's settings when essaygrade starts it. This runs in the server's own environment."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from django.http import HttpRequest, HttpResponse, JsonResponse

# Its settings read themselves through Django while they load, so they must be the ones named.
os.environ["DJANGO_SETTINGS_MODULE"] = "label_studio.core.settings.label_studio"

from label_studio.core.settings.label_studio import *  # noqa: E402, F403
from label_studio.core.settings.label_studio import DATABASES, EXPORT_DIR, MEDIA_ROOT, MIDDLEWARE  # noqa: E402

Handler = Callable[[HttpRequest], HttpResponse]


def without_tips(get_response: Handler) -> Handler:
    """The server fetches its home page's tips from GitHub, and has no switch for that."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path.startswith("/heidi-tips"):
            return JsonResponse({"detail": "Tips are switched off."}, status=404)
        return get_response(request)

    return middleware


def without_old_exports(get_response: Handler) -> Handler:
    """The server keeps every export, even a deleted snapshot, which would outlast a withdrawal."""
    from data_export.models import Export

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        is_deletion = request.method == "DELETE" and response.status_code == 204
        if is_deletion and request.path.startswith(("/api/tasks/", "/api/projects/")):
            for copy in Path(EXPORT_DIR).glob("project-*.*"):
                copy.unlink(missing_ok=True)
            for folder in Path(MEDIA_ROOT, "export").glob("[0-9]*"):
                if not Export.objects.filter(project=folder.name).exists():
                    shutil.rmtree(folder, ignore_errors=True)
        return response

    return middleware


MIDDLEWARE[:0] = [f"{__name__}.without_tips", f"{__name__}.without_old_exports"]
if DATABASES["default"]["ENGINE"] == "django.db.backends.sqlite3":
    DATABASES["default"]["OPTIONS"] = {
        # A withdrawn essay must not linger in the file's free pages.
        "init_command": "PRAGMA secure_delete=ON",
        # Or an annotator's save fails at once while a sync is writing.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    }
