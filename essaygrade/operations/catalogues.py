"""Extracting the interface's text for a translator, and compiling what they wrote."""

import re
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.management import call_command
from django.utils.translation import to_locale

from essaygrade.core.errors import Refused

_INSTALLED_IN = Path(__file__).resolve().parents[2]
_SOURCES = ("annotation", "essaygrade", "lti", "templates")
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:[-_][a-z\d]{2,4})?", re.IGNORECASE | re.ASCII)


def extract_catalogue(folder: Path, language: str) -> Path:
    """Write the language's .po file, keeping the translations that it has."""
    catalogue = _catalogue(folder, language)
    # On a copy, because makemessages writes beside each template and reads all that it finds.
    with TemporaryDirectory() as scratch, chdir(scratch):
        for source in _SOURCES:
            unread = shutil.ignore_patterns("locale", "migrations", "static", "__pycache__")
            shutil.copytree(_INSTALLED_IN / source, source, ignore=unread)
        draft = _catalogue(Path(scratch, "locale"), language)
        draft.parent.mkdir(parents=True)
        call_command("makemessages", locale=[to_locale(language)], add_location="file", verbosity=0)
        if not catalogue.exists():
            # The header alone: merging then gives each message all the language's plural forms.
            catalogue.parent.mkdir(parents=True, exist_ok=True)
            catalogue.write_bytes(draft.read_bytes().partition(b"\n\n")[0] + b"\n")
        _run("msgmerge", "--quiet", "--previous", "--update", "--backup=none", catalogue, draft)
    return catalogue


def compile_catalogue(folder: Path, language: str) -> str:
    """Compile the .po file, and return msgfmt's statistics. A wrong placeholder is refused."""
    catalogue = _catalogue(folder, language)
    return _run("msgfmt", "--check", "--statistics", "-o", catalogue.with_suffix(".mo"), catalogue)


def _run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    # Less the warnings about header fields that nothing reads, such as the translator's name.
    said = "\n".join(line for line in done.stderr.splitlines() if "header field" not in line)
    if done.returncode:
        raise Refused(said)
    return said


def _catalogue(folder: Path, language: str) -> Path:
    if not _LANGUAGE.fullmatch(language):
        raise Refused(f"“{language}” is not a language code such as fi or pt-br.")
    if not (shutil.which("xgettext") and shutil.which("msgfmt")):
        raise Refused("Install GNU gettext first.")
    return folder.absolute() / to_locale(language) / "LC_MESSAGES/django.po"
