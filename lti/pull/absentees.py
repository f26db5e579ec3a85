"""What the LMS says of those who have no answers here, and what that means for a zero."""

from contextlib import suppress
from dataclasses import asdict

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.core.errors import Refused
from essaygrade.courses.models import Person
from essaygrade.grading.lms_record import Absence, when
from essaygrade.grading.release.zeros import without_answers
from essaygrade.jobs.tasks import Run
from lti.lms.absence import Enquiry
from lti.lms.column import NoGradebook
from lti.lms.connector import Activity, Connector
from lti.models import Absentee, Found, Source
from lti.protocol.errors import LmsError, NotConnected

EXTENDED = gettext_noop("Their extension runs until %(date)s.")
_OBJECTIONS = {
    Found.WORK: gettext_noop(
        "The LMS has work of theirs that is not here. Pull again, or mark it there."
    ),
    Found.EXCUSED: gettext_noop("They are excused in the LMS."),
    Found.UNLISTED: gettext_noop("The LMS does not list them for this work."),
}


def ask_about_absentees(run: Run, connector: Connector, source: Source, activity: Activity) -> None:
    """A failure does not spoil the pull. Whoever it misses is shown as not known."""
    people = [] if source.is_anonymous else list(without_answers(source.assessment))
    asked = []
    with suppress(Refused):
        if people:
            enquiry, column = connector.enquiry(activity), NoGradebook()
            is_column = connector.gradebook(activity, column) is column
            enquiry.preload()
        for person in people:
            run.report(_("Checking who has handed in nothing"), 98)
            try:
                asked.append(ask_about(enquiry, source, person, is_column=is_column).pk)
            except NotConnected:
                raise
            except LmsError:
                continue
    source.absentees.exclude(pk__in=asked).delete()


def ask_about(enquiry: Enquiry, source: Source, person: Person, *, is_column: bool) -> Absentee:
    """`is_column` if the grades go to the tool's own column, and not to the activity."""
    told = asdict(enquiry.about(person)) | ({"refusal": ""} if is_column else {})
    return Absentee.objects.update_or_create(source=source, person=person, defaults=told)[0]


def absence_of(row: Absentee) -> Absence:
    objection = _(_OBJECTIONS[Found(row.found)]) if row.found in _OBJECTIONS else ""
    if row.due_at and row.due_at > timezone.now():
        told = _(EXTENDED) if row.is_extended else _("It is not due until %(date)s.")
        objection = told % {"date": when(row.due_at)}
    caution = _("They have a draft that was not submitted.") if row.found == Found.DRAFT else ""
    return Absence(objection, caution, row.refusal, row.is_date_known)
