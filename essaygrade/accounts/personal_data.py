from collections.abc import Iterator

from essaygrade.courses.models import Letter
from essaygrade.courses.personal_data import Leaver, eraser


@eraser
def erase(leaver: Leaver) -> Iterator[None]:
    """Delete the mail that waits for the student. Mail that has gone keeps no address."""
    Letter.objects.filter(address__in=[one.email for one in leaver.people if one.email]).delete()
    Letter.objects.filter(user__in=[one.user_id for one in leaver.people if one.user_id]).delete()
    yield
