"""Taking an LMS's rubric into use as a question's criteria."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import TypeVar

from django.db import transaction
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.criteria.editing import put_criterion
from essaygrade.grading.criteria.records import CriterionRecord, LevelRecord, as_json, read_criteria
from essaygrade.grading.decisions.actions import acting, edit, lock
from essaygrade.grading.decisions.questions import apply_settings, scale_to
from essaygrade.grading.decisions.ratings import standing_ratings
from essaygrade.grading.decisions.rubric import live_criteria
from essaygrade.grading.models import ActionKind, Criterion, Level, Mark, PulledRubric

Row = TypeVar("Row", Criterion, Level)


@transaction.atomic
def offer_rubric(
    actor: User, question: Question, records: list[CriterionRecord], most: Decimal
) -> str:
    """Keep the rubric that a pull found, and return what to tell the instructor, or "".

    A new or changed one is taken into use at once, unless there are marks or criteria to lose.
    No records mean that the LMS has no rubric.
    """
    lock(question)
    earlier = PulledRubric.objects.filter(question=question)
    if not (records and question.is_essay):
        earlier.delete()
        return ""
    fields = {"criteria": as_json(read_criteria(as_json(records))), "most": most}
    is_news = list(earlier.values(*fields)) != [fields]
    PulledRubric.objects.update_or_create(question=question, defaults=fields)
    if not (is_news and unused_rubric(question)):
        return ""
    marks = Mark.objects.filter(answer__question=question, is_current=True)
    given = marks.exclude(points=None, follows_arguments=False), standing_ratings()
    has_begun = any(rows.filter(answer__question=question).exists() for rows in given)
    if has_begun or live_criteria(question).filter(lms_key="").exists():
        return _(
            "The rubric in the LMS is new or has changed. Choose on the question's Criteria page "
            "whether to use it."
        )
    use_pulled_rubric(actor, question)
    return _("The rubric was brought in as criteria.")


def unused_rubric(question: Question) -> PulledRubric | None:
    """The LMS's rubric, if the criteria here are not it or do not score as it does."""
    pulled = PulledRubric.objects.filter(question=question).first()
    if pulled is None:
        return None
    theirs = {
        (one.digest, one.points, frozenset((level.key, level.worth) for level in one.levels))
        for one in read_criteria(pulled.criteria)
    }
    ours = {
        (
            one.lms_digest,
            one.points,
            frozenset((its.lms_key, its.worth) for its in one.live_levels),
        )
        for one in live_criteria(question)
    }
    return None if (theirs, pulled.most) == (ours, question.max_points) else pulled


def use_pulled_rubric(actor: User, question: Question) -> None:
    """Make the criteria and the maximum those of the LMS's rubric. Other points keep their share.

    A criterion or level that is here already, by the LMS's ID or by name, keeps its ratings.
    """
    with acting(actor, question, ActionKind.CHANGE_CRITERIA) as action:
        pulled = PulledRubric.objects.filter(question=question).first()
        if pulled is None:
            raise Refused(_("The LMS had no rubric for this question at the last pull."))
        settings = scale_to(action, pulled.most)
        records = read_criteria(pulled.criteria)
        stored = list(question.criteria.prefetch_related("levels"))
        criteria = _paired(records, stored)
        for gone in (one for one in stored if one not in criteria.values()):
            edit(action, gone, is_deleted=True)
        for record in records:
            criterion = criteria.get(record.key)
            its = list(criterion.levels.all()) if criterion else []
            levels = _paired(record.levels, its)
            for level in (one for one in its if one not in levels.values()):
                edit(action, level, is_deleted=True)
            put_criterion(action, record, criterion, levels, is_from_lms=True)
        apply_settings(action, max_points=pulled.most, **settings)


def _paired(
    records: Sequence[CriterionRecord | LevelRecord], stored: Iterable[Row]
) -> dict[str, Row]:
    """By key, the stored row that each record stands for."""
    rows = sorted(stored, key=lambda one: not one.is_deleted)
    keys = {one.key for one in records}
    paired = {one.lms_key: one for one in rows if one.lms_key in keys}
    spare = {
        one.name.casefold(): one for one in rows if not (one.is_deleted or one.lms_key in keys)
    }
    for record in records:
        if record.key not in paired and (namesake := spare.pop(record.name.casefold(), None)):
            paired[record.key] = namesake
    return paired
