"""A version's files."""

import io
import json
import zipfile
from typing import NamedTuple

from annotation.gold.card import dataset_card
from annotation.gold.drafts import rows_of
from annotation.gold.versions import require_live
from annotation.models import Version
from essaygrade.answers.spreadsheets import Cell, as_csv

MEDIA_TYPES = {
    "zip": "application/zip",
    "jsonl": "application/x-ndjson",
    "labels.json": "application/json",
    "csv": "text/csv; charset=utf-8",
    "md": "text/markdown; charset=utf-8",
}


class File(NamedTuple):
    name: str
    content: bytes
    media_type: str


def extensions(version: Version) -> list[str]:
    return [one for one in MEDIA_TYPES if version.dataset.has_arguments or one != "labels.json"]


def export(version: Version, extension: str) -> File:
    require_live(version)
    writers = {"zip": _archive, "jsonl": _lines, "labels.json": _labels, "csv": _table, "md": _card}
    name = "README.md" if extension == "md" else f"{version.stem}.{extension}"
    return File(name, writers[extension](version), MEDIA_TYPES[extension])


def loose_files(version: Version) -> list[File]:
    return [export(version, one) for one in extensions(version) if one != "zip"]


def _lines(version: Version) -> bytes:
    return version.content.encode()


def _labels(version: Version) -> bytes:
    return json.dumps(version.descriptions, ensure_ascii=False, indent=1, sort_keys=True).encode()


def _card(version: Version) -> bytes:
    return dataset_card(version).encode()


def _table(version: Version) -> bytes:
    def cell(value: object) -> Cell:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    rows = rows_of(version)
    return as_csv(iter([list(rows[0]), *([*map(cell, row.values())] for row in rows)]))


def _archive(version: Version) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for file in loose_files(version):
            entry = zipfile.ZipInfo(file.name, version.created_at.timetuple()[:6])
            archive.writestr(entry, file.content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
