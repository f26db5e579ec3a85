"""What must be settled before a release: the gradebook's steps, and the workflow state."""

from dataclasses import asdict

from django.utils.translation import gettext as _

from essaygrade.answers.models import Assessment
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.api import require_confirmed_maximums
from essaygrade.grading.release.results import results_of
from lti.lms.column import Column
from lti.lms.totals import LmsTotals
from lti.models import Arrangement
from lti.release.destination import Destination


def refresh_arrangement(assessment: Assessment, destination: Destination) -> Arrangement:
    """Store what the destination asks of the instructor now."""
    gradebook = destination.gradebook
    asked = {
        "states": list(gradebook.states),
        "lacks_column": isinstance(gradebook, Column) and not gradebook.is_made,
        "steps": [asdict(step) for step in destination.steps()],
        "steps_for": gradebook.key,
    }
    if asked["lacks_column"]:
        # A column that was deleted took its category and weight with it.
        asked["confirmed_for"] = ""
    return Arrangement.objects.update_or_create(assessment=assessment, defaults=asked)[0]


def make_column(instructor: User, assessment: Assessment) -> None:
    """Make the column, empty, so that it can be put in its place before it has any grade."""
    require_confirmed_maximums(assessment)
    destination = Destination(assessment, instructor, retries=False)
    if isinstance(destination.gradebook, Column):
        destination.gradebook.open(LmsTotals(assessment, results_of(assessment)).out_of)
    refresh_arrangement(assessment, destination)


def confirm_steps(instructor: User, assessment: Assessment, *, is_otherwise: bool) -> None:
    """Record that the steps are done, unless the LMS shows that one is not.

    With `is_otherwise`, the instructor has reached the right total by other means.
    """
    shown = Arrangement.objects.filter(assessment=assessment).values_list("steps_for").first()
    now = refresh_arrangement(assessment, Destination(assessment, instructor, retries=False))
    if now.lacks_column or shown != (now.steps_for,):
        raise Refused(_("The gradebook has changed since these steps were shown. Preview again."))
    if not is_otherwise and now.has_undone_step:
        raise Refused(_("The gradebook shows that a step has not been done yet."))
    Arrangement.objects.filter(pk=now.pk).update(confirmed_for=now.steps_for)


def choose_state(assessment: Assessment, state: str) -> bool:
    """Store the workflow state, and return whether it is another than the last preview's."""
    arrangement = Arrangement.objects.filter(assessment=assessment).first()
    states = dict(arrangement.states) if arrangement else {}
    if not arrangement or state not in states:
        raise Refused(_("Choose one of the workflow states in the list."))
    Arrangement.objects.filter(pk=arrangement.pk).update(state=state)
    return state != (arrangement.state or next(iter(states)))


def require_arranged(assessment: Assessment) -> None:
    arrangement = Arrangement.objects.filter(assessment=assessment).first()
    # There is none if the preview was made before an upgrade.
    if arrangement is None:
        raise Refused(_("Preview again before releasing."))
    if arrangement.is_waiting:
        raise Refused(_("Nothing was sent. First do the steps in the gradebook, and confirm them."))
