from essaygrade.courses.api import Refused


class UnreadableFile(Refused):
    """Its message names the cause, the place and, where there is one, the fix."""
