"""The table of students, and each student's page."""

from datetime import timedelta
from decimal import Decimal

from django.urls import reverse
from django.utils import timezone

from essaygrade.answers.records import (
    AnswerRecord,
    ClassRecords,
    Counting,
    Kind,
    QuestionRecord,
    StudentRecord,
)
from essaygrade.courses.models import Event, LogEntry
from essaygrade.grading.api import Passage, set_limit
from essaygrade.grading.decisions.comments import add_comment
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.models import Reach
from essaygrade.grading.release.changes import awaiting_rerelease
from essaygrade.grading.uploads.importing import import_class
from tests.support.clients.pages import client_for, exported, html, text_of
from tests.support.clients.students import StudentsPage, show_names
from tests.support.queries import queries_for
from tests.support.samples.questions import add_grader, add_question, records
from tests.support.samples.quizzes import MoodleQuiz


def mark(grader, question, points, feedback="", **which):
    answers = question.current_answers().filter(**which).values_list("pk", flat=True)
    mark_answers(grader, question, answers, Decimal(points), feedback)


def test_totals_are_the_exports_and_the_page_has_every_attempt(teacher, instructor, course):
    exam = course.assessments.create(title="Exam")
    question = QuestionRecord("q", "Q1", "Why?", Kind.SHORT, Decimal(4))
    ada, ben = StudentRecord("17", "Ada Väisänen"), StudentRecord("18", "Ben Ray")
    answers = [AnswerRecord(ada, "q", f"Try {n}", attempt=n) for n in (1, 2)]
    answers.append(AnswerRecord(ben, "q", "Ben's"))
    import_class(instructor, exam, ClassRecords([question], answers, counting=Counting.HIGHEST))
    question = exam.questions.get()
    mark(instructor, question, 3, "Nearly.", text="Try 1")
    add_comment(instructor, question, Passage(question.answers.get(text="Try 1").pk, 0, 3), "Do.")
    show_names(teacher, course)
    assert StudentsPage(teacher, exam).rows["Ada Väisänen"] == [
        "– / 4",
        "Ungraded 1 answer to mark.",
    ]

    mark(instructor, question, 1, text="Try 2")
    mark(instructor, question, "0.5", text="Ben's")
    table = StudentsPage(teacher, exam, order="lowest")
    assert list(table.rows.items()) == [
        ("Ben Ray", ["0.5 / 4", "Ready"]),
        ("Ada Väisänen", ["3 / 4", "Ready"]),
    ]
    assert [Decimal(row["Total"]) for row in exported(teacher, exam).values()] == [
        3,
        Decimal("0.5"),
    ]
    for query, found in (("vaisa", ["Ada Väisänen"]), ("18", ["Ben Ray"]), ("zz", [])):
        assert list(StudentsPage(teacher, exam, q=query).rows) == found
    assert not StudentsPage(teacher, exam, show="ungraded").rows
    assert "roster" in StudentsPage(teacher, exam, show="missing").text

    first, second = table.open("Ada Väisänen").select(".attempt")
    assert all(one in text_of(first) for one in ("Counts", "Try 1", "3 / 4", "Nearly.", "Do."))
    assert "Counts" not in text_of(second) and "Nearly" not in text_of(second)
    assert "Try 2" in teacher.get(second.select_one("a.button")["href"]).text


def test_names_stay_hidden_and_unsearchable_until_shown_which_is_logged(
    teacher, instructor, course
):
    exam = add_question(course, answers={"Quixwold": "First, by Quixwold"}).assessment
    import_class(instructor, exam, records({"Quixwold": "Second, by Quixwold"}, key="Q1"))
    table = StudentsPage(teacher, exam)
    (code,) = table.rows
    page = table.open(code)
    assert "Quixwold" not in str(table.page) + str(page)
    assert "Second" in text_of(page.select_one("section.attempt"))
    assert "First" in text_of(page.select_one("details.attempt"))
    searched = StudentsPage(teacher, exam, q="quix")
    assert not searched.rows and "Names are hidden" in searched.text
    assert list(StudentsPage(teacher, exam, q=code[-4:]).rows) == [code]
    assert not LogEntry.objects.filter(event=Event.NAMES_LISTED).exists()
    show_names(teacher, course)
    assert list(StudentsPage(teacher, exam, q="quix").rows) == ["Quixwold"]
    assert LogEntry.objects.get(event=Event.NAMES_LISTED).numbers == {"assessment": exam.pk}


def test_a_limited_assistant_sees_only_their_own(course):
    exam = add_question(course, answers={"ada": "Mine", "zebra": "Zebra's"}).assessment
    people = {}
    for name in ("ada", "zebra", "dee", "zebra2"):
        people[name] = course.people.create(subject=name, name=name, role="student")
        people[name].students.set(course.students.filter(key=name))
    course.students.update(is_matched=True)
    tia = add_grader(course, "tia")
    client, member = client_for(tia), tia.memberships.get()
    set_limit(member, None, Reach.SOME, [people["ada"], people["dee"]])
    show_names(client, course)
    assert list(StudentsPage(client, exam).rows) == ["ada"]
    missing = StudentsPage(client, exam, show="missing")
    assert (list(missing.rows), missing.offered) == (["dee"], {})
    other = reverse("student", args=[course.pk, exam.pk, course.students.get(key="zebra").pk])
    assert client.get(other).status_code == 404
    set_limit(member, None, Reach.UNKNOWN)
    assert client.get(reverse("students", args=[course.pk, exam.pk])).status_code == 302


def test_a_larger_class_takes_no_more_queries(teacher, instructor, course):
    counts = []
    for size in (3, 120):
        question = add_question(course, "short", {f"s{n}": "Yes" for n in range(size)})
        mark(instructor, question, 1)
        counts.append(
            queries_for(teacher, reverse("students", args=[course.pk, question.assessment_id]))
        )
    assert counts[0] == counts[1]
    assert len(StudentsPage(teacher, question.assessment, page=2).rows) == 20


def test_statuses_follow_a_release_and_a_running_extension_holds(school):
    now, day = timezone.now(), timedelta(days=1)
    if school.is_moodle:
        assignment = school.lms.add_assignment(school.course, due=int((now - 2 * day).timestamp()))
        assignment.due_overrides[school.ben] = int((now + day).timestamp())
    else:
        assignment = school.lms.add_assignment(school.course, due_at=now - 2 * day)
        assignment.overrides[school.ben] = now + day
    for person in (school.ada, school.ben):
        school.submit(assignment, person, "Text")
    exam = school.pull("Essay")
    for person in (school.ada, school.ben):
        school.mark(exam, person, 7)
    show_names(school.teacher, school.ours)

    def row(person):
        return " ".join(StudentsPage(school.teacher, exam).rows[person.name][1:])

    assert "Ready" in row(school.ada) and "Late by" in row(school.ada)
    assert "Held back Their extension runs until" in row(school.ben)
    assert list(StudentsPage(school.teacher, exam, show="late").rows) == [school.ada.name]
    assert school.release(exam).states == {
        school.ada.name: "Released",
        school.ben.name: "Held back",
    }
    assert row(school.ada).startswith("Released")
    school.mark(exam, school.ada, 7, "A comment.")
    assert row(school.ada).startswith("Changed since release Last released: 7 /")

    if school.is_moodle:
        assignment.due_overrides[school.ben] = int((now - day).timestamp())
    else:
        assignment.overrides[school.ben] = now - day
    assert school.release(exam).state(school.ben) == "Released"


def test_a_quiz_shows_the_total_that_its_release_gives(moodle):
    quiz = MoodleQuiz(moodle)
    quiz.attempt(moodle.ada, {quiz.why: "Water", quiz.choice: "a"})
    exam = moodle.pull("Quiz")
    moodle.mark(exam, moodle.ada, 1)
    ((here, sent, *_rest),) = StudentsPage(moodle.teacher, exam).rows.values()
    assert here == "3 / 6" != sent
    assert sent in moodle.preview(exam).row(moodle.ada)


def test_a_total_that_a_pull_changes_is_to_be_released_again(moodle):
    quiz = MoodleQuiz(moodle)
    quiz.attempt(moodle.ada, {quiz.why: "Water", quiz.choice: "a"})
    exam = moodle.pull("Quiz")
    moodle.mark(exam, moodle.ada, 1)

    def status():
        ((*_totals, state, _dates),) = StudentsPage(moodle.teacher, exam).rows.values()
        return state.partition(" Last")[0], awaiting_rerelease(exam)

    # The release goes by a worth that no pull has seen.
    quiz.choice.mark = 4
    moodle.release(exam)
    assert status() == ("Released", 0)
    moodle.pull("Quiz")
    assert status() == ("Released", 0)
    quiz.choice.mark = 9
    moodle.pull("Quiz")
    assert status() == ("Changed since release", 1)
    moodle.release(exam)
    assert status() == ("Released", 0)


def test_anonymous_marking_tells_nothing_of_who_wrote_or_did_not(school):
    assignment = school.lms.add_assignment(school.course, anonymous=True)
    if school.is_moodle:
        assignment.extensions[school.ada] = int(timezone.now().timestamp()) + 9999
    school.submit(assignment, school.ada, "Text")
    exam = school.pull("Essay")
    school.mark(exam, school.ada, 7)
    show_names(school.teacher, school.ours)
    table, missing = (StudentsPage(school.teacher, exam, show=one) for one in ("", "missing"))
    (alias,) = table.rows
    shown = str(table.page) + str(missing.page) + str(table.open(alias))
    sent = school.release(exam)
    assert sent.states == {alias: "Held back" if school.is_moodle else "Released"}
    shown += sent.text
    assert not any(
        one in shown for one in ("Okafor", "García", "Chen", "Extension to", "runs until")
    )
    assert not StudentsPage(school.teacher, exam, q="Okafor").rows
    ben = school.ours.people.get(name=school.ben.name)
    reply = school.teacher.post(school.url("zeros", exam.pk), {"people": ben.pk}, follow=True)
    assert "Marking is anonymous" in text_of(html(reply).main) and not exam.zeros.exists()


def test_without_an_lms_a_student_who_lacks_a_row_is_not_ready(teacher, instructor, course):
    first = add_question(course, "short", {"ada": "Yes", "ben": "No"})
    second = add_question(course, "short", {"ada": "Yes"}, assessment=first.assessment)
    for question in (first, second):
        mark(instructor, question, 1)
    page = html(teacher.get(reverse("students", args=[course.pk, first.assessment_id])))
    rows = sorted("Their answers are worth" in row.text for row in page.select("tbody tr"))
    assert rows == [False, True]
