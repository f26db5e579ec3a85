"""A model-written class in two sections, and an assistant whom the LMS limits to one of them."""

from decimal import Decimal
from types import SimpleNamespace

import pytest

from essaygrade.answers.records import (
    AnswerRecord,
    ClassRecords,
    DocumentRecord,
    Kind,
    QuestionRecord,
    StudentRecord,
)
from essaygrade.courses.api import set_role
from essaygrade.courses.models import Role, User
from essaygrade.grading.api import set_limit
from essaygrade.grading.models import Reach
from essaygrade.grading.uploads.importing import import_class
from tests.support.clients.pages import client_for, run_queued_jobs
from tests.support.samples import classes
from tests.support.samples.documents import as_png

NEARER = "The Earth is closer to the sun in summer."
# By student: a short answer and an essay. Whatever only the other section has holds "zebra".
OWN = {
    "ada": (classes.SEASONS_ANSWERS["ada"], classes.CARS_ESSAYS["ada"]),
    "ben": (NEARER, classes.CARS_ESSAYS["ben"]),
    "cy": (classes.GROUPED_ANSWERS["eli"], classes.CARS_ESSAYS["eli"]),
}
OTHERS = {
    "zebra1": (
        "The Earth's axis is tilted, so sunlight hits the zebra more directly in summer.",
        "Zebra exhaust fumes pollute the air and our lungs. Zebra shops would lose customers.",
    ),
    "zebra2": (
        NEARER,
        "Zebra exhaust pollutes the air and harms lungs. Zebra shops lose customers.",
    ),
    "zebra3": (
        "Summer is the time when the zebra Earth is at its nearest point to the sun.",
        "Polluted air from zebra exhaust gives lung disease.",
    ),
    "zebra4": (
        "The Earth comes nearer to the zebra sun during the summer months.",
        "The air is polluted by zebra exhaust, which harms people's lungs.",
    ),
}
SCANS = ("dee", "zebra5")


@pytest.fixture
def sections(instructor, course):
    assessment = course.assessments.create(title="Week 1")
    questions = [
        QuestionRecord(
            "q", "Q1", classes.SEASONS, Kind.SHORT, Decimal(2), (classes.SEASONS_REFERENCE,)
        ),
        QuestionRecord("e", "Q2", classes.CARS, Kind.ESSAY, Decimal(5), ("Exhaust harms lungs.",)),
    ]
    answers = [
        AnswerRecord(StudentRecord(name, name.title()), key, text)
        for name, texts in (OWN | OTHERS).items()
        for key, text in zip("qe", texts, strict=True)
    ]
    for name in SCANS:
        scan = DocumentRecord(f"{name}.png", as_png(), problem="It is a picture.")
        student = StudentRecord(name, name.title())
        answers += [AnswerRecord(student, key, "", documents=(scan,)) for key in "qe"]
    import_class(instructor, assessment, ClassRecords(questions, answers))
    run_queued_jobs()

    # The last of the others came from a file, and has not been matched to the roster.
    people = {}
    for student in course.students.exclude(key="zebra4"):
        people[student.key] = course.people.create(subject=student.key, name=student.name)
        student.people.add(people[student.key])
    user = User.objects.create(username="Tia")
    set_role(course, user, Role.ASSISTANT)
    member = course.memberships.get(user=user)
    set_limit(member, None, Reach.SOME, [people[name] for name in (*OWN, "dee")])
    quiz, essay = assessment.questions.all()
    return SimpleNamespace(
        assessment=assessment,
        quiz=quiz,
        essay=essay,
        people=people,
        member=member,
        client=client_for(user),
        answer=lambda question, name: question.answers.get(student__key=name).pk,
    )
