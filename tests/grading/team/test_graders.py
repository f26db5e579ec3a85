"""Graders, their questions, and the course page."""

from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from essaygrade.courses.api import set_role
from essaygrade.courses.models import Role, User
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.models import Assignment, DeliveryState
from essaygrade.grading.release.results import results_of
from essaygrade.grading.release.totals import Incomplete, totals_of
from essaygrade.grading.team.graders import split_evenly
from tests.support.clients.pages import HTMX, client_for, html, submit, text_of
from tests.support.clients.school import School
from tests.support.lms.moodle import FakeMoodle
from tests.support.samples.questions import add_grader, add_question


def page_of(client, name, *route, **query):
    return html(client.get(reverse(name, args=route), query))


def add_sized(course, size, assessment=None):
    return add_question(course, "short", {f"s{n}": "Yes" for n in range(size)}, assessment)


@pytest.fixture
def exam(course):
    exam = add_sized(course, 6).assessment
    for size in (3, 2, 1):
        add_sized(course, size, exam)
    return exam


def assigned():
    return sorted(Assignment.objects.values_list("question__label", "grader__user__username"))


def test_questions_are_split_evenly_and_listed_mine_first(teacher, course, exam):
    ann = add_grader(course, "ann")
    split = page_of(teacher, "graders", course.pk).select_one("#split")
    assert submit(teacher, split, graders=[]).status_code == 422
    submit(teacher, split)
    assert assigned() == [("Q1", "instructor"), ("Q2", "ann"), ("Q3", "ann"), ("Q4", "ann")]
    assert text_of(page_of(teacher, "graders", course.pk).tfoot).endswith("66")

    def listed(client, **query):
        rows = page_of(client, "course", course.pk, **query).select(".questions tbody tr")
        return [" ".join(map(text_of, row.select(".label, .graders"))) for row in rows]

    assert listed(client_for(ann)) == ["Q2 You", "Q3 You", "Q4 You", "Q1 instructor"]
    assert listed(teacher, show="mine") == ["Q1 You"]
    set_role(course, ann, Role.STUDENT)
    assert listed(teacher) == ["Q1 You", "Q2 ", "Q3 ", "Q4 "]


def test_a_stale_page_changes_only_the_boxes_that_were_touched(teacher, course, exam):
    student = add_grader(course, "sam", Role.STUDENT).memberships.get()
    stale = page_of(teacher, "graders", course.pk).select_one("#assignments")
    first, second, *_ = (box["value"] for box in stale.select("[name=ticked]"))
    submit(teacher, stale, ticked=[first])
    submit(teacher, stale, ticked=[second])
    assert assigned() == [("Q1", "instructor"), ("Q2", "instructor")]
    fresh = page_of(teacher, "graders", course.pk).select_one("#assignments")
    submit(teacher, fresh, ticked=[second])
    question, grader = first.split("-")
    for wrong in (f"{question}-{student.pk}", f"{add_sized(course, 1).pk}-{grader}"):
        assert submit(teacher, stale, ticked=[wrong]).status_code == 422
    assert assigned() == [("Q2", "instructor")]


def test_local_accounts_are_added_and_removed_but_never_the_last_instructor(teacher, course):
    User.objects.create(username="ann")
    User.objects.create(username="lti:1", is_local=False)
    form = page_of(teacher, "graders", course.pk).select_one("#add-grader")
    steps = [
        ("nobody", "assistant", 422),
        ("lti:1", "assistant", 422),
        ("ann", "student", 422),
        ("ann", "assistant", 200),
        ("instructor", "none", 422),
        ("instructor", "assistant", 422),
        ("ann", "instructor", 200),
        ("instructor", "none", 200),
        ("instructor", "instructor", 404),
    ]
    for username, role, status in steps:
        assert submit(teacher, form, username=username, role=role).status_code == status
    assert list(course.memberships.values_list("user__username", "role")) == [("ann", "instructor")]


def test_an_lms_keeps_its_roles_and_titles(db):
    User.objects.create(username="ann")
    with FakeMoodle() as lms:
        school = School(lms, api=False)
    teacher, exam = school.teacher, add_sized(school.ours, 1).assessment
    exam.is_pulled = True
    exam.save()
    page = html(teacher.get(school.url("graders")))
    assert "Tess Teacher" in text_of(page.main) and not page.select("#add-grader")
    assert "Rename" not in school.home()
    form = {"username": "ann", "role": "assistant", "title": "New"}
    for route in (["set-grader"], ["rename-course"], ["rename-assessment", exam.pk]):
        assert "from the LMS" in teacher.post(school.url(*route), form, headers=HTMX).text


def test_a_course_and_an_assessment_are_renamed(teacher, course, exam):
    for route in (["rename-course", course.pk], ["rename-assessment", course.pk, exam.pk]):
        form = page_of(teacher, *route).select_one("main form")
        assert submit(teacher, form, title=" ").status_code == 422
        submit(teacher, form, title=f"<b>{route[0]}")
    titles = page_of(teacher, "course", course.pk).select("main h1, main h2")
    assert list(map(text_of, titles)) == ["<b>rename-course", "<b>rename-assessment"]


def test_the_course_page_flags_changes_since_release_in_a_fixed_number_of_queries(
    teacher, instructor, course
):
    question, graders = add_sized(course, 2), [course.memberships.get().pk]
    exam = question.assessment

    def release_then_change(count):
        split_evenly(exam, graders)
        for one in exam.questions.all():
            mark_answers(instructor, one, one.answers.values_list("pk", flat=True), Decimal(1))
        release = exam.releases.create(previewed_by=instructor)
        totals = totals_of(exam, results := results_of(exam))
        for result in results:
            try:
                grade = totals.added_up(result)
            except Incomplete:  # a late joiner, without the first question
                continue
            person = course.people.get_or_create(subject=result.student.key, role=Role.STUDENT)[0]
            result.student.people.add(person)
            release.deliveries.create(
                student=result.student,
                person=person,
                marks=result.marks,
                total=grade.total,
                out_of=totals.out_of,
                working=grade.working,
                state=DeliveryState.DELIVERED,
                delivered_at=timezone.now(),
            )
        assert "have changed" not in text_of(page_of(teacher, "course", course.pk))
        mark_answers(instructor, question, [a.pk for a in question.answers.all()[:count]], 2)
        with CaptureQueriesContext(connection) as queries:
            page = page_of(teacher, "course", course.pk)
            page_of(teacher, "graders", course.pk)
        assert f"comments of {count} student" in text_of(page)
        assert page.select_one(f'[href="{reverse("grade-assessment", args=[course.pk, exam.pk])}"]')
        return len(queries)

    few = release_then_change(1)
    for size in (9, 12, 15):
        add_sized(course, size, exam)
        graders.append(add_grader(course, f"grader{size}").memberships.get().pk)
    assert release_then_change(2) == few
