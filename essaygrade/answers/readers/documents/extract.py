from dataclasses import dataclass


@dataclass(frozen=True)
class Extract:
    """What one format's reader found in a file."""

    text: str = ""
    problem: str = ""
    has_pictures: bool = False
    title: str = ""
    """A web page's, which is not part of its text."""
