"""A question's steps for one grader, in order."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from essaygrade.analysis.api import current_analysis
from essaygrade.answers.models import Question
from essaygrade.courses.models import Membership
from essaygrade.grading.decisions.marks import marked_ids, original_only_ids
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.essays.steps import essay_steps
from essaygrade.grading.path.setting_up import is_set_up
from essaygrade.grading.short_answers.lines import MarkedClass
from essaygrade.grading.short_answers.plan import Plan
from essaygrade.grading.short_answers.trail import trail_of
from essaygrade.grading.team.claims import held_by_colleagues
from essaygrade.grading.team.progress import Progress
from essaygrade.grading.team.shares import share_of
from essaygrade.grading.web.steps import Step

_SETTING_UP = 30
_AN_ORIGINAL = 60


def steps_of(
    request: HttpRequest, member: Membership, progress: Progress, loaded: Mapping[str, Any]
) -> list[Step]:
    """`loaded` is a page's context, which may hold the class already."""
    question, steps = progress.question, []
    if member.can_manage:
        address = reverse("question-settings", args=[member.course_id, question.pk])
        is_done = not progress.unmarked or is_set_up(question, loaded.get("undoable"))
        steps.append(Step("set-up", _("Set up"), address, is_done, 0, _SETTING_UP * (not is_done)))
    steps += _by_kind(request, member, question, loaded)
    if progress.unreadable and (originals := original_only_ids(question)):
        steps.append(_originals(member, question, originals))
    return steps


def next_step(steps: list[Step]) -> Step | None:
    return next((step for step in steps if not step.is_done), None)


def _by_kind(
    request: HttpRequest, member: Membership, question: Question, loaded: Mapping[str, Any]
) -> list[Step]:
    if isinstance(plan := loaded.get("plan"), Plan):
        return plan.steps()
    if isinstance(essays := loaded.get("essays"), Essays):
        return essay_steps(member.user, essays)
    marked = loaded.get("marked_class")
    if not isinstance(marked, MarkedClass):
        analysis = current_analysis(question)
        if analysis is None:
            return []
        if question.is_essay:
            return essay_steps(member.user, Essays(question, analysis))
        marked = MarkedClass(question, analysis)
    return Plan(member.user, marked, trail_of(request, question)).steps()


def _originals(member: Membership, question: Question, originals: set[int]) -> Step:
    held = held_by_colleagues(member.user, question)
    waiting = originals - marked_ids(question) - held
    if (share := share_of(member.user, question)) is not None:
        waiting &= share
    route = [member.course_id, question.pk]
    address = (
        reverse("original", args=[*route, min(waiting)])
        if waiting
        else reverse("originals", args=route)
    )
    count = len(waiting)
    return Step("originals", _("Read originals"), address, not count, count, _AN_ORIGINAL * count)
