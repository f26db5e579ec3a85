"""This release opens the databases and the backups of every earlier one."""

import hashlib
import sqlite3
from contextlib import closing
from decimal import Decimal

import jwt
import pytest
from django.core.management import call_command
from django.db import connection
from django.urls import reverse
from django.utils.html import escape

from annotation.models import Version
from essaygrade.analysis.api import current_analysis, encoded
from essaygrade.answers.models import Assessment
from essaygrade.core.encryption import decrypt
from essaygrade.courses.models import User
from essaygrade.grading.decisions.actions import acting
from essaygrade.grading.decisions.marks import mark_answers, marks_by_answer
from essaygrade.grading.decisions.questions import apply_settings
from essaygrade.grading.decisions.undo import undo
from essaygrade.grading.essays.arguments import update_argument
from essaygrade.grading.models import ActionKind, Draw
from essaygrade.grading.release.outbox import delivered
from essaygrade.jobs.kinds import low_priority_kinds
from essaygrade.jobs.models import Job, State
from essaygrade.operations.backups.restoring import restore
from lti.models import Grant, Platform
from lti.protocol.keys import current_key, sign
from tests import stored
from tests.support.clients.pages import client_for, exported, question_url, run_queued_jobs
from tests.support.samples.research import dataset_url

pytestmark = pytest.mark.parametrize("folder", stored.FOLDERS, ids=lambda folder: folder.name)


def test_a_stored_database_is_migrated(folder, transactional_db, settings, tmp_path):
    if connection.vendor != "sqlite":
        pytest.skip("it is an SQLite file")
    settings.SECRET_KEY = stored.SECRET_KEY
    connection.ensure_connection()
    with closing(sqlite3.connect(stored.unpack(folder, tmp_path) / "db.sqlite3")) as source:
        source.backup(connection.connection)
    call_command("migrate", verbosity=0)
    check_site()


def test_a_stored_backup_is_restored_under_another_key(
    folder, transactional_db, settings, monkeypatch
):
    settings.SECRET_KEY = "a key of this site's own"
    monkeypatch.setenv("ESSAYGRADE_SECRET_KEY", settings.SECRET_KEY)
    restored = restore(folder / "site.backup", stored.PASSPHRASE)
    assert restored.has_other_key and ["resume" in one for one in restored.warnings] == [True]
    check_site()


def check_site():
    quiz, essays, finnish = Assessment.objects.order_by("pk")
    first, essay = quiz.questions.order_by("pk")[0], essays.questions.get()
    tess = User.objects.get(display_name="Tess Teacher")
    teacher = client_for(tess)
    assert marks(first) == {
        "s001": ("2.00", "read"),
        "s002": ("0.00", "read"),
        "s003": ("1.25", "read"),
        "s004": ("0.75", "read"),
        "s005": ("1.50", "group"),
        "s006": ("1.50", "group"),
        "s007": ("2.00", "predicted"),
    }
    assert points(essay) == {"s001": "4.00", "s002": "6.25", "s003": "9.00"}
    assert list(Draw.objects.values_list("points", "given", "is_wrong")) == [(0.5, 0.75, True)]
    assert [(row.label, row.total) for row in delivered()] == [
        ("Amara Okonkwo", 4),
        ("Joonas Lehtimäki", 2),
    ]
    waiting = Job.objects.filter(kind__in=["analysis", *low_priority_kinds()], state=State.QUEUED)
    assert [job.subject_id for job in waiting] == [finnish.questions.get().pk]
    check_exports(teacher, quiz, essays)
    check_pages(teacher, first, essay)
    check_credentials()
    check_research()

    decided = marks(first), marks(essay)
    Job.objects.filter(kind="sync").delete()
    assert current_analysis(first).awaits_second_stage
    run_queued_jobs()
    assert not current_analysis(first).is_provisional(first)
    assert (marks(first), marks(essay)) == decided
    assert current_analysis(quiz.questions.order_by("pk")[1]).awaits_second_stage, (
        "nobody opened it"
    )

    # The stored analyses have no space, so the first search has its question analysed again.
    for _job in ("encode", "analysis", "encode"):
        encoded(current_analysis(essay), ["dirty air"])
        run_queued_jobs()
    assert encoded(current_analysis(essay), ["dirty air"])
    assert (marks(first), marks(essay)) == decided

    # Grading goes on: a new mark, a rubric that marks follow, and undo of what was done before.
    mark_answers(tess, first, [first.answers.get(student__key="s008").pk], Decimal(1))
    assert points(first)["s008"] == "1.00"
    with acting(tess, first, ActionKind.CHANGE_QUESTION) as action:
        apply_settings(action, max_points=Decimal(5))
    assert [points(first)[key] for key in ("s001", "s002", "s007")] == ["5.00", "0.00", "5.00"]
    update_argument(tess, essay.arguments.get(name="Shops lose customers"), "Shops", Decimal(1))
    assert points(essay) == {"s001": "4.00", "s002": "4.75", "s003": "9.00"}
    undo(tess, essay)
    undo(tess, essay)
    assert points(essay) == {"s001": "3.00", "s002": "5.25", "s003": "9.00"}


def marks(question):
    return {
        mark.answer.student.key: (str(mark.points), mark.how)
        for mark in marks_by_answer(question).values()
    }


def points(question):
    return {key: points for key, (points, _how) in marks(question).items()}


def check_exports(teacher, quiz, essays):
    rows = exported(teacher, quiz)
    assert len(rows) == 40
    totals = {key: row["Total"] for key, row in rows.items() if row["Total"]}
    assert totals == {"s001": "4", "s002": "2"}
    assert "Clear – hyvä! 👍" in rows["s001"].values()
    rows = exported(teacher, essays)
    assert (rows["s002"]["Name"], rows["s002"]["Total"]) == ("Joonas Lehtimäki", "6.25")


def check_pages(teacher, first, essay):
    short, long = (question.answers.get(student__key="s001").pk for question in (first, essay))
    of_quiz = [first.assessment.course_id, first.assessment_id]
    for url, words in {
        reverse("course", args=of_quiz[:1]): "released to 2 students",
        question_url("question", first): "The Earth is closer to the sun in summer.",
        question_url("guided", first): "Why is it warmer in summer",
        question_url("history", first, short): "Undone",
        question_url("question", essay): "Cleaner air",
        question_url("essay", essay, long): "Say <how> much.",
        question_url("report", essay): "Shops lose customers",
        reverse("audit", args=of_quiz): "0.75",
        reverse("release", args=of_quiz): "Released: 2",
    }.items():
        page = teacher.get(url, follow=True)
        assert page.status_code == 200, url
        assert escape(words) in " ".join(page.text.split()), url


def check_credentials():
    assert decrypt(Platform.objects.get().encrypted_api_secret) == stored.API_SECRET
    assert decrypt(Grant.objects.get().encrypted_refresh_token)
    published = jwt.PyJWK(current_key().public_key)
    assert jwt.decode(sign({"sub": "tess"}), published, ["RS256"]) == {"sub": "tess"}


def check_research():
    version = Version.objects.get()
    researcher = client_for(User.objects.get(username="rhea"))
    lines = researcher.get(dataset_url("download", version.dataset, 1, "jsonl")).content
    assert hashlib.sha256(lines).hexdigest() == version.checksum
    assert b"Cars pollute the air" in lines
    assert version.checksum in researcher.get(dataset_url("version", version.dataset, 1)).text
