"""Issuing numbered versions, and retiring those that hold withdrawn text."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace

from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.gold.drafts import Draft, Row, as_json_lines, code_of, rows_of
from annotation.gold.outside_copies import masked_rows, whole_essays
from annotation.gold.summaries import (
    as_cohorts,
    summarise_arguments,
    summarise_short_answers,
    without_labels,
)
from annotation.masking.masked_names import Roster
from annotation.models import Dataset, Version
from annotation.models.sharing import CODE_PREFIX
from essaygrade.core.errors import Refused
from ml.datasets.cohorts import LabelledCohort


class Retired(Refused):
    status = 410


def require_live(version: Version) -> None:
    """Refuse a version that has been retired, naming its successor."""
    if version.retired_at is None:
        return
    message = _("This version was retired when text in it was withdrawn or masked.")
    successor = version.successor
    while successor and successor.retired_at:
        successor = successor.successor
    if successor:
        message += " " + _("Version %(number)s replaces it.") % {"number": successor.number}
    raise Retired(message)


def cohorts_in(version: Version) -> list[LabelledCohort]:
    require_live(version)
    if not version.dataset.has_arguments:
        raise Refused(_("This needs sentences labelled with arguments, not short answers."))
    return as_cohorts(rows_of(version), version.descriptions)


def cohort_named(version: Version, name: str) -> LabelledCohort:
    cohort = next((one for one in cohorts_in(version) if one.name == name), None)
    if cohort is None:
        raise Refused(_("That version has no cohort “%(name)s”.") % {"name": name})
    return cohort


@transaction.atomic
def issue(dataset: Dataset, draft: Draft) -> Version:
    """Store a draft as the next version. Refused if it would only repeat the latest version."""
    version = _version_of(dataset, draft, dataset)
    latest = dataset.latest_version()
    same = ("checksum", "descriptions", "parents", "title", "licence", "credit", "origins")
    if latest and all(getattr(latest, name) == getattr(version, name) for name in same):
        raise Refused(
            _("Nothing has changed since version %(number)s.") % {"number": latest.number}
        )
    version.save()
    return version


def versions_holding(codes: set[str]) -> Iterator[Version]:
    """The versions that contain any of these pseudonyms, and are not retired."""
    live = Version.objects.filter(retired_at=None, content__contains=f'_id": "{CODE_PREFIX}')
    for pk in list(live.values_list("pk", flat=True)) if codes else []:
        version = live.defer(None).get(pk=pk)
        if not codes.isdisjoint(map(code_of, rows_of(version))):
            yield version


@transaction.atomic
def retire_versions_holding(codes: set[str]) -> None:
    for version in versions_holding(codes):
        retire(version, Draft.of(version).without(codes))


def retire(version: Version, draft: Draft) -> None:
    """Erase a version's text, and issue its successor.

    It keeps its number, checksum and figures, so that a citation still leads somewhere. `draft` is
    what remains for its successor.
    """
    if draft.rows:
        provenance = draft.provenance | {"replaces": version.number}
        draft = replace(draft, rows=remasked(version.dataset, draft.rows), provenance=provenance)
        version.successor = _version_of(version.dataset, draft, version)
        version.successor.save()
    version.content, version.origins, version.retired_at = "", {}, timezone.now()
    version.descriptions, version.parents = {}, {}
    version.summary = without_labels(version.summary)
    version.save()


def remasked(dataset: Dataset, rows: list[Row], *, detects: bool = True) -> list[Row]:
    """The rows masked again. Names may have become known since the rows were frozen."""
    if dataset.course is None:
        return masked_rows(rows) if dataset.has_arguments else rows
    *asked, written = (
        ("prompt", "text") if dataset.has_arguments else ("question", "reference_answer", "answer")
    )
    questions, answers = {row[name] for row in rows for name in asked}, [r[written] for r in rows]
    wholes = whole_essays(rows).values() if dataset.has_arguments else answers
    masker = Roster.of(dataset.course).masker(
        wholes, " ".join(questions), is_prose=dataset.has_arguments, detects=detects
    )
    masked = {text: masker.mask(text) for text in {*questions, *answers}}
    return [row | {name: masked[row[name]] for name in (*asked, written)} for row in rows]


def _version_of(dataset: Dataset, draft: Draft, described: Dataset | Version) -> Version:
    Dataset.objects.select_for_update().get(pk=dataset.pk)
    content = as_json_lines(draft.rows)
    used = {label for row in draft.rows for label in row.get("labels", ())}
    parents = {name: draft.parents[name] for name in sorted(used & draft.parents.keys())}
    named = sorted((used | set(parents.values())) & draft.descriptions.keys())
    summarise = summarise_arguments if dataset.has_arguments else summarise_short_answers
    number = (dataset.versions.aggregate(last=Max("number"))["last"] or 0) + 1
    return Version(
        dataset=dataset,
        number=number,
        first_number=described.first_number if isinstance(described, Version) else number,
        title=described.title,
        licence=described.licence,
        credit=described.credit,
        content=content,
        checksum=hashlib.sha256(content.encode()).hexdigest(),
        descriptions={name: draft.descriptions[name] for name in named},
        parents=parents,
        provenance=draft.provenance,
        origins=draft.origins,
        summary=summarise(draft),
    )
