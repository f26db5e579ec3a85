"""Checking Label Studio's replies, and the shapes of what is read of them."""

from typing import Any, TypeVar

from django.utils.translation import gettext as _
from pydantic import ConfigDict

from essaygrade.core.errors import Refused
from essaygrade.core.shapes import Shape, Text, validated

T = TypeVar("T")


class LabelStudioError(Refused):
    pass


def parse(shape: type[T], given: object) -> T:
    """Label Studio's JSON as a `shape`, or LabelStudioError."""
    return validated(shape, given, unexpected)


def unexpected(path: str) -> LabelStudioError:
    """The error for a reply whose field at `path` is missing or wrong."""
    return LabelStudioError(
        _("Label Studio's reply was not as expected (%(field)s).") % {"field": path}
    )


class AccessToken(Shape):
    access: str


class Account(Shape):
    email: Text


class Identified(Shape):
    id: int


class User(Identified):
    email: Text = ""


class Invitation(Shape):
    invite_url: str


class Project(Identified):
    """It keeps its settings, which are only ever compared with ours."""

    model_config = ConfigDict(extra="allow")


class ListedTask(Identified):
    """It keeps the rest for `Task.read`: annotations hold whatever a user of the API stored."""

    model_config = ConfigDict(extra="allow")

    data: dict[str, Any]


class TaskPage(Shape):
    total: int
    tasks: list[ListedTask]


class _Label(Shape):
    value: Any


class LabelLink(Identified):
    from_name: Text
    label: _Label


class Page(Shape):
    next: Text
    results: list[Any]
