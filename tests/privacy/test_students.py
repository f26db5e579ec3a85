import io
import re
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from django.core.management import CommandError
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from annotation.masking.masked_names import masker_for
from annotation.models import Project, Version
from annotation.sharing.identities import excluded_students
from annotation.withdrawal.students import exclude_students
from essaygrade.analysis import pipeline
from essaygrade.analysis.models import Analysis
from essaygrade.analysis.stored import short_answers_of
from essaygrade.answers.api import delete_assessment
from essaygrade.answers.models import Answer
from essaygrade.courses.api import create_course
from essaygrade.courses.models import LogEntry, Person, Student, User
from essaygrade.grading.decisions.marks import mark_answers, standing_marks
from essaygrade.grading.decisions.questions import add_reference
from essaygrade.grading.decisions.undo import next_to_undo, undo
from essaygrade.grading.models import Placement, SecondMark
from essaygrade.grading.release.changes import awaiting_rerelease
from essaygrade.grading.release.results import results_of
from essaygrade.jobs.models import Job
from essaygrade.jobs.queues import CLAIM
from essaygrade.privacy.disk_and_caches import watch_erasures
from tests.courses import test_access as access
from tests.support.clients.pages import UploadPage, run_queued_jobs
from tests.support.clients.privacy import StudentPage, command, confirmed
from tests.support.samples import classes
from tests.support.scanning import dump, filled_tables, tables_holding

# A new table must either be filled by the `world` fixture, or be listed here.
NEVER_ABOUT_A_STUDENT = {
    *("annotation_apitoken", "annotation_benchmarkrun", "auth_group", "auth_group_permissions"),
    *("courses_retention", "courses_user_groups", "courses_user_user_permissions", "jobs_worker"),
    *("django_dramatiq_task", "lti_grant", "lti_invitation", "lti_pendinglaunch"),
    *("operations_signinattempt", "courses_connectionpause", "grading_pulledrubric"),
    "accounts_link",
}
TESTED_APART = {"annotation_exclusion", "answers_attempt", "courses_erasedperson"}
TESTED_APART |= {"grading_limit", "grading_limit_people"}  # in grading/team/test_limits.py
TESTED_APART |= {"grading_precedent", "analysis_earlieranswer", "analysis_earlierpassage"}
# In grading/regrades.
TESTED_APART |= {"grading_privatelink", "grading_regraderequest", "grading_regradewindow"}
TESTED_APART |= {"grading_zero", "lti_absentee"}  # in grading/students/test_zeros.py
TESTED_APART |= {"grading_assignment_students", "grading_secondmark"}  # in grading/team
TESTED_APART |= {"courses_letter"}  # in accounts


def classmates_results(world):
    return [
        (result.student.pk, result.marks)
        for assessment in world.course.assessments.all()
        for result in results_of(assessment)
        if "Zebedee" not in result.student.name
    ]


def assert_every_page_opens(world):
    ids = {"course_id": world.course.pk, "argument_id": world.argument.pk, "number": 0}
    for question in (world.essay, world.quiz):
        first, other = question.current_answers()[:2]
        ids |= {"question_id": question.pk, "quiz_id": question.pk, "answer_id": first.pk}
        ids |= {"assessment_id": question.assessment_id, "student_id": first.student_id}
        ids |= {"other_answer_id": other.pk, "short_answer_id": first.pk}
        for route in access.ROUTES:
            needed = set(re.findall(r"<int:(\w+)>", route))
            is_new = question is world.essay or len(needed) > 1
            if needed <= ids.keys() and is_new and not route.endswith(("match", "xlsx", "lms/")):
                assert world.teacher.get(access.url_of(route, ids)).status_code < 500, route


def test_what_is_exported_is_then_erased_from_every_table_and_no_classmates_mark_changes(world):
    assert_the_export_has_all_of_the_student_and_nothing_of_classmates(world)
    # This leaves a notice with his name waiting in the session.
    world.teacher.post(world.school.url("names"), {"names": "show"})
    marking = world.school.url("mark-original", world.essay.pk, world.his_essay.pk)
    world.teacher.post(marking, {"action": "full"})
    sentinels = [*world.names, *world.words, *world.vectors]
    assert set(dump()) - filled_tables() <= NEVER_ABOUT_A_STUDENT | TESTED_APART
    assert all(tables_holding(one) for one in sentinels)
    assert tables_holding(*sentinels) >= {
        *("answers_question", "answers_document", "analysis_embedding", "analysis_encodedtext"),
        *("grading_edit", "grading_argument", "grading_delivery", "annotation_version"),
        *("annotation_essay", "courses_user", "django_session", "jobs_job"),
        "analysis_fittedspace",
    }
    before = classmates_results(world)
    Project.objects.update(remote_id=1)

    assert "Erased" in command("erase", *confirmed(f"person-{world.person.pk}"))
    assert tables_holding(*sentinels) == set()
    assert classmates_results(world) == before
    assert awaiting_rerelease(world.essay.assessment) == 0
    assert Project.objects.get().must_erase
    live = Version.objects.filter(retired_at=None).values_list("content", flat=True)
    assert [classes.SEASONS_REFERENCE in one for one in live] == [True, False]
    assert len({one.beside_id for one in Placement.objects.all()}) == 1 < Placement.objects.count()
    assert world.student.get(world.school.url("course")).url.startswith("/sign-in")
    assert_every_page_opens(world)

    Job.objects.filter(kind="sync").delete()
    world.teacher.post(world.school.url("pull-again", world.essay.assessment_id))
    run_queued_jobs()
    assert Analysis.objects.count() == 2
    assert_every_page_opens(world)
    for question in (world.essay, world.quiz):
        while next_to_undo(world.tess, question):
            undo(world.tess, question)
    assert tables_holding(*world.names, *world.words) == set()


def assert_the_export_has_all_of_the_student_and_nothing_of_classmates(world):
    page = StudentPage(world.teacher, world.course, "quixwold")
    for shown in ("The quokka axis", "2 research copies", "is retired", "later pulls leave them"):
        assert shown in page.text
    files, data = page.export()
    everything = b"".join(files.values()).decode(errors="ignore").lower()
    assert [one for one in world.names + world.words if one.lower() not in everything] == []
    theirs = ["okafor", "garcía", "mei chen", "fumes", "disease", "closer", "sound.", "well put"]
    assert [one for one in theirs if one in everything] == []

    essay, quiz = data["courses"][0]["assessments"]
    answer = essay["answers"][1]
    assert files[answer["documents"][0]["file"]] == b"Axolotls breathe the polluted air too."
    vectors = answer["vectors"][0]
    assert len(np.load(io.BytesIO(files[vectors["file"]]))) == len(vectors["spans"])
    assert essay["releases"][0]["state"] == "delivered"
    assert quiz["answers"][0]["marks"][0]["how"] == "group"
    for shown in ("A capybara would agree.", "Style: Vivid <q>Quick as a numbat."):
        assert shown in files["index.html"].decode()
    assert LogEntry.objects.first().event == "student_exported"


@pytest.mark.parametrize("erased", ["ada", "zeb"])
def test_group_work_is_still_shared_after_a_member_has_left(school, erased):
    teams = {"teams" if school.is_moodle else "groups": [[school.ada, school.zeb]]}
    school.submit(school.lms.add_assignment(school.course, **teams), school.ada, "Ours.")
    assessment = school.pull("Essay")
    school.mark(assessment, school.ada, 7)
    del school.course.roles[school.zeb]
    group = school.pull("Essay").questions.get().answers.get().student
    assert group.people.count() == 2
    assert "Held back: 1 Released: 1" in school.release(assessment).text

    Student.objects.update(name=f"{getattr(school, erased).name}'s team")
    person = Person.objects.get(subject=getattr(school, erased).sub)
    assert "Erased" in command("erase", *confirmed(f"person-{person.pk}"))
    blanked = Student.objects.get().name
    school.pull("Essay")
    assert Student.objects.get().name == blanked and person.name not in blanked
    assert standing_marks().get().points == 7


def test_two_people_on_the_roster_are_never_taken_as_one(moodle):
    moodle.enrol("Zebedee Quixwold")
    moodle.launch(moodle.tess)
    page = StudentPage(moodle.teacher, moodle.ours, "zebedee").add_lookalikes()
    assert "different people" in page.text


@pytest.fixture
def upload(teacher, course):
    def upload(question="Why?", **answers):
        named = {name.replace("_", " "): text for name, text in answers.items()}
        content = classes.class_csv(question, named, classes.SEASONS_REFERENCE)
        assert UploadPage(teacher, course, content).store({"assessment": ""})
        return course.assessments.last().questions.get()

    return upload


def test_a_namesake_is_offered_and_never_assumed(teacher, course, upload):
    for question in ("Why?", "How?", "When?"):
        upload(question, Zebedee_Quixwold=f"{question} Wombats.", Ada_Okafor=f"{question} No.")
    page = StudentPage(teacher, course, "zebedee")
    assert len(page.page.select("#lookalikes li button")) == 2
    assert "2 records with the same name, email or number, which you have not added" in page.text
    assert "Others with the same name, email or number stay" in page.erase()
    assert Answer.objects.filter(text__contains="Wombats").count() == 2
    StudentPage(teacher, course, "zebedee").add_lookalikes().erase()
    assert tables_holding("Zebedee", "Wombats") == set() and Answer.objects.count() == 3


def test_nothing_is_erased_unconfirmed_unseen_or_during_a_pull(teacher, course, upload):
    question = upload(Zebedee_Quixwold="Wombats.", Ada_Okafor="No.")
    page = StudentPage(teacher, course, "zebedee")
    assert "Tick the box" in page.erase(understood=[])
    for record in ([], "student-" + "9" * 18, "student-1 ", "user-1"):
        assert re.search("Choose a student|no such record", page.erase(record=record))
    pull = {"kind": "pull", "subject_id": 0, "claimed_until": timezone.now() + CLAIM}
    course.jobs.create(**pull, state="running")
    assert "exchanging data" in page.erase()
    course.jobs.all().delete()
    question.answers.filter(text="Wombats.").update(is_current=False)
    question.answers.create(student=Student.objects.get(key__startswith="Z"), version=2)
    assert "changed since the preview" in page.erase()
    with pytest.raises(CommandError, match="changed since the preview"):
        command("erase", page.page.select_one("[name=record]")["value"], "--confirm", "yes")
    assert question.answers.count() == 3 and not LogEntry.objects.filter(event="student_erased")


def test_what_is_someone_elses_stays_and_is_pointed_out(teacher, instructor, course, upload):
    common = "The days are longer and the nights shorter."
    answers = {"Zebedee_Quixwold": f"{classes.SEASONS_REFERENCE} {common}", "Cy_Chen": common}
    question = upload(**answers, Ada_Okafor="As Zebedee Quixwold says. I agree with Quixwoldin.")
    add_reference(instructor, question, common)
    mark = question.answers.get(student__key="Cy Chen")
    mark_answers(instructor, question, [mark.pk], Decimal(1), "Like Zebedee Quixwold's.")
    second = SecondMark.objects.create(answer=mark, grader=instructor, note="See Zebedee Quixwold.")
    assert "2 comments to classmates" in StudentPage(teacher, course, "zebedee").text
    second.delete()
    page = StudentPage(teacher, course, "zebedee")
    assert "1 answer by others" in page.text and "1 comment to a classmate" in page.text
    page.erase()
    question.refresh_from_db()
    assert question.references == [classes.SEASONS_REFERENCE, common]
    assert tables_holding("Zebedee") == {"answers_answer", "grading_mark", "annotation_maskedname"}
    adas = question.answers.get(student__key="Ada Okafor").text
    assert masker_for(question).mask(adas) == "As [name] says. I agree with [name]."


def test_an_exclusion_goes_with_its_student_and_holds_for_what_is_left(
    teacher, instructor, course, upload
):
    upload("Why?", Zebedee_Quixwold="Wombats.")
    second = upload("How?", Zebedee_Quixwold="Quokkas.")
    exclude_students(instructor, course, [Student.objects.order_by("pk").first()])
    StudentPage(teacher, course, "zebedee").erase()
    assert excluded_students(course) == [second.answers.get().student]
    delete_assessment(second.assessment)
    assert tables_holding("Zebedee") == {"annotation_exclusion"}
    StudentPage(teacher, course, "zebedee").erase()
    assert tables_holding("Zebedee") == set()


def test_a_students_text_stays_text_in_the_export_and_the_terminal(teacher, course, upload):
    answer = upload(Zebedee_Quixwold="<script>alert(1)</script>").answers.get()
    answer.documents.create(name="../../<b>.txt", content=b"x", digest="0")
    Student.objects.update(name="Zebedee \x1b[2J<i>")
    files, _data = StudentPage(teacher, course, "zebedee").export()
    assert not re.search(b"<script|<b>|<i>", files["index.html"])
    assert all(len(Path(name).parts) <= 2 and ".." not in Path(name).parts for name in files)
    assert "\x1b" not in command("find", "zebedee")


@pytest.mark.django_db(transaction=True)
def test_neither_a_running_analysis_nor_the_files_keep_anything(
    teacher, course, upload, monkeypatch
):
    question = upload(Zebedee_Quixwold="Wombats dig. " * 40, Ada_Okafor="No.", Cy_Chen="Yes.")
    question.answers.first().documents.create(name="a", content=b"wombats " * 9000, digest="0")
    page, store = StudentPage(teacher, course, "zebedee"), pipeline._replace

    def erase_first(*arguments):
        page.erase()
        store(*arguments)

    with monkeypatch.context() as patched:
        patched.setattr(pipeline, "_replace", erase_first)
        run_queued_jobs()
    assert not Analysis.objects.exists() and tables_holding("Zebedee", "wombats") == set()
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        held = b"".join(one.read_bytes() for one in database.parent.glob(f"{database.name}*"))
        assert b"Okafor" in held and not re.search(b"(?i)zebedee|wombats", held)
    run_queued_jobs()
    assert set(Job.objects.values_list("state", flat=True)) == {"done"}
    assert teacher.get(reverse("question", args=[course.pk, question.pk])).status_code == 200
    assert "Compacted" in command("compact")


def test_every_process_forgets_its_caches(
    teacher, course, quiz, django_capture_on_commit_callbacks
):
    analysis = quiz.analysis
    watch_erasures()
    cached = short_answers_of(analysis)
    watch_erasures()
    assert short_answers_of(analysis) is cached
    # Its commit never comes, so this stands for an erasure in another process.
    StudentPage(teacher, course, "hal").erase()
    watch_erasures()
    assert len(short_answers_of(analysis)) == 0

    run_queued_jobs()
    analysis = Analysis.objects.get()
    assert len(short_answers_of(analysis)) == 7
    with django_capture_on_commit_callbacks(execute=True):
        StudentPage(teacher, course, "ada").erase()
    assert len(short_answers_of(analysis)) == 0


def test_pruning_takes_only_lms_accounts_that_nothing_needs(instructor):
    long_ago = {"date_joined": timezone.now().replace(year=2020, day=1), "is_local": False}
    User.objects.create(username="left", **long_ago)
    create_course("History", User.objects.create(username="member", **long_ago))
    User.objects.create(username="arriving", is_local=False)
    assert command("prune") == "Accounts deleted: 1.\n"
    assert set(User.objects.values_list("username", flat=True)) == {
        "instructor",
        "member",
        "arriving",
    }
