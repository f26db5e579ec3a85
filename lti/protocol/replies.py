"""Checking an LMS's replies, and the shapes of those that LTI defines."""

from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

from django.utils.translation import gettext as _
from pydantic import AfterValidator, AwareDatetime, Field

from essaygrade.core.shapes import (
    Id,
    Many,
    Maybe,
    NumberOrNone,
    Shape,
    Text,
    validated,
)
from lti.protocol.errors import LmsError

T = TypeVar("T")
Json = dict[str, Any]


def parse(shape: type[T], given: object) -> T:
    """An LMS's JSON as a `shape`, or LmsError."""
    return validated(shape, given, unexpected)


def needed(value: T | None, path: str) -> T:
    """The value of a field that only some cases need, or LmsError if there is none."""
    if value is None:
        raise unexpected(path)
    return value


def unexpected(path: str) -> LmsError:
    """The error for a reply whose field at `path` is missing or wrong."""
    return LmsError(_("The LMS's reply was not as expected (%(field)s).") % {"field": path})


def _splittable(url: str) -> str:
    urlsplit(url)
    return url


class KeySet(Shape):
    keys: list[Any]


class Token(Shape):
    access_token: str


class _Message(Shape):
    custom: Maybe[Json] = Field(None, alias="https://purl.imsglobal.org/spec/lti/claim/custom")


class RosterMember(Shape):
    user_id: Id
    status: str | None = "Active"
    roles: list[str] | None = None
    name: Text = ""
    email: Text = ""
    message: Many[_Message] = []

    @property
    def custom(self) -> Json:
        return (self.message[0].custom if self.message else None) or {}


class RosterPage(Shape):
    members: list[RosterMember]


class LineItem(Shape):
    id: Annotated[str, AfterValidator(_splittable)]


class ResultOwner(Shape):
    user_id: Id | None = Field(alias="userId")


class Result(Shape):
    score: NumberOrNone = Field(None, alias="resultScore")
    maximum: NumberOrNone = Field(None, alias="resultMaximum")
    comment: Text = ""


class _Product(Shape):
    product_family_code: Text = ""


class OpenIdConfiguration(Shape):
    issuer: str
    registration_endpoint: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    authorization_server: Text = ""
    product: Maybe[_Product] = Field(
        None, alias="https://purl.imsglobal.org/spec/lti-platform-configuration"
    )


class _Deployed(Shape):
    deployment_id: Text = ""


class Registered(_Deployed):
    client_id: Id
    tool: Maybe[_Deployed] = Field(
        None, alias="https://purl.imsglobal.org/spec/lti-tool-configuration"
    )

    @property
    def deployment(self) -> str:
        """Its ID, from the tool's configuration or beside it; "" if it is made later."""
        return (self.tool.deployment_id if self.tool else "") or self.deployment_id


class StampedResult(Shape):
    """Moodle adds this to an LTI result."""

    timestamp: Maybe[AwareDatetime] = None
