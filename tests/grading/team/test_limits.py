"""An assistant whom the LMS limits to a section: doing the job, and what everyone is told."""

from decimal import Decimal

import pytest
from django.core.exceptions import PermissionDenied
from django.template import RequestContext, Template
from django.urls import reverse

from essaygrade.core.errors import Refused
from essaygrade.courses.api import set_role
from essaygrade.courses.models import Course, Event, LogEntry, Role
from essaygrade.grading.api import Passage, find_question, marks_by_answer, set_limit
from essaygrade.grading.decisions.marks import (
    accept_predictions,
    mark_answers,
    mark_group,
)
from essaygrade.grading.essays.arguments import create_argument
from essaygrade.grading.models import Limit, Reach
from essaygrade.privacy.erasing import erase_student
from essaygrade.privacy.preview import fingerprint
from essaygrade.privacy.records import student_data_by_course
from tests.support.clients import panel
from tests.support.clients.essay_grader import Grader
from tests.support.clients.pages import HTMX, html, question_url, submit, text_of
from tests.support.queries import queries_for


def front(client, course):
    return html(client.get(reverse("course", args=[course.pk])))


def marked(question):
    return {mark.answer.student.key: mark.points for mark in marks_by_answer(question).values()}


def seen_by(sections):
    sections.client.post(f"/courses/{sections.member.course_id}/names", {"names": "show"})
    page = sections.client.get(question_url("essays", sections.essay), follow=True)
    return {text_of(one) for one in html(page).select(".matrix tbody th a")}


def test_they_finish_their_share_by_groups_one_by_one_and_by_arguments(sections, course, teacher):
    client, quiz, essay = sections.client, sections.quiz, sections.essay
    assert "8 answers ungraded" in text_of(front(client, course))
    panel.mark(client, panel.group(client, quiz, "closer"), "zero")
    assert marked(quiz) == {"ben": 0, "cy": 0}
    served = panel.page(client, quiz, "guided").select_one(".served")
    assert "by your students has a mark" not in panel.mark(client, served, "full").text
    for question in (quiz, essay):
        address = client.post(question_url("next-original", question))["HX-Redirect"]
        client.post(f"{address}/mark", {"action": "full"}, headers=HTMX)
    done = html(client.get(question_url("grade", quiz), follow=True))
    assert text_of(done.select_one("[data-next]")).startswith(f"Grade {essay.label}")
    assert "4 of 4 marked" in panel.page(client, quiz, "guided").text
    assert not done.select("[href*=audit]")

    grader = Grader(client, essay)
    card = next(
        one for one in grader.open("question").select(".cluster") if "exhaust" in one.text.lower()
    )
    assert "2 students" in card.text
    submit(client, card.form, name="Air", points="3")
    grader.confirm_shown(essay.arguments.get().pk)
    assert grader.open("question").select(".cluster .tag")
    grader.post("mark-essays")
    last = grader.answer("cy")
    assert client.get(question_url("next-essay", essay)).url == question_url("essay", essay, last)
    grader.post("comment", last, passages=grader.passage("cy", "Penguins"), text="Why these?")
    assert "Why these?" in str(grader.open("essay", last).select_one("#essay-comments"))
    grader.post("mark-essay", last, action="save", points="1")
    assert [grader.post(name).status_code for name in ("undo", "redo")] == [200, 200]

    assert marked(quiz) == {"ada": 2, "ben": 0, "cy": 0, "dee": 2}
    assert marked(essay) == {"ada": 3, "ben": 3, "cy": 1, "dee": 5}
    page = front(client, course)
    assert "all marked" in page.text
    assert "only those students' answers" in page.select_one(".limited").text
    assert not page.select("[href*=audit]")
    assert "10 answers ungraded" in text_of(front(teacher, course))


def test_the_other_sections_marks_are_in_no_count_and_its_reader_holds_nobody_up(
    sections, instructor, teacher
):
    quiz, of = sections.quiz, sections.answer
    mark_answers(instructor, quiz, [of(quiz, name) for name in ("ada", "ben", "cy")], Decimal(0))
    mark_answers(instructor, quiz, [of(quiz, "zebra2")], Decimal(2))
    assert "different marks" in panel.page(teacher, quiz, "guided").text
    page = panel.page(sections.client, quiz, "guided").text
    assert "different marks" not in page
    assert "with your colleagues" not in page
    figures = panel.page(sections.client, quiz, "report").select_one(".figures")
    assert text_of(figures) == "Mean 0 / 2 Median 0 / 2 Marked 3 Ungraded 1"


def test_accepting_in_bulk_marks_only_their_own(sections, instructor):
    quiz, essay, client = sections.quiz, sections.essay, sections.client
    mark_answers(instructor, quiz, [sections.answer(quiz, "zebra2")], Decimal(0))
    accept_predictions(instructor, quiz, {sections.answer(quiz, "ben"): Decimal(0)})
    sheet = panel.page(client, quiz, "look-over")
    assert panel.confirm_sheet(client, sheet).status_code == 200
    assert marks_by_answer(quiz)[sections.answer(quiz, "ben")].was_shown
    assert {"zebra2", "ben"} <= marked(quiz).keys() <= {"zebra2", "ada", "ben", "cy"}

    grader = Grader(client, essay)
    grader.write("Air", "2", description="The air is polluted by exhaust, which harms lungs.")
    grader.offers()
    submit(client, grader.offers()[-1])
    assert {"ben"} <= marked(essay).keys() <= {"ada", "ben"}


def test_what_they_did_before_a_limit_cannot_be_undone_or_redone_for_others(sections):
    quiz, member, own = sections.quiz, sections.member, [sections.people["ben"]]
    twins = [sections.answer(quiz, name) for name in ("ben", "zebra2")]
    with pytest.raises(Refused):
        mark_group(member.user, quiz, twins, twins, Decimal(1))
    set_limit(member, None, Reach.EVERYONE)
    mark_group(member.user, quiz, twins, twins, Decimal(1))
    for name, stays in (("undo", {"ben": 1, "zebra2": 1}), ("redo", {})):
        set_limit(member, None, Reach.SOME, own)
        assert (
            "not one of yours" in sections.client.post(question_url(name, quiz), headers=HTMX).text
        )
        assert marked(quiz) == stays
        set_limit(member, None, Reach.EVERYONE)
        assert sections.client.post(question_url(name, quiz), headers=HTMX).status_code == 200


def test_a_change_to_the_rubric_sums_the_whole_class_anew(sections, instructor, teacher):
    made = [Passage(sections.answer(sections.essay, name), 0, 5) for name in ("ada", "zebra1")]
    air = create_argument(instructor, sections.essay, "Air", Decimal(1), confirmed=made)
    grader = Grader(sections.client, sections.essay)
    grader.post("mark-essays")
    assert marked(sections.essay) == {"ada": 1}
    Grader(teacher, sections.essay).post("mark-essays")
    grader.edit(air.pk, points="2")
    assert marked(sections.essay) == {"ada": 2, "zebra1": 2}
    grader.post("undo")
    assert marked(sections.essay) == {"ada": 1, "zebra1": 1}


def test_an_assessments_limit_replaces_the_courses_and_no_instructor_has_one(sections, course):
    member, own = sections.member, {"Ada", "Ben", "Cy", "Dee"}
    set_limit(member, course.assessments.create(title="Week 2"), Reach.EVERYONE)
    assert seen_by(sections) == own
    set_limit(member, sections.assessment, Reach.SOME, [sections.people["zebra1"]])
    assert seen_by(sections) == {"Zebra1"}
    course.students.get(key="zebra2").people.add(sections.people["zebra1"])
    assert seen_by(sections) == {"Zebra1", "Zebra2"}

    set_limit(member, sections.assessment, Reach.SOME)
    assert seen_by(sections) == set()
    assert "no answer here is known" in front(sections.client, course).text
    for name in ("question", "guided", "search", "report", "flags", "originals"):
        assert sections.client.get(question_url(name, sections.quiz)).status_code == 200
    assert sections.client.get(question_url("question", sections.essay)).status_code == 200

    set_role(course, member.user, Role.INSTRUCTOR)
    assert len(seen_by(sections)) == 9


def test_where_the_lms_does_not_say_they_see_nobody_until_they_are_allowed(
    sections, course, teacher
):
    def sights():
        return html(teacher.get(reverse("graders", args=[course.pk]))).select(".sights")[1]

    assert "4 students" in sights().summary.text
    assert "Ada, Ben, Cy, Dee" in sights().text
    assert LogEntry.objects.filter(event=Event.NAMES_LISTED).exists()
    assert not front(teacher, course).select("#waiting-assistants")

    set_limit(sections.member, sections.assessment, Reach.UNKNOWN, [sections.people["ada"]])
    assert "In Week 1: Nobody's yet." in text_of(sights())
    assert "Tia is waiting" in front(teacher, course).select_one("#waiting-assistants").text
    page = front(sections.client, course)
    assert "Ask an instructor" in page.text
    assert not page.select(".questions a")
    assert seen_by(sections) == set()
    form = sights().form
    assert submit(sections.client, form, allow="true").status_code == 403

    submit(teacher, form, allow="true")
    set_limit(sections.member, sections.assessment, Reach.UNKNOWN)
    assert len(seen_by(sections)) == 9
    assert not front(teacher, course).select("#waiting-assistants")
    submit(teacher, sights().form)
    assert seen_by(sections) == set()

    # A page from before the LMS spoke cannot overrule it.
    set_limit(sections.member, sections.assessment, Reach.SOME, [sections.people["ada"]])
    assert submit(teacher, form, allow="true").status_code == 422
    assert seen_by(sections) == {"Ada"}


def test_a_page_that_ignores_the_limit_fails_rather_than_shows_an_answer(sections):
    request = sections.client.get(question_url("question", sections.quiz)).wsgi_request
    question = find_question(sections.member, sections.quiz.pk)
    for tag in ("author answer", "written answer.text answer.pk"):
        page = Template(f"{{% for answer in question.answers.all %}}{{% {tag} %}}{{% endfor %}}")
        with pytest.raises(PermissionDenied):
            page.render(RequestContext(request, {"question": question}))


def test_a_limit_costs_a_page_at_most_two_queries(sections):
    urls = [question_url("question", one) for one in (sections.quiz, sections.essay)]
    limited = [queries_for(sections.client, url) for url in urls]
    sections.member.limits.all().delete()
    for url, count in zip(urls, limited, strict=True):
        assert count <= queries_for(sections.client, url) + 2


def test_an_erased_student_leaves_the_limit_and_an_empty_one_shows_nobody(sections, course):
    set_limit(sections.member, None, Reach.SOME, [sections.people["ada"]])
    tokens, courses = [f"person-{sections.people['ada'].pk}"], Course.objects.all()
    erase_student(None, tokens, courses, fingerprint(student_data_by_course(tokens, courses)))
    assert not Limit.people.through.objects.exists()
    assert "0 of 0 marked" in panel.page(sections.client, sections.quiz, "originals").text
    set_role(course, sections.member.user, None)
    assert not Limit.objects.exists()
