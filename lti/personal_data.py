"""What pulls have written down about a student."""

from collections.abc import Iterator

from essaygrade.courses.personal_data import Leaver, eraser
from lti.models import Source, Submission

_LISTS = ("replaceable", "withheld", "kept")


@eraser
def erase(leaver: Leaver) -> Iterator[None]:
    lms_ids, gone = {one.lms_id for one in leaver.people}, {one.pk for one in leaver.own}
    for submission in Submission.objects.filter(student__in=leaver.groups):
        attempt = submission.attempt
        submission.attempt = {key: attempt[key] for key in attempt if key not in lms_ids}
        submission.save(update_fields=["attempt"])
    for source in Source.objects.filter(course=leaver.course):
        for name in _LISTS:
            setattr(source, name, [pk for pk in getattr(source, name) if pk not in gone])
        source.save(update_fields=_LISTS)
    yield
