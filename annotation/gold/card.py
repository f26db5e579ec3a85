"""A version's dataset card: Markdown that Hugging Face's `datasets` also reads. Always English."""

import json
import re
from collections.abc import Iterable, Iterator
from importlib.metadata import version as release
from typing import NamedTuple

from annotation.gold.drafts import UNKNOWN, Source
from annotation.models import Version
from essaygrade.core.wording import clean_label

_SOURCES = {
    Source.COURSE: (
        "Students' answers from one course, shared for research by its instructor. Ids are random "
        "pseudonyms. Names on the course's roster, emails and student numbers in the text were "
        "replaced by [name], [email] and [number]; other identifying details may remain."
    ),
    Source.COHORT: "One cohort of an imported dataset, annotated anew in Label Studio.",
    Source.EXPORT: "Imported from a Label Studio export. Names may remain in its text.",
    Source.FILE: "Imported from a file. Names may remain, and its labels were not checked here.",
}
_MARKS = {
    "read": "read individually",
    "group": "marked with a group, and shown to the grader",
    "group_unseen": "marked with a group, and not shown to the grader",
    "predicted": "a prediction that was accepted, on a sheet or unseen",
    "imported": "imported with the answers",
}


def dataset_card(version: Version) -> str:
    front = {
        "pretty_name": str(version),
        "license": "other",
        "license_name": version.licence,
        "essaygrade": {
            "credit": version.credit,
            "parents": version.parents,
            "suggested_by": version.summary.get("suggested_by", []),
        },
        "configs": [{"config_name": "default", "data_files": f"{version.stem}.jsonl"}],
    }
    # JSON is YAML, and quotes whatever a title holds.
    lines = ["---", *(f"{key}: {json.dumps(value)}" for key, value in front.items()), "---", ""]
    return "\n".join([*lines, card_text(version)])


class CardFacts(NamedTuple):
    """What an import takes over from the card that came with it."""

    licence: str = ""
    credit: str = ""
    parents: dict[str, str] = {}
    suggested_by: list[str] = []


def read_card(content: bytes) -> CardFacts:
    """The facts on a card that essaygrade wrote. Any other README gives none."""
    lines = dict(re.findall(rb"(?m)^(license_name|essaygrade): (.*)$", content))
    try:
        facts = json.loads(lines[b"essaygrade"])
        return CardFacts(
            clean_label(json.loads(lines[b"license_name"]))[:200],
            clean_label(facts["credit"]),
            {clean_label(name): clean_label(parent) for name, parent in facts["parents"].items()},
            list(map(clean_label, facts["suggested_by"])),
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        return CardFacts()


def card_text(version: Version) -> str:
    body = _arguments if version.dataset.has_arguments else _short_answers
    blocks = [
        f"# {_plain(version.title)}, version {version.number}",
        f"Frozen on {version.created_at:%Y-%m-%d}. SHA-256 of `{version.stem}.jsonl`:",
        f"`{version.checksum}`",
        *body(version),
        "## Licence",
        _plain(version.licence),
        *(["## Credit", _plain(version.credit)] if version.credit else []),
        "## Files",
        "The JSON Lines file is exact. In the CSV file, a cell that starts with `=`, `+`, `-` or "
        "`@` has an apostrophe put before it, so that no spreadsheet runs it as a formula. So "
        "does such text after a semicolon, a tab or a line break. "
        f"Exported by essaygrade {release('essaygrade')}.",
    ]
    return "\n\n".join(blocks) + "\n"


def _arguments(version: Version) -> Iterator[str]:
    summary = version.summary
    yield "## Statistics"
    yield _table(
        ["Cohorts", "Essays", "Sentences", "Labels", "Labels per sentence"],
        [
            [
                len(summary["cohorts"]),
                *(summary[name] for name in ("essays", "sentences", "labels")),
                f"{summary['labels_per_sentence']:.2f}",
            ]
        ],
    )
    histogram = summary["histogram"]
    yield _table(["Labels on a sentence", *range(len(histogram))], [["Sentences", *histogram]])

    agreement = summary["agreement"]
    yield "## Agreement"
    if agreement["sentences"]:
        yield (
            f"Krippendorff's alpha with the MASI distance is {_figure(agreement['alpha'])}, before "
            f"adjudication, over the {agreement['sentences']:,} sentences that two or more "
            f"annotators labelled independently. They gave identical sets to "
            f"{agreement['identical']:.1%} of them. Each label's kappa is Cohen's, averaged "
            "over pairs of annotators."
        )
    else:
        yield "Not measured: no sentence has two independent annotations."

    if summary["label_counts"]:
        yield from _labels(version)
    yield from _provenance(version, _annotation(version))


def _labels(version: Version) -> Iterator[str]:
    summary, agreement = version.summary, version.summary["agreement"]
    yield "## Labels"
    yield _table(
        ["Label", "Sentences", "Kappa", "Nested in", "Description"],
        (
            [
                name,
                count,
                _figure(agreement["kappas"].get(name)),
                version.parents.get(name, ""),
                version.descriptions.get(name, ""),
            ]
            for name, count in summary["label_counts"]
        ),
    )


def _annotation(version: Version) -> Iterator[str]:
    summary, provenance = version.summary, version.provenance
    if not summary["annotators"]:
        if suggesters := _plain(", ".join(summary["suggested_by"])):
            yield f"Its own card said that annotation was **assisted**, by {suggesters}."
        return
    yield (
        f"Annotators: {summary['annotators']}, at least {provenance['annotators_per_essay']} for "
        f"each essay. Sentences decided in adjudication: {summary['adjudicated_sentences']:,}."
    )
    if summary["mode"] == "blind":
        yield "Annotation was **blind**: no labels were suggested."
    elif summary["mode"] == UNKNOWN:
        yield "The export does not show whether labels were suggested."
    else:
        yield (
            f"Annotation was **assisted**: {summary['prelabelled_essays']:,} of "
            f"{summary['essays']:,} essays were pre-labelled, by "
            f"{_plain(', '.join(summary['suggested_by']))}. The labels may favour that model, and "
            "shared suggestions raise agreement."
        )
    if provenance["top_level_only"]:
        yield "Nested labels were replaced by their parents."
    if provenance["unfinished_essays"]:
        yield f"Essays left out as unfinished: {provenance['unfinished_essays']:,}."


def _short_answers(version: Version) -> Iterator[str]:
    summary = version.summary
    yield "## Statistics"
    yield _table(["Questions", "Answers"], [[summary["questions"], summary["answers"]]])
    yield _table(["Label", "Answers"], summary["label_counts"])
    yield "`score` is the share of full marks, and `correct` is 1 for full marks only."
    yield _table(
        ["marked", "Meaning", "Answers"],
        ([how, _MARKS[how], count] for how, count in summary["mark_counts"]),
    )
    yield "## Agreement"
    yield "Not measured: each answer has one mark."
    chosen = (
        "It holds every mark, including those that no person checked."
        if version.provenance["all_marks"]
        else "It holds only marks that a person gave after reading the answer individually. "
        "Graders read doubtful answers first, so these are no random sample of the class."
    )
    yield from _provenance(version, [chosen, "Graders may have seen a predicted mark."])


def _provenance(version: Version, facts: Iterable[str]) -> Iterator[str]:
    listed = [_SOURCES[version.provenance["source"]], *facts]
    if replaced := version.provenance.get("replaces"):
        listed.append(
            f"It replaces version {replaced}, less the text that was withdrawn from that."
        )
    yield "## Provenance"
    yield "\n".join(f"- {fact}" for fact in listed)


def _table(header: list[object], rows: Iterable[Iterable[object]]) -> str:
    lines = [[_plain(str(cell)) for cell in row] for row in (header, *rows)]
    lines.insert(1, ["---"] * len(header))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"


def _plain(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&#!~]|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(text.split()))
