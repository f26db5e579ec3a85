import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from essaygrade.courses.api import Refused

logger = logging.getLogger(__name__)


class LmsError(Refused):
    """The LMS refused one thing. Others may still work."""


class NotConnected(LmsError):
    """A credential or setting is wrong, so nothing else will work either."""


class NotAuthorised(NotConnected):
    """The instructor must first let the tool act for them in the LMS."""


@contextmanager
def expecting_sense() -> Iterator[None]:
    """Around code that reads an LMS's replies, which another release may shape otherwise."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        # Only the place: the message can quote a student's text.
        trace = "".join(traceback.format_tb(error.__traceback__))
        logger.warning("An LMS's reply raised %s\n%s", type(error).__name__, trace)
        raise LmsError(f"The LMS's reply was not as expected ({type(error).__name__}).") from error
