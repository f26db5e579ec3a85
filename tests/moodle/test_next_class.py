"""A real Moodle's course goes on to another class, by a copy or by a reset."""

from essaygrade.answers.models import Assessment
from tests.moodle.moodle import needs_moodle
from tests.moodle.samples import COLUMN, WHY
from tests.support.clients.pages import html
from tests.support.clients.school import run_lms_jobs, texts

pytestmark = needs_moodle


def last_year(school):
    quiz = school.add_quiz({"why": WHY})
    for student in (school.ada, school.jose, school.mei):
        school.attempt(quiz, student, {"why": "Last year"})
    assessment = school.pull("Quiz")
    school.mark_texts(assessment, {"Last year": 5})
    assert set(school.release_quiz(assessment).states.values()) == {"Released"}
    return quiz, assessment


def columns(school):
    sql = "SELECT itemname FROM {grade_items} WHERE courseid = ? AND itemtype <> 'course'"
    return sorted(name for (name,) in school.lms.rows(sql, school.id))


def test_a_copied_course_gets_no_second_column(school, moodle):
    quiz, old = last_year(school)
    before, first = columns(school), (school.id, school.course.tool)
    copy = school.do("copy_course")
    moodle.do("set_role", course=copy, users=[school.tess], role="editingteacher")
    moodle.do("set_role", course=copy, users=[school.ada], role="student")
    [(tool, quiz.id)] = moodle.rows(
        "SELECT cm.id AS tool, q.id FROM {course_modules} cm"
        " JOIN {modules} m ON m.id = cm.module AND m.name = 'lti'"
        " JOIN {quiz} q ON q.course = cm.course WHERE cm.course = ?",
        copy,
    )
    school.enter(copy, tool)
    school.attempt(quiz, school.ada, {"why": "This year"})
    new = school.pull("Quiz")
    assert new != old and texts(new) == {school.ada.name: "This year"}
    school.mark(new, school.ada, 2)
    assert school.release_quiz(new).state(school.ada) == "Released"
    assert columns(school) == before and before in (["Quiz"], ["Quiz", COLUMN])
    assert school.total(school.ada) == "4.00"
    assert "4 / 10" in school.seen_by(school.ada)

    school.enter(*first)
    assert school.total(school.ada) == "10.00"
    assert "10 / 10" in school.seen_by(school.ada)


def test_after_a_reset_the_new_class_gets_an_assessment_of_its_own(school):
    quiz, old = last_year(school)
    before = columns(school)
    school.do("reset_course")
    school.do("set_role", users=[school.mei], role="student")
    [dee] = school.enrol("Dee Dunn")
    for student in (school.mei, dee):
        school.attempt(quiz, student, {"why": "This year"})
    school.pull("Quiz")
    assert "10 / 10" not in school.seen_by(school.mei), "Moodle no longer has that grade"
    home = html(school.teacher.get(school.url("course")))
    button = home.find("button", string="Start a new assessment")
    school.teacher.post(button.find_parent("form")["action"], {button["name"]: button["value"]})
    run_lms_jobs()
    new = Assessment.objects.exclude(pk=old.pk).get()
    assert list(texts(old).values()) == ["Last year"] * 3
    assert texts(new) == {school.mei.name: "This year", dee.name: "This year"}

    school.mark_texts(new, {"This year": 2})
    assert set(school.release_quiz(new).states.values()) == {"Released"}
    assert columns(school) == before
    for student in (school.mei, dee):
        assert school.total(student) == "4.00"
        seen = school.seen_by(student)
        assert "4 / 10" in seen and "10 / 10" not in seen
