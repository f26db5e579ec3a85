"""A download, uploaded again into what was made of it when it was read as a plain table."""

from decimal import Decimal

import pytest

from essaygrade.answers.models import Answer, Assessment, Question
from tests.support.clients.pages import UploadPage
from tests.support.samples.classes import as_csv
from tests.support.samples.downloads.blackboard_results import results
from tests.support.samples.forms import microsoft

WRITTEN = {"Ada Oka": "it is less dense", "Ben Li": "the bonds hold it open"}


def blackboard(question="Why does ice float?"):
    attempts = (
        ((name[:3], *name.split()[::-1]), [(question, f"<p>{text}</p>")])
        for name, text in WRITTEN.items()
    )
    return results(*attempts, by_user=False)


def form(email):
    responses = [(email.format(name[:3]), "", name, text) for name, text in WRITTEN.items()]
    return microsoft(["Your name?", "Why does ice float?"], responses, is_quiz=False)


@pytest.fixture
def store_as_before(teacher, course):
    def store(rows, **roles):
        page = UploadPage(teacher, course, as_csv(rows))
        by_header = {header: role for role, header in roles.items()}
        page.change({"role": [by_header.get(header, "ignored") for header in rows[0]]})
        assert page.store()
        Answer.objects.update(readers=1)
        return Assessment.objects.get()

    return store


BY_SLOT = {
    "student_id": "Username",
    "question_id": "Question ID",
    "question": "Question",
    "answer": "Answer",
}
BY_COUNTER = {"student_id": "ID", "answer": "Why does ice float?"}


@pytest.mark.parametrize("added", [[], ["Group"]], ids=["same headers", "another column"])
@pytest.mark.parametrize(
    ("rows", "roles"),
    [(blackboard(), BY_SLOT), (form("anonymous"), BY_COUNTER), (form("{}@x.fi"), BY_COUNTER)],
    ids=["Blackboard", "anonymous form", "form"],
)
def test_nobody_and_no_question_comes_twice(teacher, course, store_as_before, rows, roles, added):
    assessment = store_as_before(rows, **roles)
    again = as_csv([rows[0] + added, *rows[1:]])
    assert UploadPage(teacher, course, again, opened_from=assessment.pk).store()
    assert (course.students.count(), Question.objects.count(), Answer.objects.count()) == (2, 1, 2)


def test_answers_that_were_stored_with_their_tags_are_asked_about(teacher, course, store_as_before):
    assessment = store_as_before(blackboard(), **BY_SLOT)
    for text in WRITTEN.values():
        Answer.objects.filter(text=text).update(text=f"<p>{text}</p>")
    page = UploadPage(teacher, course, as_csv(blackboard()), opened_from=assessment.pk)
    assert not page.store()
    assert page.store({"reread": "replace"})
    assert {one.text for one in Answer.objects.filter(is_current=True)} == {*WRITTEN.values()}


def test_the_next_test_has_its_maximums(teacher, course, store_as_before):
    store_as_before(blackboard(), **BY_SLOT)
    assert UploadPage(teacher, course, as_csv(blackboard("What is ice?"))).store()
    assert Question.objects.get(text="What is ice?").max_points == Decimal(4)
