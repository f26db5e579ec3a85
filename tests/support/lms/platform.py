"""An LTI 1.3 platform: courses and people, registration, login and launch."""

import itertools
import secrets
import time
from functools import cache
from html import escape
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from .advantage import Advantage
from .messages import Refusal
from .records import (
    AGS_CLAIM,
    LINKING,
    LTI,
    MEMBERSHIP,
    NRPS_CLAIM,
    PLATFORM_CONFIGURATION,
    ROSTER,
    SCOPES,
    TOOL_CONFIGURATION,
    Course,
    Launch,
    Link,
    Person,
    Tool,
)
from .server import Server

# Shared, so that two platforms under one issuer never hand out the same client id.
_client_ids = itertools.count(10_000_000_000_001)


@cache
def signing_key(name):
    return rsa.generate_private_key(65537, 2048)


class Platform(Advantage, Server):
    PRODUCT = "generic"
    CONFIGURATION_PATH = "/lti/openid-configuration"
    REGISTRATION_PATH = "/lti/register"
    AUTH_PATH = "/lti/auth"
    KEYS_PATH = "/lti/keys"
    TOKEN_PATH = "/lti/token"
    LINK_RETURN_PATH = "/lti/link-return"
    ROLES = {
        "teacher": [f"{MEMBERSHIP}#Instructor"],
        "ta": [f"{MEMBERSHIP}#Instructor", f"{MEMBERSHIP}/Instructor#TeachingAssistant"],
        "student": [f"{MEMBERSHIP}#Learner"],
    }
    id_token_lifetime = 60
    key_name = "first"  # change it to rotate the platform's key

    def __init__(self, issuer=None, name="Test University", **server):
        super().__init__(**server)
        self.issuer, self.name = issuer or self.url, name
        self.sso_url = self.url  # hosted Canvas signs in at another host than the school's
        self.courses, self.people, self.tools = [], [], {}
        self.registration_tokens = set()
        self.next_id = itertools.count(101).__next__
        self._launches = {}
        self.route("GET", self.CONFIGURATION_PATH, self.openid_configuration)
        self.route("POST", self.REGISTRATION_PATH, self.register)
        self.route("GET POST", self.AUTH_PATH, self._authorize)
        self.route("GET", self.KEYS_PATH, lambda request: self.jwks())
        self.route("POST", self.TOKEN_PATH, self.grant_token)
        self.route("GET", "/frame/:hint", self._frame)
        self.route("GET", "/frame/:hint/login", self._login_page)
        self.links, self._link_requests = [], {}
        self.route("POST", self.LINK_RETURN_PATH, self._link_returned)
        self.add_services()

    # Building

    def add_course(self, title="Biology 101"):
        id = self.next_id()
        self.courses.append(Course(id, self.lti_id("course", id), title))
        return self.courses[-1]

    def add_person(self, name, course=None, role="student", email=None):
        """To enrol them in a second course, set `course.roles[person]`."""
        id = self.next_id()
        email = f"user{id}@example.edu" if email is None else email
        person = Person(id, self.lti_id("user", id), name, email)
        self.people.append(person)
        if course:
            course.roles[person] = role
        return person

    def add_tool(self, login_url, launch_url, jwks, scopes=SCOPES, custom=None, **overrides):
        """Manual registration."""
        fields = {
            "client_id": str(next(_client_ids)),
            "deployment_id": self.lti_id("deployment", self.next_id()),
            "redirect_uris": [launch_url],
            "custom": dict(custom or {}),
            "config": {},
        }
        urls = {"login_url": login_url, "launch_url": launch_url, "jwks": jwks}
        tool = Tool(scopes=list(scopes), **urls | fields | overrides)
        self.tools[tool.client_id] = tool
        return tool

    @property
    def tool(self):
        """The one registered last."""
        return list(self.tools.values())[-1]

    def settings(self, tool=None):
        """What an administrator would copy into the tool."""
        tool = tool or self.tool
        return {
            "issuer": self.issuer,
            "client_id": tool.client_id,
            "deployment_id": tool.deployment_id,
            "auth_url": self.sso_url + self.AUTH_PATH,
            "keyset_url": self.sso_url + self.KEYS_PATH,
            "token_url": self.sso_url + self.TOKEN_PATH,
        }

    # Dynamic registration

    def registration_params(self):
        """What the LMS adds to the tool's registration link. The token works once."""
        token = secrets.token_urlsafe()
        self.registration_tokens.add(token)
        url = self.sso_url + self.CONFIGURATION_PATH
        return {"openid_configuration": url, "registration_token": token}

    def openid_configuration(self, request):
        return {
            "issuer": self.issuer,
            "authorization_endpoint": self.sso_url + self.AUTH_PATH,
            "registration_endpoint": self.url + self.REGISTRATION_PATH,
            "jwks_uri": self.sso_url + self.KEYS_PATH,
            "token_endpoint": self.sso_url + self.TOKEN_PATH,
            "token_endpoint_auth_methods_supported": ["private_key_jwt"],
            "token_endpoint_auth_signing_alg_values_supported": ["RS256"],
            "scopes_supported": [*SCOPES, "openid"],
            "response_types_supported": ["id_token"],
            "id_token_signing_alg_values_supported": ["RS256"],
            "subject_types_supported": ["public"],
            "claims_supported": ["sub", "iss", "name", "given_name", "family_name", "email"],
            PLATFORM_CONFIGURATION: {
                "product_family_code": self.PRODUCT,
                "messages_supported": [{"type": "LtiResourceLinkRequest"}],
            },
        }

    def register(self, request):
        if request.bearer not in self.registration_tokens:
            raise Refusal(401, {"error": "invalid registration token"})
        config = request.json
        try:
            details = config[TOOL_CONFIGURATION]
            problems = self.registration_problems(config)
            urls = config["initiate_login_uri"], details["target_link_uri"], config["jwks_uri"]
            rest = {"redirect_uris": config["redirect_uris"], "config": config}
        except KeyError as missing:
            problems = [f"{missing} is required"]
        if problems:
            raise Refusal(422, {"errors": problems})
        self.registration_tokens.remove(request.bearer)
        scopes = config.get("scope", "").split()
        tool = self.add_tool(*urls, scopes, details.get("custom_parameters"), **rest)
        return self.registration_reply(tool)

    def registration_problems(self, config):
        checks = {
            "application_type": config["application_type"] == "web",
            "grant_types": {"client_credentials", "implicit"} <= set(config["grant_types"]),
            "response_types": "id_token" in config["response_types"],
            "token_endpoint_auth_method": config["token_endpoint_auth_method"] == "private_key_jwt",
        }
        return [f"{name} is invalid" for name, passed in checks.items() if not passed]

    def registration_reply(self, tool):
        details = tool.config[TOOL_CONFIGURATION] | {"deployment_id": tool.deployment_id}
        return tool.config | {"client_id": tool.client_id, TOOL_CONFIGURATION: details}

    # Launching

    def login(self, person, course, placement=None, resource=None, tool=None, claims=None):
        """The parameters that the LMS posts to `tool.login_url`."""
        hint = secrets.token_urlsafe()
        launch = Launch(tool or self.tool, person, course, placement, resource, claims or {})
        self._launches[hint] = launch
        return self.login_params(launch, hint)

    def course_page(self, *args, **kwargs):
        """The address of a page that frames the launch; takes what `login` takes."""
        return f"{self.url}/frame/{self.login(*args, **kwargs)['lti_message_hint']}"

    def launch_form(self, auth_url):
        """The address and fields that the browser posts, given where the tool redirected it."""
        assert auth_url.startswith(self.sso_url + self.AUTH_PATH), auth_url
        return self._answer(dict(parse_qsl(urlsplit(auth_url).query)))

    def jwks(self):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(signing_key(self.key_name).public_key(), True)
        public = {name: key[name] for name in ("kty", "n", "e")}
        return {"keys": [public | {"kid": self.key_name, "alg": "RS256", "use": "sig"}]}

    def _frame(self, request, hint):
        source = f"/frame/{hint}/login"
        frame = f'<iframe title="Tool" src="{source}" width="100%" height="900"></iframe>'
        return f"<!doctype html><title>{escape(self.name)}</title>{frame}"

    def _login_page(self, request, hint):
        launch = self._launches[hint]
        return _posting(launch.tool.login_url, self.login_params(launch, hint))

    def _authorize(self, request):
        return _posting(*self._answer(request.params))

    def _answer(self, query):
        launch = self._launches.get(query.get("lti_message_hint"))
        if not launch:
            raise Refusal(400, {"error": "invalid lti_message_hint"})
        expected = {
            "scope": "openid",
            "response_type": "id_token",
            "response_mode": "form_post",
            "prompt": "none",
            "client_id": launch.tool.client_id,
            "login_hint": launch.person.sub,
        }
        wrong = [name for name, value in expected.items() if query.get(name) != value]
        if query.get("redirect_uri") not in launch.tool.redirect_uris:
            wrong.append("redirect_uri")
        if not query.get("nonce"):
            wrong.append("nonce")
        if wrong:
            raise Refusal(400, {"error": f"invalid {', '.join(wrong)}"})
        claims = self.claims(launch) | {"nonce": query["nonce"]} | launch.claims
        claims = {name: value for name, value in claims.items() if value is not None}
        token = jwt.encode(claims, signing_key(self.key_name), "RS256", {"kid": self.key_name})
        return query["redirect_uri"], {"id_token": token, "state": query.get("state", "")}

    # Deep Linking: a launch from the placement "link_selection"

    def link_request_claims(self, launch):
        data = secrets.token_urlsafe()
        self._link_requests[data] = launch
        return {
            f"{LTI}message_type": "LtiDeepLinkingRequest",
            f"{LTI}resource_link": None,
            AGS_CLAIM: None,
            f"{LINKING}deep_linking_settings": {
                "deep_link_return_url": f"{self.url}{self.LINK_RETURN_PATH}?course=1&id=2",
                "accept_types": ["ltiResourceLink"],
                "accept_presentation_document_targets": ["iframe", "window"],
                "data": data,
            },
        }

    def _link_returned(self, request):
        token = request.params["JWT"]
        tool = self.tools[jwt.decode(token, options={"verify_signature": False})["iss"]]
        keys = jwt.PyJWKSet.from_dict(self._tool_keys(tool))
        claims = jwt.decode(
            token,
            keys[jwt.get_unverified_header(token)["kid"]].key,
            algorithms=["RS256"],
            audience=self.issuer,
            options={"require": ["iat", "exp", "nonce"]},
        )
        launch = self._link_requests.pop(claims[f"{LINKING}data"])
        said = [claims[LTI + name] for name in ("message_type", "version", "deployment_id")]
        if said != ["LtiDeepLinkingResponse", "1.3.0", launch.tool.deployment_id]:
            raise Refusal(400, {"error": "not the answer to this request"})
        for item in claims[f"{LINKING}content_items"]:
            self.links.append(Link(item["title"], item.get("custom", {}), item))
        return "<!doctype html><title>Linked</title>"

    # Hooks

    def lti_id(self, kind, id):
        """How LTI names the course, user or deployment that has this REST id."""
        return str(id)

    def login_params(self, launch, hint):
        return {
            "iss": self.issuer,
            "login_hint": launch.person.sub,
            "lti_message_hint": hint,
            "target_link_uri": launch.tool.launch_url,
            "client_id": launch.tool.client_id,
            "lti_deployment_id": launch.tool.deployment_id,
        }

    def identity(self, tool, person):
        names = ("name", "given_name", "family_name", "email")
        return {name: getattr(person, name) for name in names}

    def variables(self, launch):
        return {"$User.id": launch.person.id, "$Context.id": launch.course.context_id}

    def custom(self, launch):
        """An unknown variable stays as it was written."""
        known = self.variables(launch)
        return {name: str(known.get(value, value)) for name, value in launch.tool.custom.items()}

    def claims(self, launch):
        tool, person, course, now = launch.tool, launch.person, launch.course, int(time.time())
        grades = {
            "scope": [scope for scope in tool.scopes if "/lti-ags/" in scope],
            "lineitems": self.service_url(self.LINE_ITEMS_PATH, tool, course),
        }
        roster = {
            "context_memberships_url": self.service_url(self.MEMBERS_PATH, tool, course),
            "service_versions": ["2.0"],
        }
        claims = self.identity(tool, person) | {
            "iss": self.issuer,
            "aud": tool.client_id,
            "sub": person.sub,
            "iat": now,
            "exp": now + self.id_token_lifetime,
            f"{LTI}version": "1.3.0",
            f"{LTI}message_type": "LtiResourceLinkRequest",
            f"{LTI}deployment_id": tool.deployment_id,
            f"{LTI}target_link_uri": tool.launch_url,
            f"{LTI}resource_link": {"id": course.context_id, "title": course.title},
            f"{LTI}context": {"id": course.context_id, "title": course.title},
            f"{LTI}roles": self.ROLES.get(course.roles.get(person), []),
            f"{LTI}tool_platform": {"product_family_code": self.PRODUCT, "name": self.name},
            f"{LTI}launch_presentation": {"document_target": "iframe", "locale": "en"},
            f"{LTI}custom": self.custom(launch) | getattr(launch.resource, "custom", {}),
            AGS_CLAIM: grades if grades["scope"] else None,
            NRPS_CLAIM: roster if ROSTER in tool.scopes else None,
        }
        is_link_request = launch.placement == "link_selection"
        return claims | (self.link_request_claims(launch) if is_link_request else {})


def _posting(action, fields):
    inputs = "".join(
        f'<input type="hidden" name="{name}" value="{escape(value)}">'
        for name, value in fields.items()
    )
    form = f'<form method="post" action="{escape(action)}">{inputs}</form>'
    return f"<!doctype html>{form}<script>document.forms[0].submit()</script>"
