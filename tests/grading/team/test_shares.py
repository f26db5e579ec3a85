"""Splitting one question among graders."""

from decimal import Decimal

import pytest
from django.urls import reverse

from essaygrade.courses.api import set_role
from essaygrade.courses.models import Student, User
from essaygrade.grading.api import merge_questions, set_limit
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.models import Reach
from essaygrade.grading.team.claims import claim_first
from essaygrade.grading.team.shares import share_of
from essaygrade.grading.uploads.importing import import_class
from tests.lti import conftest as schools
from tests.support.clients.pages import html, question_url, submit, text_of
from tests.support.clients.privacy import StudentPage
from tests.support.samples.questions import add_grader, add_question, records

moodle, canvas, school = schools.moodle, schools.canvas, schools.school


@pytest.fixture
def question(course):
    return add_question(course, "short", {f"student{n:02}": "Yes" for n in range(24)})


@pytest.fixture
def team(course, instructor):
    return [instructor, add_grader(course, "ann"), add_grader(course, "bob")]


def form_of(client, question, name="by-share"):
    return html(client.get(question_url("shares", question))).select_one(f"#{name}")


def students(question, grader):
    theirs = question.answers.filter(pk__in=share_of(grader, question))
    return set(theirs.values_list("student__key", flat=True))


def shares(question, team):
    """Each answer is exactly one grader's."""
    found = [students(question, one) for one in team]
    assert sum(map(len, found)) == len(set().union(*found)) == question.current_answers().count()
    return found


def test_shares_are_exact_and_stay_as_answers_arrive_and_graders_leave(
    teacher, course, question, team
):
    instructor, ann, bob = team
    assert share_of(ann, question) is None
    submit(teacher, form_of(teacher, question), parts=[1, 2, 3])
    first = shares(question, team)
    assert list(map(len, first)) == [4, 8, 12]

    late = {f"late{n}": "No" for n in range(9)} | {"student00": "Changed"}
    import_class(instructor, question.assessment, records(late, "short", key="Q1"))
    second = shares(question, team)
    assert all(old <= new for old, new in zip(first, second, strict=True))
    set_role(course, bob, None)
    third = shares(question, team)
    assert second[0] <= third[0] and second[1] <= third[1] and not third[2]
    User.objects.filter(pk=ann.pk).update(is_active=False)
    assert len(students(question, instructor)) == 33

    submit(teacher, form_of(teacher, question, "end-split"), by="none")
    assert share_of(instructor, question) is None


def test_graders_are_served_their_share_and_a_new_split_divides_what_is_left(
    teacher, course, question, team
):
    instructor, ann, bob = team
    submit(teacher, form_of(teacher, question), parts=[0, 1, 1])
    everything, anns = list(question.answers.values_list("pk", flat=True)), share_of(ann, question)
    assert set(claim_first(ann, question, [everything])) == anns
    bobs = [pk for pk in everything if pk not in anns]
    assert claim_first(instructor, question, [bobs]) == []
    assert claim_first(instructor, question, [bobs[:1]], check_share=False) == bobs[:1]

    mark_answers(ann, question, anns, Decimal(1))
    page = html(teacher.get(reverse("graders", args=[course.pk])))
    rows = [list(map(text_of, row.select("td"))) for row in page.select(".workloads tbody tr")]
    assert rows == [["None assigned", "0", "0"], ["12 of 12", "12", "0"], ["0 of 12", "0", "0"]]
    submit(teacher, form_of(teacher, question))
    assert share_of(ann, question) >= anns
    assert list(map(len, shares(question, team))) == [0, 18, 6]


def test_a_limited_assistant_gets_only_their_own_and_an_instructor_the_rest(
    teacher, course, question, team
):
    people = []
    for student in Student.objects.order_by("key")[:6]:
        people.append(student.people.create(course=course, subject=student.key))
    member, own = team[1].memberships.get(), {one.subject for one in people}
    set_limit(member, None, Reach.SOME, people)
    submit(teacher, form_of(teacher, question), parts=[0, 1, 1])
    assert shares(question, team)[1] == own and not students(question, team[0])
    submit(teacher, form_of(teacher, question), parts=[0, 1, 0])
    assert "instructor also gets" in teacher.get(reverse("graders", args=[course.pk])).text
    assert list(map(len, shares(question, team))) == [18, 6, 0]
    set_limit(member, None, Reach.SOME, people[:2])
    assert list(map(len, shares(question, team))) == [22, 2, 0]


def test_slips_change_nothing_and_a_split_outlasts_a_merge_and_an_erasure(
    teacher, course, question, team
):
    form = form_of(teacher, question)
    submit(teacher, form)
    before = shares(question, team)
    for wrong in ([0, 0, 0], [1, -1, 1], [1, "x", 1], [1, 1], [1, 1, 10**6]):
        assert submit(teacher, form, parts=wrong).status_code == 422
    assert submit(teacher, form, grader=[1, 2, 10**9]).status_code == 422
    assert submit(teacher, form, by="group", group=["a", "b", "c"]).status_code == 422
    assert shares(question, team) == before

    other = add_question(course, "short", {"other": "No"}, question.assessment)
    merge_questions(team[0], question, other)
    StudentPage(teacher, course, "student07").erase()
    assert [one - {"other"} for one in shares(question, team)] == [
        one - {"student07"} for one in before
    ]


def test_by_group_or_section_with_latecomers(school):
    group = school.lms.add_group if school.is_moodle else school.lms.put_in_section
    group(school.course, "Red", school.ada, school.cy)
    group(school.course, "Blue", school.ben)
    assignment = school.lms.add_assignment(school.course)
    for person in (school.ada, school.ben):
        school.submit(assignment, person, person.name)
    question = school.pull("Essay").questions.get()
    tom = school.lms.add_person("Tom Teacher", school.course, "teacher")
    school.launch(tom)
    submit(school.teacher, form_of(school.teacher, question, "by-group"))
    school.submit(assignment, school.cy, school.cy.name)
    school.pull("Essay")
    texts = [
        {one.text for one in question.answers.filter(pk__in=share_of(member.user, question))}
        for member in school.ours.memberships.order_by("pk")
    ]
    assert texts == [{school.ben.name}, {school.ada.name, school.cy.name}]
