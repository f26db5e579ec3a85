"""Erasure beside pulls, groups and launches, against the simulated LMSs."""

import re

import pytest
from django.core.management import CommandError

from annotation.sharing.permission import includable_answers
from essaygrade.courses.models import Person
from essaygrade.jobs.models import Job
from tests.privacy import conftest as privacy
from tests.support.clients.privacy import StudentPage, command, confirmed, unzip
from tests.support.clients.school import answers_of, run_lms_jobs, texts
from tests.support.scanning import tables_holding

pytestmark = pytest.mark.services
moodle, school = privacy.moodle, privacy.school


def test_a_pull_leaves_an_erased_student_out_and_their_group_keeps_its_work(school):
    team = {"teams" if school.is_moodle else "groups": [[school.zeb, school.ada], [school.ben]]}
    school.submit(school.lms.add_assignment(school.course, "Team", **team), school.zeb, "Ours.")
    alone = school.lms.add_assignment(school.course)
    school.submit(alone, school.zeb, "Wombats."), school.submit(alone, school.ben, "Mine.")
    shared, essay = school.pull("Team"), school.pull("Essay")
    school.mark(shared, school.ada, 8, "Good.")
    school.release(shared)

    page = StudentPage(school.teacher, school.ours, "zq77")
    assert "for its other members" in page.text
    exported = page.export()[0]["data.json"]
    assert b"Good." in exported and b"Ours." not in exported
    assert "has been erased" in page.erase()
    for assessment in (shared, essay):
        school.teacher.post(school.url("pull-again", assessment.pk))
        run_lms_jobs()
    assert not Job.objects.filter(state="failed")
    assert school.release(shared).states.popitem()[1] == "Already released"
    assert tables_holding("Zebedee", "zq77", "wombats") == set()
    assert "8 / " in school.seen_by(school.ada)
    assert includable_answers(shared.questions.get()) == []
    assert b"Ours." not in StudentPage(school.teacher, school.ours, "Ada").export()[0]["data.json"]

    school.teacher.post(school.url("readmit-erased"))
    school.teacher.post(school.url("pull-again", essay.pk))
    run_lms_jobs()
    assert texts(essay)[school.zeb.name] == "Wombats."


def test_an_instructor_reaches_one_course_and_the_command_all(moodle, tmp_path):
    other = moodle.lms.add_course("History")
    other.roles |= {moodle.tess: "teacher", moodle.zeb: "student"}
    moodle.launch(moodle.tess, other), moodle.launch(moodle.tess)
    moodle.launch(moodle.zeb, other), moodle.launch(moodle.zeb)
    here, there = Person.objects.filter(subject=moodle.zeb.sub).order_by("course")
    assert re.findall(r"person-\d+", command("find", "zebedee")) == [
        f"person-{one.pk}" for one in (here, there)
    ]
    command("export", f"person-{here.pk}", "--output", tmp_path / "all.zip")
    assert len(unzip((tmp_path / "all.zip").read_bytes())[1]["courses"]) == 2
    assert (tmp_path / "all.zip").stat().st_mode & 0o077 == 0
    with pytest.raises(CommandError, match="exists"):
        command("export", f"person-{here.pk}", "--output", tmp_path / "all.zip")

    page = StudentPage(moodle.teacher, moodle.ours, "zebedee")
    assert len(page.export()[1]["courses"]) == 1
    assert "no such record" in page.erase(record=f"person-{there.pk}")
    assert "has been erased" in page.erase()
    assert [one.course for one in there.user.memberships.all()] == [there.course]
    moodle.launch(moodle.zeb)
    command("erase", *confirmed(f"person-{there.pk}"))
    assert tables_holding("Zebedee") == set()


def test_anonymous_work_is_exported_only_by_the_command(moodle, tmp_path):
    assignment = moodle.lms.add_assignment(moodle.course, anonymous=True)
    moodle.submit(assignment, moodle.zeb, "Wombats.")
    alias = answers_of(moodle.pull("Essay")).get().student
    page = StudentPage(moodle.teacher, moodle.ours, "zebedee")
    shown = page.text + page.export()[0]["data.json"].decode()
    assert "Wombats" not in shown and alias.name not in shown
    command("export", f"person-{alias.people.get().pk}", "--output", tmp_path / "all.zip")
    assert b"Wombats" in unzip((tmp_path / "all.zip").read_bytes())[0]["data.json"]
