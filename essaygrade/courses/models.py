from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils.translation import gettext_lazy as _


class User(AbstractUser):
    display_name = models.TextField(blank=True)
    is_local = models.BooleanField(
        default=True, help_text="False for an account that an LMS vouches for."
    )
    is_researcher = models.BooleanField(
        default=False, help_text="Sees what instructors share for research. It opens no course."
    )

    def __str__(self) -> str:
        return self.display_name or self.username


class Course(models.Model):
    title = models.CharField(max_length=255)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.title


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

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "source", "key"], name="one_student_per_key")
        ]

    def __str__(self) -> str:
        return self.name or self.key
