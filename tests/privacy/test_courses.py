"""Deleting a course, by hand and after the retention period."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.management import CommandError
from django.urls import reverse
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation.models import Project, Pseudonym
from annotation.withdrawal.students import give_up_remote
from essaygrade.answers.models import Answer
from essaygrade.courses.api import create_course
from essaygrade.courses.models import Course, LogEntry, User
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.jobs.kinds import SCHEDULES
from essaygrade.jobs.models import Job
from tests.support.clients.pages import UploadPage, client_for, html, text_of
from tests.support.clients.privacy import command
from tests.support.clients.school import administrator, page_text, run_lms_jobs
from tests.support.samples import classes
from tests.support.scanning import filled_tables, tables_holding

THE_SITES_OWN = {
    *("auth_permission", "django_content_type", "django_migrations", "django_session"),
    *("lti_platform", "lti_deployment", "lti_signingkey", "annotation_server"),
    *("courses_user", "lti_identity", "courses_logentry", "courses_receipt", "jobs_job"),
    # Codes alone, by which a copy that is imported again is recognised.
    "annotation_pseudonym",
}


def test_a_deleted_course_leaves_only_its_log(world):
    url, title = world.school.url("delete-course"), world.course.title
    Project.objects.update(remote_id=1)
    assert "Answers: 8" in page_text(world.teacher.get(url))
    assert "Nothing was deleted" in page_text(world.teacher.post(url, {"typed": "Biology"}))
    assert Answer.objects.exists()

    assert "has been deleted" in page_text(world.teacher.post(url, {"typed": title}, follow=True))
    others = ["Okafor", "Mei Chen", "fumes", "summer", "Traffic", "Wallop", "Quiz", "Submission"]
    found = tables_holding(*world.names, *world.words, *world.vectors, *others)
    assert found <= {"auth_permission", "django_content_type"}
    assert tables_holding(title) == {"courses_logentry"}
    assert not Pseudonym.objects.exclude(answer=None) and not Job.objects.exclude(course=None)
    # Label Studio has yet to delete its copy.
    project = Project.objects.get()
    assert project.is_ended and project.must_erase and Job.objects.get(kind="sync").is_active
    give_up_remote(project)
    assert filled_tables() <= THE_SITES_OWN
    assert sorted(map(str, User.objects.all())) == ["Tess Teacher", "admin"]
    assert f"Deleted the course 9 answers {title}" in page_text(
        administrator().get(reverse("site-log"))
    )
    assert "No questions yet" in world.school.seen_by(world.school.tess)


def test_the_command_deletes_one_course_on_its_title(teacher, instructor, course):
    other = create_course("History", instructor)
    for one in (course, other):
        assert UploadPage(teacher, one, classes.class_csv("Why?", {"ada": one.title})).store()
    assert "Nothing was deleted" in command("delete", course.pk)
    for arguments in ([course.pk, "--confirm", "History"], [10**30]):
        with pytest.raises(CommandError):
            command("delete", *arguments)
    command("delete", course.pk, "--confirm", "biology")
    assert Answer.objects.get().text == "History" and "Biology" not in command("courses")


@pytest.fixture
def clock(monkeypatch, db):
    """Lets days pass, with the worker's schedules running unless the site is down."""
    real, passed = timezone.now, [timedelta()]
    monkeypatch.setattr(timezone, "now", lambda: real() + passed[0])

    def wait(days, step=5):
        for _ in range(0, days, step):
            passed[0] += timedelta(days=step)
            for schedule in SCHEDULES:
                import_string(schedule)()
            run_lms_jobs()
        assert not Job.objects.filter(state="failed")

    return wait


def warnings_to(user, course):
    page = html(client_for(user).get(reverse("course", args=[course.pk])))
    return [text_of(one) for one in page.select(".expiring")]


def test_retention_is_off_until_set_and_then_warns_before_it_deletes(clock, instructor, course):
    clock(1000, step=500)
    assert Course.objects.get().expires_at is None and not Job.objects.exists()
    current = create_course("History", instructor)

    administrator().post(reverse("retention"), {"months": "12"})
    run_lms_jobs()
    date = f"{timezone.now() + timedelta(days=60):%Y-%m-%d}"
    for page in (course, current):
        (warning,) = warnings_to(instructor, page)
        assert "Biology" in warning and date in warning
    cells = html(administrator().get(reverse("retention"))).select("#warned td")
    assert list(map(text_of, cells)) == [f"Biology #{course.pk}", "instructor", date]
    clock(55)
    assert Course.objects.count() == 2
    clock(10)
    assert Course.objects.get() == current and warnings_to(instructor, current) == []
    events = list(LogEntry.objects.values_list("event", "course_number"))[::-1]
    assert events == [
        ("retention_set", None),
        ("course_warned", course.pk),
        ("course_expired", course.pk),
    ]


def test_grading_or_keeping_starts_the_period_again(clock, teacher, instructor, course):
    assert UploadPage(teacher, course, classes.class_csv("Why?", {"ada": "So."})).store()
    command("retention", 3)
    clock(30)
    assert warnings_to(instructor, course) == []
    clock(60)
    assert warnings_to(instructor, course)
    answer = Answer.objects.get()
    mark_answers(instructor, answer.question, [answer.pk], Decimal(1))
    clock(30)
    assert warnings_to(instructor, course) == []
    clock(60)
    client_for(instructor).post(reverse("keep-course", args=[course.pk]))
    assert warnings_to(instructor, course) == []
    clock(90)
    assert Course.objects.exists()
    clock(10)
    assert not Course.objects.exists()


def test_a_warning_that_nobody_could_see_starts_again(clock, instructor, course):
    command("retention", 3)
    clock(40)
    clock(400, step=400)
    assert Course.objects.get().expires_at > timezone.now() + timedelta(days=59)
    clock(55)
    command("retention", "off")
    clock(10)
    assert warnings_to(instructor, course) == []
    command("retention", 3)
    clock(55)
    assert Course.objects.exists()


@pytest.mark.parametrize("months", ["0", "2", "241", "soon", "1.5"])
def test_an_unsound_period_is_refused(db, months):
    assert html(administrator().post(reverse("retention"), {"months": months})).select(
        ".field-error"
    )
    with pytest.raises(CommandError):
        command("retention", months)
    assert "until someone deletes" in command("retention")
