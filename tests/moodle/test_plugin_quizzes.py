"""Quizzes through the plugin, as the student and the teacher then see them in a real Moodle."""

import time
from decimal import Decimal

import pytest

from essaygrade.courses.models import User
from essaygrade.grading.decisions.marks import mark_answers, standing_marks
from lti.models import Identity, Submission
from tests.moodle import samples
from tests.moodle.moodle import needs_moodle
from tests.moodle.samples import ESSAYS, GAP, MEMBRANE, WHY, essay
from tests.support.clients.pages import text_of
from tests.support.clients.school import answers_of

pytestmark = needs_moodle


def hand_marks(moodle, attempt):
    """Each step of manual grading, as its slot and its grader."""
    steps = moodle.rows(
        "SELECT qa.slot, s.userid FROM {question_attempt_steps} s"
        " JOIN {question_attempts} qa ON qa.id = s.questionattemptid"
        " JOIN {quiz_attempts} a ON a.uniqueid = qa.questionusageid"
        " WHERE a.id = ? AND s.state LIKE 'man%' ORDER BY s.id",
        attempt,
    )
    return [(int(slot), int(grader)) for slot, grader in steps]


def mark_the_rest(school, assessment, share=1):
    grader = User.objects.get(pk=Identity.objects.get(subject=school.tess.sub).user_id)
    for answer in answers_of(assessment).exclude(pk__in=standing_marks().values("answer")):
        points = answer.question.max_points * Decimal(share) * bool(answer.text)
        mark_answers(grader, answer.question, [answer.pk], points)


def test_the_student_reads_each_mark_and_comment_under_its_question(with_plugin, moodle):
    school = with_plugin
    quiz = samples.membranes_quiz(moodle, school.course)
    assessment = school.pull("Membranes quiz")
    texts = answers_of(assessment).filter(student__people__subject=school.ada.sub)
    assert texts.get(question__text__contains="experiment").text == (
        "I soaked potato in brine.\nIts mass fell, so after < before.\n\nThe potato lost two grams."
    )
    gap = assessment.questions.get(text="Water crosses a membrane by _____ alone.")
    assert gap.references == ["osmosis"]
    assert sorted(mark.answer.text for mark in standing_marks()) == ["mitochondrion", "osmosis"]
    school.mark(assessment, school.ada, 3.5, "Clear, <b> & “quoted”.\nNext line.", "Why does")
    mark_the_rest(school, assessment)

    page = school.preview(assessment)
    assert page.steps == []
    assert "Mark for question 1: 3.5 / 5" in page.row(school.ada)
    assert set(page.send().states.values()) == {"Released"}
    review = moodle.review(school.ada, quiz["attempts"][0])
    [why] = [one for one in review.questions if "Why does" in text_of(one)]
    assert "Mark 3.50 out of 5.00" in text_of(why)
    assert "Clear, <b> & “quoted”. Next line." in text_of(why.select_one(".comment"))
    assert "8.75 out of 10.00" in review.summary
    for student, total in ((school.ada, "8.75"), (school.jose, "8.33"), (school.mei, "6.67")):
        assert school.grades(student) == {"Membranes quiz": total, "Course total": total}
    report = moodle.page(school.tess, f"/mod/quiz/report.php?id={quiz['cmid']}&mode=overview")
    assert text_of(report).count("Requires grading") == 1, "José's first attempt does not count"
    assert "Clear, <b>" in school.seen_by(school.ada)
    assert set(school.preview(assessment).states.values()) == {"Already released"}


@pytest.mark.parametrize(
    ("method", "total"),
    [(samples.HIGHEST, 10), (samples.AVERAGE, 6), (samples.FIRST, 10), (samples.LAST, 2)],
    ids=["highest", "average", "first", "last"],
)
def test_each_grading_method_gives_the_course_total(with_plugin, method, total):
    school = with_plugin
    quiz = school.add_quiz({"why": WHY}, settings={"grademethod": method})
    sat = [("Lost.", "abandon"), (ESSAYS["ada"], "finish"), ("idk", "finish"), ("Lost.", "abandon")]
    attempts = [{"user": school.ada, "answers": {"why": text}, "end": end} for text, end in sat]
    school.lms.do("attempts", quiz=quiz.id, attempts=attempts)
    assessment = school.pull("Quiz")
    grader = Identity.objects.get(subject=school.tess.sub).user
    for answer in answers_of(assessment):
        mark_answers(grader, answer.question, [answer.pk], Decimal(5 - 4 * (answer.text == "idk")))
    page = school.release(assessment)
    assert f"{total} / 10 Released" in page.row(school.ada)
    assert school.grades(school.ada) == {"Quiz": f"{total}.00", "Course total": f"{total}.00"}


def test_a_corrected_question_stays_one_and_brings_what_moodle_knows(with_plugin, moodle):
    school, closes = with_plugin, int(time.time()) + 3600
    questions = {
        "why": essay("Why does a cel shrink?", 5),
        "how": essay("How does water cross?", 1, info="<p>By osmosis.</p>"),
        "plan": essay("Plan a test.", 2, info="<p>Give 1 mark for a control.</p>"),
    }
    quiz = school.add_quiz(questions, settings={"timeclose": closes})
    group = moodle.do("group", course=school.id, name="Extra time", members=[school.jose])
    moodle.do("override", quiz=quiz.id, group=group, timeclose=closes + 600)
    school.attempt(quiz, school.ada, {"why": ESSAYS["ada"]})
    moodle.do("reword", id=quiz.questions["why"], text="Why does a cell shrink?")
    school.attempt(quiz, school.jose, {"why": ESSAYS["jose"]})
    pulled = school.pull("Quiz").questions.order_by("pk")
    assert [(one.text, one.references, one.note, one.answers.count()) for one in pulled] == [
        ("Why does a cell shrink?", [], "", 2),
        ("How does water cross?", ["By osmosis."], "", 2),
        ("Plan a test.", [], "Give 1 mark for a control.", 2),
    ]
    ada, jose = Submission.objects.all()
    assert (ada.due_at.timestamp(), ada.extended_until) == (closes, None)
    assert (jose.extended_until.timestamp(), jose.is_late) == (closes + 600, False)


def test_moodle_records_who_graded_or_else_who_released(with_plugin, moodle):
    school = with_plugin
    quiz = school.add_quiz({"why": WHY}, settings={"groupmode": 1})
    members = [school.theo, school.ada, school.jose]
    red = moodle.do("group", course=school.id, name="Red", members=members)
    ada, jose = (school.attempt(quiz, one, {"why": one.name}) for one in (school.ada, school.jose))
    assessment = school.pull("Quiz")
    school.launch(school.theo)
    theo = Identity.objects.get(subject=school.theo.sub).user
    for answer in answers_of(assessment):
        mark_answers(theo, answer.question, [answer.pk], Decimal(4))
    moodle.do("leave_group", group=red, user=school.jose)
    school.release(assessment)
    assert hand_marks(moodle, ada) == [(1, school.theo.id)]
    assert hand_marks(moodle, jose) == [(1, school.tess.id)], "He has left Theo's group"
    logged = moodle.rows(
        "SELECT userid FROM {logstore_standard_log} WHERE courseid = ? AND eventname = ?",
        school.id,
        r"\mod_quiz\event\question_manually_graded",
    )
    assert sorted(logged) == sorted([(school.theo.sub,), (school.tess.sub,)])
    history = moodle.rows(
        "SELECT loggeduser FROM {grade_grades_history} WHERE userid = ? AND rawgrade > 0",
        school.ada,
    )
    assert set(history) == {(school.tess.sub,)}


def test_a_mark_given_in_moodle_needs_a_decision_and_its_comment_is_kept(with_plugin, moodle):
    school = with_plugin
    quiz = school.add_quiz({"why": WHY})
    attempt = school.attempt(quiz, school.ada, {"why": ESSAYS["ada"]})
    assessment = school.pull("Quiz")
    school.mark(assessment, school.ada, 4)
    comment = '<p>See <a href="@@PLUGINFILE@@/notes.txt">my notes</a>.</p>'
    given = {"mark": 2, "comment": comment, "files": {"notes.txt": "Read chapter two."}}
    moodle.do("mark_by_hand", attempt=attempt, slot=1, teacher=school.theo, **given)
    page = school.preview(assessment)
    assert "Needs your decision" in page.row(school.ada)
    assert page.send(overwrite=[school.ada]).state(school.ada) == "Released"
    [question] = moodle.review(school.ada, attempt).questions
    assert "Mark 4.00 out of 5.00" in text_of(question)
    link = question.select_one(".comment a")["href"]
    assert moodle.session(school.ada).get(link).text == "Read chapter two."


def test_marks_with_many_decimals_add_up_as_ours_do(with_plugin):
    school = with_plugin
    thirds = {name: essay(f"Part {name}.", 0.6666667) for name in "abc"}
    quiz = school.add_quiz(thirds, settings={"grade": 100})
    for student in (school.ada, school.jose):
        school.attempt(quiz, student, dict.fromkeys("abc", student.name))
    assessment = school.pull("Quiz")
    school.mark(assessment, school.ada, "0.67")
    school.mark(assessment, school.jose, "0.22")
    page = school.release(assessment)
    for student, total in ((school.ada, 100), (school.jose, 32.84)):
        assert f"{total} / 100 Released" in page.row(student)
        assert school.grades(student)["Quiz"] == f"{total:.2f}"


def test_what_moodle_hides_or_holds_is_respected(with_plugin, moodle):
    school = with_plugin
    quiz = school.add_quiz({"why": WHY})
    students = school.ada, school.jose, school.mei
    for student, state in zip(students, ("hidden", "locked", "overridden"), strict=True):
        school.attempt(quiz, student, {"why": student.name})
        moodle.do("set_quiz_grade", quiz=quiz.id, user=student, state=state)
    later = school.add_quiz({"why": WHY}, "Later", settings={"specificfeedbackimmediately": 0})
    school.attempt(later, school.ada, {"why": ESSAYS["ada"]})
    for title in ("Later", "Quiz"):
        assessment = school.pull(title)
        mark_the_rest(school, assessment)
        page = school.release(assessment)
        assert "still hides 1 released grade" in page.text
    assert "is locked" in page.row(school.jose)
    assert "is overridden" in page.row(school.mei)
    assert "Nothing to see here yet" in school.seen_by(school.ada)
    moodle.do("update", table="quiz", record={"id": later.id, "reviewspecificfeedback": 0x11110})
    assert "Later" in school.seen_by(school.ada)


def test_a_quiz_released_before_the_plugin_came_moves_into_the_quiz(without_plugin, moodle):
    school = without_plugin
    quiz = samples.membranes_quiz(moodle, school.course)
    assessment = school.pull("Membranes quiz")
    mark_the_rest(school, assessment)
    school.release(assessment)
    assert school.grades(school.jose)["Membranes quiz (essaygrade)"] == "8.33"
    marks = set(standing_marks())

    school.connect_plugin()
    assert set(school.release(assessment).states.values()) == {"Released"}
    assert school.grades(school.jose) == {"Membranes quiz": "8.33", "Course total": "8.33"}
    assert "Not yet graded" not in moodle.review(school.ada, quiz["attempts"][0]).summary
    school.pull("Membranes quiz")
    assert (set(standing_marks()), assessment.questions.count()) == (marks, 5)
    assert set(school.preview(assessment).states.values()) == {"Already released"}


def test_a_write_is_whole_repeatable_cleaned_and_refused_when_wrong(with_plugin, moodle):
    school = with_plugin
    quiz = school.add_quiz({"why": WHY, "gap": GAP, "membrane": MEMBRANE})
    attempt = school.attempt(quiz, school.ada, {"why": ESSAYS["ada"], "gap": "osmossis"})
    read = moodle.call(school.token, "local_essaygrade_get_quiz_attempts", quizid=quiz.id)
    steps = [slot["steps"] for slot in read["students"][0]["attempts"][0]["slots"]]

    def save(*marks, releaser=school.tess, known=attempt, worth=5, comment="<p>Good.</p>"):
        form = {"quizid": quiz.id, "userid": school.ada.id, "releaserid": releaser.id}
        for at, mark in enumerate(marks):
            fields = {"attemptid": attempt, "slot": at + 1, "steps": steps[at], "mark": mark}
            fields |= {"comment": comment, "maxmark": (worth, 1)[at]}
            form |= {f"marks[{at}][{name}]": value for name, value in fields.items()}
        form["attemptids[0]"] = known
        reply = moodle.call(school.token, "local_essaygrade_save_quiz_marks", **form)
        return reply.get("errorcode") or ("stale" if reply["stale"] else "saved")

    assert [save(4, 1.5), save(4, -1)] == ["markoutofrange"] * 2
    assert save(4, 1, releaser=school.jose) == "nograder"
    assert [save(4, 1, known=attempt + 1), save(4, 1, worth=4)] == ["stale"] * 2
    assert hand_marks(moodle, attempt) == []
    unclean = '<p onclick="alert(1)">Good.<script>alert(2)</script></p>'
    assert [save(4, 1, comment=unclean), save(4, 1, comment=unclean)] == ["saved"] * 2
    assert save(3, 1) == "stale"
    assert hand_marks(moodle, attempt) == [(1, school.tess.id), (2, school.tess.id)]
    why = moodle.review(school.ada, attempt).questions[0]
    assert "Mark 4.00 out of 5.00" in text_of(why)
    assert "<p>Good.</p>" in str(why.select_one(".comment"))
    assert "alert(" not in str(why)
