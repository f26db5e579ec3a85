"""How the essay paper describes a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml.datasets.cohorts import LabelledCohort


@dataclass(frozen=True)
class Statistics:
    essays: int
    sentences: int
    labels: int
    """Counted cohort by cohort: one name in two cohorts is two arguments."""
    labels_per_sentence: float
    histogram: list[int]
    """How many sentences have no label, one, two, and so on."""


def dataset_statistics(cohorts: Sequence[LabelledCohort]) -> Statistics:
    counts = [len(names) for cohort in cohorts for names in cohort.labels]
    return Statistics(
        essays=sum(len(cohort.essays) for cohort in cohorts),
        sentences=len(counts),
        labels=sum(len(cohort.label_names) for cohort in cohorts),
        labels_per_sentence=float(np.mean(counts)),
        histogram=np.bincount(counts).tolist(),
    )
