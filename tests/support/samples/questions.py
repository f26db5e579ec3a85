"""Questions and graders for tests that need neither a file nor the language model."""

from decimal import Decimal

from essaygrade.answers.api import create_assessment
from essaygrade.answers.records import (
    AnswerRecord,
    ClassRecords,
    Kind,
    QuestionRecord,
    StudentRecord,
)
from essaygrade.courses.api import set_role
from essaygrade.courses.models import Role, User
from essaygrade.grading.models import Placement
from essaygrade.grading.uploads.importing import import_class
from tests.support.samples.classes import CARS, CARS_ESSAYS


def records(answers, kind="essay", text=CARS, max_points=5, references=(), key="q"):
    question = QuestionRecord(key, key, text, Kind(kind), Decimal(max_points), tuple(references))
    given = [AnswerRecord(StudentRecord(student), key, answers[student]) for student in answers]
    return ClassRecords([question], given)


def add_question(course, kind="essay", answers=CARS_ESSAYS, assessment=None, **settings):
    """Imported, but not analysed."""
    assessment = assessment or create_assessment(course, "Exam")
    instructor = course.memberships.filter(role=Role.INSTRUCTOR).first().user
    key = f"Q{assessment.questions.count() + 1}"
    import_class(instructor, assessment, records(answers, kind, key=key, **settings))
    return assessment.questions.get(key=key)


def add_grader(course, username, role=Role.ASSISTANT):
    user = User.objects.create(username=username)
    set_role(course, user, role)
    return user


def placements_of(question):
    """For each moved answer, the answer that it was put beside."""
    current = Placement.objects.filter(answer__question=question, is_current=True)
    return dict(current.values_list("answer", "beside"))
