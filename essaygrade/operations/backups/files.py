"""Writing a file whole or not at all, and the home folder's files that a backup carries."""

import base64
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from django.conf import settings

from essaygrade.core import home
from essaygrade.core.errors import Refused

_TRANSLATIONS = "locale"
_SECRET_KEY = "secret-key"


@contextmanager
def written_whole(path: Path) -> Iterator[IO[bytes]]:
    """A file to write, which appears whole or not at all.

    Only its owner can read it, and it has its name only once it is all on the disk.
    """
    handle, draft = tempfile.mkstemp(".partial", f".{path.name[:50]}.", path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def carried() -> dict[str, str]:
    """The home folder's files that a backup holds, by path and in base64."""
    return {
        path.relative_to(home.path()).as_posix(): base64.b64encode(path.read_bytes()).decode()
        for path in sorted((home.path() / _TRANSLATIONS).rglob("*"))
        if path.is_file()
    }


def not_carried() -> list[str]:
    """What the site uses and a backup does not hold, in words."""
    left = []
    if (studio := home.path() / "label-studio").exists():
        left.append(f"Label Studio's own data, {studio}")
    if settings.PREDICTOR:
        left.append(f"the predictor, {settings.PREDICTOR}")
    for what, name in (("encoder", settings.ENCODER), ("cross-encoder", settings.CROSS_ENCODER)):
        if name and Path(folder := name.removeprefix("exact:")).is_dir():
            left.append(f"the {what}, {folder}")
    return left


def has_secret_key() -> bool:
    """Whether the site has a secret key yet. Asking the settings would make one."""
    return bool(os.environ.get("ESSAYGRADE_SECRET_KEY")) or (home.path() / _SECRET_KEY).exists()


def put_back(files: Mapping[str, str], secret_key: str | None, undo: ExitStack) -> None:
    """Write a backup's files into the home folder.

    Closing `undo` leaves the home folder's files as they were.
    """
    for name, content in files.items():
        if Path(name).parts[:1] != (_TRANSLATIONS,) or ".." in Path(name).parts:
            raise Refused(f"The backup holds a file that does not belong in it: {name!r}")
        _replace(home.path() / name, base64.b64decode(content), undo)
    if secret_key:
        _replace(home.path() / _SECRET_KEY, secret_key.encode(), undo)


def _replace(path: Path, content: bytes, undo: ExitStack) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if path.exists():
        undo.callback(_write, path, path.read_bytes())
    else:
        undo.callback(path.unlink, missing_ok=True)
    _write(path, content)


def _write(path: Path, content: bytes) -> None:
    with written_whole(path) as file:
        file.write(content)
