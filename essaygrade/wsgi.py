"""For a WSGI server of your own. It is always in production mode, and runs no worker."""

import os

import django
from django.core.management.base import CommandError
from django.db import connections

os.environ["ESSAYGRADE_PRODUCTION"] = "1"
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "essaygrade.settings")
django.setup()

from essaygrade.core.commands import migrate  # noqa: E402
from essaygrade.operations.serving import production, server  # noqa: E402

try:
    production.refuse_unsafe_settings()
    production.require_separate_workers("essaygrade.wsgi")
    migrate()
except CommandError as refusal:
    # Not SystemExit, after which gunicorn would start the process again without end.
    raise RuntimeError(str(refusal)) from None
# The server may fork next.
connections.close_all()
application = server.application()
