from essaygrade.grading.models.audits import USUAL_TARGET, Audit, Draw
from essaygrade.grading.models.criteria import Criterion, Level, PulledRubric
from essaygrade.grading.models.decisions import (
    DECISIONS,
    FULL,
    INDIVIDUAL,
    AboutPassage,
    Decision,
    Dismissal,
    Evidence,
    Example,
    How,
    Mark,
    PassageComment,
    Placement,
    Rating,
    TakenOut,
)
from essaygrade.grading.models.earlier import Precedent
from essaygrade.grading.models.history import Action, ActionKind, Edit
from essaygrade.grading.models.regrades import RegradeRequest, RegradeWindow
from essaygrade.grading.models.releases import Delivery, DeliveryState, PrivateLink, Release
from essaygrade.grading.models.rubric import COLOURS, Argument, RubricEntry, RubricItem, Stance
from essaygrade.grading.models.teamwork import Assignment, Claim, Limit, Reach, SecondMark
from essaygrade.grading.models.zeros import Zero

__all__ = [
    "COLOURS",
    "DECISIONS",
    "FULL",
    "INDIVIDUAL",
    "USUAL_TARGET",
    "AboutPassage",
    "Action",
    "ActionKind",
    "Argument",
    "Assignment",
    "Audit",
    "Claim",
    "Criterion",
    "Decision",
    "Delivery",
    "DeliveryState",
    "Dismissal",
    "Draw",
    "Edit",
    "TakenOut",
    "Evidence",
    "Example",
    "How",
    "Level",
    "Limit",
    "Mark",
    "PassageComment",
    "Placement",
    "Precedent",
    "PrivateLink",
    "PulledRubric",
    "Rating",
    "Reach",
    "RegradeRequest",
    "RegradeWindow",
    "Release",
    "RubricEntry",
    "RubricItem",
    "SecondMark",
    "Stance",
    "Zero",
]
