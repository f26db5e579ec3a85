"""Answers from files in an LMS's course: matching, releasing, a later pull, and exports."""

import csv
import io
from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from essaygrade.answers.models import Assessment
from essaygrade.grading.decisions.marks import mark_answers, standing_marks
from tests.support.clients.pages import UploadPage, form_values, html, submit, text_of
from tests.support.clients.school import School, answers_of, page_text, texts
from tests.support.lms.moodle import FakeMoodle
from tests.support.lms.moodle_quiz import Question
from tests.support.lms.records import ROSTER
from tests.support.samples.classes import as_csv
from tests.support.samples.documents import as_zip


def upload(school, content, name="class.csv"):
    content = content if isinstance(content, bytes) else as_csv(content)
    page = UploadPage(school.teacher, school.ours, content, name)
    assert page.store(), page.text
    assessment = Assessment.objects.last()
    export_page = html(school.teacher.get(school.url("export", assessment.pk)))
    if guessed := export_page.select_one("#guessed"):
        submit(school.teacher, guessed)
    return assessment


def mark_all(school, assessment, points, feedback=""):
    grader = school.ours.memberships.get(role="instructor").user
    for answer in answers_of(assessment):
        mark_answers(grader, answer.question, [answer.pk], points, feedback)


def proposals(school, assessment):
    rows = html(school.teacher.get(school.url("match", assessment.pk))).select("tbody tr")
    return {text_of(row.label): row.input["value"].partition(" (")[0] for row in rows}


def export(school, assessment, kind, table=None, **more):
    file = {"file": SimpleUploadedFile("own.csv", table)} if table else {}
    values = {"kind": kind} | file | more
    response = school.teacher.post(school.url("export", assessment.pk), values)
    if "csv" not in response["Content-Type"]:
        return page_text(response)
    return list(csv.reader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_rows_are_proposed_by_email_then_name_and_doubts_are_left_open(moodle):
    moodle.enrol("Sam Lee", "Sam Lee", "Dee Dunn")
    rows = [
        ["A. O.", moodle.ada.email.upper()],
        ["oneilgarcia, ben", ""],
        ["Chen Cy Mei", "private@example.org"],
        ["Sam Lee", ""],
        ["Dee Dunn", "one@example.org"],
        ["Dunn Dee", "two@example.org"],
        ["Tess Teacher", ""],
    ]
    assessment = upload(moodle, [["name", "email", "answer"], *([*row, "Text"] for row in rows)])
    assert proposals(moodle, assessment) == {
        "A. O.": moodle.ada.name,
        "oneilgarcia, ben": moodle.ben.name,
        "Chen Cy Mei": moodle.cy.name,
    } | dict.fromkeys(["Sam Lee", "Dee Dunn", "Dunn Dee", "Tess Teacher"], "")


def test_nothing_is_released_until_a_match_is_confirmed(school):
    table = [["name", "answer"], [school.ada.name, "Mine"], ["Stranger", "Theirs"]]
    assessment = upload(school, table)
    mark_all(school, assessment, 1)
    assert set(school.release(assessment).states.values()) == {"Held back"}

    ada = f"{school.ada.name} ({school.ada.email})"
    assert "more than one row" in school.match(assessment, {"Stranger": ada})
    assert "not on the roster" in school.match(assessment, {"Stranger": "Someone"})
    assert "Nothing is released for the other 1" in school.match(assessment)
    assert school.release(assessment).states == {"Stranger": "Held back", "Ada Okafor": "Released"}
    assert [person for person, _ in school.course.line_items[0].history] == [school.ada]
    assert "Mine" in school.seen_by(school.ada)


def test_correcting_a_match_takes_the_work_off_the_wrong_students_page(moodle):
    assessment = upload(moodle, [["name", "answer"], [moodle.ada.name, "Really Ben's"]])
    mark_all(moodle, assessment, 1)
    moodle.match(assessment), moodle.release(assessment)
    moodle.match(assessment, {moodle.ada.name: f"{moodle.ben.name} ({moodle.ben.email})"})
    assert "Nothing to see here yet" in moodle.seen_by(moodle.ada)
    assert "stays in the LMS for Ada Okafor" in moodle.preview(assessment).text


def test_a_student_with_a_missing_row_gets_no_total(moodle):
    rows = [[one.email, q, "Text"] for one in (moodle.ada, moodle.ben, moodle.cy) for q in "AB"]
    assessment = upload(moodle, [["email", "question", "answer"], *rows[:3], rows[4]])
    mark_all(moodle, assessment, 1), moodle.match(assessment)
    assert "worth 1 in all, and other students' 2" in moodle.preview(assessment).row(moodle.cy)


def test_with_no_grade_service_students_still_see_their_marks_here(db):
    with FakeMoodle() as lms:
        school = School(lms, api=False)
        lms.tool.scopes = [ROSTER]
        school.launch(school.tess)
        assessment = upload(school, [["email", "answer"], [school.ada.email, "Mine"]])
        mark_all(school, assessment, 1, "Good."), school.match(assessment)
        assert "nothing is written there" in school.release(assessment).text
        assert "Good." in school.seen_by(school.ada)


def test_a_later_pull_duplicates_nobody_and_keeps_the_marks(school):
    assessment = upload(school, [["name", "essay"], [school.ada.name, "Mine."]])
    mark_all(school, assessment, 1)
    assignment = school.lms.add_assignment(school.course)
    school.submit(assignment, school.ada, "Mine."), school.submit(assignment, school.ben, "Late.")
    school.pull("Essay", into=assessment)
    assert "Match them to the roster first" in page_text(school.response)

    school.match(assessment), school.pull("Essay", into=assessment)
    assert texts(assessment) == {school.ada.name: "Mine.", school.ben.name: "Late."}
    assert (assessment.questions.count(), standing_marks().count()) == (1, 1)
    page = school.release(assessment)
    assert page.state(school.ada) == "Released" and "assignment “Essay”" in page.text


def test_a_pull_recognises_an_anonymous_downloads_participants(moodle):
    assignment = moodle.lms.add_assignment(moodle.course, anonymous=True)
    assignment.submit(moodle.ada, "<p>Mine.</p>")
    folder = f"Participant_{assignment.participants[moodle.ada]}_assignsubmission_onlinetext"
    assessment = upload(moodle, as_zip({f"{folder}/onlinetext.html": b"<p>Mine.</p>"}), "a.zip")
    mark_all(moodle, assessment, 1)
    moodle.pull("Essay", into=assessment)
    assert standing_marks().get().answer.student.people.get().name == moodle.ada.name
    assert answers_of(assessment).count() == 1


def test_a_pull_recognises_a_reports_question_by_its_answers(moodle):
    why = Question("Why?")
    moodle.lms.add_quiz(moodle.course, [why]).attempt(moodle.ada, {why: "It is <b>salt</b>."})
    assessment = upload(moodle, [["email", "Q1"], [moodle.ada.email, "It is salt."]])
    mark_all(moodle, assessment, 1), moodle.match(assessment)
    moodle.pull("Quiz", into=assessment)
    assert assessment.questions.count() == 1
    assert "10 / 10" in moodle.preview(assessment).row(moodle.ada)


def test_a_worksheet_has_only_complete_rows_and_comments_that_stay_text(moodle):
    files = {f"Participant_{n}_assignsubmission_file_a.txt": b"Text" for n in (7, 8)}
    assessment = upload(moodle, as_zip(files), "a.zip")
    answer, grader = answers_of(assessment).first(), moodle.ours.memberships.get().user
    mark_answers(grader, answer.question, [answer.pk], 1, "=1 <= 2\n- Good")
    assert export(moodle, assessment, "worksheet", replace="on") == [
        ["Identifier", "Grade", "Last modified (grade)", "Feedback comments"],
        ["Participant 7", "1", "", "<p>=1 &lt;&#61; 2<br>\n&#45; Good</p>"],
    ]


@pytest.mark.parametrize("separator", [",", ";"])
def test_moodles_own_worksheet_is_filled_in_in_its_language(moodle, separator):
    assignment = moodle.lms.add_assignment(moodle.course, maximum=10)
    for person in (moodle.ada, moodle.ben, moodle.cy):
        assignment.submit(person, "Text")
    assessment = moodle.pull("Essay")
    moodle.mark(assessment, moodle.ada, 7.25, "Gut"), moodle.mark(assessment, moodle.ben, 0)
    assert "Download the assignment's grading worksheet" in export(moodle, assessment, "worksheet")

    header = "ID|Name|E-Mail-Adresse|Status|Bewertung|Bestwertung|Bewertung kann geändert werden"
    header += "|Zuletzt geändert (Abgabe)|Texteingabe online|Zuletzt geändert (Bewertung)|Feedback"
    rows = [
        [f"Teilnehmer/in{n}", one.name, one.email, "Abgegeben", "", "20,00", "Ja", "heute", "3,50"]
        + ["-", "Alt"]
        for n, one in enumerate((moodle.cy, moodle.ben, moodle.ada), 1)
    ]
    own = as_csv([header.split("|"), *rows], delimiter=separator)
    assert "a comment in Moodle already" in export(moodle, assessment, "worksheet", own)
    filled = [
        ["ID", "Bewertung", "Zuletzt geändert (Bewertung)", "Feedback"],
        ["Teilnehmer/in2", "0", "", ""],
        ["Teilnehmer/in3", "14,5", "", "<p>Gut</p>"],
    ]
    assert export(moodle, assessment, "grades", own) == [row[:3] for row in filled]
    assert export(moodle, assessment, "worksheet", own.replace(b"Alt", b"")) == filled[::2]
    assert "not a grading worksheet" in export(moodle, assessment, "worksheet", b"a,b\n1,2")


def test_a_canvas_gradebook_file_names_the_assignment_and_leaves_out_the_ungraded(canvas):
    assignment = canvas.lms.add_assignment(canvas.course)
    for person in (canvas.ada, canvas.ben):
        canvas.submit(assignment, person, "Text")
    assessment = canvas.pull("Essay")
    canvas.mark(assessment, canvas.ada, 7.5)
    assert export(canvas, assessment, "gradebook") == [
        ["Student", "ID", "Section", f"Essay ({assignment.id})"],
        ["Ada Okafor", str(canvas.ada.id), "", "7.5"],
    ]


def test_a_files_ids_count_as_canvass_only_where_its_gradebook_has_the_same_name(
    teacher, course, instructor
):
    rows = [["id", "name", "answer", "max points"]]
    rows += [[17, "Ada Okafor", "Text", 1], [18, "Ben Berg", "Text", 1]]
    assert UploadPage(teacher, course, as_csv(rows)).store()
    assessment = Assessment.objects.get()
    question = assessment.questions.get()
    mark_answers(instructor, question, question.answers.values_list("pk", flat=True), 1)
    url = f"/courses/{course.pk}/assessments/{assessment.pk}/export"
    form = form_values(html(teacher.get(url)).select("main form")[-1]) | {"kind": "gradebook"}
    assert "Export the course's gradebook" in page_text(teacher.post(url, form))

    own = b'Student,ID,Section\nPoints Possible,,\n"Okafor, Ada",17,A\n"Else, Someone",18,A\n'
    refused = teacher.post(url, form | {"file": SimpleUploadedFile("own.csv", own)})
    assert "not found in the LMS's list: Ben Berg." in page_text(refused)
    form["leave_out"] = "on"
    filled = teacher.post(url, form | {"file": SimpleUploadedFile("own.csv", own)})
    assert filled.content.decode().splitlines()[1:] == ["Ada Okafor,17,,1"]


def test_a_pulled_assessment_takes_no_files(moodle):
    moodle.lms.add_assignment(moodle.course).submit(moodle.ada, "It is the salt that does it.")
    assessment = moodle.pull("Essay")
    archive = as_zip({"Ada Okafor_7_assignsubmission_file_a.txt": b"It is the salt that does it."})
    page = UploadPage(moodle.teacher, moodle.ours, archive, "a.zip", opened_from=assessment.pk)
    assert "already in “Essay”, which is pulled" in page.text
    assert page.store({"assessment": assessment.pk})
    assert answers_of(assessment).count() == 1


def test_a_files_mark_is_not_released_unasked_for_work_that_has_changed_since(school):
    assessment = upload(school, [["email", "essay"], [school.ada.email, "Early draft."]])
    mark_all(school, assessment, 1), school.match(assessment)
    school.submit(school.lms.add_assignment(school.course), school.ada, "Final version.")
    school.pull("Essay", into=assessment)
    assert school.preview(assessment).state(school.ada) == "Needs your decision"
    exports = school.teacher.get(school.url("export", assessment.pk))
    assert "the grades of 0 students" in page_text(exports)


def test_a_row_matched_to_two_people_who_worked_apart_is_split_by_the_pull(moodle):
    assessment = upload(moodle, [["name", "essay"], ["Both", "Ada's."]])
    both = "; ".join(f"{one.name} ({one.email})" for one in (moodle.ada, moodle.ben))
    assert "Matched 1" in moodle.match(assessment, {"Both": both})
    assignment = moodle.lms.add_assignment(moodle.course)
    assignment.submit(moodle.ada, "Ada's."), assignment.submit(moodle.ben, "Ben's.")
    moodle.pull("Essay", into=assessment)
    assert texts(assessment) == {moodle.ada.name: "Ada's.", moodle.ben.name: "Ben's."}


def test_a_zips_number_is_exported_only_if_the_worksheet_has_that_name_for_it(moodle):
    assessment = upload(moodle, as_zip({"Red Pandas_7_assignsubmission_file_a.txt": b"A"}), "a.zip")
    mark_all(moodle, assessment, 1)
    assert "numbers are not known" in export(moodle, assessment, "worksheet")
    own = "Identifier,Full name,Grade,Maximum grade,Grade can be changed,Last modified (grade)\n"
    own += "Participant 7,{},,20.00,Yes,-"
    assert "No row" in export(moodle, assessment, "worksheet", own.format("Ada Okafor").encode())
    filled = export(moodle, assessment, "worksheet", own.format("Red Pandas").encode())
    assert filled[1] == ["Participant 7", "20", ""]


def test_anonymous_work_is_named_neither_for_matching_nor_by_an_export(school):
    school.submit(school.lms.add_assignment(school.course, anonymous=True), school.ada, "Mine.")
    assessment = school.pull("Essay")
    school.mark(assessment, school.ada, 1)
    assert "came from the LMS" in page_text(school.teacher.get(school.url("match", assessment.pk)))
    assert "while marking is anonymous" in export(school, assessment, "gradebook")


def test_pulling_another_activity_into_a_file_changes_nothing_and_the_right_one_names_it(moodle):
    students = (moodle.ada, moodle.ben, moodle.cy)
    assessment = upload(moodle, [["email", "essay"], *([one.email, one.name] for one in students)])
    moodle.match(assessment)
    wrong, right = (moodle.lms.add_assignment(moodle.course, name) for name in ("Wrong", "Right"))
    for one in students:
        wrong.submit(one, "Something else."), right.submit(one, one.name)
    moodle.pull("Wrong", into=assessment)
    assert "seems to be another activity" in moodle.home()
    assert "Something else." not in texts(assessment).values()

    moodle.pull("Right", into=assessment)
    question = Assessment.objects.get(title="Right").questions.get()
    assert (question.assessment, question.max_points) == (assessment, 20)


def test_nothing_is_released_while_a_maximum_is_only_a_guess(moodle):
    rows = [["name", "answer"], [moodle.ada.name, "Osmosis."]]
    assert UploadPage(moodle.teacher, moodle.ours, as_csv(rows)).store()
    assessment = Assessment.objects.get()
    moodle.match(assessment)
    mark_all(moodle, assessment, Decimal(1))
    page = moodle.preview(assessment)
    form = page.page.select_one(".deliveries").find_parent("form")
    refused = moodle.teacher.post(form["action"], form_values(form), follow=True)
    assert "maximums first" in page_text(refused)
    assert page.send().state(moodle.ada) == "Released"
