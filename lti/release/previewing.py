"""The preview job: what releasing would change for each person. It writes nothing to the LMS."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext

from essaygrade.core.errors import Refused
from essaygrade.core.outbound import NoAnswer
from essaygrade.core.wording import grouped
from essaygrade.courses.models import Person, Role
from essaygrade.courses.roster import learners
from essaygrade.grading.models import Delivery, Release
from essaygrade.grading.release import deliveries, outbox
from essaygrade.grading.release.results import Result, results_of
from essaygrade.grading.release.totals import Incomplete
from essaygrade.jobs.tasks import Run
from lti.lms.column import Column, NoGradebook
from lti.lms.gradebook import (
    OVERRIDE,
    Entry,
    Fields,
    differing,
    foreign,
    has_other_grade,
    lacks_comment,
    reads_alike,
)
from lti.lms.rubrics import remember_rubric
from lti.lms.totals import LmsTotals
from lti.protocol.errors import NotConnected
from lti.release.arranging import refresh_arrangement
from lti.release.destination import Destination
from lti.release.disputes import Disputes
from lti.roster.sync import sync_roster

_TO_REVIEW = gettext_noop(
    "Their work has changed since it was graded. Press Review on the course's page."
)


def preview(run: Run) -> None:
    release = Release.objects.filter(pk=run.job.subject_id, previewed_at=None).first()
    if release is None:
        return
    run.report(_("Reading the roster"), 0)
    sync_roster(release.assessment.course.lms)
    destination = Destination(release.assessment, release.previewed_by)
    gradebook = destination.gradebook
    release.gradebook, release.destination = gradebook.key, gradebook.destination
    release.notes = list(gradebook.notes)
    refresh_arrangement(release.assessment, destination)
    if destination.source:
        remember_rubric(destination.source, gradebook)
    earlier = outbox.delivered().filter(release__assessment=release.assessment)
    # A release takes its grades out of the tool's own column by itself.
    elsewhere = earlier.exclude(release__gradebook__in=[gradebook.key, NoGradebook.key, Column.key])
    if moved := elsewhere.last():
        release.notes.append(
            _(
                "An earlier release went to %(destination)s. Remove those grades, or they count "
                "twice."
            )
            % {"destination": moved.release.destination}
        )

    results = results_of(release.assessment)
    # Before the totals, whose holds go by what the LMS has last said.
    held = _ask_lms(run, destination, results)
    rows = _Rows(release, destination, LmsTotals(release.assessment, results), held)
    gradebook.preload()
    previewed = []
    for done, result in enumerate(results):
        run.report(
            _("Comparing %(number)s of %(total)s") % {"number": done + 1, "total": len(results)},
            100 * done / len(results),
        )
        previewed += rows.of(result)
    release.notes += rows.strays(results) + rows.uncounted(previewed)
    outbox.store_preview(release, previewed)


def _ask_lms(run: Run, destination: Destination, results: list[Result]) -> dict[Person, str]:
    """Bring dates and absences up to date. Returns why someone is held by that, or ""."""
    held: dict[Person, str] = {}
    for result in results:
        run.report(_("Checking extensions, and who has handed in nothing"), 0)
        people = result.student.people.all()
        try:
            if result.is_zero:
                held |= {one: destination.why_no_zero(one) for one in people}
            else:
                destination.refresh_dates(result.student)
        except (NotConnected, NoAnswer):
            raise
        except Refused as refusal:
            held |= dict.fromkeys(people, str(refusal))
    return held


class _Rows:
    def __init__(
        self,
        release: Release,
        destination: Destination,
        totals: LmsTotals,
        held: dict[Person, str],
    ) -> None:
        self.release, self.destination, self.totals = release, destination, totals
        self.held = held
        self.earlier = destination.last_deliveries(destination.gradebook)
        self.disputes = Disputes(release.assessment, destination)

    def of(self, result: Result) -> list[Delivery]:
        student = result.student
        people = list(student.people.all())
        shared = {"release": self.release, "student": student, "marks": result.marks}
        if not people:
            row = Delivery(**shared, label=str(student))
            deliveries.preview_held(row, _("Not matched to the roster."))
            return [row]
        rows = []
        for number, person in enumerate(people, 1):
            row = Delivery(**shared, person=person)
            row.label = self._label(result, person, number if len(people) > 1 else 0)
            try:
                self._fill(row, result, person)
            except (NotConnected, NoAnswer):
                raise
            except Refused as refusal:
                source = self.destination.source
                # Pulling again, which the refusal may advise, would change nothing.
                is_undecided = source and student.pk in source.undecided
                reason = _(_TO_REVIEW) if is_undecided else str(refusal)
                if self._has_zero_in_lms(person.pk):
                    reason += " " + _("The zero that you released earlier is still in the LMS.")
                deliveries.preview_held(row, reason)
            rows.append(row)
        return rows

    def strays(self, results: list[Result]) -> list[str]:
        matched = {person.pk for result in results for person in result.student.people.all()}
        left = [one for person, one in self.earlier.items() if person not in matched]
        notes = []
        if zeros := [one.label for one in left if self._has_zero_in_lms(one.person_id)]:
            told = _(
                "These zeros were taken back, but are still in the LMS. Remove them: %(names)s."
            )
            notes.append(told % {"names": ", ".join(zeros)})
        labels = [one.label for one in left if one.marks]
        if not labels:
            return notes
        names = ", ".join(labels)
        return notes + [
            ngettext(
                "A grade released earlier stays in the LMS for %(names)s, who no longer has an "
                "answer here. Remove it there.",
                "A grade released earlier stays in the LMS for %(names)s, who no longer has an "
                "answer here. Remove it there.",
                len(labels),
            )
            % {"names": names}
        ]

    def uncounted(self, rows: list[Delivery]) -> list[str]:
        """Name those whose only grade is in the assignment that the column replaces."""
        covered = {row.person_id for row in rows if row.total is not None} | self.earlier.keys()
        graded = learners(self.release.assessment.course).filter(
            lms_id__in=self.destination.displaced
        )
        people = [str(person) for person in graded if person.pk not in covered]
        if not people:
            return []
        # Who has been graded can tell whose an anonymous answer is.
        names = grouped(len(people)) if self.destination.is_anonymous else ", ".join(people)
        return [
            _(
                "Students with a grade only in the assignment itself, which does not count: "
                "%(names)s. Pull and grade their work here, or type their grades into "
                "%(destination)s."
            )
            % {"names": names, "destination": self.destination.gradebook.destination}
        ]

    def _has_zero_in_lms(self, person_id: int | None) -> bool:
        """One that was released for handing in nothing. In doubt, it is taken to be there."""
        last = self.earlier.get(person_id)
        if last is None or last.marks or not last.fields:
            return False
        try:
            return not has_other_grade(self.destination.read(last), last.fields)
        except (NotConnected, NoAnswer):
            raise
        except Refused:
            return True

    def _label(self, result: Result, person: Person, member_number: int) -> str:
        author = str(result.student)
        if self.destination.is_anonymous:
            return (
                _("%(author)s, member %(member_number)s")
                % {"author": author, "member_number": member_number}
                if member_number
                else author
            )
        return f"{person} ({author})" if member_number else str(person)

    def _fill(self, row: Delivery, result: Result, person: Person) -> None:
        if person.role != Role.STUDENT:
            raise Incomplete(_("No longer a student in this course."))
        if reason := self.held.get(person):
            raise Incomplete(reason)
        row.out_of = self.totals.out_of
        recipient = self.destination.recipient(row)
        parts = [] if result.ungraded else self.destination.current_parts(recipient)
        if parts:
            self.totals.parts[result.student.pk] = parts
        grade = self.totals.grade(result)
        row.total, row.working = grade.total, grade.working
        wanted, row.added_comment = self.destination.gradebook.wanted(recipient, grade)
        last = self.earlier.get(person.pk)
        ours: Fields = last.fields if last else {}
        # Having no comment to give is no reason to erase someone else's.
        row.fields = {name: text for name, text in wanted.items() if text or ours.get(name)}

        entry = self.destination.read(row)
        if entry.obstacle and OVERRIDE not in row.fields:
            raise Incomplete(entry.obstacle)
        if last and not last.marks and not result.is_zero:
            # The LMS may have dropped the zero by itself, when their work arrived.
            ours = {name: ours[name] for name in ours.keys() - differing(entry, ours)}
        row.found = {name: entry.fields.get(name, "") for name in row.fields}
        dispute = self.disputes.of(recipient, grade, parts)
        row.warning, row.hidden = f"{entry.warning} {dispute}".strip(), entry.hidden
        is_disputed = dispute not in (last.warning if last else "")
        row.adds_comment = _adds_comment(entry, row, last)
        is_there = not differing(entry, row.fields) and not row.adds_comment
        is_same = last and deliveries.as_shown(last) == deliveries.as_shown(row)
        if is_there and is_same and not is_disputed:
            deliveries.preview_unchanged(row, entry.note)
        elif foreign(entry, row.fields, entry.automatic | ours):
            doubt = (
                _("What the LMS holds has changed since the last release.")
                if last
                else _("What the LMS holds was not put there from here.")
            )
            deliveries.preview_conflict(row, f"{doubt} {row.warning}".strip())
        elif is_disputed or (entry.warning and not is_there):
            deliveries.preview_conflict(row, row.warning)
        else:
            deliveries.preview_ready(row)


def _adds_comment(entry: Entry, row: Delivery, last: Delivery | None) -> bool:
    superseded = last.added_comment if last else ""
    is_new = not reads_alike(superseded, row.added_comment)
    return is_new and lacks_comment(entry, row.added_comment, superseded)
