"""Whether someone has handed in to Canvas, and by when they must. It is alike for quizzes."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

from django.utils.translation import gettext as _

from essaygrade.core.shapes import Flag
from essaygrade.courses.models import Person
from lti.lms.absence import Circumstances, Enquiry, Told
from lti.lms.canvas.groups import groups_by_member
from lti.lms.canvas.replies import ListedSubmission
from lti.lms.canvas.submissions import Submissions
from lti.models import Found


class _Place(ListedSubmission):
    """Canvas has one for each student who was set the work, whether or not they handed in."""

    excused: Flag = False
    assignment_visible: Flag = True


class CanvasEnquiry(Enquiry):
    def __init__(self, submissions: Submissions) -> None:
        self._submissions = submissions
        self._listed: dict[str, _Place] | None = None

    def preload(self) -> None:
        client, path = self._submissions.client, self._submissions.path
        listed = client.all(list[_Place], path, **{"include[]": ["visibility"]})
        self._listed = {one.user_id: one for one in listed}

    def about(self, person: Person) -> Told:
        place = self._place(person)
        if place is None or not place.assignment_visible:
            return Told(Found.UNLISTED)
        if place.excused:
            return Told(Found.EXCUSED)
        if place.submitted_at or place.attempt:
            return Told(Found.WORK)
        dates = self._submissions.circumstances(place)
        shared = _("Canvas would give this zero to their whole group. Type it in Canvas instead.")
        return Told(
            Found.NOTHING,
            dates.due_at,
            dates.extended_until is not None,
            # An override can take the date away, and they may then hand in at any time.
            bool(dates.due_at or not self._submissions.assignment.due_at),
            shared if person.lms_id in self._sharing else "",
        )

    def dates(self, authors: Sequence[Person], handed_in: datetime | None) -> Circumstances | None:
        """A group has the latest of its members' extensions."""
        found = []
        for place in filter(None, map(self._place, authors)):
            is_earlier = handed_in and place.submitted_at and handed_in < place.submitted_at
            found.append(self._submissions.circumstances(place, handed_in if is_earlier else None))
        extended = {one.extended_until: one for one in found if one.extended_until}
        return extended[max(extended)] if extended else next(iter(found), None)

    def _place(self, person: Person) -> _Place | None:
        if self._listed is None:
            return self._submissions.of(_Place, person)
        return self._listed.get(person.lms_id)

    @cached_property
    def _sharing(self) -> set[str]:
        client, assignment = self._submissions.client, self._submissions.assignment
        groups = groups_by_member(client, assignment) if assignment.shares_grades else {}
        return {member for member, group in groups.items() if len(group.members) > 1}
