"""A set of files as records: whose each file is, then each student's files as one answer."""

from essaygrade.answers.readers.submissions.attempts import SeveralAttempts
from essaygrade.answers.readers.submissions.loose import StudentsBy
from essaygrade.answers.readers.submissions.reading import is_a_download, read_submissions

__all__ = ["SeveralAttempts", "StudentsBy", "is_a_download", "read_submissions"]
