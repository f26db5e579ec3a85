from annotation.models.credentials import ApiToken, Server
from annotation.models.datasets import BenchmarkRun, Dataset, DatasetKind, Version
from annotation.models.projects import (
    Annotation,
    AnnotationState,
    Essay,
    GoldDecision,
    Label,
    Project,
    SentenceVectors,
    Spelling,
)
from annotation.models.sharing import Consent, Exclusion, MaskedName, Pseudonym, Share

__all__ = [
    "Annotation",
    "AnnotationState",
    "ApiToken",
    "BenchmarkRun",
    "Consent",
    "Dataset",
    "DatasetKind",
    "Essay",
    "Exclusion",
    "GoldDecision",
    "Label",
    "MaskedName",
    "Project",
    "Pseudonym",
    "SentenceVectors",
    "Server",
    "Share",
    "Spelling",
    "Version",
]
