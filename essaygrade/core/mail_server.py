"""Reading the mail server's settings. The settings import this, so it reads none of Django's."""

import os
from email.utils import parseaddr
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured

_PORTS = {"smtp": 587, "smtps": 465, "smtp+plain": 25}


class MailServer(NamedTuple):
    host: str = ""
    port: int = 0
    user: str = ""
    password: str = ""
    uses_starttls: bool = False
    uses_tls: bool = False
    sender: str = ""


def mail_server(site_url: str) -> MailServer:
    """The server that the environment names. Its host is empty if there is none."""
    given = os.environ.get("ESSAYGRADE_MAIL_URL", "").strip()
    if not given:
        return MailServer()
    try:
        url = urlsplit(given)
        port, host = url.port or _PORTS[url.scheme], url.hostname
        if not host or url.scheme not in _PORTS or url.path.strip("/") or url.query or url.fragment:
            raise ValueError
    except (ValueError, KeyError):
        # The value stays out of the message, since it can hold a password.
        raise ImproperlyConfigured(
            "ESSAYGRADE_MAIL_URL must be like smtp://user:password@host:587, or start with "
            "smtps:// or smtp+plain://. Percent-encode any / ? or # in the password."
        ) from None
    if url.scheme == "smtp+plain" and url.password:
        raise ImproperlyConfigured(
            "ESSAYGRADE_MAIL_URL would send its password unencrypted. Use smtp:// or smtps://."
        )
    if not site_url:
        raise ImproperlyConfigured("ESSAYGRADE_MAIL_URL needs ESSAYGRADE_URL, for links in mail.")
    sender = os.environ.get("ESSAYGRADE_MAIL_FROM", "").strip()
    sender = sender or f"essaygrade@{urlsplit(site_url).hostname}"
    if "@" not in parseaddr(sender)[1] or not sender.isprintable():
        raise ImproperlyConfigured("ESSAYGRADE_MAIL_FROM must be an email address.")
    user, password = unquote(url.username or ""), unquote(url.password or "")
    return MailServer(
        host, port, user, password, url.scheme == "smtp", url.scheme == "smtps", sender
    )
