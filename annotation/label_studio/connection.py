"""The site's connection to its Label Studio."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.label_studio.client import Client, connected
from annotation.models import Server
from essaygrade.core.encryption import decrypt, encrypt
from essaygrade.core.errors import Refused
from essaygrade.core.outbound import origin_of

# What a browser's address bar adds while someone is using Label Studio.
_PAGE = re.compile(r"(?:/(?:projects|user|organization)\b.*|/*(?:[?#].*)?)$")


def connect(url: str, token: str, *, private_network: bool) -> Server:
    """Try an address and a token of either kind, and keep them if they work."""
    url, token = url.strip(), re.sub(r"^(?:Token|Bearer) +", "", token.strip())
    origin = origin_of(url)
    if not origin:
        raise Refused(_("Give Label Studio's address, starting with https:// or http://."))
    if not re.fullmatch(r"[!-~]+", token):
        raise Refused(_("Give the access token from Label Studio's Account & Settings page."))
    url = origin + _PAGE.sub("", re.sub(r"^\w+://[^/?#]*", "", url))
    with connected(url, token, private_network) as client:
        account = client.account()
        if client.has_open_sign_up():
            raise Refused(
                _(
                    "Anyone who reaches this Label Studio can sign up and read the essays. Start "
                    "it with DISABLE_SIGNUP_WITHOUT_LINK=true, and connect again."
                )
            )
    with transaction.atomic():
        Server.objects.all().delete()
        return Server.objects.create(
            url=url, token=encrypt(token), private_network=private_network, account=account
        )


def require_server() -> Server:
    server = Server.objects.first()
    if server is None:
        raise Refused(
            _(
                "No Label Studio is connected. An administrator connects one on the Research "
                "settings page, or starts one with `make label-studio`."
            )
        )
    return server


@contextmanager
def label_studio() -> Iterator[Client]:
    server = require_server()
    with connected(server.url, decrypt(server.token), server.private_network) as client:
        yield client
