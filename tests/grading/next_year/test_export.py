from decimal import Decimal

from essaygrade.grading.decisions.actions import acting
from essaygrade.grading.decisions.marks import accept_predictions, confirm_seen
from essaygrade.grading.models import ActionKind
from essaygrade.grading.next_year.starting import prepare_assessment
from tests.support.clients.privacy import StudentPage
from tests.support.samples.questions import add_question


def test_a_prediction_that_was_looked_over_is_exported_as_an_example(teacher, instructor, course):
    question = add_question(course, "short", {"ada": "The tilt."})
    answer = question.answers.get()
    accept_predictions(instructor, question, {answer.pk: Decimal(1)})
    with acting(instructor, question, ActionKind.LOOK_OVER) as action:
        confirm_seen(action, [answer.pk])
    prepare_assessment(instructor, course, question.assessment, "Next year")
    _files, data = StudentPage(teacher, course, "ada").export()
    [exported] = data["courses"][0]["assessments"][0]["answers"]
    assert exported["example_for"] == ["Next year"]
