"""The files in an upload, a folder or an archive. Each is read only when it is wanted."""

import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from bs4 import UnicodeDammit
from django.utils.translation import gettext as _

from essaygrade.answers.readers import tarballs
from essaygrade.answers.readers.archives import chunks_of, open_archive
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import (
    MAX_ARCHIVE_BYTES,
    MAX_FILES,
    MAX_PATH_LENGTH,
    MAX_UPLOAD_BYTES,
    megabytes,
    too_many_files,
)
from essaygrade.answers.readers.text import clean
from essaygrade.core.wording import grouped

ARCHIVE_SUFFIXES = {".zip", ".gz", ".tgz", ".tar"}
_LITTER = {"__macosx", "thumbs.db", "desktop.ini", "icon"}
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


@dataclass(frozen=True)
class Entry:
    path: PurePosixPath
    size: int
    read: Callable[[], bytes]
    """Raises `UnreadableFile` with a sentence about this file."""
    encoding: str = ""
    """The instructor's choice, in case it is text that is not Unicode."""

    @classmethod
    def at(cls, path: str, size: int, read: Callable[[], bytes]) -> "Entry":
        if len(path) > MAX_PATH_LENGTH:
            raise UnreadableFile(
                _("A file's name and folders are longer than the limit of %(limit)s characters.")
                % {"limit": grouped(MAX_PATH_LENGTH)}
            )
        return cls(PurePosixPath(clean(path).replace("\\", "/").lstrip("/")), size, read)


def entries_at(path: Path) -> list[Entry]:
    """A file, or everything in a folder."""
    try:
        is_folder = path.is_dir()
        files = (one for one in path.rglob("*") if one.is_file()) if is_folder else [path]
        top = path if is_folder else path.parent
        return within_limits(
            Entry.at(str(file.relative_to(top)), file.stat().st_size, partial(_read_file, file))
            for file in files
        )
    except OSError as error:
        raise UnreadableFile(
            _("%(path)s cannot be opened: %(reason)s.") % {"path": path, "reason": error.strerror}
        ) from error


def within_limits(entries: Iterable[Entry], limit: int = MAX_UPLOAD_BYTES) -> list[Entry]:
    """The entries sorted by path. Too many or too large are refused before any is read."""
    kept, size = [], 0
    for entry in entries:
        kept.append(entry)
        size += entry.size
        if len(kept) > MAX_FILES:
            raise too_many_files()
        if size > limit:
            raise UnreadableFile(
                _("That is larger than the limit of %(limit)s.") % {"limit": megabytes(limit)}
            )
    return sorted(kept, key=lambda entry: str(entry.path).casefold())


def without_litter(entries: Iterable[Entry]) -> list[Entry]:
    """The entries, less what operating systems and word processors leave in a folder."""
    return [
        entry
        for entry in entries
        if not any(
            part.casefold() in _LITTER or (part.startswith((".", "~$")) and part != "..")
            for part in entry.path.parts
        )
    ]


def unpack(content: bytes, file_name: str) -> list[Entry]:
    """An archive's entries. Nothing is written to disk, so a name such as "../x" is only a name."""
    unpacker = _unzip if file_name.lower().endswith(".zip") else _untar
    return unpacker(content, file_name)


def _untar(content: bytes, file_name: str) -> list[Entry]:
    try:
        return _once_unpacked((Entry.at(*one) for one in tarballs.files_in(content)), file_name)
    except UnreadableFile:
        raise
    except tarballs.DAMAGE as error:
        raise UnreadableFile(
            _("%(file_name)s is damaged or cut short, or not a tar archive. Download it again.")
            % {"file_name": file_name}
        ) from error


def _unzip(content: bytes, file_name: str) -> list[Entry]:
    try:
        archive = open_archive(content)
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise UnreadableFile(
            _("%(file_name)s is damaged or cut short, or not a ZIP. Download it again.")
            % {"file_name": file_name}
        ) from error
    members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
    if members and all(member.flag_bits & _ENCRYPTED for member in members):
        raise UnreadableFile(
            _("%(file_name)s is protected by a password. Unpack it first.")
            % {"file_name": file_name}
        )
    entries = (
        Entry.at(_name(member), member.file_size, partial(_read_member, archive, member))
        for member in members
    )
    return _once_unpacked(entries, file_name)


def _once_unpacked(entries: Iterable[Entry], file_name: str) -> list[Entry]:
    try:
        return within_limits(entries, MAX_ARCHIVE_BYTES)
    except UnreadableFile as error:
        raise UnreadableFile(
            _("%(file_name)s is too large once unpacked. %(reason)s")
            % {"file_name": file_name, "reason": error}
        ) from error


def _name(member: zipfile.ZipInfo) -> str:
    if member.flag_bits & _UTF8_NAME:
        return member.filename
    # macOS writes UTF-8 without saying so.
    name = UnicodeDammit(member.filename.encode("cp437"), user_encodings=["utf-8", "cp437"])
    return name.unicode_markup or member.filename


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    try:
        return b"".join(chunks_of(archive, member))
    except (UnreadableFile, MemoryError):
        raise
    except Exception as error:  # each decompressor has errors of its own
        raise UnreadableFile(_("It is damaged or protected by a password in the ZIP.")) from error


def _read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_UPLOAD_BYTES + 1)
    except OSError as error:
        raise UnreadableFile(
            _("It cannot be opened: %(reason)s.") % {"reason": error.strerror}
        ) from error
