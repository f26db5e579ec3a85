from typing import Any

from django.contrib.auth.management.commands import changepassword
from django.core.management.base import CommandError

from essaygrade.courses.models import User


class Command(changepassword.Command):
    help = "Change a local account's password."

    def handle(self, *args: Any, **options: Any) -> str | None:
        if User.objects.filter(username=options["username"], is_local=False).exists():
            raise CommandError("An LMS signs this account in, so it has no password.", returncode=2)
        return super().handle(*args, **options)
