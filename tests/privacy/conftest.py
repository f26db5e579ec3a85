"""A model-written course in which one student, Zebedee, has left a trace wherever one can be."""

from decimal import Decimal
from types import SimpleNamespace

import pytest
from django.utils import timezone

from annotation.models import Annotation, GoldDecision, Project, SentenceVectors, Server
from annotation.sharing.permission import allow_research
from annotation.withdrawal.remasking import mask_also
from annotation.workflow.freezing import freeze
from annotation.workflow.sending import send_for_annotation
from essaygrade.analysis.api import encoded
from essaygrade.answers.models import Answer
from essaygrade.courses.models import Person
from essaygrade.grading.audit.drawing import draw_next
from essaygrade.grading.criteria.rating import rate
from essaygrade.grading.decisions.comments import add_comment
from essaygrade.grading.decisions.marks import mark_answers, mark_group
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.questions import add_reference
from essaygrade.grading.essays.arguments import create_argument, update_argument
from essaygrade.grading.essays.looking_over import look_over
from essaygrade.grading.essays.naming import dismiss
from essaygrade.grading.models import Claim
from essaygrade.grading.short_answers.moves import place_answers
from essaygrade.grading.short_answers.rubric_items import create_item
from essaygrade.grading.team.graders import split_evenly
from essaygrade.jobs.models import Job
from tests.support.clients.pages import UploadPage, run_queued_jobs
from tests.support.clients.school import School
from tests.support.lms.canvas import FakeCanvas
from tests.support.lms.moodle import FakeMoodle
from tests.support.samples import classes
from tests.support.samples.research import Desk


def _school(lms):
    school = School(lms)
    school.zeb = lms.add_person("Zebedee Quixwold", school.course, email="zq77@sentinel.test")
    return school


@pytest.fixture
def moodle(db):
    with FakeMoodle() as lms:
        yield _school(lms)


@pytest.fixture(params=[FakeMoodle, FakeCanvas])
def school(db, request):
    with request.param() as lms:
        yield _school(lms)


@pytest.fixture
def world(moodle):
    school, course, zeb = moodle, moodle.ours, moodle.zeb
    tess = course.memberships.get().user
    student = school.launch(zeb)

    assignment = school.lms.add_assignment(school.course)
    for key in ("ada", "ben", "cy"):
        school.submit(assignment, getattr(school, key), classes.CARS_ESSAYS[key])
    school.submit(assignment, zeb, "My first draft was about wombats.")
    essay = school.pull("Essay").questions.get()
    essay.kind = "essay"
    essay.save()
    sentence = "Narwhals would never drive a car into town."
    files = {"Quixwold.txt": b"Axolotls breathe the polluted air too."}
    school.submit(
        assignment,
        zeb,
        f"{sentence} Exhaust pollutes the air and our lungs. Zebedee Quixwold 020 7946 0958",
        files=files,
    )
    school.teacher.post(school.url("pull-again", essay.assessment_id))

    rows = [["student id", "name", "question", "reference answer", "answer"]]
    rows += [
        [key, name, classes.SEASONS, classes.SEASONS_REFERENCE, classes.SEASONS_ANSWERS[key]]
        for key, name in (
            ("ada", school.ada.name),
            ("cy", school.cy.name),
            ("ben", school.ben.name),
        )
    ]
    short = "The quokka axis is tilted towards the sun."
    rows.append(["s9900771", zeb.name, classes.SEASONS, classes.SEASONS_REFERENCE, short])
    run_queued_jobs()
    assert UploadPage(school.teacher, course, classes.as_csv(rows), "Quiz.csv").store()
    quiz = course.assessments.last().questions.get()
    school.match(quiz.assessment)
    run_queued_jobs()

    person = Person.objects.get(subject=zeb.sub)
    own = Answer.objects.filter(student__people=person, is_current=True)
    his_essay, his_answer = own.get(question=essay), own.get(question=quiz)
    assert essay.is_essay and his_essay.version == 2
    others = list(quiz.answers.exclude(pk=his_answer.pk).values_list("pk", flat=True))
    passage = Passage(his_essay.pk, 0, len(sentence))
    theirs = Passage(essay.current_answers().first().pk, 0, 20)
    argument = create_argument(
        tess,
        essay,
        "Traffic",
        Decimal(1),
        [passage],
        confirmed=[passage, theirs],
        description=sentence,
    )
    update_argument(tess, argument, "Traffic", Decimal(1), description=f"As in: {sentence}")
    add_comment(tess, essay, passage, "Vivid, like a pangolin.")
    style = essay.criteria.create(name="Style")
    level = style.levels.create(name="Vivid", points=1)
    rate(tess, essay, his_essay.pk, style.pk, level_id=level.pk, remark="Quick as a numbat.")
    add_comment(tess, essay, theirs, "Well put.")
    dismiss(tess, essay, [passage, theirs])
    look_over(tess, essay, [], [his_essay.pk])
    for one in (school.ada, school.ben, school.cy):
        school.mark(essay.assessment, one, 6, "Sound.")
    school.mark(essay.assessment, zeb, 7, "A capybara would agree.")
    create_item(tess, quiz, "Tilt", Decimal(1))
    mark_answers(tess, quiz, others[:1], Decimal(1))
    mark_group(tess, quiz, [*others, his_answer.pk], [his_answer.pk], Decimal(1))
    add_reference(tess, quiz, short)
    place_answers(tess, quiz, others[1:], his_answer.pk)
    draw_next(tess, quiz.assessment)
    split_evenly(quiz.assessment, [course.memberships.get(user=tess).pk])
    run_queued_jobs()
    school.release(essay.assessment)
    quiz.refresh_from_db()
    encoded(quiz.analysis, ["Zebedee Quixwold"])

    Server.objects.create(url="https://studio.test", private_network=False)
    mask_also(course, ["Quixwold", "Nether Wallop", "020 7946 0958"])
    freeze(allow_research(tess, quiz, "They agreed.", [tess]).dataset, all_marks=True)
    dataset = allow_research(tess, essay, "They agreed.").dataset
    send_for_annotation(dataset)
    Job.objects.filter(kind="sync").delete()
    Project.objects.update(must_send=False)
    project = Project.objects.get()
    Desk(project).submit_all(1).submit_all(2).sync()
    freeze(dataset)
    SentenceVectors.objects.create(project=project, vectors=b"narwhal")
    copy = Annotation.objects.get(
        essay__text__contains="Narwhals", annotator__startswith="ann"
    ).essay
    GoldDecision.objects.create(essay=copy, position=0, labels=[], basis={}, decided_by=tess)
    failed = {"state": "failed", "error": "ValueError: wombats", "finished_at": timezone.now()}
    course.jobs.create(kind="roster", subject_id=0, **failed)
    Claim.objects.create(answer=his_essay, grader=tess, until=timezone.now())

    vectors = [bytes(one.vectors)[-64:] for answer in own for one in answer.embeddings.all()]
    analyses = [bytes(one.analysis.vectors)[-64:] for one in (essay, quiz)]
    return SimpleNamespace(
        school=school,
        course=course,
        tess=tess,
        teacher=school.teacher,
        student=student,
        person=person,
        essay=essay,
        quiz=quiz,
        argument=argument,
        his_essay=his_essay,
        vectors=[*vectors, *analyses],
        names=["Zebedee", "Quixwold", "zq77", "s9900771", "7946 0958", person.user.username],
        words=["wombats", "narwhal", "axolotl", "quokka", "pangolin", "capybara", "numbat"],
    )
