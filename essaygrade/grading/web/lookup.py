"""Finding what a route names within a course, and what every page about a question shows."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from essaygrade.analysis.api import current_analysis
from essaygrade.analysis.models import Analysis
from essaygrade.answers.models import Answer, Assessment, Question
from essaygrade.answers.records import Kind
from essaygrade.core.errors import Refused
from essaygrade.core.forms import posted
from essaygrade.courses.models import Membership
from essaygrade.grading.decisions.conflicts import Conflict, Seen, unless_changed
from essaygrade.grading.decisions.inventory import inventory_of, take_inventory
from essaygrade.grading.decisions.redo import next_to_undo_and_redo
from essaygrade.grading.decisions.rubric import live_arguments
from essaygrade.grading.decisions.scope import Scopes, answers_in_scope, current_in_scope, scope_of
from essaygrade.grading.learning.answer_job import unread_of
from essaygrade.grading.models import Argument, Assignment
from essaygrade.grading.team.graders import graders_of
from essaygrade.grading.team.progress import progress_of
from essaygrade.grading.web.forms import SeenForm
from essaygrade.grading.web.mentions import mention_of


def find_assessment(member: Membership, assessment_id: int) -> Assessment:
    """The assessment, for a page about its whole class. A limited assistant is refused."""
    assessment = get_object_or_404(member.course.assessments, pk=assessment_id)
    if Scopes.of(member).within(assessment.pk).is_limited:
        raise PermissionDenied(
            _("This page is about the whole class, and you see only your own students.")
        )
    return assessment


def find_question(member: Membership, question_id: int) -> Question:
    """The question, carrying the member's scope."""
    questions = Question.objects.select_related("assessment__course")
    question = get_object_or_404(questions, pk=question_id, assessment__course=member.course)
    if scope_of(Scopes.of(member).applied_to(question)).is_waiting:
        raise Refused(_("You cannot open this question until an instructor allows it."))
    return question


def find_answer(question: Question, answer_id: int, *, current: bool = False) -> Answer:
    """An answer with its author. Outside the question's scope, it does not exist."""
    answers = current_in_scope(question) if current else answers_in_scope(question)
    return get_object_or_404(answers.select_related("student"), pk=answer_id)


def find_short(member: Membership, question_id: int) -> Question:
    question = find_question(member, question_id)
    if question.is_essay:
        raise Http404
    return question


def find_analysed(
    member: Membership, question_id: int, kind: Kind | None = None
) -> tuple[Question, Analysis]:
    question = find_question(member, question_id)
    if kind not in (None, question.kind):
        raise Http404
    analysis = current_analysis(question)
    if analysis is None:
        raise Refused(_("This question has not been analysed yet."))
    return question, analysis


def find_argument(question: Question, argument_id: int) -> Argument:
    argument = get_object_or_404(live_arguments(question), pk=argument_id)
    argument.question = question
    return argument


def page_context(
    member: Membership, question: Question, *, is_update: bool = False
) -> dict[str, Any]:
    """What every page about a question shows.

    Call it before reading any decision, so that the page never claims to have seen more.
    `is_update` is for a part of a page that does not show the analysis's job.
    """
    seen = take_inventory(question).revision
    undoable, redoable = next_to_undo_and_redo(member.user, question)
    return {
        "seen": seen,
        "tab": secrets.token_hex(8),
        "member": member,
        "course": member.course,
        "question": question,
        "scope": scope_of(question),
        "progress": progress_of([question], with_jobs=not is_update)[0],
        "undoable": undoable,
        "redoable": redoable,
        # Templates call these, so an update of part of a page does not pay for them.
        "next_question": lambda: _next_question(member, question),
        "still_unread": lambda: unread_of(question),
        "assigned": lambda: _assigned(member, question),
    }


@contextmanager
def guarded(request: HttpRequest, question: Question) -> Iterator[None]:
    """Raise `Conflict` if the block overwrites what the page had not seen.

    It goes around every write that a page asks for.
    """
    form = posted(request, SeenForm)
    if form["seen"] is None:
        yield
        return
    revision = max(form["seen"], form["overrule"] or 0)
    try:
        with unless_changed(question, Seen(revision, form["tab"] or "-", form["most"])):
            yield
    except Conflict as conflict:
        if conflict.answer_id:
            mention = mention_of(request, question, [find_answer(question, conflict.answer_id)])
            conflict.args = (f"{conflict} {mention}",)
        raise


def _next_question(member: Membership, question: Question) -> Question | None:
    """Questions that are assigned only to others are passed over."""
    later = question.assessment.questions.filter(pk__gt=question.pk)
    assignments = _assignments(member)
    own = assignments.filter(grader=member).values("question")
    return later.filter(Q(pk__in=own) | ~Q(pk__in=assignments.values("question"))).first()


def _assigned(member: Membership, question: Question) -> list[Assignment]:
    if not inventory_of(question).has_assignments:
        return []
    return list(_assignments(member).filter(question=question))


def _assignments(member: Membership) -> QuerySet[Assignment]:
    assignments = Assignment.objects.filter(grader__in=graders_of(member.course))
    return assignments.select_related("grader__user")
