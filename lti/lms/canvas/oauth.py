"""An instructor's permission to use Canvas's API in their name."""

from collections.abc import Mapping
from datetime import timedelta
from typing import TypeVar
from urllib.parse import urlencode

from django.core import signing
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.core.encryption import Undecryptable, decrypt, encrypt
from essaygrade.core.outbound import Client
from essaygrade.courses.models import Role, User
from lti.lms.canvas.replies import OauthError, Permission
from lti.models import CourseLink, Grant, Identity, Platform
from lti.protocol.errors import LmsError, NotAuthorised, NotConnected
from lti.protocol.replies import Token, parse

T = TypeVar("T")

_COURSE = "/api/v1/courses/:course_id"
_NEW_QUIZ = "/api/quiz/v1/courses/:course_id/quizzes/:assignment_id"
_FILES = "url:GET|/files/:file_id/download"
_REPORTS = "url:GET|/assignments/:assignment_id/files/:id/download"
_ASSIGNMENT_GROUPS = f"url:GET|{_COURSE}/assignment_groups"
SCOPES = (
    "url:GET|/api/v1/courses/:id",
    f"url:GET|{_COURSE}/assignments",
    f"url:GET|{_COURSE}/assignments/:assignment_id/submissions",
    f"url:GET|{_COURSE}/assignments/:assignment_id/submissions/:user_id",
    f"url:PUT|{_COURSE}/assignments/:assignment_id/submissions/:user_id",
    f"url:GET|{_COURSE}/quizzes/:id",
    f"url:GET|{_COURSE}/quizzes/:quiz_id/questions",
    f"url:PUT|{_COURSE}/quizzes/:quiz_id/submissions/:id",
    f"url:GET|{_NEW_QUIZ}",
    f"url:GET|{_NEW_QUIZ}/items",
    f"url:POST|{_NEW_QUIZ}/reports",
    "url:GET|/api/v1/group_categories/:group_category_id/groups",
    "url:GET|/api/v1/groups/:group_id/users",
    "url:GET|/api/v1/progress/:id",
    _FILES,
    _REPORTS,
    _ASSIGNMENT_GROUPS,
)
_OF_NEW_QUIZZES = {_REPORTS, *(scope for scope in SCOPES if _NEW_QUIZ in scope)}
# Canvas refuses a whole request for one scope that the key lacks, and does not say which. So these
# are left out in turn: for a key made for 0.1.0, a Canvas without New Quizzes, and an older one.
_LEFT_OUT: tuple[set[str], ...] = (
    set(),
    {_REPORTS, _ASSIGNMENT_GROUPS},
    _OF_NEW_QUIZZES,
    _OF_NEW_QUIZZES | {_FILES},
)
_LACKS_SCOPE = gettext_noop(
    "Canvas's API key for essaygrade lacks a scope. An administrator must give it every scope on "
    "the set-up page."
)
_SALT = "essaygrade.canvas-permission-request"
_STATE_LIFE = timedelta(hours=1)
_ASK_AGAIN = gettext_noop("Allow essaygrade to use Canvas in your name, under “Pull from Canvas”.")


class TooManyScopes(LmsError):
    """Canvas refused the request's scopes. The one at `next_url` asks for fewer."""

    def __init__(self, next_url: str) -> None:
        super().__init__(_(_LACKS_SCOPE))
        self.next_url = next_url


def authorisation_url(platform: Platform, user: User, redirect_uri: str, refusals: int = 0) -> str:
    """The page where Canvas asks for the user's permission.

    It opens in a new tab, which lacks the frame's cookies, so the state says whose permission it
    is.
    """
    query = {
        "client_id": platform.api_client_id,
        "response_type": "code",
        "redirect_uri": redirect_uri,
        "state": signing.dumps([user.pk, refusals], salt=_SALT),
        "scope": " ".join(scope for scope in SCOPES if scope not in _LEFT_OUT[refusals]),
    }
    return f"{platform.api_url.rstrip('/')}/login/oauth2/auth?{urlencode(query)}"


def accept_answer(answer: Mapping[str, str], redirect_uri: str) -> None:
    """Store the permission that Canvas gave, or raise LmsError.

    `answer` is the query with which Canvas sent the browser back.
    """
    state, code = answer.get("state", ""), answer.get("code")
    if not code and answer.get("error") != "invalid_scope":
        raise LmsError(_("Canvas did not give the permission."))
    try:
        user_id, refusals = signing.loads(state, salt=_SALT, max_age=_STATE_LIFE)
        identity = Identity.objects.get(user=user_id)
    except (signing.BadSignature, Identity.DoesNotExist):
        raise LmsError(_("This request is wrong or has expired. Start again in Canvas.")) from None
    platform, user = identity.deployment.platform, identity.user
    if not code:
        if refusals + 1 == len(_LEFT_OUT):
            raise LmsError(_(_LACKS_SCOPE))
        raise TooManyScopes(authorisation_url(platform, user, redirect_uri, refusals + 1))
    form = {"grant_type": "authorization_code", "code": code, "redirect_uri": redirect_uri}
    tokens = _exchange(Permission, platform, form, retries=False)
    if tokens is None:
        raise LmsError(_("Canvas did not accept the permission. Try again."))
    # Whoever is signed in to Canvas approves, and that need not be who launched.
    if tokens.user.id != identity.lms_id:
        raise LmsError(
            _("Another Canvas account gave the permission. Sign in to Canvas as yourself.")
        )
    Grant.objects.update_or_create(
        user=user,
        defaults={
            "platform": platform,
            "encrypted_access_token": encrypt(tokens.access_token),
            "encrypted_refresh_token": encrypt(tokens.refresh_token),
        },
    )


def permitting_instructor(link: CourseLink) -> User | None:
    """One of the course's instructors who has given permission."""
    teachers = link.course.memberships.filter(role=Role.INSTRUCTOR)
    grant = link.platform.grants.filter(user__in=teachers.values("user")).first()
    return grant.user if grant else None


def access_token(user: User) -> str:
    try:
        return decrypt(_grant(user).encrypted_access_token)
    except Undecryptable:
        raise NotAuthorised(_(_ASK_AGAIN)) from None


def renewed_token(user: User, refused: str, *, retries: bool) -> str:
    # Refreshing ends the token before it, so one that another thread has renewed is used as it is.
    if (stored := access_token(user)) != refused:
        return stored
    grant = _grant(user)
    form = {"grant_type": "refresh_token", "refresh_token": decrypt(grant.encrypted_refresh_token)}
    tokens = _exchange(Token, grant.platform, form, retries=retries)
    if tokens is None:
        grant.delete()
        raise NotAuthorised(
            _("Your permission in Canvas has been withdrawn. %(remedy)s")
            % {"remedy": _(_ASK_AGAIN)}
        )
    grant.encrypted_access_token = encrypt(tokens.access_token)
    grant.save(update_fields=["encrypted_access_token"])
    return tokens.access_token


def outgrown(user: User) -> NotAuthorised:
    """Forget a permission that lacks a scope, since only a new one can have more."""
    Grant.objects.filter(user=user).delete()
    return NotAuthorised(
        _(
            "Your permission in Canvas does not cover this. %(remedy)s If this comes back, an "
            "administrator must first give essaygrade's API key every scope on the set-up page."
        )
        % {"remedy": _(_ASK_AGAIN)}
    )


def check_key(platform: Platform) -> None:
    """Raise NotConnected if Canvas refuses the API key.

    Canvas checks the key before the code, so a code that nobody has tries the key alone.
    """
    form = {"grant_type": "authorization_code", "code": "connection-check"}
    _exchange(object, platform, form, retries=False)


def _grant(user: User) -> Grant:
    grant = Grant.objects.filter(user=user).first()
    if grant is None:
        raise NotAuthorised(_(_ASK_AGAIN))
    return grant


def _exchange(
    shape: type[T], platform: Platform, form: dict[str, str], *, retries: bool
) -> T | None:
    """Ask for tokens. None if Canvas does not know the code or refresh token."""
    form = form | {
        "client_id": platform.api_client_id,
        "client_secret": decrypt(platform.encrypted_api_secret),
    }
    reply = Client(private_network=platform.private_network, retries=retries).request(
        "POST", f"{platform.api_url.rstrip('/')}/login/oauth2/token", data=form, repeatable=True
    )
    if reply.is_ok:
        return parse(shape, reply.json())
    error = parse(OauthError, reply.json()).error
    if error == "invalid_grant":
        return None
    raise NotConnected(
        _(
            "Canvas refused essaygrade's API key (%(error)s). An administrator must check its ID "
            "and secret, and that it is turned on."
        )
        % {"error": str(error)[:40]}
    )
