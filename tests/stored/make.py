"""Store a small site as this release keeps it, for every later release to open.

    .venv/bin/python -m tests.stored.make tests/stored/NAME

It writes a database, a backup of it, and the links and tokens that its users hold. Never make a
committed folder again: add a new one. `filling` must give each new table a row first.
The text is model-written, the LMSs and the second model are the tests' stand-ins, and the keys
guard nothing.
"""

import gzip
import json
import os
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import django
from django.core.management import call_command
from django.db import connection
from django.test import override_settings

from tests.stored import PASSPHRASE, SECRET_KEY
from tests.support.lms.canvas import FakeCanvas
from tests.support.lms.moodle import FakeMoodle
from tests.support.stand_in import letter_reader

MAY_BE_EMPTY = {
    # Their rows last minutes, or are made again.
    "annotation_sentencevectors",
    "courses_connectionpause",
    "django_dramatiq_task",
    "grading_claim",
    "jobs_worker",
    "lti_invitation",
    "lti_pendinglaunch",
    "operations_signinattempt",
    # Django's own, which the site does not use.
    "auth_group",
    "auth_group_permissions",
    "courses_user_groups",
    "courses_user_user_permissions",
    # These take a real Label Studio, and a run of the benchmarks.
    "annotation_server",
    "annotation_benchmarkrun",
}


def main(folder):
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        # None of the maker's own settings, such as a mail server or a model's path, may get in.
        for name in [one for one in os.environ if one.startswith("ESSAYGRADE_")]:
            del os.environ[name]
        os.environ.update(
            DJANGO_SETTINGS_MODULE="essaygrade.settings",
            ESSAYGRADE_HOME=scratch,
            ESSAYGRADE_SECRET_KEY=SECRET_KEY,
            ESSAYGRADE_BACKUP_PASSPHRASE=PASSPHRASE,
            DATABASE_URL="",
            REDIS_URL="",
        )
        django.setup()
        call_command("migrate", verbosity=0)
        (folder / "handed-out.json").write_text(json.dumps(fill(), indent=2) + "\n")
        require_rows()
        call_command("backup", folder / "site.backup")
        connection.cursor().execute("VACUUM INTO %s", [str(home / "copy")])
        (folder / "db.sqlite3.gz").write_bytes(gzip.compress((home / "copy").read_bytes()))


def fill():
    """Returns the links and tokens, by name."""
    from essaygrade.analysis.second_stage import cross_encoding
    from tests.stored.filling import administration, canvas_course, local_courses, moodle_course

    with (
        override_settings(ALLOWED_HOSTS=["localhost", "testserver"]),
        patch.object(cross_encoding, "load_cross_encoder", letter_reader.load),
        FakeMoodle() as moodle,
        FakeCanvas() as canvas,
    ):
        links = local_courses.fill()
        moodle_course.fill(moodle)
        links |= administration.fill()
        # Last, since it leaves jobs waiting.
        return links | canvas_course.fill(canvas)


def require_rows():
    with connection.cursor() as cursor:
        tables = sorted(set(connection.introspection.table_names()) - MAY_BE_EMPTY)
        empty = [one for one in tables if not cursor.execute(f"SELECT 1 FROM {one}").fetchone()]
    if empty:
        sys.exit(f"Fill these tables too, or name them in MAY_BE_EMPTY: {', '.join(empty)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
