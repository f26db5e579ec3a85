"""The accounts that a site has disabled or demoted, to be so again after a restore over it."""

from dataclasses import dataclass

from essaygrade.accounts.standing import disable, set_administrator
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Event, LogEntry, User


@dataclass(frozen=True)
class ShutOut:
    disabled: set[str]
    not_administrators: set[str]

    @classmethod
    def gather(cls) -> "ShutOut":
        names = User.objects.values_list("username", flat=True)
        return cls(set(names.filter(is_active=False)), set(names.filter(is_staff=False)))

    def replay(self, since: list[LogEntry]) -> list[str]:
        """`since` is what the site's log has and the backup's lacks. Returns notes to show."""
        notes = []
        for event, names in (
            (Event.ACCOUNT_DISABLED, self.disabled),
            (Event.ADMINISTRATOR_REMOVED, self.not_administrators),
        ):
            numbers = {one.numbers["account"] for one in since if one.event == event}
            for user in User.objects.filter(pk__in=numbers).order_by("pk"):
                try:
                    if user.username in names and event == Event.ACCOUNT_DISABLED:
                        disable(None, user)
                    elif user.username in names:
                        set_administrator(None, user, False)
                except Refused:
                    notes.append(
                        f"“{user.username}” is an administrator again, since the backup has no "
                        "other. Add one with `essaygrade adduser --admin`, and remove them again."
                    )
        return list(dict.fromkeys(notes))
