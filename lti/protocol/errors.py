"""What can go wrong with an LMS, and how its refusals are put into words."""

from django.utils.translation import gettext as _

from essaygrade.core.errors import Refused
from essaygrade.core.outbound import Reply


class LmsError(Refused):
    """The LMS refused one thing. Others may still work."""


class NotConnected(LmsError):
    """A credential or setting is wrong, so nothing else will work either."""


class NotAuthorised(NotConnected):
    """The instructor must first let the tool act for them in the LMS."""


def refusal_in(reply: Reply) -> str:
    """An error reply in words, with the LMS's own reason wherever that interface puts it."""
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
