"""Splitting one question among graders, by share or by group."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

from django.db import transaction
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Membership
from essaygrade.grading.decisions.actions import lock
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.lms_record import record_of
from essaygrade.grading.models import Assignment
from essaygrade.grading.team.graders import graders_of
from essaygrade.grading.team.shares import Sight, lot, shares_in


@transaction.atomic
def split_by_share(question: Question, parts: Mapping[int, int]) -> None:
    """Deal the ungraded answers in proportion to `parts`, which are by membership.

    What one of these graders has marked stays theirs, so a new split divides only what is left.
    """
    lock(question)
    shares = [
        Assignment(question=question, grader=one, parts=parts[one.pk])
        for one in _chosen(question, [pk for pk in parts if parts[pk]])
    ]
    _replace(question, shares)
    link = Assignment.students.through
    dealt = _dealt(question, shares).items()
    link.objects.bulk_create(link(assignment=one, student_id=student) for student, one in dealt)
    _assign_the_rest(question)


@transaction.atomic
def split_by_group(question: Question, grader_ids: Mapping[str, int]) -> None:
    """Give each group or section, by name, to a grader."""
    lock(question)
    if not grader_ids.keys() <= groups_in(question).keys():
        raise Refused(_("The groups have changed. Reload the page."))
    shares = [
        Assignment(
            question=question,
            grader=one,
            parts=1,
            groups=sorted(name for name, pk in grader_ids.items() if pk == one.pk),
        )
        for one in _chosen(question, set(grader_ids.values()))
    ]
    _replace(question, shares)
    _assign_the_rest(question)


@transaction.atomic
def end_split(question: Question) -> None:
    """Its graders stay assigned, to all of it."""
    lock(question)
    Assignment.students.through.objects.filter(assignment__question=question).delete()
    question.assignments.update(parts=None, groups=[])


def groups_in(question: Question) -> dict[str, set[int]]:
    """By name, each group's students who have answered the question."""
    groups, members = record_of(question.assessment).groups(), defaultdict(set)
    for student in question.current_answers().order_by().values_list("student", flat=True):
        for name in groups.get(student, ()):
            members[name].add(student)
    return dict(sorted(members.items()))


def _chosen(question: Question, grader_ids: Collection[int]) -> list[Membership]:
    if not grader_ids:
        raise Refused(_("Give at least one grader a share."))
    active = graders_of(question.assessment.course).filter(user__is_active=True)
    chosen = list(active.filter(pk__in=grader_ids))
    if len(chosen) < len(grader_ids):
        raise Refused(_("A question or a grader here has been removed. Reload the page."))
    return chosen


def _replace(question: Question, shares: list[Assignment]) -> None:
    question.assignments.all().delete()
    Assignment.objects.bulk_create(shares)


def _assign_the_rest(question: Question) -> None:
    """An instructor who is left with students is shown the question as theirs."""
    for grader in shares_in(question) or ():
        Assignment.objects.get_or_create(question=question, grader=grader)


def _dealt(question: Question, shares: list[Assignment]) -> dict[int, Assignment]:
    """By student, so that all their attempts and any resubmission go to one grader."""
    sight = Sight(question, [one.grader for one in shares])
    marks = standing_marks().filter(answer__question=question).order_by()
    markers = dict(marks.values_list("answer", "marked_by"))
    answers = defaultdict(list)
    for pk, student in question.current_answers().order_by().values_list("pk", "student"):
        answers[student].append(pk)
    able = {
        student: [one for one in shares if sight.has(one.grader, student)] for student in answers
    }
    dealt = {}
    # Marked answers are counted apart, so that they take nobody's part of the work that is left.
    loads: Counter[tuple[int, bool]] = Counter()
    # Those whom fewest may see go first, while it can still be made up for.
    for student in sorted(answers, key=lambda one: (len(able[one]), lot(question.pk, one))):
        left = sum(pk not in markers for pk in answers[student])
        marker = None if left else markers[answers[student][-1]]
        own = [one for one in able[student] if one.grader.user_id == marker]
        turns = {
            one: (loads[one.pk, not left] + 0.5) / (one.parts or 1) for one in own or able[student]
        }
        if turns:
            dealt[student] = min(turns, key=turns.__getitem__)
            loads[dealt[student].pk, not left] += left or 1
    return dealt
