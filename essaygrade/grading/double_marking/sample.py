"""Drawing answers to be marked again, and who has still to mark which."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import product

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Membership, User
from essaygrade.courses.notices import tell
from essaygrade.grading.decisions.actions import lock
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.decisions.scope import Scopes
from essaygrade.grading.models import How, Mark, SecondMark
from essaygrade.grading.team.graders import graders_of
from essaygrade.grading.team.shares import Sight


def judged_marks(question: Question) -> QuerySet[Mark]:
    """The marks that a grader here gave with the answer before them. Blanks would only flatter."""
    marks = standing_marks().filter(answer__question=question, was_shown=True)
    return marks.exclude(how=How.IMPORTED).exclude(answer__text="", answer__is_readable=True)


@transaction.atomic
def ask_for_second_marks(
    actor: User, question: Question, size: int, grader_ids: Collection[int]
) -> int:
    """Draw up to `size` answers, and give each to one of these graders who has never marked it."""
    lock(question)
    active = graders_of(question.assessment.course).filter(user__is_active=True)
    graders = list(active.filter(pk__in=grader_ids))
    if not graders:
        raise Refused(_("Tick who is to give the second marks."))
    # Those that nobody can do any more go back among the rest.
    doable = [one.pk for member in active for one in waiting_for(member, question)]
    _unmarked(question).exclude(pk__in=doable).delete()

    markers = defaultdict(set)
    for answer, user in Mark.objects.filter(answer__question=question).values_list(
        "answer", "marked_by"
    ):
        markers[answer].add(user)
    undrawn = judged_marks(question).filter(answer__second_mark=None)
    pool, sight = list(undrawn.values_list("answer", "answer__student")), Sight(question, graders)
    random.SystemRandom().shuffle(pool)
    loads: Counter[Membership] = Counter()
    drawn: list[SecondMark] = []
    for answer, student in pool:
        able = [
            one for one in graders if one.user_id not in markers[answer] and sight.has(one, student)
        ]
        if able and len(drawn) < size:
            grader = min(able, key=loads.__getitem__)
            loads[grader] += 1
            drawn.append(SecondMark(answer_id=answer, grader=grader.user))
    if not drawn:
        raise Refused(
            _("No answer is left that these graders may see and that someone else marked.")
        )
    SecondMark.objects.bulk_create(drawn)
    _tell([one.user for one in loads if one.user != actor], question)
    return len(drawn)


@transaction.atomic
def withdraw_waiting(question: Question) -> None:
    lock(question)
    _unmarked(question).delete()


def asked_of(member: Membership, question: Question) -> QuerySet[SecondMark]:
    """Theirs to give or given, of the students whom they may see now."""
    scope = Scopes.of(member).within(question.assessment_id)
    return SecondMark.objects.filter(
        scope.condition("answer__"), grader=member.user, answer__question=question
    )


def waiting_for(member: Membership, question: Question) -> QuerySet[SecondMark]:
    """Not those whose first mark has gone, or which the grader has since marked themselves."""
    first = standing_marks().filter(answer=OuterRef("answer"))
    own = Mark.objects.filter(answer=OuterRef("answer"), marked_by=member.user)
    return asked_of(member, question).filter(Exists(first), ~Exists(own), points=None)


def waiting_by_question(member: Membership) -> dict[Question, int]:
    questions = Question.objects.filter(
        assessment__course=member.course_id,
        pk__in=SecondMark.objects.filter(grader=member.user, points=None).values(
            "answer__question"
        ),
    )
    counts = {
        one: waiting_for(member, one).count() for one in questions.select_related("assessment")
    }
    return {question: count for question, count in counts.items() if count}


def waiting_by_grader(
    graders: Collection[Membership], questions: Collection[Question]
) -> Counter[Membership]:
    unmarked = SecondMark.objects.filter(answer__question__in=questions, points=None).order_by()
    asked = set(unmarked.values_list("grader", "answer__question"))
    counts: Counter[Membership] = Counter()
    for grader, question in product(graders, questions):
        if (grader.user_id, question.pk) in asked:
            counts[grader] += waiting_for(grader, question).count()
    return +counts


def _unmarked(question: Question) -> QuerySet[SecondMark]:
    return SecondMark.objects.filter(answer__question=question, points=None)


def _tell(graders: list[User], question: Question) -> None:
    assessment = question.assessment

    def wording() -> tuple[str, str]:
        text = _(
            "In %(course)s, you are asked to mark a sample of the answers to “%(assessment)s”."
        )
        return _("Answers are waiting for your second mark"), text % {
            "course": assessment.course,
            "assessment": assessment,
        }

    tell(graders, wording, reverse("mark-again", args=[assessment.course_id, question.pk]))
