"""Averaging over cohorts, some of which may have nothing to measure."""

from collections.abc import Iterable
from dataclasses import astuple
from typing import TYPE_CHECKING, TypeVar

import numpy as np

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Figures = TypeVar("Figures", bound="DataclassInstance")


def mean_figures(results: Iterable[Figures | None]) -> Figures | None:
    """Each field's mean over the results that exist; None if none does."""
    found = [result for result in results if result is not None]
    if not found:
        return None
    return type(found[0])(*np.mean([astuple(result) for result in found], axis=0).tolist())
