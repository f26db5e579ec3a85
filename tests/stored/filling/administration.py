"""Accounts, an invitation whose letter waits, and a retention period that warns of one course."""

from essaygrade.accounts.invitations import invite
from essaygrade.accounts.standing import disable
from essaygrade.courses.api import create_local_user
from essaygrade.courses.models import Course, User
from essaygrade.privacy.retention import keep_course, set_retention
from tests.stored import PASSWORD
from tests.support.clients.pages import run_queued_jobs


def fill():
    admin = User.objects.get(username="admin")
    disable(admin, create_local_user("gone", PASSWORD))
    set_retention(admin, 12)
    keep_course(admin, Course.objects.get(title="Geography"))
    run_queued_jobs()
    return {"invitation": invite(admin, "ines", "Inès", "ines@example.edu", is_researcher=True)}
