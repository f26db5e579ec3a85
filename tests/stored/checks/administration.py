"""Accounts, invitations and retention, since 0.2.0."""

from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.test import Client

from essaygrade.core.encryption import decrypt
from essaygrade.courses.models import Letter, User
from essaygrade.privacy.retention import retention_months
from tests import stored
from tests.stored.checks.looking import question_in


def check_administration(invitation, is_restored):
    lena = User.objects.get(username="lena")
    # The tests' own settings have a quicker hasher.
    assert PBKDF2PasswordHasher().verify(stored.PASSWORD, lena.password)
    assert not User.objects.get(username="gone").is_active and retention_months() == 12
    course = question_in("Seasons")[0].assessment.course
    assert course.kept_at and course.log.filter(event="student_erased").exists()
    # A restore ends the links, the letters and the warnings that may be out of date.
    warned = [one.title for one in lena.expiring_courses()]
    assert warned == ([] if is_restored else ["Geography, last year"])
    assert ("invites you" in Client().get(invitation).text) != is_restored
    letters = [(one.address, invitation in decrypt(one.text)) for one in Letter.objects.all()]
    assert letters == ([] if is_restored else [("ines@example.edu", True)])


def check_invitation_expires(invitation):
    assert "invites you" not in Client().get(invitation).text
