"""The same work, uploaded again after the readers have changed."""

from decimal import Decimal

import pytest

from essaygrade.answers.models import Answer, Assessment, Document
from essaygrade.grading.decisions.marks import mark_answers, standing_marks
from tests.support.clients.pages import UploadPage

FILES = {"Ada.html": b"<p>It is 2<sup>3</sup>.</p>", "Ben.html": b"<p>Or 3<sup>2</sup>.</p>"}
TABLE = "student,answer\n1001,It is 2³.\n1002,Or 3².\n".encode()
MISREAD = {"It is 2³.": "It is 23.", "Or 3².": "Or 32."}


def current():
    return list(Answer.objects.filter(is_current=True).values_list("text", flat=True))


@pytest.fixture(params=[FILES, TABLE], ids=["documents", "table"])
def again(request, teacher, instructor, course):
    """The preview of a file that older readers had misread, and whose first answer is marked."""
    assert UploadPage(teacher, course, request.param).store()
    for right, wrong in MISREAD.items():
        Answer.objects.filter(text=right).update(text=wrong, readers=1)
        Document.objects.filter(text=right).update(text=wrong)
    first = Answer.objects.first()
    mark_answers(instructor, first.question, [first.pk], Decimal(1))
    # Documents are recognised by their bytes.
    where = {} if request.param is FILES else {"opened_from": first.question.assessment_id}
    return UploadPage(teacher, course, request.param, **where)


def test_nothing_is_superseded_without_asking(again):
    assert not again.store()
    assert not again.store({"graded": "keep"})
    assert again.store({"graded": "keep", "reread": "keep"})
    assert current() == list(MISREAD.values())
    assert standing_marks().count() == Assessment.objects.count() == 1


def test_ungraded_answers_can_take_the_new_reading_while_marks_stay(again):
    assert again.store({"graded": "keep", "reread": "replace"})
    assert current() == ["It is 23.", "Or 3²."]
    assert standing_marks().get().answer.is_current


def test_another_file_from_a_student_is_a_resubmission(teacher, course):
    assert UploadPage(teacher, course, FILES).store()
    Answer.objects.update(readers=1)
    files = FILES | {"Ben.html": b"<p>Nine.</p>"}
    assert UploadPage(teacher, course, files, opened_from=Assessment.objects.get().pk).store()
    assert current() == ["It is 2³.", "Nine."]


def test_an_id_that_was_stored_with_a_point_is_the_same_student(teacher, course):
    assert UploadPage(teacher, course, TABLE).store()
    course.students.filter(key="1001").update(key="1001.0")
    assert UploadPage(teacher, course, TABLE).store()
    assert Answer.objects.count() == 2
