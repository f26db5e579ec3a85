"""Enrolments that Canvas limits to their sections, as LTI's custom fields tell of them."""

import json
from collections.abc import Collection
from contextlib import suppress

from django.utils.translation import gettext as _

from essaygrade.core.errors import Refused
from essaygrade.courses.models import Role
from essaygrade.grading.models import Reach
from lti.lms.staff import Sight, Staff
from lti.models import Source
from lti.protocol.replies import Json, RosterMember, parse

SECTION_FIELDS = {
    "canvas_section_ids": "$Canvas.course.sectionIds",
    "canvas_section_names": "$com.instructure.User.sectionNames",
    "canvas_section_restricted": "$Canvas.course.sectionRestricted",
}


class CanvasStaff(Staff):
    def roles(self, subjects: Collection[str]) -> dict[str, Role | None]:
        """A teacher whose sections leave out a student is an assistant here."""
        students = {one.subject for one in self.roster.values() if one.role == Role.STUDENT}
        roles = super().roles(subjects)
        for subject, role in roles.items():
            is_limited_teacher = role == Role.INSTRUCTOR and is_limited(self._custom(subject))
            if is_limited_teacher and not students <= self._classmates(subject):
                roles[subject] = Role.ASSISTANT
        return roles

    def sight(self, subject: str, source: Source | None) -> Sight:
        limited = is_limited(self._custom(subject))
        if limited:
            return Sight(Reach.SOME, self._classmates(subject) if self.roster else None)
        return Sight(Reach.UNKNOWN if limited is None else Reach.EVERYONE)

    def _custom(self, subject: str) -> Json:
        if self.launcher and self.launcher.subject == subject:
            return self.launcher.custom
        return self.roster[subject].custom if subject in self.roster else {}

    def _classmates(self, subject: str) -> set[str]:
        own = _section_ids(self._custom(subject))
        return {one.subject for one in self.roster.values() if own & _section_ids(one.custom)}


def is_limited(custom: Json) -> bool | None:
    """None if the key lacks the field. Canvas sends it as a boolean or as text, by release."""
    return {"true": True, "false": False}.get(str(custom.get("canvas_section_restricted")).lower())


def section_names(custom: Json) -> list[str]:
    with suppress(ValueError, Refused):
        return parse(list[str], json.loads(str(custom.get("canvas_section_names"))))
    return []


def check_sections(members: list[RosterMember]) -> str:
    if not all(is_limited(one.custom) is not None and _section_ids(one.custom) for one in members):
        fields = ", ".join(f"{name}={value}" for name, value in SECTION_FIELDS.items())
        raise Refused(_("Add these custom fields to the LTI key: %(fields)s.") % {"fields": fields})
    return _("The roster says who is limited to a section.")


def _section_ids(custom: Json) -> set[str]:
    ids = (one.strip() for one in str(custom.get("canvas_section_ids")).split(","))
    return {one for one in ids if one.isdecimal()}
