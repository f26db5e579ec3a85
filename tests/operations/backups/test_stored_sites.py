"""This release opens the databases and the backups of every earlier one."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from essaygrade.analysis.api import current_analysis
from essaygrade.jobs.kinds import low_priority_kinds
from essaygrade.jobs.models import Job, State
from essaygrade.operations.backups.restoring import restore
from tests import stored
from tests.stored.checks import administration, canvas_course, local_courses, moodle_course

pytestmark = pytest.mark.parametrize("folder", stored.FOLDERS, ids=lambda folder: folder.name)

LOST_IN_MIGRATING: dict[str, str] = {}
"""The tables that may have fewer rows than were stored, and why."""
LOST_IN_RESTORING = LOST_IN_MIGRATING | {
    "django_session": "A sign-in may have been ended since the backup.",
    "accounts_link": "A link may have been used or withdrawn since.",
    "courses_letter": "A letter may have been sent since.",
}


@pytest.fixture
def database(folder, tmp_path):
    """The stored file, with the clock set back to when it was made, so no deadline has passed."""
    with closing(sqlite3.connect(stored.unpack(folder, tmp_path) / "db.sqlite3")) as database:
        (last,) = database.execute("SELECT max(at) FROM grading_action").fetchone()
        with stored.clock_at(datetime.fromisoformat(last).replace(tzinfo=UTC) + timedelta(hours=1)):
            yield database


def test_a_stored_database_is_migrated(folder, database, transactional_db, settings):
    if connection.vendor != "sqlite":
        pytest.skip("it is an SQLite file")
    settings.SECRET_KEY = stored.SECRET_KEY
    connection.ensure_connection()
    database.backup(connection.connection)
    call_command("migrate", verbosity=0)
    assert shrunken_tables(database) <= LOST_IN_MIGRATING.keys()
    CHECKS[folder.name](folder, is_restored=False)


def test_a_stored_backup_is_restored_under_another_key(
    folder, database, transactional_db, settings, monkeypatch
):
    settings.SECRET_KEY = "a key of this site's own"
    monkeypatch.setenv("ESSAYGRADE_SECRET_KEY", settings.SECRET_KEY)
    restored = restore(folder / "site.backup", stored.PASSPHRASE)
    assert restored.has_other_key and ["resume" in one for one in restored.warnings] == [True]
    assert shrunken_tables(database) <= LOST_IN_RESTORING.keys()
    CHECKS[folder.name](folder, is_restored=True)


def shrunken_tables(database):
    """A table that is gone has no rows."""

    def rows(source, table):
        return source.execute(f"SELECT count(*) FROM {table}").fetchone()[0]

    listed = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    with connection.cursor() as cursor:
        now = {one: rows(cursor, one) for one in connection.introspection.table_names()}
    return {one for (one,) in database.execute(listed) if now.get(one, 0) < rows(database, one)}


def check_first_release(_folder, is_restored):
    quiz, _essays, finnish = canvas_course.sample_assessments()
    waiting = Job.objects.filter(kind__in=["analysis", *low_priority_kinds()], state=State.QUEUED)
    assert [job.subject_id for job in waiting] == [finnish.questions.get().pk]
    canvas_course.check_sample_course(students=40)
    first, second, _third = quiz.questions.order_by("pk")
    assert current_analysis(first).awaits_second_stage
    canvas_course.check_waiting_jobs()
    assert current_analysis(second).awaits_second_stage, "nobody opened it"
    canvas_course.check_searching()
    canvas_course.check_grading_goes_on()


def check_second_release(folder, is_restored):
    handed_out = json.loads((folder / "handed-out.json").read_text())
    canvas_course.check_sample_course(students=8)
    canvas_course.check_consent(handed_out["api token"])
    moodle_course.check_moodle_course()
    local_courses.check_short_answers()
    local_courses.check_criteria()
    local_courses.check_files_and_merging()
    local_courses.check_private_links(handed_out)
    administration.check_administration(handed_out["invitation"], is_restored)
    with stored.clock_at(timezone.now() + timedelta(days=30)):
        moodle_course.check_extension_ends()
        local_courses.check_window_closes(handed_out)
        administration.check_invitation_expires(handed_out["invitation"])
    canvas_course.check_waiting_jobs()
    canvas_course.check_searching()
    canvas_course.check_grading_goes_on()


CHECKS = {"0.1.0": check_first_release, "0.2.0": check_second_release}
