"""What the release page says of the marks, and releasing those that change afterwards."""

from decimal import Decimal

from bs4 import BeautifulSoup

from essaygrade.answers.records import Kind
from essaygrade.courses.models import User
from essaygrade.grading.audit.drawing import draw_next, record_reading
from essaygrade.grading.decisions.actions import acting
from essaygrade.grading.decisions.comments import add_comment
from essaygrade.grading.decisions.marks import (
    accept_predictions,
    confirm_seen,
    mark_answers,
    mark_group,
)
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.questions import apply_settings
from essaygrade.grading.decisions.undo import undo
from essaygrade.grading.essays.arguments import create_argument, update_argument
from essaygrade.grading.essays.marks import mark_by_arguments
from essaygrade.grading.models import ActionKind
from essaygrade.grading.release.changes import awaiting_rerelease
from essaygrade.grading.short_answers.rubric_items import create_item, update_item
from tests.support.clients.pages import text_of
from tests.support.clients.school import ReleasePage, answers_of


class Pulled:
    def __init__(self, school, kind):
        self.people = school.ada, school.ben, school.cy
        self.lms = school.lms.add_assignment(school.course, maximum=10)
        for person in self.people:
            school.submit(self.lms, person, "Water leaves the cell. It shrinks.")
        self.ours = school.pull("Essay")
        self.grader = User.objects.get(display_name="Tess Teacher")
        self.question = self.ours.questions.get()
        with acting(self.grader, self.question, ActionKind.CHANGE_QUESTION) as action:
            apply_settings(action, kind=kind)
        answers = answers_of(self.ours)
        self.answers = [answers.get(student__people__subject=one.sub).pk for one in self.people]

    def grades(self):
        return [self.lms.gradebook[person].value for person in self.people]

    def feedback(self, person):
        return BeautifulSoup(self.lms.gradebook[person].feedback, "html.parser").get_text()


def origins(release):
    return [text_of(one) for one in release.page.select("#origins dd")]


def look_over(work):
    with acting(work.grader, work.question, ActionKind.LOOK_OVER) as action:
        confirm_seen(action, work.answers)


def marked_three_ways(moodle, is_seen=True):
    """By hand and as a group, both with a rubric item, and by accepting a prediction."""
    work = Pulled(moodle, Kind.SHORT)
    grader, question, (ada, ben, cy) = work.grader, work.question, work.answers
    item = create_item(grader, question, "Osmosis", Decimal(4), "You named the process.")
    mark_answers(grader, question, [ada], None, items=[item.pk])
    mark_group(grader, question, [ben], (), None, items=[item.pk])
    accept_predictions(grader, question, {cy: Decimal(10)})
    if is_seen:
        look_over(work)
    return work, item


def test_before_any_release_one_query_says_that_nothing_is_flagged(
    moodle, django_assert_num_queries
):
    work, _ = marked_three_ways(moodle)
    with django_assert_num_queries(1):
        assert awaiting_rerelease(work.ours) == 0


def test_the_page_says_how_the_marks_were_given_and_what_the_audit_found(moodle):
    work, _ = marked_three_ways(moodle, is_seen=False)
    for page in (ReleasePage(moodle, work.ours), moodle.preview(work.ours)):
        assert origins(page) == ["1", "0", "2"]
        assert "2 answers were marked without being seen" in page.text
        assert page.page.select_one("#trust a")["href"] == moodle.url("audit", work.ours.pk)
    draw = draw_next(work.grader, work.ours)
    record_reading(work.grader, draw, draw.points)
    assert "Read in the audit: 1. Found wrong: 0. Of the 2 marks" in page.send().text


def test_a_rubric_items_points_and_comment_are_released(moodle):
    work, _ = marked_three_ways(moodle)
    released = moodle.release(work.ours)
    assert not released.page.select("#rerelease")
    assert work.grades() == [4, 4, 10]
    assert "You named the process. (+4)" in work.feedback(moodle.ben)


def test_new_points_for_a_rubric_item_are_flagged_and_released_again(moodle):
    work, item = marked_three_ways(moodle)
    moodle.release(work.ours)
    update_item(work.grader, item, item.name, Decimal(6), item.comment)
    flagged = ReleasePage(moodle, work.ours).text
    assert "comments of 2 students have changed since they were released" in flagged
    assert "You named the process. (+4)" in moodle.seen_by(moodle.ben)
    preview = moodle.preview(work.ours)
    assert [preview.state(one) for one in work.people] == ["Ready", "Ready", "Already released"]
    assert awaiting_rerelease(work.ours) == 2

    assert not preview.send().page.select("#rerelease")
    assert work.grades() == [6, 6, 10]
    assert [work.lms.writes[person] for person in work.people] == [2, 2, 1]
    assert "You named the process. (+6)" in moodle.seen_by(moodle.ben)


def test_so_are_new_points_for_an_argument_and_a_new_passage_comment(moodle):
    work = Pulled(moodle, Kind.ESSAY)
    grader, question, (ada, ben, cy) = work.grader, work.question, work.answers
    argument = create_argument(
        grader, question, "Loss", Decimal(3), confirmed=[Passage(ada, 0, 22)]
    )
    mark_by_arguments(grader, question)
    look_over(work)
    mark_answers(grader, question, [ben, cy], Decimal(1))
    moodle.release(work.ours)

    update_argument(grader, argument, "Loss", Decimal(5))
    assert awaiting_rerelease(work.ours) == 1
    undo(grader, question)
    assert awaiting_rerelease(work.ours) == 0

    update_argument(grader, argument, "Loss", Decimal(5))
    add_comment(grader, question, Passage(ben, 23, 34), "Say why.")
    assert awaiting_rerelease(work.ours) == 2
    preview = moodle.preview(work.ours)
    assert [preview.state(one) for one in work.people] == ["Ready", "Ready", "Already released"]
    preview.send()
    assert (work.grades(), awaiting_rerelease(work.ours)) == ([5, 1, 1], 0)
    assert "Say why.: “It shrinks.”" in work.feedback(moodle.ben)
    assert "Say why." in moodle.seen_by(moodle.ben)


def test_a_resubmission_is_flagged_and_asking_again_loads_no_answers(
    moodle, django_assert_max_num_queries
):
    work = Pulled(moodle, Kind.SHORT)
    mark_answers(work.grader, work.question, work.answers, Decimal(1))
    moodle.release(work.ours)
    with django_assert_max_num_queries(10):
        assert awaiting_rerelease(work.ours) == 0

    moodle.submit(work.lms, moodle.ada, "It swells.")
    moodle.pull("Essay")
    moodle.take_resubmissions(work.ours)
    assert awaiting_rerelease(work.ours) == 1
