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

from essaygrade.core.errors import Refused

OLDEST = (3, 9)
CHANNEL = "https://conda.anaconda.org/conda-forge"
_MAC = (
    "osx-64/pandoc-3.9-h694c41f_0",
    "1163ea86786ec5e21639c5239909e2023fb952c41648edbb166a60259072aaa1",
)
BUILDS = {
    ("Linux", "x86_64"): (
        "linux-64/pandoc-3.12.1-ha770c72_0",
        "73a73cc6f5506fcce335bcc9277d89c07a72bcd78417d494484555bd07a1f443",
    ),
    ("Linux", "aarch64"): (
        "linux-aarch64/pandoc-3.12.1-h8af1aa0_0",
        "89ea8029976745856c85b5be75453d2e9f4692be7696be3dfac8a2c2b1ab7cac",
    ),
    ("Darwin", "x86_64"): _MAC,
    ("Darwin", "arm64"): _MAC,  # by Rosetta
}
"""Each package, which needs no other, and its SHA-256. Other systems look on the PATH."""
_TIMEOUT_SECONDS = 30


class PandocUnavailable(Refused):
    """The site's fault and not the file's, so nothing may be stored about the file."""

    def __init__(self, reason: object) -> None:
        super().__init__(
            _(
                "DOCX and ODT files are read by the program pandoc, which is not available "
                "(%(reason)s). Run “essaygrade fetchmodel” with an internet connection, or install "
                "pandoc %(version)s or later and set ESSAYGRADE_PANDOC to its path."
            )
            % {"reason": reason, "version": ".".join(map(str, OLDEST))}
        )


def find_pandoc() -> str:
    """The program's path."""
    return _found(settings.PANDOC)


@cache
def _found(named: str) -> str:
    build = BUILDS.get((platform.system(), platform.machine()))
    try:
        path = str(_fetched(*build)) if build and not named else named or "pandoc"
        said = subprocess.run(
            [path, "--version"], capture_output=True, check=True, timeout=_TIMEOUT_SECONDS
        ).stdout
    except requests.RequestException as error:
        # Its own words may hold a proxy's password.
        raise PandocUnavailable(_("it could not be downloaded")) from error
    except (OSError, subprocess.SubprocessError) as error:
        raise PandocUnavailable(error) from error
    version = re.match(rb"pandoc\S* (\d+)\.(\d+)", said)
    if not version or tuple(map(int, version.groups())) < OLDEST:
        raise PandocUnavailable(_("%(path)s is too old, or another program") % {"path": path})
    return path


def _fetched(package: str, digest: str) -> Path:
    name = package.replace("/", "-")
    ours = Path(sys.prefix, "libexec", "essaygrade", name)
    cached = platformdirs.user_cache_path("essaygrade") / name
    for path in (ours, cached):
        if path.exists():
            return path
    path = ours if os.access(sys.prefix, os.W_OK) else cached
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):
        if not path.exists():
            reply = requests.get(f"{CHANNEL}/{package}.conda", timeout=_TIMEOUT_SECONDS)
            reply.raise_for_status()
            if hashlib.sha256(reply.content).hexdigest() != digest:
                raise PandocUnavailable(_("the download has the wrong checksum"))
            unfinished = Path(f"{path}.part")
            _unpack(reply.content, f"pkg-{package.partition('/')[2]}.tar.zst", unfinished)
            unfinished.chmod(0o755)
            unfinished.replace(path)
    return path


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
