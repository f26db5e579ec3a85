"""`backup` and `restore` in this process. tests/services/test_backups.py has the slower cases."""

import io
import shutil
import stat
import tracemalloc
from datetime import UTC, datetime

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import QuerySet
from django.utils import timezone

from essaygrade.analysis.models import FittedSpace
from essaygrade.courses.models import Course, User
from essaygrade.grading.models import Delivery
from essaygrade.jobs.models import Job, State, Worker
from essaygrade.jobs.queues import claim
from essaygrade.operations.backups import restoring, rows, saving
from essaygrade.operations.backups.command import VARIABLE
from lti.protocol.keys import public_keyset
from tests import stored
from tests.support.clients import school as schools
from tests.support.lms.moodle import FakeMoodle

STORED = stored.FOLDERS[0] / "site.backup"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, settings):
    (home := tmp_path / "home").mkdir()
    (home / "secret-key").write_text(str(settings.SECRET_KEY))
    monkeypatch.setenv("ESSAYGRADE_HOME", str(home))
    monkeypatch.setenv(VARIABLE, stored.PASSPHRASE)
    return home


@pytest.fixture
def file(tmp_path):
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups" / "site.backup"


def command(*arguments):
    output = io.StringIO()
    call_command(*arguments, stdout=output, stderr=output)
    return output.getvalue()


def refusal(*arguments):
    with pytest.raises(CommandError) as refused:
        command(*arguments)
    assert refused.value.returncode == 2
    return str(refused.value)


def names_in(folder):
    return [path.name for path in folder.iterdir()]


def everything(but=()):
    return {
        model._meta.label: list(QuerySet(model).order_by("pk").values())
        for model in apps.get_models(include_auto_created=True)
        if model._meta.label not in but
    }


def test_a_site_comes_back_exactly_but_for_work_in_flight(transactional_db, home, file):
    with FakeMoodle() as lms:
        school = schools.School(lms)
        assignment = lms.add_assignment(school.course, maximum=10)
        for person in (school.ada, school.ben):
            school.submit(assignment, person, "Water leaves\u2028the cell. \\N \\u0000 😀")
        essay = school.pull("Essay")
        school.mark(essay, school.ada, 7.35, "Tab\there,\r\nand a line.")
        school.mark(essay, school.ben, 0)
        school.preview(essay)
        school.teacher.post(school.url("send-release", essay.pk), sending(school, essay))
        release, analysis = (Job.objects.get(kind=kind) for kind in ("release", "analysis"))
        assert claim(analysis)
        Course.objects.update(created_at=datetime(2024, 2, 29, 1, 2, 3, 456789, UTC))
        deleted = User.objects.create(username="deleted").pk
        User.objects.filter(pk=deleted).delete()
        (catalogue := home / "locale/fi/LC_MESSAGES/django.po").parent.mkdir(parents=True)
        catalogue.write_bytes(b"# \xc3\xa4")
        (home / "label-studio").mkdir()
        settled = ("jobs.Job", "grading.Delivery", "sessions.Session")
        settled += ("courses.LogEntry", "courses.ConnectionPause")
        before = everything(but=settled)

        assert "Not in the backup: Label Studio's own data" in command("backup", file)
        assert (stat.S_IMODE(file.stat().st_mode), names_in(file.parent)) == (0o600, [file.name])
        # The old site goes on, and sends the grades.
        schools.run_lms_jobs()
        later = Course.objects.create(title="After the backup").pk
        shutil.rmtree(home / "locale")

        assert "marked as failed (2 in all)" in command("restore", file, "--replace")
        assert everything(but=settled) == before
        assert catalogue.read_bytes() == b"# \xc3\xa4"
        assert User.objects.create(username="new").pk == deleted + 1
        assert Course.objects.create(title="New").pk == later + 1
        assert Job.objects.get(pk=analysis.pk).state == State.QUEUED
        assert Job.objects.get(pk=release.pk).state == State.FAILED
        assert set(Delivery.objects.values_list("state", flat=True)) == {"failed"}
        assert (
            "sign-in" in school.teacher.get(school.url("course"), follow=True).request["PATH_INFO"]
        )

        school.teacher = school.launch(school.tess)
        page = schools.ReleasePage(school, essay)
        assert "restored from a backup" in page.row(school.ada)
        assert "connections are paused" in page.send().text
        assert "Resumed" in command("resume")
        assert "Released: 2" in schools.ReleasePage(school, essay).send().text
        assert (assignment.gradebook[school.ada].value, assignment.writes[school.ada]) == (7.35, 1)


def test_an_analysis_comes_back_with_its_space(transactional_db, essay, file):
    before = FittedSpace.objects.values().get()
    command("backup", file)
    command("restore", file, "--replace")
    assert FittedSpace.objects.values().get() == before


def test_a_restored_course_is_not_deleted_again_at_once(transactional_db, file):
    Course.objects.create(title="Old", expires_at=timezone.now())
    command("backup", file)
    command("restore", file, "--replace")
    assert Course.objects.get().expires_at is None


def sending(school, assessment):
    page = schools.ReleasePage(school, assessment).page
    return schools.form_values(page.select_one(".deliveries").find_parent("form"))


def flipped(place):
    return lambda whole: whole[:place] + bytes([whole[place] ^ 1]) + whole[place:][1:]


# The header and Cobblestone's own are 56 bytes each, and a chunk is 16 KiB with a 16-byte tag.
@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda whole: b"", "not an essaygrade backup"),
        (lambda whole: b"SQLite format 3\0" + whole, "not an essaygrade backup"),
        (lambda whole: whole.replace(b"backup 1\n", b"backup 2\n", 1), "Install a newer"),
        (lambda whole: whole[:30], "cut short"),
        (lambda whole: whole[:56], "cut short"),
        (lambda whole: whole[: 112 + 3 * 16400], "cut short"),
        (lambda whole: whole[:-1], "cut short"),
        (lambda whole: whole + b"\n", "altered"),
        (flipped(25), "altered"),
        (flipped(500_000), "altered"),
    ],
)
def test_a_faulty_file_is_refused_before_the_database_is_opened(file, change, words):
    """Without the `db` fixture, any query fails the test."""
    file.write_bytes(change(STORED.read_bytes()))
    assert words in refusal("restore", file, "--replace")


def test_the_passphrase_comes_from_a_file_or_a_variable_or_standard_input(tmp_path, monkeypatch):
    monkeypatch.setenv(VARIABLE, "not the passphrase")
    assert refusal("restore", STORED) == "The passphrase is wrong.\nNothing was changed."
    (tmp_path / "words").write_bytes(f"{stored.PASSPHRASE}\r\n".encode("utf-8-sig"))
    checked = command("restore", STORED, "--check", "--passphrase-file", tmp_path / "words")
    assert "by essaygrade 0.1.0 is whole: 1,340 rows" in checked
    monkeypatch.delenv(VARIABLE)
    monkeypatch.setattr("sys.stdin", io.StringIO("too short\n"))
    assert "at least 12 characters" in refusal("backup", tmp_path / "new")
    assert "There is no passphrase" in refusal("backup", tmp_path / "new")


def test_a_site_with_data_or_a_worker_is_not_restored_over(transactional_db):
    User.objects.create(username="kept")
    assert "already has data" in refusal("restore", STORED)
    Worker.objects.create(name="one", queues=[], seen_at=timezone.now())
    assert "The site is running" in refusal("restore", STORED, "--replace")
    assert User.objects.get().username == "kept"


def test_a_restore_that_fails_at_its_last_step_changes_nothing(transactional_db, home, monkeypatch):
    def fail():
        assert User.objects.filter(username="rhea").exists() and names_in(home) == ["secret-key"]
        raise OperationalError("database or disk is full")

    User.objects.create(username="kept")
    (home / "secret-key").unlink()
    before = everything()
    monkeypatch.setattr(restoring, "settle_unfinished_work", fail)
    with pytest.raises(CommandError, match="disk is full\nNothing was changed"):
        command("restore", STORED, "--replace")
    assert (everything(), names_in(home)) == (before, [])


def test_a_backup_replaces_only_a_backup_when_told_to_and_only_when_whole(
    transactional_db, file, monkeypatch
):
    def fail(model):
        raise OSError("No space left on device")

    file.write_text("a thesis")
    assert "is not a backup" in refusal("backup", file, "--overwrite")
    shutil.copy(STORED, file)
    assert "add --overwrite" in refusal("backup", file)
    monkeypatch.setattr(rows, "read_table", fail)
    assert "No space left" in refusal("backup", file, "--overwrite")
    assert (names_in(file.parent), file.read_bytes()) == ([file.name], STORED.read_bytes())


def test_a_table_is_never_held_in_memory(db):
    fields = rows.fields_of(Session, ["session_key", "session_data", "expire_date"])
    many = ([str(n), f"{n:10000}", "2030-01-01T00:00:00+00:00"] for n in range(3000))
    tracemalloc.start()
    try:
        rows.store_rows("django_session", fields, many)
        assert sum(len(row[1]) for row in rows.read_table(Session).rows) == 30_000_000
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_a_backup_under_the_wrong_secret_key_says_so(transactional_db, file, settings):
    public_keyset()
    settings.SECRET_KEY = "what cron has"
    assert "does not decrypt 2 of the stored keys" in command("backup", file)


def test_what_a_newer_release_made_is_refused(transactional_db, file, monkeypatch):
    recorder = MigrationRecorder(connection)
    recorder.record_applied("grading", "9999_future")
    try:
        assert "A newer essaygrade has changed" in refusal("backup", file)
    finally:
        recorder.record_unapplied("grading", "9999_future")
    real = saving.contents.Manifest
    with monkeypatch.context() as patch:
        newer = {"release": "9.0", "migrations": [["grading", "9999_future"]]}
        patch.setattr(saving.contents, "Manifest", lambda **fields: real(**fields | newer))
        command("backup", file)
    assert "made by a newer essaygrade, 9.0" in refusal("restore", file)
