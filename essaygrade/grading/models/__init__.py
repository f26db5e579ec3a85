from essaygrade.grading.models.decisions import (
    COLOURS,
    Action,
    ActionKind,
    Argument,
    Evidence,
    Example,
    How,
    Mark,
)
from essaygrade.grading.models.releases import Delivery, DeliveryState, Release

__all__ = [
    "COLOURS",
    "Action",
    "ActionKind",
    "Argument",
    "Delivery",
    "DeliveryState",
    "Evidence",
    "Example",
    "How",
    "Mark",
    "Release",
]
