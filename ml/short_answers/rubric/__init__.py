"""Predicting rubric items, and the marks that they add up to."""

from ml.short_answers.rubric.model import RubricModel
from ml.short_answers.rubric.wording import split_reference

__all__ = ["RubricModel", "split_reference"]
