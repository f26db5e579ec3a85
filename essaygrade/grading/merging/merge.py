"""Merging two questions. Answers keep their IDs, so every decision on them stays where it is."""

from django.db import transaction
from django.db.models import F

from essaygrade.analysis.api import request_analysis
from essaygrade.answers.api import absorb_question, lock_assessment, withdraw_answers
from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Course, User
from essaygrade.grading.decisions.actions import acting, edit, lock
from essaygrade.grading.decisions.questions import apply_settings, scale_criteria
from essaygrade.grading.learning.precedents import follow_merge
from essaygrade.grading.merging.plan import EntryFate, Plan
from essaygrade.grading.models import (
    Action,
    ActionKind,
    Argument,
    Assignment,
    Evidence,
    Example,
    Mark,
    Rating,
    RubricItem,
)


@transaction.atomic
def merge_questions(actor: User, kept: Question, absorbed: Question) -> None:
    """Move all that `absorbed` has into `kept` and remove it, or raise Refused with the reason.

    Its marks keep their share of the maximum. This cannot be undone.
    """
    # Sharing for research takes the course's lock.
    list(Course.objects.select_for_update(no_key=True).filter(pk=kept.assessment.course_id))
    lock_assessment(kept.assessment)
    lock(kept)
    lock(absorbed)
    plan = Plan(kept, absorbed)
    if plan.obstacle:
        raise Refused(plan.obstacle)
    fates = plan.fates

    withdraw_answers(plan.blanks)
    _move_history(kept, absorbed)
    _change_scale(plan)
    follow_merge(kept, absorbed)
    for one in absorbed.assignments.all():
        Assignment.objects.get_or_create(question=kept, grader_id=one.grader_id)
    with acting(actor, kept, ActionKind.CHANGE_QUESTION) as action:
        action.details["name"] = f"{absorbed.label} → {kept.label}"
        _join_twins(absorbed, fates)
        _move_rubric(action, plan, fates)
        _move_criteria(action, plan)
        absorb_question(kept, absorbed)
        text = kept.text or absorbed.text
        apply_settings(action, text=text, references=plan.references, note=plan.note)
    Action.objects.filter(pk=action.pk).update(can_be_undone=False)
    request_analysis(kept, afresh=True)


def _move_history(kept: Question, absorbed: Question) -> None:
    """Marks and other decisions can still be undone.

    Earlier settings cannot, nor changes to the absorbed rubric: they were meant for one question.
    """
    absorbed.actions.filter(edits__isnull=False).update(can_be_undone=False)
    kept.actions.filter(edits__model=Question._meta.label).update(can_be_undone=False)
    absorbed.actions.update(question=kept)


def _change_scale(plan: Plan) -> None:
    """Restate each mark's scale in the kept question's, so that summing anew scales its points.

    Earlier marks too, since an undo can bring them back.
    """
    marks, level = Mark.objects.filter(answer__question=plan.absorbed), plan.kept.scale / plan.ratio
    if level != plan.absorbed.scale:
        marks.update(scale=F("scale") / plan.absorbed.scale * level)


def _join_twins(absorbed: Question, fates: list[EntryFate]) -> None:
    """Point every use of an entry, past ones too, at its twin."""
    items = {}
    for fate in fates:
        if isinstance(fate.twin, Argument):
            for model in (Evidence, Example):
                model.objects.filter(argument=fate.entry.pk).update(argument=fate.twin)
            Argument.objects.filter(parent=fate.entry.pk).update(parent=fate.twin)
        elif fate.twin:
            items[fate.entry.pk] = fate.twin.pk
    marks = list(Mark.objects.filter(answer__question=absorbed).exclude(items=[])) if items else []
    for mark in marks:
        mark.items = sorted({items.get(pk, pk) for pk in mark.items})
    Mark.objects.bulk_update(marks, ["items"], batch_size=200)


def _move_rubric(action: Action, plan: Plan, fates: list[EntryFate]) -> None:
    """Deleted entries too, since the history names them."""
    for model in (Argument, RubricItem):
        for entry in model.objects.filter(question=plan.absorbed):
            edit(action, entry, **entry.scaled(plan.ratio))
        model.objects.filter(question=plan.absorbed).update(question=plan.kept)
    for fate in fates:
        edit(action, fate.entry, name=fate.name, is_deleted=fate.twin is not None)


def _move_criteria(action: Action, plan: Plan) -> None:
    """Ratings, past ones too, go to the criterion's twin if it has one."""
    twins = plan.twin_criteria
    scale_criteria(action, plan.absorbed, plan.ratio)
    for theirs, ours in twins:
        for level, twin in zip(theirs.live_levels, ours.live_levels, strict=True):
            Rating.objects.filter(level=level).update(level=twin)
        # `theirs` was read before the scaling.
        rebased = F("factor") * ours.factor / (theirs.factor * plan.ratio)
        Rating.objects.filter(criterion=theirs).update(criterion=ours, factor=rebased)
        edit(action, theirs, is_deleted=True)
    plan.absorbed.criteria.update(question=plan.kept)
