from dataclasses import dataclass


@dataclass(frozen=True)
class Extract:
    """What one format's reader found in a file."""

    text: str = ""
    problem: str = ""
    """What is in the file but not in `text`, in whole sentences."""
    title: str = ""
    """A web page's, which is not part of its text."""
