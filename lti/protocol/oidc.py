"""The LTI 1.3 login and launch, on PyLTI1p3 with its gaps closed.

The library never consumes a nonce or ties it to a state, accepts a token with no expiry, checks
only the first audience, and fetches keys with no timeout.
"""

import secrets
from datetime import timedelta
from typing import Any, cast

import jwt
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from pylti1p3.contrib.django.message_launch import DjangoMessageLaunch
from pylti1p3.contrib.django.oidc_login import DjangoOIDCLogin
from pylti1p3.exception import LtiException
from pylti1p3.session import SessionService

from essaygrade.core.errors import Refused
from lti.models import Deployment, PendingLaunch
from lti.protocol.platforms import RegisteredPlatforms, fetch_keys, find_platform

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"

_LOGIN_LIFETIME = timedelta(minutes=5)
_CLOCK_SKEW_SECONDS = 5


def claim(claims: dict[str, Any], name: str) -> dict[str, Any]:
    """A claim that should be an object, by its full name or its name in LTI's core."""
    value = claims.get(name if ":" in name else CLAIM + name)
    return value if isinstance(value, dict) else {}


def is_link_request(claims: dict[str, Any]) -> bool:
    """Whether the LMS asks for a link, by Deep Linking, and does not open one."""
    return claims.get(f"{CLAIM}message_type") == "LtiDeepLinkingRequest"


def start_login(request: HttpRequest, launch_url: str) -> HttpResponse:
    """The redirect back to the platform, with a cookie that ties the launch to this browser."""
    login = _Login(request, RegisteredPlatforms(), session_service=_NoSession())
    response: HttpResponse = login.redirect(launch_url)
    now = timezone.now()
    PendingLaunch.objects.filter(expires_at__lt=now).delete()
    PendingLaunch.objects.create(
        platform=find_platform(login.get_iss() or "", login.get_client_id()),
        state=f"state-{login.token}",
        nonce=login.nonce,
        expires_at=now + _LOGIN_LIFETIME,
    )
    return response


def accept_launch(request: HttpRequest) -> tuple[Deployment, dict[str, Any]]:
    """The launch's deployment and verified claims. Raises LtiException for any other launch."""
    launch = _Launch(request, RegisteredPlatforms(), session_service=_NoSession())
    claims = dict(launch.validate().get_launch_data())
    if not launch.is_resource_launch() and not is_link_request(claims):
        raise LtiException(_("it neither opens a link nor asks for one"))
    platform = find_platform(launch.get_iss(), launch.get_client_id())
    consumed = PendingLaunch.objects.filter(
        platform=platform,
        state=request.POST["state"],
        nonce=claims["nonce"],
        expires_at__gte=timezone.now(),
    ).delete()[0]
    if not consumed:
        raise LtiException(_("it has been used already, has expired, or answers another login"))
    key = str(claims[f"{CLAIM}deployment_id"])[:255]
    return platform.deployments.get_or_create(key=key)[0], claims


class _NoSession(SessionService):
    """Keeps the library out of the session: PendingLaunch holds the state and the nonce."""

    def __init__(self) -> None:
        pass

    def _set_value(self, key: str, value: object) -> None:
        pass

    def _get_value(self, key: str) -> None:
        return None

    def check_nonce(self, nonce: str) -> bool:
        # accept_launch checks and consumes it, once the signature is known to be good.
        return True


class _Login(DjangoOIDCLogin):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.token, self.nonce = secrets.token_hex(20), secrets.token_hex(20)

    def _get_uuid(self) -> str:
        return self.token

    def _generate_nonce(self) -> str:
        return self.nonce


class _Launch(DjangoMessageLaunch):
    def validate_state(self) -> Any:
        state = self._get_request_param("state")
        if not state or self._cookie_service.get_cookie(state) != state:
            raise LtiException(_("this browser did not start it, or blocks essaygrade's cookies"))
        return self

    def validate_jwt_format(self) -> Any:
        super().validate_jwt_format()
        if not all(isinstance(part, dict) for part in self._jwt.values()):
            raise LtiException(_("its token is malformed"))
        return self

    def get_client_id(self) -> str:
        claims = cast(dict[str, Any], self._get_jwt_body())
        audience = claims.get("aud")
        audiences = audience if isinstance(audience, list) else [audience]
        # OpenID Connect: with several audiences, azp says whom the token was issued to.
        client_id = claims.get("azp") or (audiences[0] if len(audiences) == 1 else None)
        if not isinstance(client_id, str) or client_id not in audiences:
            raise LtiException(_("it is meant for another client"))
        return client_id

    def fetch_public_key(self, key_set_url: str) -> Any:
        try:
            return {"keys": fetch_keys(find_platform(self.get_iss(), self.get_client_id()))}
        except Refused as error:
            raise LtiException(_("the LMS's public keys could not be fetched")) from error

    def validate_jwt_signature(self) -> Any:
        key = self.get_public_key()[0]
        try:
            jwt.decode(
                self._get_id_token(),
                key,
                algorithms=["RS256"],
                audience=self.get_client_id(),
                leeway=_CLOCK_SKEW_SECONDS,
                options={"require": ["exp", "iat", "sub", "nonce"]},
            )
        except jwt.PyJWTError as error:
            raise LtiException(
                _("its token is not valid (%(reason)s)") % {"reason": error}
            ) from error
        return self
