"""The platforms that may launch the tool."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from pylti1p3.deployment import Deployment as LibraryDeployment
from pylti1p3.exception import LtiException
from pylti1p3.registration import Registration
from pylti1p3.tool_config.abstract import ToolConfAbstract

from essaygrade.courses.api import Refused
from lti.models import Deployment, Platform


@transaction.atomic
def register_platform(
    issuer: str, client_id: str, deployment_id: str, auth_url: str, keyset_url: str
) -> Deployment:
    identity = {"issuer": issuer, "client_id": client_id}
    platform = Platform.objects.filter(**identity).first() or Platform(**identity)
    platform.auth_url, platform.keyset_url = auth_url, keyset_url
    try:
        platform.full_clean()
        platform.save()
        deployment, _ = Deployment.objects.get_or_create(platform=platform, key=deployment_id)
        deployment.full_clean()
    except ValidationError as error:
        problems = (f"{name}: {' '.join(texts)}" for name, texts in error.message_dict.items())
        raise Refused(" ".join(problems)) from error
    return deployment


def find_platform(issuer: str, client_id: str | None) -> Platform:
    """LTI lets a login leave out the client ID, which is enough if the issuer has only one."""
    platforms = Platform.objects.filter(issuer=issuer)
    found = list(platforms.filter(client_id=client_id) if client_id else platforms)
    if len(found) != 1:
        raise LtiException("this LMS and client ID are not registered here")
    return found[0]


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
        if not find_platform(iss, client_id).deployments.filter(key=deployment_id).exists():
            raise LtiException(f"deployment {deployment_id} is not registered here")
        return LibraryDeployment().set_deployment_id(deployment_id)

    def find_registration_by_issuer(self, iss: str, *args: Any, **kwargs: Any) -> Registration:
        return self.find_registration_by_params(iss, "")

    def find_deployment(self, iss: str, deployment_id: str) -> LibraryDeployment:
        return self.find_deployment_by_params(iss, deployment_id, "")
