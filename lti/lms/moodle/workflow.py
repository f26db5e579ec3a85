"""Moodle's marking workflow: the order of its states, and the comment that it does not show."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.courses.models import Person
from essaygrade.grading.models import Delivery, DeliveryState
from lti.lms.connector import Activity
from lti.lms.gradebook import COMMENT

RELEASED = "released"
# In order. A label is stored with a release and compared later, so there it is not translated.
LABELS = {
    "notmarked": "",
    "inmarking": gettext_noop("In marking"),
    "readyforreview": gettext_noop("Marking completed"),
    "inreview": gettext_noop("In review"),
    "readyforrelease": gettext_noop("Ready for release"),
    RELEASED: gettext_noop("Released"),
}
_OFFERED = ("readyforrelease", RELEASED, "inreview", "readyforreview", "inmarking")
_UNKNOWN_COMMENT = "[not shown by Moodle]"


def choices() -> list[tuple[str, str]]:
    return [(state, _(LABELS[state])) for state in _OFFERED]


def state_named(name: str) -> str:
    """By its label, or by its own name as 0.1.0 stored it."""
    return next((state for state, label in LABELS.items() if label == name), name)


def has_reached(state: str, other: str) -> bool:
    order = list(LABELS)
    return state in order and order.index(state) >= order.index(other)


def last_sent_comment(gradebook: str, activity: Activity, person: Person) -> str:
    """What an earlier release left as their comment.

    No web service shows a comment until its state is Released, so it cannot be read back.
    """
    sent = Delivery.objects.filter(
        person=person,
        release__gradebook=gradebook,
        release__assessment__source__activity_id=activity.id,
        release__assessment__source__is_ended=False,
    ).exclude(sent_at=None)
    earlier = list(sent.exclude(state=DeliveryState.QUEUED).order_by("-sent_at"))
    comments = set()
    for one in earlier:
        comments.add(one.fields.get(COMMENT, ""))
        if one.state == DeliveryState.DELIVERED:
            break
    else:
        comments.add("")
    # There are several if a write that failed may have landed.
    return comments.pop() if len(comments) == 1 else _UNKNOWN_COMMENT
