"""Bringing an assignment's rubric in as its question's criteria."""

from django.utils.translation import gettext as _

from essaygrade.core.errors import Refused
from essaygrade.grading.api import offer_rubric
from essaygrade.grading.release.counting import rounded
from lti.lms.column import NoGradebook
from lti.lms.connector import Activity, Connector
from lti.lms.rubrics import remember_rubric
from lti.models import ActivityKind, Source


def pull_rubric(connector: Connector, source: Source, activity: Activity) -> list[str]:
    """Returns what to tell the instructor. A rubric that cannot be used does not stop the pull."""
    question = source.assessment.questions.first()
    if activity.kind != ActivityKind.ASSIGNMENT or question is None:
        return []
    try:
        rubric = connector.rubric(activity)
        records, most = (rubric.records(), rubric.most) if rubric else ([], question.max_points)
        note = offer_rubric(source.requested_by, question, records, rounded(most))
        plain = NoGradebook()
        remember_rubric(source, connector.gradebook(activity, plain) if rubric else plain)
    except Refused as refusal:
        note = _("The rubric was not brought in. %(reason)s") % {"reason": refusal}
    return [note] if note else []
