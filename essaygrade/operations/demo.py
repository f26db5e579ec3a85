"""The demo's account and course."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from pathlib import Path

from django.contrib.auth.hashers import make_password
from django.db import transaction

from annotation.researchers import set_researcher
from essaygrade.answers.api import create_assessment
from essaygrade.answers.comparison import likely_assessment
from essaygrade.answers.models import Question
from essaygrade.answers.readers import read_file
from essaygrade.answers.records import ClassRecords, Kind
from essaygrade.courses.api import create_course
from essaygrade.courses.models import Course, User
from essaygrade.grading.api import acting, add_argument
from essaygrade.grading.models import ActionKind
from essaygrade.grading.uploads.importing import import_class

SAMPLE_COURSE = "Environment and Society (model-written sample)"

# A colon is not allowed in the names that people choose, so this is nobody else's account.
_USERNAME = "essaygrade:demo"
_SAMPLE = Path(__file__).with_name("sample")
_SAMPLE_FILES = {
    "Quiz: climate basics": ("quiz.csv", Kind.SHORT),
    "Essay: car-free city centres": ("essay.csv", Kind.ESSAY),
    "Essee: suot": ("finnish-essay.csv", Kind.ESSAY),
}
# With these, every step of an essay has something to show from the start.
_SAMPLE_ARGUMENTS = {
    "Essay: car-free city centres": [
        ("Cleaner air", 4, "Fewer cars mean cleaner air and lower emissions."),
        ("Access for all", 3, "Disabled and elderly people need a car to get around."),
    ],
    "Essee: suot": [
        ("Hiilivarasto", 3, "Suo varastoi hiiltä ja hillitsee ilmastonmuutosta."),
        ("Elinympäristöt", 3, "Uhanalaiset lajit saavat elinympäristönsä takaisin."),
    ],
}


def read_sample() -> dict[str, ClassRecords]:
    return {
        title: read_file(_SAMPLE / name, kind=kind) for title, (name, kind) in _SAMPLE_FILES.items()
    }


@transaction.atomic
def load_demo(
    course_title: str,
    assessments: Mapping[str, ClassRecords],
    warn: Callable[[str], object] = lambda warning: None,
) -> tuple[User, Course]:
    """Load assessments by title. Loading them again adds only what is new, and keeps all marks."""
    user, _ = User.objects.get_or_create(
        username=_USERNAME,
        defaults={"display_name": "Demo instructor", "password": make_password(None)},
    )
    set_researcher(user, True)
    course = Course.objects.filter(title=course_title, memberships__user=user).first()
    course = course or create_course(course_title, user)
    for title, records in assessments.items():
        assessment = likely_assessment(course, records) or create_assessment(course, title)
        if erased := import_class(
            user, assessment, records, replace_graded=False, replace_reread=False
        ).erased:
            warn(f"{title}: students left out, because they were erased from the course: {erased}.")
    return user, course


def add_sample_arguments(user: User, course: Course) -> None:
    """Only to a question in which nothing has been done, so that a restart brings none back."""
    untouched = Question.objects.filter(assessment__course=course, kind=Kind.ESSAY, actions=None)
    for question in untouched.filter(assessment__title__in=_SAMPLE_ARGUMENTS):
        with acting(user, question, ActionKind.COPY_RUBRIC) as action:
            for name, points, claim in _SAMPLE_ARGUMENTS[question.assessment.title]:
                add_argument(action, name, Decimal(points), description=claim)
