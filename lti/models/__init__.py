from lti.models.credentials import Grant, Invitation, SigningKey
from lti.models.platforms import CourseLink, Deployment, Identity, PendingLaunch, Platform, Vendor
from lti.models.sources import ActivityKind, Source, Submission

__all__ = [
    "ActivityKind",
    "CourseLink",
    "Deployment",
    "Grant",
    "Identity",
    "Invitation",
    "PendingLaunch",
    "Platform",
    "SigningKey",
    "Source",
    "Submission",
    "Vendor",
]
