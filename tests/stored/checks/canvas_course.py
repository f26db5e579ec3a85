"""The sample course, which every stored site has."""

import hashlib
from decimal import Decimal

import jwt
from django.test import Client
from django.urls import reverse

from annotation.models import Consent, Version
from essaygrade.analysis.api import analysis_jobs, current_analysis, encoded
from essaygrade.answers.models import Assessment
from essaygrade.core.encryption import decrypt
from essaygrade.courses.models import User
from essaygrade.grading.decisions.actions import acting
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.decisions.questions import apply_settings
from essaygrade.grading.decisions.undo import undo
from essaygrade.grading.essays.arguments import update_argument
from essaygrade.grading.models import ActionKind, Draw
from essaygrade.grading.release.outbox import delivered
from essaygrade.jobs.models import State
from lti.models import Grant, Platform
from lti.protocol.keys import current_key, sign
from tests import stored
from tests.stored.checks.looking import (
    check_words,
    instructor_of,
    marks,
    points,
    run_model_jobs,
)
from tests.support.clients.pages import (
    client_for,
    exported,
    question_url,
)
from tests.support.samples.research import dataset_url


def sample_assessments():
    return Assessment.objects.get(title="Quiz: climate basics").course.assessments.order_by("pk")


def sample_questions():
    """The quiz's first, and the English essay."""
    quiz, essays, _finnish = sample_assessments()
    return quiz.questions.order_by("pk")[0], essays.questions.get()


def check_sample_course(students):
    quiz, essays, finnish = sample_assessments()
    first, essay = sample_questions()
    tess = instructor_of(quiz)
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
    assert [(row.label, row.total) for row in delivered().filter(release__assessment=quiz)] == [
        ("Amara Okonkwo", 4),
        ("Joonas Lehtimäki", 2),
    ]
    assert analysis_jobs([finnish.questions.get().pk]).popitem()[1].state == State.QUEUED
    check_exports(teacher, quiz, essays, students)
    check_pages(teacher, first, essay)
    check_credentials()
    check_research()


def check_exports(teacher, quiz, essays, students):
    rows = exported(teacher, quiz)
    assert len(rows) == students
    totals = {key: row["Total"] for key, row in rows.items() if row["Total"]}
    assert totals == {"s001": "4", "s002": "2"}
    assert "Clear – hyvä! 👍" in rows["s001"].values()
    rows = exported(teacher, essays)
    assert (rows["s002"]["Name"], rows["s002"]["Total"]) == ("Joonas Lehtimäki", "6.25")


def check_pages(teacher, first, essay):
    short, long = (question.answers.get(student__key="s001").pk for question in (first, essay))
    of_quiz = [first.assessment.course_id, first.assessment_id]
    pages = {
        reverse("course", args=of_quiz[:1]): "released to 2 students",
        question_url("question", first): "The Earth is closer to the sun in summer.",
        question_url("guided", first): "Why is it warmer in summer",
        question_url("history", first, short): "Undone",
        question_url("question", essay): "Cleaner air",
        question_url("essay", essay, long): "Say <how> much.",
        question_url("report", essay): "Shops lose customers",
        reverse("audit", args=of_quiz): "0.75",
        reverse("release", args=of_quiz): "Released: 2",
    }
    check_words(teacher, pages)


def check_credentials():
    assert decrypt(Platform.objects.get(vendor="canvas").encrypted_api_secret) == stored.API_SECRET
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


def check_consent(token):
    """Since 0.2.0."""
    version = Version.objects.get()
    statements = [one.statement for one in Consent.objects.all()]
    assert statements == ["They agreed.", "Asked again in week 9."]
    unnamed = client_for(User.objects.get(username="rolf"))
    assert unnamed.get(dataset_url("version", version.dataset, 1)).status_code == 404
    course = version.dataset.course
    assert [one.key for one in course.exclusions.all()] == ["s006"]
    assert [one.text for one in course.masked_names.all()] == ["Oslo"]
    api = Client(headers={"Authorization": f"Bearer {token}"})
    assert version.checksum in api.get(reverse("api-version", args=[version.pk])).text


def check_waiting_jobs():
    first, essay = sample_questions()
    decided = marks(first), marks(essay)
    run_model_jobs()
    assert not current_analysis(first).is_provisional(first)
    assert current_analysis(sample_assessments()[2].questions.get())
    assert (marks(first), marks(essay)) == decided


def check_searching():
    """If the stored analysis has no space, the first search has its question analysed again."""
    first, essay = sample_questions()
    decided = marks(first), marks(essay)
    for _job in ("encode", "analysis", "encode"):
        encoded(current_analysis(essay), ["dirty air"])
        run_model_jobs()
    assert encoded(current_analysis(essay), ["dirty air"])
    assert (marks(first), marks(essay)) == decided


def check_grading_goes_on():
    """A new mark, a rubric that marks follow, and undo of what was done before."""
    first, essay = sample_questions()
    tess = instructor_of(first.assessment)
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
