"""Two transactions at once, which SQLite never has."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from django.db import connection, transaction

from essaygrade.answers.api import delete_assessment, delete_question
from essaygrade.answers.models import Answer, Question
from essaygrade.answers.readers import read_file
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Student
from essaygrade.grading.decisions.actions import lock
from essaygrade.grading.decisions.marks import mark_answers, standing_marks
from essaygrade.grading.decisions.questions import change_options
from essaygrade.grading.uploads.importing import import_class
from essaygrade.jobs.api import enqueue
from essaygrade.jobs.models import Job
from tests.support.clients.privacy import command, confirmed
from tests.support.samples import classes
from tests.support.site import wait_for

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def meanwhile():
    """Start it on another connection, and return once it has ended or is waiting for a lock."""

    def is_waiting():
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"
            )
            return cursor.fetchone()

    def start(function, *arguments):
        def work():
            try:
                return function(*arguments)
            finally:
                connection.close()

        future = threads.submit(work)
        wait_for(lambda: future.done() or is_waiting())
        return future

    with ThreadPoolExecutor() as threads:
        yield start


@pytest.fixture
def upload(instructor, quiz, tmp_path):
    def upload(answers):
        (file := tmp_path / "class.csv").write_bytes(classes.class_csv(classes.SEASONS, answers))
        return import_class(instructor, quiz.assessment, read_file(file))

    return upload


def mark_ada(instructor, quiz):
    mark_answers(instructor, quiz, [quiz.answers.get(student__key="ada").pk], Decimal(1))


def test_an_import_asks_about_a_mark_that_was_being_saved(instructor, quiz, upload, meanwhile):
    with transaction.atomic():
        mark_ada(instructor, quiz)
        importing = meanwhile(upload, {"ada": "I have changed my mind."})
    with pytest.raises(Refused, match="Choose which to keep"):
        importing.result()
    assert standing_marks().count() == 1


def test_an_import_and_a_change_of_settings_both_succeed(instructor, quiz, upload, meanwhile):
    with transaction.atomic():
        lock(quiz)
        importing = meanwhile(upload, {"late": "The axis is tilted."})
        change_options(instructor, quiz, fineness=1)
    assert importing.result().new == 1
    assert Question.objects.get().fineness == 1


@pytest.mark.parametrize("delete", [delete_question, lambda one: delete_assessment(one.assessment)])
def test_deleting_takes_a_mark_that_was_being_saved_and_refuses_a_later(
    instructor, quiz, meanwhile, delete
):
    with transaction.atomic():
        mark_ada(instructor, quiz)
        deleting = meanwhile(delete, Question.objects.get())
    deleting.result()
    assert not Answer.objects.exists()
    with pytest.raises(Refused, match="has been deleted"):
        mark_answers(instructor, quiz, [], Decimal(1))


def test_work_asked_for_twice_at_once_is_queued_once(course, quiz, meanwhile):
    with transaction.atomic():
        first = enqueue(course, "analysis", quiz.pk)
        second = meanwhile(enqueue, course, "analysis", quiz.pk)
    assert second.result() == first == Job.objects.get(state="queued")


def test_an_erasure_waits_for_a_write_that_refers_to_the_course(instructor, quiz, meanwhile):
    confirmation = confirmed(f"student-{quiz.answers.get(student__key='ada').student_id}")
    with transaction.atomic():
        lock(quiz)
        erasing = meanwhile(command, "erase", *confirmation)
        Student.objects.create(course=quiz.assessment.course, source="another", key="new")
        mark_answers(instructor, quiz, [quiz.answers.get(student__key="ben").pk], Decimal(1))
    assert "Erased" in erasing.result()
    assert standing_marks().count() == 1
