"""The site's own pandoc, or else conda-forge's build, which is fetched once."""

import hashlib
import io
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from functools import cache
from pathlib import Path

import platformdirs
import requests
import zstandard
from django.conf import settings
from django.utils.translation import gettext as _
from filelock import FileLock
from tqdm import tqdm

from essaygrade.core.errors import Refused

OLDEST = (3, 9)
CHANNEL = "https://conda.anaconda.org/conda-forge"
BUILDS = {
    ("Linux", "x86_64"): (
        "linux-64/pandoc-3.12.1-ha770c72_0",
        "73a73cc6f5506fcce335bcc9277d89c07a72bcd78417d494484555bd07a1f443",
    ),
    ("Linux", "aarch64"): (
        "linux-aarch64/pandoc-3.12.1-h8af1aa0_0",
        "89ea8029976745856c85b5be75453d2e9f4692be7696be3dfac8a2c2b1ab7cac",
    ),
    ("Darwin", "x86_64"): (
        "osx-64/pandoc-3.9-h694c41f_0",
        "1163ea86786ec5e21639c5239909e2023fb952c41648edbb166a60259072aaa1",
    ),
}
"""Each package, which needs no other, and its SHA-256. Other systems look on the PATH."""
_EMULATED = {("Darwin", "arm64"): ("Darwin", "x86_64")}
"""By Rosetta, if it is installed."""
_TIMEOUT_SECONDS = 30


class PandocUnavailable(Refused):
    """The site's fault and not the file's, so nothing may be stored about the file."""


def find_pandoc() -> str:
    """The program's path."""
    return _found(settings.PANDOC)


def is_provided() -> bool:
    """Whether the site names a pandoc, or there is one to fetch that is made for this machine."""
    return bool(settings.PANDOC) or _system() in BUILDS


def _system() -> tuple[str, str]:
    return platform.system(), platform.machine()


@cache
def _found(named: str) -> str:
    if named or _system() in BUILDS:
        return _checked(named or _fetched(*BUILDS[_system()]))
    try:
        if path := shutil.which("pandoc"):
            return _checked(path)
        raise _missing(_("it is not on the PATH"))
    except PandocUnavailable:
        if _system() not in _EMULATED:
            raise
    return _checked(_fetched(*BUILDS[_EMULATED[_system()]]))


def _missing(reason: object) -> PandocUnavailable:
    advice = _(
        "DOCX and ODT files are read by the program pandoc, which is not available (%(reason)s). "
        "Install pandoc %(version)s or later from pandoc.org, and set ESSAYGRADE_PANDOC to its "
        "path."
    )
    return PandocUnavailable(advice % {"reason": reason, "version": ".".join(map(str, OLDEST))})


def _checked(path: str) -> str:
    try:
        said = subprocess.run(
            [path, "--version"], capture_output=True, check=True, timeout=_TIMEOUT_SECONDS
        ).stdout
    except (OSError, subprocess.SubprocessError) as error:
        raise _missing(error) from error
    version = re.match(rb"pandoc\S* (\d+)\.(\d+)", said)
    if not version or tuple(map(int, version.groups())) < OLDEST:
        raise _missing(_("%(path)s is too old, or another program") % {"path": path})
    return path


def _fetched(package: str, digest: str) -> str:
    name = package.replace("/", "-")
    ours = Path(sys.prefix, "libexec", "essaygrade", name)
    cached = platformdirs.user_cache_path("essaygrade") / name
    try:
        path = next((one for one in (ours, cached) if one.exists()), None)
        if path is None:
            path = ours if os.access(sys.prefix, os.W_OK) else cached
            _download(package, digest, path)
    except requests.RequestException as error:
        # Its own words may hold a proxy's password.
        reason = _("it could not be downloaded, which “essaygrade fetchmodel” tries again")
        raise _missing(reason) from error
    except OSError as error:
        raise _missing(error) from error
    return str(path)


def _download(package: str, digest: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):
        if not path.exists():
            content = _get(f"{CHANNEL}/{package}.conda")
            if hashlib.sha256(content).hexdigest() != digest:
                raise _missing(_("the download has the wrong checksum"))
            unfinished = Path(f"{path}.part")
            _unpack(content, f"pkg-{package.partition('/')[2]}.tar.zst", unfinished)
            unfinished.chmod(0o755)
            unfinished.replace(path)


def _get(url: str) -> bytes:
    """Shows its progress in a terminal, and keeps out of a log."""
    with requests.get(url, timeout=_TIMEOUT_SECONDS, stream=True) as reply:
        reply.raise_for_status()
        size, parts = reply.raw.length_remaining, []
        with tqdm(desc="pandoc", total=size, unit="B", unit_scale=True, disable=None) as bar:
            for part in reply.iter_content(2**16):
                parts.append(part)
                bar.update(len(part))
    return b"".join(parts)


def _unpack(package: bytes, part: str, target: Path) -> None:
    with (
        zipfile.ZipFile(io.BytesIO(package)) as outer,
        zstandard.open(io.BytesIO(outer.read(part))) as inner,
        tarfile.open(fileobj=inner, mode="r|") as files,
        target.open("wb") as file,
    ):
        program = files.extractfile(next(one for one in files if one.name == "bin/pandoc"))
        assert program
        shutil.copyfileobj(program, file)
        file.flush()
        os.fsync(file.fileno())
