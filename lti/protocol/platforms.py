"""The platforms that may launch the tool."""

from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _
from pylti1p3.deployment import Deployment as LibraryDeployment
from pylti1p3.exception import LtiException
from pylti1p3.registration import Registration
from pylti1p3.tool_config.abstract import ToolConfAbstract

from essaygrade.core.encryption import encrypt
from essaygrade.core.errors import Refused
from essaygrade.core.outbound import Client, origin_of
from lti.models import Deployment, Identity, Platform
from lti.protocol.replies import KeySet, parse

_MAX_KEYSET_BYTES = 1024 * 1024


@transaction.atomic
def register_platform(
    issuer: str, client_id: str, deployment_id: str, auth_url: str, keyset_url: str, **more: Any
) -> Deployment:
    """Add or change a platform, and add a deployment. `more` are its other fields."""
    identity = {"issuer": issuer, "client_id": client_id}
    platform = Platform.objects.filter(**identity).first() or Platform(**identity)
    for name, value in {"auth_url": auth_url, "keyset_url": keyset_url, **more}.items():
        setattr(platform, name, value)
    save_platform(platform, [deployment_id])
    return platform.deployments.get(key=deployment_id)


@transaction.atomic
def save_platform(platform: Platform, deployment_ids: Iterable[str], api_secret: str = "") -> None:
    """Validate and store a platform, with these deployments.

    Deployments are only ever added, since courses and accounts belong to them.
    """
    stored = Platform.objects.filter(pk=platform.pk).first()
    if stored and origin_of(stored.api_url) != origin_of(platform.api_url):
        # Credentials must not follow the address to another host.
        platform.encrypted_api_secret = ""
        platform.grants.all().delete()
    if api_secret:
        platform.encrypted_api_secret = encrypt(api_secret)
    try:
        platform.full_clean()
        platform.save()
        for key in deployment_ids:
            if not platform.deployments.filter(key=key).exists():
                deployment = Deployment(platform=platform, key=key)
                deployment.full_clean()
                deployment.save()
    except ValidationError as error:
        problems = (f"{name}: {' '.join(texts)}" for name, texts in error.message_dict.items())
        raise Refused(" ".join(problems)) from error


@transaction.atomic
def remove_platform(platform: Platform) -> None:
    if Identity.objects.filter(deployment__platform=platform).exists():
        raise Refused(_("Courses have been opened from this LMS, so its registration must stay."))
    platform.delete()


def find_platform(issuer: str, client_id: str | None) -> Platform:
    """The platform with this issuer and client ID, or LtiException.

    LTI lets a login leave out the client ID, which is enough if the issuer has only one.
    """
    platforms = Platform.objects.filter(issuer=issuer)
    found = list(platforms.filter(client_id=client_id) if client_id else platforms)
    if len(found) != 1:
        raise LtiException(_("this LMS and client ID are not registered here"))
    return found[0]


def fetch_keys(platform: Platform) -> list[Any]:
    # A registration for launches alone calls nothing but this URL, which its administrator typed.
    private_network = platform.private_network or not platform.token_url
    reply = Client(private_network=private_network, retries=False).request(
        "GET", platform.keyset_url, limit=_MAX_KEYSET_BYTES
    )
    return parse(KeySet, reply.json()).keys


class RegisteredPlatforms(ToolConfAbstract[Any]):
    """PyLTI1p3's view of our own tables."""

    def check_iss_has_one_client(self, iss: str) -> bool:
        return False

    def find_registration_by_params(
        self, iss: str, client_id: str, *args: Any, **kwargs: Any
    ) -> Registration:
        platform = find_platform(iss, client_id)
        registration = Registration().set_issuer(iss).set_client_id(platform.client_id)
        return registration.set_auth_login_url(platform.auth_url).set_key_set_url(
            platform.keyset_url
        )

    def find_deployment_by_params(
        self, iss: str, deployment_id: str, client_id: str, *args: Any, **kwargs: Any
    ) -> LibraryDeployment:
        platform = find_platform(iss, client_id)
        is_known = platform.deployments.filter(key=deployment_id).exists()
        if not (is_known or platform.accepts_new_deployments):
            raise LtiException(
                _("deployment %(deployment_id)s is not registered here")
                % {"deployment_id": deployment_id}
            )
        return LibraryDeployment().set_deployment_id(deployment_id)

    def find_registration_by_issuer(self, iss: str, *args: Any, **kwargs: Any) -> Registration:
        return self.find_registration_by_params(iss, "")

    def find_deployment(self, iss: str, deployment_id: str) -> LibraryDeployment:
        return self.find_deployment_by_params(iss, deployment_id, "")
