"""A restore over a site keeps its log, and brings back nobody who was erased or withdrew."""

import io

import pytest
from django.core.management import call_command

from annotation.models import Version
from annotation.remasking import mask_also
from annotation.withdrawal import exclude_students
from essaygrade.answers.models import Answer
from essaygrade.courses import log
from essaygrade.courses.models import Event, LogEntry, User
from essaygrade.jobs.models import Job
from essaygrade.operations.backups.command import VARIABLE
from tests.support.privacy import command, confirmed
from tests.support.scanning import tables_holding


@pytest.mark.django_db(transaction=True)
def test_what_was_taken_out_after_the_backup_stays_out(world, tmp_path, monkeypatch, settings):
    monkeypatch.setenv("ESSAYGRADE_HOME", str(tmp_path))
    monkeypatch.setenv("ESSAYGRADE_SECRET_KEY", str(settings.SECRET_KEY))
    monkeypatch.setenv(VARIABLE, "a long passphrase")
    Job.objects.filter(state="queued").delete()
    call_command("backup", tmp_path / "site.backup", stdout=io.StringIO())

    ben = Answer.objects.get(question=world.essay, text__contains="Hello").student
    exclude_students(world.tess, world.course, [ben])
    mask_also(world.course, ["lung disease"])
    command("erase", *confirmed(f"person-{world.person.pk}"))
    log.record(Event.LOG_EXPORTED, User.objects.create(username="newcomer"), world.course)
    answers = set(Answer.objects.values_list("pk", flat=True))
    entries = list(LogEntry.objects.values_list("at", "event", "course"))

    said = io.StringIO()
    call_command("restore", tmp_path / "site.backup", "--replace", stdout=said, stderr=said)
    assert "erased again: 1" in said.getvalue()
    assert tables_holding(*world.names, *world.words) == set()
    assert set(Answer.objects.values_list("pk", flat=True)) == answers
    live = "".join(Version.objects.values_list("content", flat=True))
    assert "Shops" in live and "Hello" not in live and "lung disease" not in live
    restoring, *kept = LogEntry.objects.values_list("at", "event", "course")
    assert (restoring[1], kept) == ("restored", entries)
    assert LogEntry.objects.get(event="log_exported").actor_name == "newcomer"
    assert world.course.erased_people.count() == 1
