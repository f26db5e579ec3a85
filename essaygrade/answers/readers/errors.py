from essaygrade.core.errors import Refused


class UnreadableFile(Refused):
    """A refused file. The message names the cause, the place and, where there is one, the fix."""
