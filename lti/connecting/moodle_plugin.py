"""The Moodle plugin: its ZIP, and its two requests with which a pasted invitation connects."""

import io
import zipfile
from pathlib import Path
from typing import Any

import jwt
from django.utils.translation import gettext as _

from essaygrade.core.errors import Refused
from essaygrade.core.outbound import Client
from essaygrade.core.shapes import Id, Shape
from lti.connecting import registration
from lti.lms import vendors
from lti.models import Invitation, Platform, Vendor
from lti.protocol.addresses import Addresses
from lti.protocol.platforms import fetch_keys, save_platform
from lti.protocol.replies import parse

SOURCE = Path(__file__).parents[1] / "moodle_plugin"
_CLOCK_SKEW_SECONDS = 300


class _Statement(Shape):
    """What the plugin signs, with the key that signs Moodle's launches."""

    iss: str
    invitation: str
    client_id: Id
    deployment_id: Id
    token: str


def plugin_zip() -> bytes:
    """Moodle's installer wants one folder, named as the plugin is."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(SOURCE.rglob("*")):
            if file.is_file():
                entry = zipfile.ZipInfo(f"essaygrade/{file.relative_to(SOURCE).as_posix()}")
                entry.external_attr = 0o100644 << 16
                archive.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED)
    return content.getvalue()


def offer(tool: Addresses, token: str) -> dict[str, Any]:
    """The tool's settings, for the plugin to register it by. The invitation stays open."""
    registration.open_invitation(token)
    return registration.tool_configuration(tool, vendors.dialect_named(Vendor.MOODLE))


def connect(token: str, signed: str) -> Platform:
    """Spend an invitation on the Moodle that signed this, be it new here or registered already."""
    with registration.spending(registration.open_invitation(token)) as invitation:
        statement = _read(signed)
        if statement.invitation != invitation.token_digest:
            raise Refused(_("Moodle's request was made for another invitation."))
        identity = {"issuer": statement.iss, "client_id": statement.client_id}
        platform = Platform.objects.filter(**identity).first()
        if platform:
            # By the keys that are on record, or an invitation would be enough to take it over.
            _require_signature(signed, platform)
            _complete(platform, invitation)
        else:
            platform = _described(statement.iss, statement.client_id, invitation)
            _require_signature(signed, platform)
        save_platform(platform, [statement.deployment_id], statement.token)
        return platform


def _described(issuer: str, client_id: str, invitation: Invitation) -> Platform:
    """The platform as the issuer's own address describes it."""
    http = Client(private_network=invitation.private_network, retries=False)
    lms = registration.fetch_configuration(http, f"{issuer}/mod/lti/openid-configuration.php")
    platform = registration.new_platform(lms, client_id, invitation)
    if (platform.issuer, platform.vendor) != (issuer, Vendor.MOODLE):
        raise Refused(_("The address that Moodle gave for itself is not that Moodle's."))
    return platform


def _complete(platform: Platform, invitation: Invitation) -> None:
    """One that was entered by hand, for launches alone, lacks what a token needs."""
    if not (platform.vendor and platform.token_url and platform.api_url):
        described = _described(platform.issuer, platform.client_id, invitation)
        platform.private_network |= invitation.private_network
        for name in ("vendor", "token_url", "api_url"):
            setattr(platform, name, getattr(platform, name) or getattr(described, name))


def _read(signed: str) -> _Statement:
    try:
        return parse(_Statement, jwt.decode(signed, options={"verify_signature": False}))
    except jwt.PyJWTError:
        raise Refused(_("Moodle's request could not be read.")) from None


def _require_signature(signed: str, platform: Platform) -> None:
    for key in fetch_keys(platform):
        try:
            public = jwt.PyJWK(key, "RS256").key
            options: Any = {"require": ["exp"]}
            jwt.decode(signed, public, ["RS256"], options, leeway=_CLOCK_SKEW_SECONDS)
        except jwt.ExpiredSignatureError:
            raise Refused(_("Moodle's request has expired. Check both servers' clocks.")) from None
        except (jwt.PyJWTError, AttributeError, TypeError, ValueError):
            continue
        return
    raise Refused(_("The request was not signed by the Moodle that it names. Nothing was changed."))
