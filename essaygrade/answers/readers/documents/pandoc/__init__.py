"""The converter pandoc: finding or fetching the program, and running it under caps."""

from essaygrade.answers.readers.documents.pandoc.program import (
    PandocUnavailable,
    find_pandoc,
    is_provided,
)
from essaygrade.answers.readers.documents.pandoc.running import to_html

__all__ = ["PandocUnavailable", "find_pandoc", "is_provided", "to_html"]
