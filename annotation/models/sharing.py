"""What an instructor allowed, and the only link between a research copy and its author."""

import secrets

from django.db import models

from annotation.models.datasets import Dataset
from essaygrade.answers.models import Answer, Question
from essaygrade.courses.models import Course, Student, User

# It keeps a table reader from taking "1234e56" for a number.
CODE_PREFIX = "p-"


class Share(models.Model):
    """An instructor's permission to use a question's answers in research."""

    question = models.OneToOneField(Question, models.PROTECT, related_name="share")
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="shares")
    allowed_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    allowed_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["question_id"]

    def __str__(self) -> str:
        return f"research use of question {self.question_id}"


class Consent(models.Model):
    """An instructor's statement that the students who have answered so far have agreed."""

    share = models.ForeignKey(Share, models.CASCADE, related_name="consents")
    statement = models.TextField(blank=True, help_text="Empty if shared before one was asked for.")
    stated_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    stated_at = models.DateTimeField(auto_now_add=True)
    last_answer = models.BigIntegerField(help_text="It covers the answers up to this one.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.statement


def new_code() -> str:
    return f"{CODE_PREFIX}{secrets.token_hex(6)}"


class Pseudonym(models.Model):
    """One answer version's name in research. It is random, so two answers cannot be linked."""

    code = models.CharField(max_length=20, unique=True, default=new_code)
    answer = models.OneToOneField(
        Answer,
        models.PROTECT,
        null=True,
        related_name="pseudonym",
        help_text="Null once withdrawn. The code stays, so that copies can be recognised.",
    )

    def __str__(self) -> str:
        return self.code


class MaskedName(models.Model):
    """A name that no roster has, such as a nickname or a home village."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="masked_names")
    text = models.CharField(max_length=200)

    class Meta:
        ordering = ["text"]

    def __str__(self) -> str:
        return self.text


class Exclusion(models.Model):
    """Someone whose work stays out of research. It outlasts the upload that named them."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="exclusions")
    student = models.ForeignKey(Student, models.SET_NULL, null=True, related_name="+")
    key = models.CharField(max_length=255)
    name = models.TextField(blank=True)
    email = models.TextField(blank=True)
    people = models.JSONField(default=list, help_text="Their ids on the roster.")
    excluded_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    excluded_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name", "key"]

    def __str__(self) -> str:
        return self.name or self.key
