"""Sites that earlier releases stored. `make.py` says how they were made."""

import gzip
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from django.utils import timezone

SECRET_KEY = "the-stored-site's-own-secret-key-which-guards-nothing-0123456789"
PASSPHRASE = "the stored site's passphrase"
API_SECRET = "the stored site's Canvas secret"
PASSWORD = "a stored account's password"

FOLDERS = sorted(path.parent for path in Path(__file__).parent.glob("*/site.backup"))


def unpack(folder, home):
    """Make `home` the stored site's home folder."""
    home.mkdir(exist_ok=True)
    (home / "db.sqlite3").write_bytes(gzip.decompress((folder / "db.sqlite3.gz").read_bytes()))
    (home / "secret-key").write_text(SECRET_KEY)
    return home


@contextmanager
def clock_at(moment):
    """The site's clock runs on from this moment."""
    now = timezone.now
    shift = moment - now()
    with patch.object(timezone, "now", lambda: now() + shift):
        yield
