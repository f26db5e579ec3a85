"""The figures on a version's card."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from annotation.gold.drafts import UNKNOWN, Draft, Row
from ml.datasets import json_lines
from ml.datasets.cohorts import LabelledCohort, cohorts_of
from ml.evaluation.agreement import measure_agreement
from ml.evaluation.arguments.statistics import dataset_statistics

Summary = dict[str, Any]


def as_cohorts(rows: Iterable[Row], descriptions: Mapping[str, str]) -> list[LabelledCohort]:
    """The rows as cohorts, read as `benchmark arguments` reads them, so that both measure alike."""
    lines = (json_lines.Row(Path(), number, row) for number, row in enumerate(rows, 1))
    return cohorts_of(lines, descriptions)


def summarise_arguments(draft: Draft) -> Summary:
    cohorts = as_cohorts(draft.rows, draft.descriptions)
    origins = list(draft.origins.values())
    units = [
        {who: frozenset(labels) for who, labels in votes.items()}
        for origin in origins
        for votes in origin["votes"]
    ]
    suggesters = Counter(one["suggested_by"] for one in origins if one["suggested_by"])
    is_unknown = suggesters.pop(UNKNOWN, 0) or not origins
    suggesters.update(dict.fromkeys(draft.provenance.get("suggested_by", ()), 0))
    return asdict(dataset_statistics(cohorts)) | {
        "cohorts": [{"name": one.name, "sentences": len(one.labels)} for one in cohorts],
        "label_counts": _counted(label for row in draft.rows for label in row["labels"]),
        "mode": "assisted" if suggesters else UNKNOWN if is_unknown else "blind",
        "prelabelled_essays": suggesters.total(),
        "suggested_by": sorted(suggesters),
        "annotators": len({who for origin in origins for who in origin["annotators"]}),
        "adjudicated_sentences": sum(origin["adjudicated"] for origin in origins),
        "agreement": asdict(measure_agreement(units)),
    }


def summarise_short_answers(draft: Draft) -> Summary:
    return {
        "questions": len({row["question_id"] for row in draft.rows}),
        "answers": len(draft.rows),
        "label_counts": _counted(row["label"] for row in draft.rows),
        "mark_counts": _counted(row["marked"] for row in draft.rows),
    }


def without_labels(summary: Summary) -> Summary:
    """A summary without label names, which can quote a student. A retired version keeps this."""
    if "agreement" not in summary:
        return summary
    return summary | {"label_counts": [], "agreement": summary["agreement"] | {"kappas": {}}}


def _counted(names: Iterable[str]) -> list[tuple[str, int]]:
    """A list, since PostgreSQL does not keep the order of an object's keys."""
    return sorted(Counter(names).items(), key=lambda one: (-one[1], one[0]))
