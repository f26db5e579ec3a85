"""What a sync met that it could not take at face value."""

from enum import StrEnum
from typing import NotRequired, TypedDict

from django.utils.translation import gettext_lazy as _


class Kind(StrEnum):
    REDRAWN = "redrawn"
    UNMATCHED = "unmatched"
    NO_REGION = "no_region"
    OTHER_HANDS = "other_hands"
    REPEATED = "repeated"
    SKIPPED = "skipped"
    DELETED = "deleted"
    FOREIGN_TASK = "foreign_task"
    CHANGED_TEXT = "changed_text"
    TASK_GONE = "task_gone"


class Finding(TypedDict):
    kind: str
    positions: NotRequired[list[int]]
    labels: NotRequired[list[str]]
    task: NotRequired[int | None]
    essay: NotRequired[str]


EXPLANATIONS = {
    Kind.REDRAWN: _("A region was drawn by hand. Its labels went to the sentences that it covers."),
    Kind.UNMATCHED: _(
        "A region fits no sentence, so its labels are not counted. The sentences that it touches "
        "need a decision."
    ),
    Kind.NO_REGION: _("A sentence's region was deleted, so the sentence needs a decision."),
    Kind.OTHER_HANDS: _(
        "Another account saved this annotation, or it began as a copy of another. It counts "
        "towards gold, but not towards agreement."
    ),
    Kind.REPEATED: _("The annotator submitted this essay more than once. The latest counts."),
    Kind.SKIPPED: _("The annotator skipped this essay. Ask why: it may identify someone."),
    Kind.DELETED: _("The annotation was deleted in Label Studio, and no longer counts."),
    Kind.FOREIGN_TASK: _("This task did not come from here, so its annotations are not read."),
    Kind.CHANGED_TEXT: _(
        "The task's text was edited in Label Studio. Only its original regions can be matched."
    ),
    Kind.TASK_GONE: _("The task was deleted in Label Studio. Its annotations are kept here."),
}
