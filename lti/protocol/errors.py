import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from django.utils.translation import gettext as _

from essaygrade.core.errors import Refused
from essaygrade.core.outbound import Reply

logger = logging.getLogger(__name__)


class LmsError(Refused):
    """The LMS refused one thing. Others may still work."""


class NotConnected(LmsError):
    """A credential or setting is wrong, so nothing else will work either."""


class NotAuthorised(NotConnected):
    """The instructor must first let the tool act for them in the LMS."""


def refusal_in(reply: Reply) -> str:
    """With the LMS's own reason, which each of its interfaces puts under another name."""
    body = reply.json() if reply.content.lstrip().startswith(b"{") else {}
    errors = body.get("errors") or [{}]
    error = errors[0] if isinstance(errors, list) else errors
    said = error.get("message") if isinstance(error, dict) else error
    said = said or body.get("reason") or body.get("error") or body.get("message")
    if said:
        return _("%(host)s answered %(status)s (%(reason)s).") % {
            "host": reply.host,
            "status": reply.status,
            "reason": str(said)[:160],
        }
    return _("%(host)s answered %(status)s.") % {"host": reply.host, "status": reply.status}


@contextmanager
def expecting_sense() -> Iterator[None]:
    """Around code that reads an LMS's replies, which another release may shape otherwise."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        # Only the place: the message can quote a student's text.
        trace = "".join(traceback.format_tb(error.__traceback__))
        logger.warning("An LMS's reply raised %s\n%s", type(error).__name__, trace)
        raise LmsError(
            _("The LMS's reply was not as expected (%(error)s).") % {"error": type(error).__name__}
        ) from error
