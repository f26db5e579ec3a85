"""Erasing a student from releases, audits, moves and undo. Their marks go with their answers."""

from collections.abc import Collection, Iterator

from django.db.models import Exists, OuterRef

from essaygrade.answers.models import Answer
from essaygrade.courses.models import Course
from essaygrade.courses.personal_data import AddFile, Json, Leaver, eraser, exporter
from essaygrade.grading.models import (
    DECISIONS,
    Action,
    Audit,
    Delivery,
    Edit,
    Placement,
    RegradeRequest,
    Release,
    SecondMark,
)
from essaygrade.grading.next_year import personal_data as _examples  # noqa: F401
from essaygrade.grading.release.outbox import delivered


@eraser
def erase(leaver: Leaver) -> Iterator[None]:
    _clear_releases(leaver)
    RegradeRequest.objects.filter(person__in=leaver.people).delete()
    _free_classmates(leaver.course, leaver.answer_ids)
    actions = _actions_on(leaver.answer_ids)
    yield
    _close_emptied(actions)


def _clear_releases(leaver: Leaver) -> None:
    for row in Delivery.objects.filter(student__in=leaver.groups):
        row.label = leaver.blank(row.label)
        row.save(update_fields=["label"])
    for release in Release.objects.filter(assessment__course=leaver.course):
        release.notes = [leaver.blank(note) for note in release.notes]
        release.save(update_fields=["notes"])
    # After a wrong match, what the LMS held for someone else quotes this student.
    mistaken = Delivery.objects.filter(student__in=leaver.own).exclude(person__in=leaver.people)
    for person, assessment in mistaken.exclude(person=None).values_list(
        "person", "release__assessment"
    ):
        delivered().filter(person=person, release__assessment=assessment).update(found={})
    Delivery.objects.filter(person__in=leaver.people).delete()


def _free_classmates(course: Course, answers: Collection[int]) -> None:
    """Answers that were moved beside one of these stay together. Audits keep nameless draws."""
    for pk in answers:
        beside = Placement.objects.filter(beside=pk).exclude(answer__in=answers)
        if first := beside.order_by("-is_current", "pk").first():
            beside.update(beside=first.answer_id)
    for audit in Audit.objects.filter(assessment__course=course):
        audit.pool = {pk: stamp for pk, stamp in audit.pool.items() if int(pk) not in answers}
        audit.save(update_fields=["pool"])


def _actions_on(answers: Collection[int]) -> set[int]:
    rows = (model._default_manager.filter(answer__in=answers) for model in DECISIONS)
    return {
        pk
        for some in rows
        for pair in some.values_list("action", "retired_by")
        for pk in pair
        if pk
    }


def _close_emptied(action_ids: Collection[int]) -> None:
    """Undo skips an action that was only about them."""
    emptied = Action.objects.filter(pk__in=action_ids)
    emptied = emptied.exclude(Exists(Edit.objects.filter(action=OuterRef("pk"))))
    for model in DECISIONS:
        for name in ("action", "retired_by"):
            emptied = emptied.exclude(
                Exists(model._default_manager.filter(**{name: OuterRef("pk")}))
            )
    emptied.update(can_be_undone=False)


@exporter
def export_second_marks(answer: Answer, add_file: AddFile) -> Json:
    given = SecondMark.objects.filter(answer=answer).exclude(points=None)
    return {"second_marks": list(given.values("points", "out_of", "note", "marked_at"))}
