"""Accounts, courses, rosters and students, and the log."""

from collections.abc import Callable
from typing import Any, NoReturn

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

MANAGED_ELSEWHERE: list[Callable[["Course"], bool]] = []
"""An app that brings courses from another system adds the check that tells which they are."""


class User(AbstractUser):
    display_name = models.TextField(blank=True)
    is_local = models.BooleanField(
        default=True, help_text="False for an account that an LMS vouches for."
    )
    is_researcher = models.BooleanField(
        default=False, help_text="Sees what instructors share for research. It opens no course."
    )
    language = models.CharField(
        max_length=35, blank=True, db_default="", help_text="Of their last sign-in, for mail."
    )
    shut_outs = models.PositiveIntegerField(
        default=0, db_default=0, help_text="Raising it ends their sign-ins and links for good."
    )

    def __str__(self) -> str:
        return self.display_name or self.username

    def get_session_auth_hash(self) -> str:
        own = super().get_session_auth_hash()
        return f"{own}.{self.shut_outs}" if self.shut_outs else own

    def expiring_courses(self) -> models.QuerySet["Course"]:
        """The courses that they teach and that are soon to be deleted."""
        taught = Course.objects.filter(memberships__user=self, memberships__role=Role.INSTRUCTOR)
        return taught.exclude(expires_at=None).order_by("expires_at")


class Course(models.Model):
    title = models.CharField(max_length=255)
    created_at = models.DateTimeField(auto_now_add=True)
    kept_at = models.DateTimeField(null=True, help_text="When its retention period was restarted.")
    expires_at = models.DateTimeField(null=True, help_text="Set while its instructors are warned.")

    def __str__(self) -> str:
        return self.title

    @property
    def is_managed_elsewhere(self) -> bool:
        """Whether its title and members come from another system, such as an LMS."""
        return any(check(self) for check in MANAGED_ELSEWHERE)


class Role(models.TextChoices):
    INSTRUCTOR = "instructor", _("Instructor")
    ASSISTANT = "assistant", _("Assistant")
    STUDENT = "student", _("Student")


class Membership(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "user"], name="one_role")]

    def __str__(self) -> str:
        return f"{self.user}, {self.role} in {self.course}"

    @property
    def can_grade(self) -> bool:
        return self.role in (Role.INSTRUCTOR, Role.ASSISTANT)

    @property
    def can_manage(self) -> bool:
        return self.role == Role.INSTRUCTOR


class Person(models.Model):
    """Someone on the course's roster in the LMS."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="people")
    subject = models.CharField(max_length=255, help_text="Their LTI identifier.")
    lms_id = models.CharField(max_length=255, blank=True, help_text="Their REST identifier.")
    name = models.TextField(blank=True)
    email = models.TextField(blank=True)
    role = models.CharField(max_length=20, choices=Role, blank=True)
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["name", "pk"]
        constraints = [models.UniqueConstraint(fields=["course", "subject"], name="one_person")]

    def __str__(self) -> str:
        return self.name or self.email or f"LMS user {self.lms_id or self.subject}"


class Student(models.Model):
    """The author of answers, perhaps a group. A key means something only within its source."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="students")
    source = models.CharField(max_length=100)
    key = models.CharField(max_length=255)
    name = models.TextField(blank=True)
    email = models.TextField(blank=True)
    people = models.ManyToManyField(Person, related_name="students")
    is_matched = models.BooleanField(
        default=False, help_text="It is settled who on the roster this is, even if nobody."
    )
    lost_member = models.BooleanField(
        default=False, db_default=False, help_text="A group, one of whose members was erased."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "source", "key"], name="one_student_per_key")
        ]

    def __str__(self) -> str:
        return self.name or self.key

    @property
    def is_nameless(self) -> bool:
        return not self.email and self.name in ("", self.key)


class ErasedPerson(models.Model):
    """A record that keeps someone out of every roster, pull and upload, without naming them."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="erased_people")
    key = models.TextField(help_text="Random, and encrypted.")
    signs = models.JSONField(default=list, help_text="Their identifiers, hashed with the key.")
    had_withdrawn = models.BooleanField(default=False, help_text="From research.")
    is_readmitted = models.BooleanField(default=False, help_text="It holds only for research.")

    def __str__(self) -> str:
        return f"erased from course {self.course_id}"


class ConnectionPause(models.Model):
    """A pause during which the site sends nothing to an LMS, to Label Studio or by mail."""

    since = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"paused since {self.since}"


class Letter(models.Model):
    """An email. Once it is sent or given up, only its times and its error stay."""

    address = models.TextField(blank=True)
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    text = models.TextField(blank=True, help_text="Its subject's line and its body, encrypted.")
    due_at = models.DateTimeField(null=True, db_index=True, help_text="Null once it is finished.")
    expires_at = models.DateTimeField(help_text="It is given up if it has not gone by then.")
    attempts = models.PositiveSmallIntegerField(default=0)
    tried_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True, help_text="Of the last attempt.")

    def __str__(self) -> str:
        return f"letter {self.pk}"


class Receipt(models.Model):
    """A form that has created something, by which its repeats are known."""

    digest = models.CharField(max_length=64, unique=True)
    address = models.TextField(help_text="Where it led.")
    at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.address


class Retention(models.Model):
    """How long the site keeps an idle course. Without a row, for ever."""

    months = models.PositiveSmallIntegerField()
    checked_at = models.DateTimeField(help_text="When the courses were last gone through.")

    def __str__(self) -> str:
        return f"{self.months} months"


class Event(models.TextChoices):
    NAMES_SHOWN = "names_shown", _("Showed names while grading")
    NAMES_LISTED = "names_listed", _("Opened a page that names students")
    RELEASED = "released", _("Released marks")
    LINK_REVOKED = "link_revoked", _("Revoked a private link")
    LINKS_REPLACED = "links_replaced", _("Replaced private links")
    MARKS_EXPORTED = "marks_exported", _("Exported marks")
    LMS_FILE_EXPORTED = "lms_file_exported", _("Exported a file for an LMS")
    RUBRIC_EXPORTED = "rubric_exported", _("Exported a rubric")
    DOCUMENTS_OPENED = "documents_opened", _("Opened or downloaded students' files")
    STUDENT_EXPORTED = "student_exported", _("Exported a student's data")
    LOG_EXPORTED = "log_exported", _("Exported the log")
    RESEARCH_ALLOWED = "research_allowed", _("Allowed research use")
    RESEARCH_SENT = "research_sent", _("Sent essays to Label Studio")
    RESEARCH_EXPORTED = "research_exported", _("Exported a research dataset")
    RESEARCH_READ = "research_read", _("Read a research dataset's rows through the API")
    RESEARCH_EXCLUDED = "research_excluded", _("Excluded students from research")
    RESEARCH_ENDED = "research_ended", _("Ended research use")
    STUDENT_ERASED = "student_erased", _("Erased a student's data")
    ERASED_READMITTED = "erased_readmitted", _("Readmitted erased students")
    QUESTION_DELETED = "question_deleted", _("Deleted a question")
    ASSESSMENT_DELETED = "assessment_deleted", _("Deleted an assessment")
    DATASET_DELETED = "dataset_deleted", _("Deleted a research dataset")
    COURSE_DELETED = "course_deleted", _("Deleted the course")
    ACCOUNTS_DELETED = "accounts_deleted", _("Deleted accounts that were in no course")
    RETENTION_SET = "retention_set", _("Set the retention period")
    RETENTION_OFF = "retention_off", _("Turned the retention period off")
    COURSE_WARNED = "course_warned", _("Warned that the course will be deleted")
    CONSENT_RENEWED = "consent_renewed", _("Renewed the statement of consent to research")
    RESEARCHERS_NAMED = "researchers_named", _("Changed who may see a dataset")
    MADE_INSTRUCTOR = "made_instructor", _("Made an account an instructor")
    MADE_ASSISTANT = "made_assistant", _("Made an account an assistant")
    GRADER_REMOVED = "grader_removed", _("Ended an account's right to grade")
    MADE_ADMINISTRATOR = "made_administrator", _("Made an account an administrator")
    RESEARCHER_APPOINTED = "researcher_appointed", _("Made an account a researcher")
    RESEARCHER_REMOVED = "researcher_removed", _("Ended an account's role as a researcher")
    ADMINISTRATOR_REMOVED = "administrator_removed", _("Ended an administrator's role")
    INVITED = "invited", _("Invited someone to make an account")
    INVITATION_ACCEPTED = "invitation_accepted", _("Accepted an invitation")
    INVITATION_WITHDRAWN = "invitation_withdrawn", _("Withdrew an invitation")
    ACCOUNT_DISABLED = "account_disabled", _("Disabled an account")
    ACCOUNT_ENABLED = "account_enabled", _("Enabled an account")
    RESET_OFFERED = "reset_offered", _("Made a link to reset a password")
    RESET_ASKED = "reset_asked", _("Asked by email to reset a password")
    RESET_WITHDRAWN = "reset_withdrawn", _("Withdrew a link to reset a password")
    PASSWORD_ENDED = "password_ended", _("Ended an account's password")
    PASSWORD_CHANGED = "password_changed", _("Changed their password")
    EMAIL_CHANGED = "email_changed", _("Changed their email address")
    ANNOTATOR_INVITED = "annotator_invited", _("Gave out Label Studio's sign-up link")
    SIGN_UP_WITHDRAWN = "sign_up_withdrawn", _("Withdrew Label Studio's sign-up link")
    INVITERS_WIDENED = "inviters_widened", _("Let every researcher invite annotators")
    INVITERS_NARROWED = "inviters_narrowed", _("Stopped letting every researcher invite annotators")
    RESTORED = "restored", _("Restored the site from a backup")
    CONNECTIONS_RESUMED = "connections_resumed", _("Resumed the outside connections")
    COURSE_KEPT = "course_kept", _("Kept the course for another period")
    COURSE_EXPIRED = "course_expired", _("Deleted the course, as its retention period had ended")


class AppendOnly(Exception):
    pass


class _Entries(models.QuerySet["LogEntry"]):
    def update(self, **values: Any) -> NoReturn:
        raise AppendOnly

    def delete(self) -> NoReturn:
        raise AppendOnly


class LogEntry(models.Model):
    """A record of who saw names, let data out or destroyed it. It outlives what it is about."""

    at = models.DateTimeField(default=timezone.now)
    event = models.CharField(max_length=30, choices=Event)
    actor = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", help_text="Null for a command or a job."
    )
    actor_name = models.TextField(blank=True, help_text="Of an account that a restore took away.")
    course = models.ForeignKey(Course, models.SET_NULL, null=True, related_name="log")
    course_number = models.BigIntegerField(null=True, help_text="It stays when the course goes.")
    course_title = models.CharField(max_length=255, blank=True, help_text="Only on its deletion.")
    numbers = models.JSONField(default=dict, help_text="IDs and counts, so never a name or a text.")

    objects = _Entries.as_manager()

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["event", "at"])]

    def __str__(self) -> str:
        return f"{self.event} at {self.at}"

    def save(self, *args: Any, **options: Any) -> None:
        if not self._state.adding:
            raise AppendOnly
        super().save(*args, **options)

    def delete(self, *args: Any, **options: Any) -> NoReturn:
        raise AppendOnly
