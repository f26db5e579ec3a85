import json
from dataclasses import replace
from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from essaygrade.analysis.api import current_analysis
from essaygrade.analysis.stored import sentences_of
from essaygrade.courses.api import create_course, set_role
from essaygrade.courses.models import Course, Role
from essaygrade.grading.decisions.marks import mark_answers, marks_by_answer
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.questions import change_options
from essaygrade.grading.decisions.rubric import live_arguments, live_items, outline
from essaygrade.grading.decisions.undo import undo
from essaygrade.grading.essays.arguments import create_argument, decide
from essaygrade.grading.essays.marks import mark_essay
from essaygrade.grading.learning.suggestions import sentence_learner_of
from essaygrade.grading.models import Evidence, Example
from essaygrade.grading.next_year.starting import prepare_assessment
from essaygrade.grading.rubric_copy.files import rubric_of
from essaygrade.grading.short_answers.rubric_items import create_item
from tests.support.clients.criteria import CriteriaPage, rate
from tests.support.clients.pages import HTMX, html, question_url, run_queued_jobs, text_of
from tests.support.clients.school import School
from tests.support.clients.tabs import Tab
from tests.support.lms.moodle import FakeMoodle
from tests.support.samples.questions import add_question

FORM = "#copy-preview"


@pytest.fixture
def source(instructor):
    question = add_question(
        create_course("Last term", instructor),
        answers={"old": "My grandmother coughs all day."},
        references=["Cars pollute ||| and are loud.", "Trade suffers."],
    )
    passages = [Passage(question.answers.get().pk, 0, 30)]
    harms = create_argument(instructor, question, "Harms", Decimal(0), counts_at_most=1)
    create_argument(instructor, question, "Rude", Decimal(-1), comment="Be polite.", colour=7)
    create_argument(
        instructor,
        question,
        "Health",
        Decimal(2),
        passages,
        confirmed=passages,
        description="Exhaust fumes pollute the air and harm lungs.",
        parent_id=harms.pk,
    )
    create_argument(instructor, question, "Shops lose customers", Decimal(1), parent_id=harms.pk)
    change_options(instructor, question, floor=Decimal(1), cap=Decimal(4))
    return question


def with_file(teacher, question, content):
    tab, file = Tab(teacher, "copy-rubric", question), SimpleUploadedFile("r.json", content)
    tab.page = html(tab.post(question_url("preview-rubric-file", question), file=file))
    return tab


def rubric(question):
    question.refresh_from_db()
    return rubric_of(question)


def test_a_rubric_is_copied_whole_without_students_work_and_undone_at_once(
    teacher, instructor, course, source
):
    target = add_question(course)
    before = rubric(target)
    tab = Tab(teacher, "copy-rubric", target)
    assert "Cars pollute ||| and are loud." in text_of(tab.page)
    assert "grandmother" not in str(tab.page)
    assert tab.submit(FORM).status_code == 200
    assert rubric(target) == rubric(source) and len(rubric(target).entries) == 4
    for model in (Evidence, Example):
        assert not model.objects.filter(argument__question=target).exists()
    assert "has all of that already" in tab.submit(FORM).text

    assert undo(instructor, target)[1] == 0
    assert rubric(target) == before


def test_a_copied_argument_finds_its_matches_by_description_or_name(teacher, essay, source):
    Tab(teacher, "copy-rubric", essay, source=source.pk).submit(FORM)
    run_queued_jobs()
    analysis, arguments = current_analysis(essay), {one.name: one for one in outline(essay)}
    sentence_learner_of(analysis).matches(essay, list(arguments.values()))
    run_queued_jobs()
    matches = sentence_learner_of(analysis).matches(essay, list(arguments.values()))
    scores = {pk: match.scores for pk, match in matches.of.items()}
    for name, word in (("Health", "lung"), ("Shops lose customers", "customers")):
        best = scores[arguments[name].pk].argsort()[-3:]
        assert all(word in sentences_of(analysis).text(row) for row in best)


def test_points_are_scaled_or_kept_and_names_already_there_stay(
    teacher, instructor, course, source
):
    target = add_question(course, max_points=10, references=["Trade suffers."])
    harms = create_argument(instructor, target, "harms", Decimal(3), counts_at_most=2)
    tab = Tab(teacher, "copy-rubric", target)
    assert "Harms Any 1 of these Already here" in text_of(tab.page)
    landing = teacher.get(tab.submit(FORM, summing="on")["HX-Redirect"])
    assert "kept unchanged: Harms" in landing.text
    assert [(one.points, one.parent) for one in outline(target)] == [
        (3, None),
        (4, harms),
        (2, harms),
        (-2, None),
    ]
    copied = rubric(target)
    assert (copied.floor, copied.cap, copied.entries[0].counts_at_most) == (2, 8, 2)
    assert copied.references == ["Trade suffers.", "Cars pollute ||| and are loud."]

    undo(instructor, target)
    tab.submit(FORM, scale="false", references=[])
    assert [one.points for one in outline(target)] == [3, 2, 1, -1]
    assert (rubric(target).cap, target.references) == (None, ["Trade suffers."])

    small = add_question(course, max_points=1)
    tab = Tab(teacher, "copy-rubric", small, source=source.pk)
    assert tab.page.select_one("[name=scale][value=false]").has_attr("disabled")
    assert "“Health” is worth more" in tab.submit(FORM, scale="false").text
    assert not live_arguments(small).exists()


def test_scaled_thirds_still_reach_the_whole(teacher, instructor, course):
    old, new = (add_question(course, "short", max_points=most) for most in (3, 10))
    for name in "abc":
        create_item(instructor, old, name, Decimal(-1), f"No {name}.")
    change_options(instructor, old, starts_from_full=True)
    Tab(teacher, "copy-rubric", new).submit(FORM)
    items, answer = list(live_items(new)), new.answers.first()
    assert [(one.points, one.comment) for one in items][0] == (Decimal("-3.33"), "No a.")
    for used, points in ((items[:1], Decimal("6.67")), (items, 0)):
        mark_answers(instructor, new, [answer.pk], None, items=[one.pk for one in used])
        assert marks_by_answer(new)[answer.pk].points == points


@pytest.mark.parametrize("by_file", [False, True])
def test_equal_work_gets_equal_marks_after_any_number_of_copies(
    teacher, instructor, course, by_file
):
    earlier = add_question(course, "short", max_points=15)
    for name, points in (("a", 1), ("b", 1), ("c", 1), ("all", 3)):
        create_item(instructor, earlier, name, Decimal(points))
    for most, expected in ((20, 4), (20, 4), (7, Decimal("1.4")), (150, 30)):
        question = add_question(course, "short", {"ada": "One", "ben": "Two"}, max_points=most)
        if by_file:
            saved = teacher.get(question_url("rubric-file", earlier)).content
            with_file(teacher, question, saved).submit(FORM)
        else:
            Tab(teacher, "copy-rubric", question, source=earlier.pk).submit(FORM)
        *small, large = live_items(question).values_list("pk", flat=True)
        for answer, used in zip(question.answers.all(), (small, [large]), strict=True):
            mark_answers(instructor, question, [answer.pk], None, items=used)
        assert [one.points for one in marks_by_answer(question).values()] == [expected] * 2
        earlier = question


def test_an_essays_arguments_levels_and_typed_points_are_copied_exactly(
    teacher, instructor, course
):
    earlier = add_question(course, max_points=3)
    create_argument(instructor, earlier, "Health", Decimal(1))
    CriteriaPage(teacher, earlier).add("Style", {"Weak": "0", "Good": "1"})
    CriteriaPage(teacher, earlier).add("Sources", "1")
    scaled = add_question(course, max_points=10)
    Tab(teacher, "copy-rubric", scaled, source=earlier.pk).submit(FORM)
    next_year = prepare_assessment(instructor, course, scaled.assessment, "Next").questions.get()
    assert rubric(next_year) == rubric(scaled)

    CriteriaPage(teacher, scaled).change("Good", description="Saved with the rounded points.")
    answer = scaled.answers.first()
    decide(instructor, scaled.arguments.get(), [Passage(answer.pk, 0, 3)], True)
    rate(teacher, answer, "Style", "Good")
    for typed, expected in ((0, Decimal("6.67")), (3.33, 10)):
        rate(teacher, answer, "Sources", typed)
        assert mark_essay(instructor, scaled, answer.pk, None).points == expected


def test_points_that_were_changed_in_a_file_outrank_the_exact_ones(teacher, course, source):
    saved = json.loads(teacher.get(question_url("rubric-file", source)).content)
    saved["entries"] = [{"name": "A", "points": 2, "exact": "3.33333333"}]
    target = add_question(course)
    with_file(teacher, target, json.dumps(saved).encode()).submit(FORM)
    assert target.arguments.get().worth == 2


def test_only_the_users_own_questions_of_this_kind_are_offered_closest_first(
    teacher, instructor, course, source
):
    target, url = add_question(course), "copy-rubric"
    other = add_question(course, text="Describe a cell.", references=["It is small."])
    add_question(course, "short", references=["Another kind."])
    add_question(course)

    def offered():
        links = Tab(teacher, url, target).page.select("a.source")
        return [int(link["href"].rpartition("=")[2]) for link in links]

    assert offered() == [source.pk, other.pk]
    set_role(source.assessment.course, instructor, Role.ASSISTANT)
    assert offered() == [other.pk]
    assert teacher.get(question_url(url, target), {"source": source.pk}).status_code == 404


def test_a_teacher_who_launches_this_terms_course_copies_from_last_terms(db):
    with FakeMoodle() as lms:
        school = School(lms, api=False)
        add_question(school.ours, references=["From last term."])
        this_term = lms.add_course("This term")
        this_term.roles[school.tess] = "teacher"
        colleague = lms.add_person("New Teacher", this_term, "teacher")
        newcomer, tess = school.launch(colleague, this_term), school.launch(school.tess, this_term)
    target = add_question(Course.objects.get(title="This term"))
    assert not Tab(newcomer, "copy-rubric", target).page.select("a.source")
    Tab(tess, "copy-rubric", target).submit(FORM)
    assert rubric(target).references == ["From last term."]


def test_a_file_carries_the_rubric_and_a_bad_one_is_explained(teacher, course, source):
    saved = teacher.get(question_url("rubric-file", source))
    assert saved["Content-Disposition"] == 'attachment; filename="exam-q1-rubric.json"'
    assert b"grandmother" not in saved.content
    target, good = add_question(course, text="Other words"), json.loads(saved.content)
    entry = {"name": "A", "points": 1.5}
    faults = [
        (b"\xff\x00PK", "not a rubric file"),
        (b"[" * 100_000, "not a rubric file"),
        (b" " * 500_001, "up to 500 kB"),
        ({"question": "\ud800"}, "not a rubric file"),
        ({"version": 2}, "another version"),
        ({"kind": "short"}, "for short answers"),
        ({"max_points": 0}, "at max_points."),
        ({"cap": float("nan")}, "at cap."),
        ({"references": "text"}, "at references."),
        ({"references": [["text"]]}, "at references[0]"),
        ({"entries": [None]}, "at entries[0]."),
        ({"entries": [entry | {"name": "\0"}]}, "at entries[0].name."),
        ({"entries": [entry | {"colour": 10}]}, "at entries[0].colour."),
        ({"entries": [entry | {"nested_in": "A"}]}, "at entries[0].nested_in."),
        ({"entries": [entry, entry | {"name": " a"}]}, "same name"),
        ({"entries": [entry | {"exact": "1e99"}]}, "at entries[0].exact."),
        ({"criteria": [{"name": "\0", "points": 1}]}, "at [0].name."),
    ]
    for fault, told in faults:
        content = json.dumps(good | fault).encode() if isinstance(fault, dict) else fault
        file = SimpleUploadedFile("r.json", content)
        url = question_url("preview-rubric-file", target)
        page = html(teacher.post(url, {"file": file}, headers=HTMX))
        assert told in text_of(page.select_one("[role=alert]")) and not page.form

    assert with_file(teacher, target, saved.content).submit(FORM).status_code == 200
    assert rubric(target) == replace(rubric(source), question="Other words")
