"""The tool's own column in Moodle's gradebook."""

from lti.lms.column import Column


class MoodleColumn(Column):
    pass
