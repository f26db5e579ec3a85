"""A dataset from a gold file, or a project from a Label Studio export."""

import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO, Any

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.gold.card import read_card
from annotation.gold.drafts import Draft, Provenance, Source, code_of
from annotation.gold.outside_copies import mask_essays, masked_rows, pseudonyms_among
from annotation.gold.studio_exports import import_export
from annotation.gold.versions import issue
from annotation.models import Dataset, DatasetKind
from annotation.sharing.permission import DEFAULT_LICENCE, hold_withdrawals
from essaygrade.answers.readers.archives import chunks_of, open_archive
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from ml.datasets.cohorts import cohorts_of, labelled_rows, read_descriptions
from ml.datasets.errors import DatasetError
from ml.datasets.files import InMemory

MAX_BYTES = 100 * 1024 * 1024
_LABELS = ".labels.json"
_SAMPLE = Path(__file__).with_name("sample")


@dataclass
class Imported:
    dataset: Dataset
    warnings: list[str] = field(default_factory=list)


def import_dataset(
    files: Sequence[tuple[str, IO[bytes]]],
    title: str = "",
    licence: str = DEFAULT_LICENCE,
    credit: str = "",
    importer: User | None = None,
) -> Imported:
    """Create a dataset from files.

    `files`, by name, are one data file and perhaps its labels, or a ZIP of those.
    """
    contents = dict(_unpacked(files))
    labels = [name for name in contents if name.lower().endswith(_LABELS)]
    data = [name for name in contents if name not in labels and not name.lower().endswith(".md")]
    # An export's ZIP has the same rows twice.
    data = [name for name in data if name.lower().endswith(".jsonl")] or data
    if len(data) != 1 or len(labels) > 1:
        raise Refused(_("Choose one data file, with or without its NAME.labels.json."))
    name = data[0]
    if b"reference_answer" in contents[name].partition(b"\n")[0]:
        raise Refused(
            _("These are short answers, which are not imported. `benchmark short` reads them.")
        )
    card = read_card(contents.get("README.md", b""))
    dataset = Dataset(
        kind=DatasetKind.ARGUMENTS,
        title=(title or PurePosixPath(name).stem)[:200],
        licence=(card.licence or licence) if licence == DEFAULT_LICENCE else licence,
        credit=credit or card.credit,
    )
    try:
        is_export = contents[name].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"[")
        read = _json(name, contents[name]) if is_export else _gold(InMemory(name, contents[name]))
        descriptions = read_descriptions(InMemory(labels[0], contents[labels[0]])) if labels else {}
    except DatasetError as error:
        raise Refused(str(error)) from None
    _require_storable([read, descriptions])
    with transaction.atomic():
        dataset.save()
        dataset.researchers.set([importer] if importer else [])
        if is_export:
            left_out = import_export(dataset, read, descriptions)
            _share_as_its_sources(dataset, dataset.project.essays.values_list("code", flat=True))
            mask_essays(dataset.project, is_new=True)
        else:
            provenance = Provenance(source=Source.FILE, suggested_by=card.suggested_by)
            left_out = _import_gold(dataset, Draft(read, provenance, descriptions, card.parents))
    imported = Imported(dataset)
    if left_out:
        imported.warnings.append(
            _("Essays left out, because their authors have withdrawn them: %(count)s.")
            % {"count": left_out}
        )
    return imported


def import_sample(importer: User) -> Imported:
    files = [(one.name, BytesIO(one.read_bytes())) for one in _SAMPLE.iterdir()]
    credit = "A language model wrote these essays and their labels."
    return import_dataset(files, "School days (model-written sample)", "MIT", credit, importer)


def _gold(file: InMemory) -> list[Any]:
    return [
        {
            "cohort": cohort.name,
            "prompt": cohort.prompt,
            "essay_id": code,
            "position": position,
            "text": text,
            "labels": sorted(labels),
        }
        for cohort in cohorts_of(labelled_rows(file), {})
        for code, essay, labelled in zip(
            cohort.essay_ids, cohort.essays, cohort.labels_by_essay(), strict=True
        )
        for position, (text, labels) in enumerate(zip(essay, labelled, strict=True))
    ]


def _import_gold(dataset: Dataset, draft: Draft) -> int:
    withdrawn = hold_withdrawals() & set(map(code_of, draft.rows))
    draft = draft.without(withdrawn)
    if not draft.rows:
        raise Refused(_("Every essay in this file has been withdrawn."))
    _share_as_its_sources(dataset, map(code_of, draft.rows))
    issue(dataset, replace(draft, rows=masked_rows(draft.rows, is_new=True)))
    return len(withdrawn)


def _share_as_its_sources(dataset: Dataset, codes: Iterable[str]) -> None:
    """An export of a course here must not reach researchers whom its instructor did not name."""
    questions = {one.answer.question_id for one in pseudonyms_among(codes) if one.answer}
    sources = [
        set(one.researchers.all()) for one in Dataset.objects.filter(shares__question__in=questions)
    ]
    dataset.researchers.add(*(set.intersection(*sources) if sources else ()))
    dataset.is_open = not questions
    dataset.save(update_fields=["is_open"])


def _json(name: str, content: bytes) -> list[Any]:
    try:
        tasks: list[object] = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise DatasetError(f"{name} is not JSON: {error}.") from None
    return tasks


def _require_storable(value: object) -> None:
    written = json.dumps(value, ensure_ascii=False).replace("\\\\", "")
    if "\\u0000" in written or written != written.encode(errors="replace").decode():
        raise Refused(_("The file holds a null character, or half of an escaped one."))


def _unpacked(files: Sequence[tuple[str, IO[bytes]]]) -> Iterator[tuple[str, bytes]]:
    too_large = Refused(_("The limit is 100 MB, unpacked."))
    for name, file in files:
        if len(content := file.read(MAX_BYTES + 1)) > MAX_BYTES:
            raise too_large
        if not name.lower().endswith(".zip"):
            yield name, content
            continue
        try:
            with open_archive(content) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                    raise too_large
                for entry in archive.infolist():
                    inner = PurePosixPath(entry.filename).name
                    if not (entry.is_dir() or inner.startswith(".")):
                        yield inner, b"".join(chunks_of(archive, entry))
        except (zipfile.BadZipFile, RuntimeError, NotImplementedError, EOFError, zlib.error):
            raise Refused(_("%(name)s cannot be opened as a ZIP file.") % {"name": name}) from None
