from collections.abc import Iterator

from django.utils.translation import gettext as _

from essaygrade.courses.personal_data import Leaver, eraser


@eraser
def erase(leaver: Leaver) -> Iterator[None]:
    """Remove the reasons of the course's failed jobs.

    An unforeseen error's message can quote any part of an answer.
    """
    removed = _("The reason was removed when a student's data was erased.")
    leaver.course.jobs.exclude(error="").update(error=removed)
    yield
