"""The folder that holds a site's local state."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

_KEY_IS_GIVEN = "secret-key-is-in-the-environment"


def path() -> Path:
    chosen = os.environ.get("ESSAYGRADE_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("essaygrade")


def create() -> Path:
    path().mkdir(mode=0o700, parents=True, exist_ok=True)
    return path()


def note_given_key() -> None:
    """Record that the key is in the environment, so that no command makes one of its own."""
    (create() / _KEY_IS_GIVEN).touch()


def require_given_key() -> None:
    note = path() / _KEY_IS_GIVEN
    if os.environ.get("ESSAYGRADE_SECRET_KEY") or (path() / "secret-key").exists():
        return
    if note.exists():
        raise ImproperlyConfigured(
            "This site is served with ESSAYGRADE_SECRET_KEY, which is not set here. Give the "
            f"command the site's settings. If that key is lost, delete {note}."
        )


def secret_key() -> str:
    """The site's signing key, made on first use."""
    stored = create() / "secret-key"
    if not stored.exists():
        # Linked into place whole, so two processes starting at once end up with the same key.
        with tempfile.NamedTemporaryFile("w", dir=path()) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, stored)
    return stored.read_text().strip()
