import os
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.db.models import QuerySet

from annotation.withdrawal.students import awaiting_erasure
from essaygrade.core.commands import SiteCommand
from essaygrade.core.errors import Refused
from essaygrade.courses import log
from essaygrade.courses.models import Course, Event, LogEntry
from essaygrade.privacy import retention
from essaygrade.privacy.accounts import prune_accounts
from essaygrade.privacy.deleting import delete_course, is_title_of
from essaygrade.privacy.disk_and_caches import compact_database, overwriting
from essaygrade.privacy.erasing import erase_student
from essaygrade.privacy.exporting import export_student
from essaygrade.privacy.log_table import log_csv
from essaygrade.privacy.preview import CoursePreview, StudentPreview, fingerprint
from essaygrade.privacy.records import Record, StudentData, records_in, student_data_by_course

_OUT_OF_REACH = "The LMS, downloaded files and backups keep their copies."


class Command(SiteCommand):
    help = "Export or erase a student's data, delete a course, set retention, or write the log."

    def add_arguments(self, parser: CommandParser) -> None:
        commands = parser.add_subparsers(dest="subcommand", required=True)
        find = commands.add_parser("find", help="list the records that could be a student's")
        find.add_argument("query", help="part of a name, an email or a student number")
        export = commands.add_parser("export", help="write one student's data to a ZIP")
        export.add_argument("--output", type=Path, required=True, metavar="FILE")
        erase = commands.add_parser("erase", help="preview, or with --confirm erase, one student")
        erase.add_argument("--confirm", metavar="CODE", help="the code that the preview printed")
        for one in (export, erase):
            one.add_argument("records", nargs="+", metavar="RECORD", help="as `find` prints them")
        commands.add_parser("courses", help="list the courses, with their last activity")
        delete = commands.add_parser("delete", help="preview, or with --confirm delete, a course")
        delete.add_argument("--confirm", metavar="TITLE", help="the course's title")
        keep = commands.add_parser("keep", help="start a course's retention period again")
        for one in (delete, keep):
            one.add_argument("course", type=int, help="its number in `essaygrade privacy courses`")
        period = commands.add_parser("retention", help="show or set the retention period")
        period.add_argument("months", nargs="?", metavar="MONTHS|off")
        listing = commands.add_parser("log", help="print the log as CSV")
        for one in (find, export, erase, listing):
            one.add_argument("--course", type=int, metavar="N", help="in this course only")
        commands.add_parser("prune", help="delete the LMS accounts that are in no course")
        commands.add_parser("compact", help="rewrite the database without deleted rows' space")

    def do_find(self, options: dict[str, Any]) -> None:
        is_found = False
        for course in _courses(options):
            if records := [one for one in records_in(course) if one.matches(options["query"])]:
                is_found = True
                log.record(Event.NAMES_LISTED, None, course)
                self._say(f"Course {course.pk}: {course.title}", *map(_listed, records))
        if not is_found:
            self._say("No record matches.")

    def do_export(self, options: dict[str, Any]) -> None:
        by_course = student_data_by_course(options["records"], _courses(options))
        content = export_student(by_course, with_anonymous=True)
        with open(options["output"], "xb", opener=_privately) as file:
            for one in by_course:
                log.record(Event.STUDENT_EXPORTED, None, one.course, answers=one.answers.count())
            file.write(content)
        titles = ", ".join(one.course.title for one in by_course)
        self._say(f"Wrote {options['output']}, from: {titles}.")

    def do_erase(self, options: dict[str, Any]) -> None:
        if options["confirm"] is not None:
            erase_student(None, options["records"], _courses(options), options["confirm"])
            waiting = awaiting_erasure()
            self._say(f"{'Erased here only' if waiting else 'Erased'}. {_OUT_OF_REACH}")
            for project, _job in waiting:
                self._say(
                    f"Label Studio still has text of dataset {project.dataset_id}. A worker tries "
                    "until it is gone, and the Status page shows it until then."
                )
            return
        by_course = student_data_by_course(options["records"], _courses(options))
        for held in by_course:
            log.record(Event.NAMES_LISTED, None, held.course)
            self._preview(held)
        self._say(
            _OUT_OF_REACH,
            f"Nothing was erased. To erase this for good, add --confirm {fingerprint(by_course)}",
        )

    def do_courses(self, options: dict[str, Any]) -> None:
        months = retention.retention_months()
        for course in Course.objects.order_by("pk"):
            line = f"{course.pk}  {course.title}  active {retention.last_activity(course):%Y-%m-%d}"
            if months:
                line += f"  deleted from {retention.deletion_date(course, months):%Y-%m-%d}"
            self._say(line)

    def do_delete(self, options: dict[str, Any]) -> None:
        course = _courses(options).get()
        if options["confirm"] is None:
            held = CoursePreview.of(course)
            self._say(
                f"Course {course.pk}: {course.title}",
                f"  assessments: {held.assessments}, answers: {held.answers}, marks: {held.marks}",
                f"  questions shared for research: {held.shared}",
                *(f"  gold version: {one}" for one in held.versions),
                _OUT_OF_REACH,
                "Nothing was deleted. To delete it for good, add --confirm and its title.",
            )
        elif is_title_of(course, options["confirm"]):
            delete_course(None, course)
            self._say(f"Deleted. {_OUT_OF_REACH}")
        else:
            raise Refused(f"That is not the title of course {course.pk}. Nothing was deleted.")

    def do_keep(self, options: dict[str, Any]) -> None:
        retention.keep_course(None, _courses(options).get())
        self._say("Its retention period starts again today.")

    def do_retention(self, options: dict[str, Any]) -> None:
        if (given := options["months"]) is not None:
            if given != "off" and not (given.isdecimal() and len(given) < 10):
                raise Refused("Give a number of months, or “off”.")
            retention.set_retention(None, None if given == "off" else int(given))
        if months := retention.retention_months():
            days = retention.WARNING.days
            self._say(f"A course is deleted after {months} idle months and {days} days' warning.")
        else:
            self._say("Courses are kept until someone deletes them.")

    def do_log(self, options: dict[str, Any]) -> None:
        entries, number = LogEntry.objects.all(), options["course"]
        content = log_csv(entries if number is None else entries.filter(course_number=number))
        log.record(Event.LOG_EXPORTED, None, Course.objects.filter(pk=number or 0).first())
        self.stdout.write(content.decode("utf-8-sig"), ending="")

    def do_prune(self, options: dict[str, Any]) -> None:
        with overwriting():
            count = prune_accounts()
        self._say(f"Accounts deleted: {count}.")

    def do_compact(self, options: dict[str, Any]) -> None:
        compact_database()
        self._say("Compacted.")

    def _preview(self, held: StudentData) -> None:
        preview = StudentPreview.of(held)
        remains = preview.remains
        self._say(
            f"Course {held.course.pk}: {held.course.title}",
            *map(_listed, preview.records),
            *(
                f"  {one.title}: group work, which stays for the other members"
                if one.is_shared
                else f"  {one.title}: answers {one.answers}, files {one.documents}, "
                f"marks {one.marks}"
                for one in preview.work
            ),
            *(f"  copied into a reference or description: {one}" for one in preview.copied),
            f"  research copies: {preview.research_copies}",
            *(f"  retires: {one}" for one in preview.versions),
            f"  still named in others' answers: {remains.answers}, in comments: {remains.comments}",
            *(
                f"  still named or quoted in: {one}"
                for one in remains.rubric_entries + remains.titles
            ),
            *(
                f"  looks alike, and stays unless you add it:{_listed(r)}"
                for r in preview.lookalikes
            ),
        )

    def _say(self, *lines: str) -> None:
        """A name or an answer must not be able to drive the terminal."""
        for line in lines:
            self.stdout.write("".join(one if one.isprintable() else " " for one in line))


def _courses(options: dict[str, Any]) -> QuerySet[Course]:
    if options["course"] is None:
        return Course.objects.order_by("pk")
    courses = Course.objects.filter(pk=options["course"])
    if not courses.exists():
        raise Refused(
            f"There is no course {options['course']}. `essaygrade privacy courses` lists them."
        )
    return courses


def _listed(record: Record) -> str:
    return "  " + "  ".join([record.token, record.name, *record.identifiers, f"({record.place})"])


def _privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
