"""A page skips only the queries that would have found nothing."""

from essaygrade.answers.models import Question
from essaygrade.grading.decisions.actions import decision_revision
from essaygrade.grading.decisions.inventory import inventory_of, take_inventory, version_of
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.short_answers.moves import place_answers


def test_a_change_ends_the_inventory_that_the_question_carries(instructor, quiz):
    answer = quiz.answers.first().pk
    before = take_inventory(quiz)
    assert not inventory_of(quiz).has_placements
    place_answers(instructor, quiz, [answer], answer)
    assert inventory_of(quiz).has_placements
    assert version_of(quiz).revision == decision_revision(quiz.pk) > before.revision
    take_inventory(quiz)
    assert [name for name, has in inventory_of(quiz)._asdict().items() if has is True] == [
        "has_placements"
    ]


def test_the_version_is_the_questions_own_and_follows_its_answers(instructor, quiz, essay):
    before, answers = version_of(essay), list(quiz.answers.values_list("pk", flat=True))
    mark_answers(instructor, quiz, answers[:1], quiz.max_points)
    assert version_of(essay) == before
    assert version_of(quiz) == (decision_revision(quiz.pk), max(answers), len(answers))
    quiz.answers.filter(pk=min(answers)).update(is_current=False)
    assert take_inventory(quiz).answers == len(answers) - 1
    assert inventory_of(quiz).has_superseded
    assert version_of(Question(pk=essay.pk + quiz.pk)) == (0, 0, 0)
