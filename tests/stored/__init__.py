"""Sites that earlier releases stored. `make.py` says how they were made."""

import gzip
from pathlib import Path

SECRET_KEY = "the-stored-site's-own-secret-key-which-guards-nothing-0123456789"
PASSPHRASE = "the stored site's passphrase"
API_SECRET = "the stored site's Canvas secret"

FOLDERS = sorted(path.parent for path in Path(__file__).parent.glob("*/site.backup"))


def unpack(folder, home):
    """Make `home` the stored site's home folder."""
    home.mkdir(exist_ok=True)
    (home / "db.sqlite3").write_bytes(gzip.decompress((folder / "db.sqlite3.gz").read_bytes()))
    (home / "secret-key").write_text(SECRET_KEY)
    return home
