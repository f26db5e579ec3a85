"""Encrypted values among a table's rows. They are known by their form, whatever their column."""

from collections.abc import Iterable, Iterator

from essaygrade.core.encryption import Undecryptable, decrypt, encrypt, looks_encrypted
from essaygrade.operations.backups.contents import Row


class Credentials:
    """Checks the encrypted values in a backup's rows, and re-encrypts them for a new key."""

    def __init__(self, secret_key: str, new_key: str | None = None) -> None:
        self._secret_key, self._new_key = secret_key, new_key
        self._unreadable = 0

    @property
    def warnings(self) -> list[str]:
        warning = (
            f"The backup's secret key does not decrypt {self._unreadable} of the stored keys and "
            "credentials. Make the backup with the site's own ESSAYGRADE_SECRET_KEY or "
            "ESSAYGRADE_HOME, or they must be entered again."
        )
        return [warning] if self._unreadable else []

    def passed(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The rows, with each encrypted value checked, and re-encrypted if there is a new key."""
        for row in rows:
            for place, value in enumerate(row):
                if isinstance(value, str) and looks_encrypted(value):
                    row[place] = self._passed(value)
            yield row

    def _passed(self, stored: str) -> str:
        try:
            secret = decrypt(stored, self._secret_key)
        except Undecryptable:
            self._unreadable += 1
            return stored
        return encrypt(secret, self._new_key) if self._new_key else stored
