"""Deep Linking: an LMS asks for a link, and is sent one under the tool's signature."""

import secrets
import time
from typing import Any, TypedDict

from django.utils.translation import gettext as _
from pylti1p3.exception import LtiException

from essaygrade.core.shapes import Shape, validated
from lti.models import Deployment
from lti.protocol import keys
from lti.protocol.oidc import CLAIM, claim

_PREFIX = "https://purl.imsglobal.org/spec/lti-dl/claim/"
SETTINGS_CLAIM = f"{_PREFIX}deep_linking_settings"
_RESPONSE_SECONDS = 300


class _Settings(Shape):
    deep_link_return_url: str
    data: Any = None


class LinkRequest(TypedDict):
    """What the answer needs of the request."""

    issuer: str
    client_id: str
    deployment: str
    return_url: str
    data: Any


def link_request(deployment: Deployment, claims: dict[str, Any]) -> LinkRequest:
    settings = validated(
        _Settings,
        claim(claims, SETTINGS_CLAIM),
        lambda path: LtiException(_("it does not say where to send the link")),
    )
    return {
        "issuer": deployment.platform.issuer,
        "client_id": deployment.platform.client_id,
        "deployment": deployment.key,
        "return_url": settings.deep_link_return_url,
        "data": settings.data,
    }


def signed_link(asked: LinkRequest, title: str, url: str, custom: dict[str, str]) -> str:
    """The answer's token. It has no line item, since that would make a gradebook column."""
    item = {"type": "ltiResourceLink", "title": title, "custom": custom} | (
        {"url": url} if url else {}
    )
    now = int(time.time())
    claims = {
        "iss": asked["client_id"],
        "aud": asked["issuer"],
        "iat": now - 5,
        "exp": now + _RESPONSE_SECONDS,
        "nonce": secrets.token_hex(20),
        f"{CLAIM}deployment_id": asked["deployment"],
        f"{CLAIM}message_type": "LtiDeepLinkingResponse",
        f"{CLAIM}version": "1.3.0",
        f"{_PREFIX}content_items": [item],
    }
    return keys.sign(claims | ({} if asked["data"] is None else {f"{_PREFIX}data": asked["data"]}))
