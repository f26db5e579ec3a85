"""Dynamic registration: an LMS that holds an invitation registers the tool, and is registered."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.core.errors import Refused
from essaygrade.core.outbound import Client, Credential, origin_of
from lti.lms import vendors
from lti.lms.dialect import Dialect
from lti.models import Invitation, Platform, Vendor
from lti.protocol.addresses import DESCRIPTION, TITLE, Addresses
from lti.protocol.platforms import save_platform
from lti.protocol.replies import OpenIdConfiguration, Registered, parse
from lti.protocol.services import GRADE_SCOPES, ROSTER_SCOPES

INVITATION_LIFETIME = timedelta(days=3)
_TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
_MAX_REPLY_BYTES = 1024 * 1024
_NO_INVITATION = gettext_noop("This invitation is wrong, used or expired. Ask for a new one.")


def invite(tool: Addresses, private_network: bool) -> str:
    """Make an invitation, and return its link, which is not stored and cannot be shown again."""
    token, now = secrets.token_urlsafe(24), timezone.now()
    Invitation.objects.filter(expires_at__lt=now).delete()
    Invitation.objects.create(
        token_digest=_digest(token),
        private_network=private_network,
        expires_at=now + INVITATION_LIFETIME,
    )
    return f"{tool.register}?invitation={token}"


def open_invitation(token: str) -> Invitation:
    found = Invitation.objects.filter(token_digest=_digest(token), expires_at__gte=timezone.now())
    if invitation := found.first():
        return invitation
    raise Refused(_(_NO_INVITATION))


@contextmanager
def spending(invitation: Invitation) -> Iterator[Invitation]:
    """A registration that fails leaves the invitation to be tried again."""
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise Refused(_(_NO_INVITATION))
    try:
        yield invitation
    except Exception:
        invitation.save()
        raise


def register(tool: Addresses, token: str, configuration_url: str, lms_token: str) -> Platform:
    """Spend an invitation on registering with the LMS."""
    invitation = open_invitation(token)
    if not configuration_url:
        raise Refused(
            _(
                "This link is for your LMS to open. Paste it into the page of essaygrade's Moodle "
                "plugin, or into the LMS's dynamic registration field."
            )
        )
    with spending(invitation):
        return _register(tool, invitation, configuration_url, lms_token)


def fetch_configuration(
    http: Client, url: str, credential: Credential | None = None
) -> OpenIdConfiguration:
    reply = http.request("GET", url, credential, limit=_MAX_REPLY_BYTES)
    if not reply.is_ok:
        raise Refused(
            _("%(host)s answered %(status)s when asked for its configuration.")
            % {"host": reply.host, "status": reply.status}
        )
    return parse(OpenIdConfiguration, reply.json())


def new_platform(lms: OpenIdConfiguration, client_id: str, invitation: Invitation) -> Platform:
    """Not yet saved."""
    vendor = _vendor_of(lms)
    dialect = vendors.dialect_named(vendor)
    api_url = dialect.api_url(lms)
    return Platform(
        issuer=lms.issuer,
        client_id=client_id,
        auth_url=lms.authorization_endpoint,
        keyset_url=lms.jwks_uri,
        token_url=lms.token_endpoint,
        token_audience=dialect.token_audience(lms),
        name=(api_url or lms.issuer).partition("//")[2][:255],
        vendor=vendor if vendor in Vendor.values else "",
        private_network=invitation.private_network,
        accepts_new_deployments=dialect.makes_deployments_later,
        api_url=api_url,
    )


def _vendor_of(lms: OpenIdConfiguration) -> str:
    return lms.product.product_family_code if lms.product else ""


def _register(
    tool: Addresses, invitation: Invitation, configuration_url: str, lms_token: str
) -> Platform:
    http = Client(private_network=invitation.private_network, retries=False)
    lms = fetch_configuration(http, configuration_url, Credential(configuration_url, lms_token))
    dialect = vendors.dialect_named(_vendor_of(lms))
    _require_own_addresses(lms, configuration_url, dialect)

    endpoint = lms.registration_endpoint
    reply = http.request(
        "POST",
        endpoint,
        Credential(endpoint, lms_token),
        json=tool_configuration(tool, dialect),
        limit=_MAX_REPLY_BYTES,
    )
    if not reply.is_ok:
        raise Refused(
            _("%(host)s refused the registration with status %(status)s.")
            % {"host": reply.host, "status": reply.status}
        )
    granted = parse(Registered, reply.json())
    platform = new_platform(lms, granted.client_id, invitation)
    with transaction.atomic():
        # Or an invitation would be enough to replace another school's keys.
        if Platform.objects.filter(issuer=platform.issuer, client_id=platform.client_id).exists():
            raise Refused(_("This LMS and client ID are registered already, and were left as is."))
        save_platform(platform, [granted.deployment] if granted.deployment else [])
    return platform


def _require_own_addresses(
    lms: OpenIdConfiguration, configuration_url: str, dialect: Dialect
) -> None:
    home, issuer = origin_of(configuration_url), lms.issuer
    if dialect.shares_issuer(issuer):
        return
    if origin_of(issuer) != home:
        raise Refused(_("The LMS's configuration names an issuer on another host than its own."))
    if origin_of(lms.registration_endpoint) != home and not dialect.registers_on_another_host:
        raise Refused(_("The LMS's configuration sends the registration to another host."))


def tool_configuration(tool: Addresses, dialect: Dialect) -> dict[str, Any]:
    return {
        "application_type": "web",
        "response_types": ["id_token"],
        "grant_types": ["client_credentials", "implicit"],
        "token_endpoint_auth_method": "private_key_jwt",
        "client_name": TITLE,
        "initiate_login_uri": tool.login,
        "redirect_uris": [tool.launch],
        "jwks_uri": tool.keyset,
        "scope": " ".join([*ROSTER_SCOPES, *GRADE_SCOPES]),
        _TOOL: {
            "domain": tool.domain,
            "description": DESCRIPTION,
            "target_link_uri": tool.launch,
            "claims": ["iss", "sub", "name", "email"],
            "messages": [
                {"type": "LtiResourceLinkRequest"},
                {"type": "LtiDeepLinkingRequest", "target_link_uri": tool.launch},
            ],
        }
        | dialect.registration_extras(tool),
    }


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
