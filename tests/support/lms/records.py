"""What any LTI platform knows."""

from collections.abc import Callable
from dataclasses import dataclass, field

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
AGS_CLAIM = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
NRPS_CLAIM = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
TOOL_CONFIGURATION = "https://purl.imsglobal.org/spec/lti-tool-configuration"
PLATFORM_CONFIGURATION = "https://purl.imsglobal.org/spec/lti-platform-configuration"
MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"

LINE_ITEM = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem"
READ_LINE_ITEM = f"{LINE_ITEM}.readonly"
RESULT = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly"
SCORE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
SCOPES = (LINE_ITEM, READ_LINE_ITEM, RESULT, SCORE, ROSTER)


@dataclass(eq=False)
class Person:
    id: int
    sub: str
    name: str
    email: str

    @property
    def given_name(self):
        return self.name.rsplit(" ", 1)[0]

    @property
    def family_name(self):
        return self.name.rsplit(" ", 1)[-1]


@dataclass(eq=False)
class Course:
    id: int
    context_id: str
    title: str
    roles: dict = field(default_factory=dict, repr=False)  # Person: a key of Platform.ROLES
    line_items: list = field(default_factory=list, repr=False)

    @property
    def students(self):
        return [person for person, role in self.roles.items() if role == "student"]


@dataclass(eq=False)
class Tool:
    client_id: str
    deployment_id: str
    login_url: str
    launch_url: str
    redirect_uris: list
    jwks: str | Callable  # a URL, or a function for a tool that runs inside the test
    scopes: list
    custom: dict
    config: dict  # as it was registered


@dataclass(eq=False)
class Launch:
    tool: Tool
    person: Person
    course: Course
    placement: str | None
    resource: object  # what was launched from: an assignment, say
    claims: dict  # a test's overrides; None removes a claim


@dataclass(eq=False)
class Link:
    """What a tool sent back by Deep Linking. To open it, launch with it as the resource."""

    title: str
    custom: dict
    item: dict


@dataclass(eq=False)
class LineItem:
    id: int
    tool: Tool
    course: Course
    fields: dict  # label, scoreMaximum, resourceId and so on, as the tool sent them
    scores: dict = field(default_factory=dict, repr=False)  # Person: the latest score
    history: list = field(default_factory=list, repr=False)  # every accepted (Person, score)
