"""Telling a course's instructors that retention will delete it, and that it has."""

from datetime import datetime

from django.urls import reverse
from django.utils.translation import gettext as _

from essaygrade.core.wording import clean_label
from essaygrade.courses.models import Course, Role, User
from essaygrade.courses.notices import address_of, tell


def tell_of_coming_deletion(course: Course, date: datetime) -> None:
    facts = {"title": clean_label(course.title), "date": f"{date:%Y-%m-%d}"}

    def wording() -> tuple[str, str]:
        text = _(
            "The course “%(title)s” has been idle, and will be deleted on %(date)s with its "
            "answers, marks and research datasets. To prevent that, an instructor signs in and "
            "presses “Keep the course”."
        )
        return _("“%(title)s” will be deleted on %(date)s") % facts, text % facts

    tell(_readers(course), wording, reverse("courses"))


def tell_of_deletion(course: Course) -> None:
    """Call it in the deletion's transaction and before it, which takes the addresses along."""
    facts = {"title": clean_label(course.title)}

    def wording() -> tuple[str, str]:
        text = _(
            "The course “%(title)s” was idle for the site's retention period, and has been deleted "
            "with its answers, marks and research datasets."
        )
        return _("“%(title)s” has been deleted") % facts, text % facts

    tell(_readers(course), wording, reverse("privacy"))


def _readers(course: Course) -> list[User]:
    """Its instructors or, if mail reaches none of them, the administrators."""
    active = User.objects.filter(is_active=True).order_by("pk")
    instructors = active.filter(memberships__course=course, memberships__role=Role.INSTRUCTOR)
    return [one for one in instructors if address_of(one)] or list(active.filter(is_staff=True))
