"""An erased student does not come back by a file, a roster, a group's work or a restore."""

import pytest
from django.urls import reverse

from annotation.models import Project
from annotation.sharing.identities import excluded_students
from annotation.sharing.permission import includable_answers
from annotation.withdrawal.students import exclude_students
from essaygrade.answers.models import Answer
from essaygrade.answers.readers import read_file
from essaygrade.courses.models import LogEntry, Person, Role, Student
from essaygrade.courses.roster import Member, replace_roster
from essaygrade.operations.demo import load_demo
from tests.support.clients.pages import UploadPage, client_for, html, text_of
from tests.support.clients.privacy import StudentPage, command, confirmed
from tests.support.samples import classes
from tests.support.scanning import tables_holding

ZEB = ["s9900771", "Zebedee Quixwold", "zq@uni.test", "Wombats dig burrows to keep cool."]
ADA = ["s9900772", "Ada Okafor", "ao@uni.test", "The axis is tilted."]
HEADER = ["student id", "name", "email", "answer"]


def table(*rows, columns=(0, 1, 2, 3)):
    return classes.as_csv([[row[place] for place in columns] for row in (HEADER, *rows)])


def erase_first_student():
    command("erase", *confirmed(f"student-{Student.objects.earliest('pk').pk}"))


@pytest.mark.parametrize("columns", [(0, 1, 2, 3), (0, 3), (1, 3), (2, 3), (3,)])
@pytest.mark.parametrize("is_new", [False, True])
def test_the_same_file_leaves_them_out_and_says_so(teacher, course, columns, is_new):
    content = table(ZEB, ADA, columns=columns)
    assert UploadPage(teacher, course, content).store()
    erase_first_student()
    page = UploadPage(teacher, course, content).change({"assessment": "new"} if is_new else {})
    assert "1 student in this file was erased" in page.text and page.store()
    assert "left out 1 erased student" in teacher.get(reverse("course", args=[course.pk])).text
    assert tables_holding("Wombats", "Quixwold", "9900771", "zq@") == set()
    assert Answer.objects.count() == 1 + is_new


@pytest.mark.parametrize(
    ("row", "is_left_out"),
    [
        (["17", "QUIXWOLD, Zebedee", "", "Other words."], True),
        (["x", "Zeb", "ZQ@uni.test", "Other words."], True),
        (["s9900773", "Zebedee Quixwold", "", "A namesake."], False),
        (["18", "Zebedee Quixwold", "zq2@uni.test", "A namesake."], False),
        (["s9900771", "Cy Chen", "", ZEB[3]], False),
    ],
)
def test_they_are_known_in_another_file_and_nobody_else_is(teacher, course, row, is_left_out):
    assert UploadPage(teacher, course, table(ZEB, ADA)).store()
    erase_first_student()
    assert UploadPage(teacher, course, table(row, ADA)).change({"assessment": "new"}).store()
    assert Answer.objects.count() == 3 - is_left_out


def test_one_who_is_readmitted_stays_withdrawn_from_research(teacher, instructor, course):
    assert UploadPage(teacher, course, table(ZEB, ADA)).store()
    exclude_students(instructor, course, [Student.objects.earliest("pk")])
    erase_first_student()
    assert UploadPage(teacher, course, table(ZEB, ADA)).change({"readmit": "on"}).store()
    assert excluded_students(course) == [Answer.objects.get(text=ZEB[3]).student]
    assert LogEntry.objects.filter(event="erased_readmitted", actor=instructor).exists()
    assert "erased" not in UploadPage(teacher, course, table(ZEB, ADA)).text


def test_the_demo_leaves_them_out_and_says_so(db, tmp_path):
    (path := tmp_path / "class.csv").write_bytes(table(ZEB, ADA))
    load_demo("Demo", {"Quiz": read_file(path)})
    erase_first_student()
    said = []
    load_demo("Demo", {"Quiz": read_file(path)}, said.append)
    assert "were erased" in said[0] and Answer.objects.get().text == ADA[3]


def test_the_roster_leaves_out_one_who_was_known_only_from_a_file(teacher, course):
    assert UploadPage(teacher, course, table(ZEB, ADA)).store()
    erase_first_student()
    people = [Member(key, Role.STUDENT, "", name, email) for key, name, email, _ in (ZEB, ADA)]
    replace_roster(course, people)
    assert course.people.get().name == ADA[1]


def test_without_the_secret_key_nobody_new_gets_in_until_all_are_readmitted(
    instructor, course, settings
):
    roster = [Member("7", Role.STUDENT, name="Zebedee"), Member("8", Role.STUDENT, name="Ada")]
    replace_roster(course, roster)
    command("erase", *confirmed(f"person-{course.people.get(subject='7').pk}"))
    settings.SECRET_KEY = "another"
    replace_roster(course, roster)
    assert course.people.get().name == "Ada"
    client_for(instructor).post(reverse("readmit-erased", args=[course.pk]))
    replace_roster(course, roster)
    assert course.people.count() == 2


def test_a_groups_later_work_neither_names_them_nor_goes_to_research(school):
    school.launch(school.tess)
    school.submit(school.lms.add_assignment(school.course), school.zeb, "Mine.")
    school.pull("Essay")
    person = Person.objects.get(subject=school.zeb.sub)
    command("erase", *confirmed(f"person-{person.pk}"))
    teams = {"teams" if school.is_moodle else "groups": [[school.ada, school.zeb]]}
    school.submit(school.lms.add_assignment(school.course, "Team", **teams), school.ada, "Ours.")
    question = school.pull("Team").questions.get()
    group = question.answers.get().student
    assert group.lost_member and person.lms_id not in group.submissions.get().attempt
    assert includable_answers(question) == []


def test_an_erasure_is_not_reported_as_done_while_label_studio_has_the_text(world):
    Project.objects.update(remote_id=1)
    said = StudentPage(world.teacher, world.course, "quixwold").erase()
    assert "not yet in Label Studio" in said and "has been erased" not in said
    admin = world.school.admin
    assert "still in Label Studio" in text_of(html(admin.get(reverse("status"))))


def test_a_common_answer_in_the_same_row_is_someone_elses(teacher, course):
    content = classes.as_csv([["answer"], ["I don't know"], ["The axis is tilted."]])
    assert UploadPage(teacher, course, content).store()
    erase_first_student()
    page = UploadPage(teacher, course, content).change({"assessment": "new"})
    assert "erased" not in page.text
