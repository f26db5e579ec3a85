"""The folder that holds a site's local state."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def path() -> Path:
    chosen = os.environ.get("ESSAYGRADE_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("essaygrade")


def create() -> Path:
    path().mkdir(mode=0o700, parents=True, exist_ok=True)
    return path()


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
