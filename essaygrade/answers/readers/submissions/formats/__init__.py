"""The systems whose downloads are a set of files, recognised by how those are named.

Each module's `sort` says whose each file is, or returns `None` for another system's files.
"""

from collections.abc import Callable, Sequence

from essaygrade.answers.readers.entries import Entry
from essaygrade.answers.readers.submissions.formats import (
    blackboard_assignment,
    brightspace_assignment,
    canvas,
    exam,
    inspera,
    moodle,
    moodle_essays,
)
from essaygrade.answers.readers.submissions.handed_in import Sorting

FORMATS: tuple[Callable[[Sequence[Entry]], Sorting | None], ...] = (
    moodle.sort,
    moodle_essays.sort,
    exam.sort,
    blackboard_assignment.sort,
    brightspace_assignment.sort,
    canvas.sort,
    inspera.sort,
)
