"""A set of files as records: whose each file is, then each student's files as one answer."""

from essaygrade.answers.readers.submissions.loose import StudentsBy
from essaygrade.answers.readers.submissions.reading import read_submissions

__all__ = ["StudentsBy", "read_submissions"]
