"""The error that is shown to the user."""

from collections.abc import Mapping


class Refused(Exception):
    """A request that cannot be carried out. Its message is written for the user."""

    status = 422
    headers: Mapping[str, str] = {}
