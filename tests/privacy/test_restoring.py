"""A restore over a site keeps its log, and brings back nobody who was erased or withdrew."""

import io

import pytest
from django.core.management import call_command

from annotation.models import Share, Version
from annotation.researchers import name_researchers, set_researcher
from annotation.sharing.permission import allow_research
from annotation.withdrawal.remasking import mask_also
from annotation.withdrawal.students import end_research, exclude_students
from essaygrade.answers.models import Answer
from essaygrade.courses import log
from essaygrade.courses.models import Event, LogEntry, User
from essaygrade.jobs.models import Job
from essaygrade.operations.backups.command import VARIABLE
from tests.support.clients.privacy import command, confirmed
from tests.support.samples.questions import add_question
from tests.support.scanning import tables_holding

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def run(tmp_path, monkeypatch, settings):
    monkeypatch.setenv("ESSAYGRADE_HOME", str(tmp_path))
    monkeypatch.setenv("ESSAYGRADE_SECRET_KEY", str(settings.SECRET_KEY))
    monkeypatch.setenv(VARIABLE, "a long passphrase")

    def run(name, file, *more):
        said = io.StringIO()
        Job.objects.filter(state="queued").delete()
        call_command(name, tmp_path / file, *more, stdout=said, stderr=said)
        return said.getvalue()

    return run


def test_what_was_taken_out_after_the_backup_stays_out(world, run):
    run("backup", "site.backup")
    ben = Answer.objects.get(question=world.essay, text__contains="Hello").student
    exclude_students(world.tess, world.course, [ben])
    mask_also(world.course, ["lung disease"])
    command("erase", *confirmed(f"person-{world.person.pk}"))
    log.record(Event.LOG_EXPORTED, User.objects.create(username="newcomer"), world.course)
    answers = set(Answer.objects.values_list("pk", flat=True))
    entries = list(LogEntry.objects.values_list("at", "event", "course"))

    assert "erased again: 1" in run("restore", "site.backup", "--replace")
    assert tables_holding(*world.names, *world.words) == set()
    assert set(Answer.objects.values_list("pk", flat=True)) == answers
    live = "".join(Version.objects.values_list("content", flat=True))
    assert "Shops" in live and "Hello" not in live and "lung disease" not in live
    restoring, *kept = LogEntry.objects.values_list("at", "event", "course")
    assert (restoring[1], kept) == ("restored", entries)
    assert LogEntry.objects.get(event="log_exported").actor_name == "newcomer"
    assert world.course.erased_people.count() == 1


def test_a_newer_backup_loses_nothing_to_the_site_that_it_replaces(world, run):
    question = add_question(world.course, "short", {"kim": "Because of the tilt"})
    run("backup", "monday")
    allow_research(world.tess, question, "They agreed.")
    command("erase", *confirmed(f"person-{world.person.pk}"))
    shared = set(Share.objects.values_list("question", flat=True))
    run("backup", "friday")
    for file in ("monday", "friday"):
        run("restore", file, "--replace")
    assert set(Share.objects.values_list("question", flat=True)) == shared
    assert world.course.erased_people.count() == 1


def test_research_that_was_ended_or_narrowed_stays_so(world, run):
    share = world.essay.share
    kept, unnamed, gone = (User.objects.create(username=one, is_researcher=True) for one in "abc")
    name_researchers(world.tess, share.dataset, [kept, unnamed, gone])
    question = add_question(world.course, "short", {"kim": "Because of the tilt"})
    allow_research(world.tess, question, "They agreed.")
    run("backup", "site.backup")
    name_researchers(world.tess, share.dataset, [kept, gone])
    set_researcher(gone, False)
    end_research(question.share)
    log.record(Event.RESEARCH_ENDED, world.tess, world.course, question=question.pk)
    run("restore", "site.backup", "--replace")
    assert list(share.dataset.researchers.all()) == [kept]
    assert not User.objects.get(pk=gone.pk).is_researcher
    assert not Share.objects.filter(question=question).exists()
