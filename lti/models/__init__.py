from lti.models.absences import Absentee, Found
from lti.models.arrangements import Arrangement
from lti.models.credentials import Grant, Invitation, SigningKey
from lti.models.platforms import (
    CourseLink,
    Deployment,
    Identity,
    PendingLaunch,
    Platform,
    Standing,
    Vendor,
)
from lti.models.sources import ActivityKind, Newcomers, Source, Submission

__all__ = [
    "Absentee",
    "ActivityKind",
    "Arrangement",
    "CourseLink",
    "Deployment",
    "Found",
    "Grant",
    "Identity",
    "Invitation",
    "Newcomers",
    "PendingLaunch",
    "Platform",
    "SigningKey",
    "Source",
    "Standing",
    "Submission",
    "Vendor",
]
