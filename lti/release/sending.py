"""The release job: each queued row is read, written only where it differs, and read back.

An LMS has no idempotency keys, and a write that timed out may still land. So the time is recorded
before every write, and a second write waits until the first can no longer be under way.
"""

import time
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _

from essaygrade.core.errors import Refused
from essaygrade.core.outbound import NoAnswer, Uncertain
from essaygrade.grading.models import Delivery, Release
from essaygrade.grading.release import deliveries, outbox
from essaygrade.jobs.tasks import Run
from lti.lms.column import Column
from lti.lms.gradebook import COMMENT, Entry, Stale, differing, foreign, lacks_comment
from lti.protocol.errors import LmsError, NotConnected
from lti.release.destination import Destination
from lti.release.disputes import Disputes

_ROUNDS = 4
_TIMEOUTS_TO_SETTLE = 3
_SILENCES_TO_GIVE_UP = 3


def send(run: Run) -> None:
    queued = deliveries.queued(release=run.job.subject_id)
    first = queued.first()
    if first is None or first.released_by is None:
        return
    if run.job.attempts > 1:
        deliveries.writer_lost(queued)
    try:
        destination = Destination(first.release.assessment, first.released_by)
        _require_as_previewed(first, destination)
        destination.gradebook.preload()
        sender = _Sender(run, first.release, destination)
        for _round in range(_ROUNDS):
            sender.send_round()
        if destination.leftover:
            destination.leftover.delete_if_empty()
    except Refused as refusal:
        deliveries.fail(queued, str(refusal))
    deliveries.fail(queued)


def _require_as_previewed(row: Delivery, destination: Destination) -> None:
    maximum = destination.source.max_points if destination.source else None
    if destination.gradebook.key != row.release.gradebook or maximum not in (None, row.out_of):
        raise Refused(_("The activity's settings have changed since the preview. Preview again."))
    # A new one would land outside the category that the instructor gave the old.
    if isinstance(destination.gradebook, Column) and not destination.gradebook.is_made:
        raise Refused(_("The gradebook column has been deleted. Preview again."))


class _Sender:
    def __init__(self, run: Run, release: Release, destination: Destination) -> None:
        self.run, self.release, self.destination = run, release, destination
        self.earlier = destination.last_deliveries(destination.gradebook)
        self.disputes = Disputes(release.assessment, destination)
        self.size = deliveries.queued(release=release).count()
        self.finished = self.silences = 0
        self.settled_at = timezone.now()

    def send_round(self) -> None:
        queued = deliveries.queued(release=self.release)
        while timezone.now() < self.settled_at and queued.exists():
            self._report(_("Waiting to be sure of requests that the LMS did not confirm"))
            time.sleep(0.25)
        for row in outbox.outdated(self.release.assessment, queued):
            deliveries.hold(row, _("The marks have changed. Preview again."))
            self.finished += 1
        for row in queued.select_related("person", "student"):
            self._report(
                _("Sending %(number)s of %(total)s")
                % {"number": self.finished + 1, "total": self.size}
            )
            try:
                self._deliver(row)
                self.silences = 0
            except NotConnected:
                raise
            except Uncertain as error:
                self.silences += isinstance(error, NoAnswer)
                if self.silences == _SILENCES_TO_GIVE_UP:
                    raise
                deliveries.postpone(row, str(error))
            except Refused as refusal:
                deliveries.fail(queued.filter(pk=row.pk), str(refusal))
                self.finished += 1

    def _deliver(self, row: Delivery) -> None:
        gradebook, recipient = self.destination.gradebook, self.destination.signed(row)
        # A row without marks is a zero, and they may have handed in since the preview.
        if not row.marks and (reason := self.destination.why_no_zero(recipient.person)):
            deliveries.hold(row, reason)
            self.finished += 1
            return
        # Before the read, or a write could land between the two and be repeated.
        is_settled = self._is_settled(row)
        if (dispute := self.disputes.in_leftover(recipient, row.total)) not in row.warning:
            deliveries.ask_again(row, dispute, row.found, f"{row.warning} {dispute}".strip())
            self.finished += 1
            return
        entry = self.destination.read(row)
        if self._missing(row, entry):
            if not is_settled or not self._may_write(row, entry) or not deliveries.begin_write(row):
                return
            comment = row.added_comment if self._lacks_comment(row, entry) else ""
            try:
                gradebook.write(recipient, entry, row.fields, comment)
            except Stale as error:
                deliveries.postpone(row, str(error))
                return
            except Uncertain as error:
                # Anew, since waiting out throttling may have come between the claim and the write.
                deliveries.write_unconfirmed(row, str(error))
                self._is_settled(row)
                if self._missing(row, entry := gradebook.read(recipient)):
                    return
            else:
                entry = gradebook.read(recipient)
            if missing := self._missing(row, entry):
                lost = _("The LMS accepted the request but did not keep: %(fields)s.") % {
                    "fields": _listed(missing)
                }
                raise LmsError(f"{lost} {entry.obstacle}".strip())
        if self.destination.leftover:
            self.destination.leftover.clear(recipient)
        deliveries.deliver(row, entry.note, entry.hidden)
        self.finished += 1

    def _missing(self, row: Delivery, entry: Entry) -> list[str]:
        return differing(entry, row.fields) + [COMMENT] * self._lacks_comment(row, entry)

    def _lacks_comment(self, row: Delivery, entry: Entry) -> bool:
        last = self.earlier.get(row.person_id)
        superseded = last.added_comment if last else ""
        return row.adds_comment and lacks_comment(entry, row.added_comment, superseded)

    def _may_write(self, row: Delivery, entry: Entry) -> bool:
        """Only over what the instructor was shown. Anything else goes back to them."""
        if entry.obstacle:
            raise LmsError(entry.obstacle)
        names = foreign(entry, row.fields, row.found)
        if not names and entry.warning in row.warning:
            return True
        changed = (
            _("Changed in the LMS since the preview: %(fields)s.") % {"fields": _listed(names)}
            if names
            else ""
        )
        found = {name: entry.fields.get(name, "") for name in row.fields}
        shown = row.warning if entry.warning in row.warning else f"{row.warning} {entry.warning}"
        deliveries.ask_again(row, f"{changed} {shown}".strip(), found, shown.strip())
        self.finished += 1
        return False

    def _is_settled(self, row: Delivery) -> bool:
        """Whether every unconfirmed write for this person, of any release, is long past."""
        if self.destination.gradebook.refuses_stale_writes:
            return True
        unconfirmed = Delivery.objects.filter(
            person=row.person, release__assessment=self.release.assessment_id, delivered_at=None
        )
        last: datetime | None = unconfirmed.aggregate(last=Max("sent_at"))["last"]
        if last is None:
            return True
        settled_at = last + timedelta(seconds=settings.LMS_TIMEOUT * _TIMEOUTS_TO_SETTLE)
        self.settled_at = max(self.settled_at, settled_at)
        return settled_at <= timezone.now()

    def _report(self, step: str) -> None:
        self.run.report(step, 100 * self.finished / max(1, self.size))


def _listed(fields: list[str]) -> str:
    return ", ".join(map(_, fields))
