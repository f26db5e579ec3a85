"""What was under way when a backup was made, and may have gone on since."""

from django.contrib.sessions.models import Session
from django.utils.translation import gettext as _

from annotation.models import Server
from essaygrade.accounts.models import Link
from essaygrade.courses import log
from essaygrade.courses.models import ConnectionPause, Course, Event, Letter, User
from essaygrade.courses.notices import has_mail
from essaygrade.grading.release.outbox import stop_sending
from essaygrade.jobs.models import Job, State, Worker
from lti.models import PendingLaunch, Platform


def settle_unfinished_work() -> list[str]:
    """Stop or requeue what the backup had under way, and return notes for the administrator."""
    # Each of these may have been ended or used since, and must not come back to life.
    Session.objects.all().delete()
    PendingLaunch.objects.all().delete()
    Link.objects.all().delete()
    Letter.objects.all().delete()
    Worker.objects.all().delete()
    # Or a course that retention has deleted since would be deleted again at once.
    Course.objects.exclude(expires_at=None).update(expires_at=None)
    # The backup may be old, or this a trial copy, so no grade goes out until someone says so.
    stopped = stop_sending(
        _("The site was restored from a backup made during this release. Release again.")
    )
    Job.objects.filter(state=State.RUNNING).update(
        state=State.QUEUED, step="", percent=0, claimed_until=None
    )
    note = (
        f"Grades that were being sent are now marked as failed ({stopped:,} in all). Their "
        "instructors can release them again; those that had arrived are not sent twice."
    )
    return [note] * bool(stopped) + _pause_connections()


def _pause_connections() -> list[str]:
    """This may be a trial copy, with the real site's credentials."""
    if not (Platform.objects.exists() or Server.objects.exists() or has_mail()):
        return []
    ConnectionPause.objects.get_or_create()
    return [
        "No mail is sent, and nothing is sent to or pulled from an LMS or Label Studio, until you "
        "run `essaygrade resume`. If this is a trial copy, leave it so."
    ]


def resume_connections(actor: User | None) -> bool:
    """Let the site reach LMSs, Label Studio and mail again. Returns whether it was paused."""
    if were_paused := bool(ConnectionPause.objects.all().delete()[0]):
        log.record(Event.CONNECTIONS_RESUMED, actor, None)
    return were_paused
