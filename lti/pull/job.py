"""The pull job: the LMS's submissions, through the same import as a file's."""

from collections.abc import Iterable, Iterator

from django.utils.translation import gettext as _

from essaygrade.core.wording import grouped
from essaygrade.courses.roster import learners
from essaygrade.jobs.tasks import Run
from lti.lms import vendors
from lti.lms.connector import Pull, Work
from lti.models import Source
from lti.protocol.errors import LmsError
from lti.pull.absentees import ask_about_absentees
from lti.pull.criteria import pull_rubric
from lti.pull.link_upload import WrongActivity
from lti.pull.next_class import ask_about_newcomers, is_another_class
from lti.pull.sources import finish_pull, refresh_source, require_matched, stop_pulling
from lti.pull.storing import Intake
from lti.roster.sync import sync_roster

# A class's scans need not all be in memory at once.
_BATCH_BYTES = 100 * 1024 * 1024


def pull(run: Run) -> None:
    source = Source.objects.filter(assessment=run.job.subject_id).first()
    if source is None:
        return
    link = source.course.lms
    run.report(_("Reading the roster"), 0)
    sync_roster(link)
    people = {person.lms_id: person for person in learners(source.course)}
    if "" in people:
        raise LmsError(
            _(
                "The roster lacks the LMS's own user IDs. An administrator's connection check "
                "names the setting."
            )
        )
    connector = vendors.connector(link, source.requested_by)
    activity = refresh_source(connector, source)
    require_matched(source.assessment, activity)

    progress = Pull(people, run.report)
    groups = vendors.dialect_of(link.platform).groups(link, source.requested_by)
    intake = Intake(source, progress, groups)
    for number, (batch, is_last) in enumerate(_batches(connector.work(activity, progress))):
        if number == 0 and is_another_class(source, batch, is_all=is_last):
            ask_about_newcomers(source)
            return
        run.report(_("Storing the answers"), 97)
        try:
            intake.store(batch)
        except WrongActivity:
            stop_pulling(source)
            raise
    ask_about_absentees(run, connector, source, activity)
    notes = [f"{what}: {grouped(count)}." for what, count in progress.counts.items()]
    notes += pull_rubric(connector, source, activity)
    finish_pull(source, activity, [intake.summary, *notes], intake.withheld)


def _batches(works: Iterable[Work]) -> Iterator[tuple[list[Work], bool]]:
    """Each with whether it is known to be the last."""
    batch, size = [], 0
    for work in works:
        batch.append(work)
        size += sum(len(one.content) for part in work.responses for one in part.documents)
        if size > _BATCH_BYTES:
            yield batch, False
            batch, size = [], 0
    yield batch, True
