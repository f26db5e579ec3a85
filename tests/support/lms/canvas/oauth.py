"""API developer keys and per-user OAuth2."""

import secrets
import time
from dataclasses import dataclass
from html import escape
from urllib.parse import parse_qsl, urlsplit

from ..messages import Refusal, Reply, redirect, with_query


@dataclass(eq=False)
class ApiKey:
    client_id: str
    secret: str
    redirect_uri: str
    scopes: list | None  # None when the key does not enforce scopes
    allow_includes: bool


@dataclass(eq=False)
class Grant:
    key: ApiKey
    person: object
    scopes: list
    refresh_token: str
    access_token: str = ""
    expires_at: float = 0

    def renew(self):
        """The previous access token stops working: AccessToken#regenerate_access_token."""
        self.access_token, self.expires_at = f"7~{secrets.token_urlsafe()}", time.time() + 3600
        user = {"id": self.person.id, "name": self.person.name}
        reply = {"access_token": self.access_token, "token_type": "Bearer", "expires_in": 3600}
        return reply | {"user": user}


class OAuth:
    signed_in = None  # whose browser it is: the person who launched last

    def add_oauth_routes(self):
        self.api_keys, self.grants, self._codes = {}, [], {}
        self.route("GET", "/login/oauth2/auth", self._consent_page)
        self.route("POST", "/login/oauth2/auth", self._consent)
        self.route("POST", "/login/oauth2/token", self._token)

    def add_api_key(self, redirect_uri, scopes, allow_includes=True):
        """`scopes` is what the administrator ticks, or None for a key that enforces none."""
        scopes = scopes if scopes is None else list(scopes)
        id = str(20_000_000_000_000 + self.next_id())
        self.api_keys[id] = ApiKey(id, secrets.token_hex(), redirect_uri, scopes, allow_includes)
        return self.api_keys[id]

    def authorize(self, auth_url, person=None, accept=True):
        """Where the browser is sent back to, given where the tool redirected it."""
        assert auth_url.startswith(f"{self.url}/login/oauth2/auth?"), auth_url
        query = dict(parse_qsl(urlsplit(auth_url).query))
        return self._decision(query, person or self.signed_in, accept)

    def grant(self, person, key=None, scopes=None):
        """Tokens without the browser's part."""
        key = key or list(self.api_keys.values())[-1]
        scopes = list(key.scopes or []) if scopes is None else scopes
        self.grants.append(Grant(key, person, scopes, f"7~{secrets.token_urlsafe()}"))
        self.grants[-1].renew()
        return self.grants[-1]

    def expire_tokens(self):
        for grant in self.grants:
            grant.expires_at = 0

    def revoke_tokens(self, person=None):
        self.grants = [grant for grant in self.grants if person not in (None, grant.person)]

    def authenticate(self, request, scope):
        """Only a bad token earns WWW-Authenticate: app/controllers/application_controller.rb."""
        grant = next((g for g in self.grants if g.access_token == request.bearer), None)
        if not grant or grant.expires_at < time.time():
            message = "Invalid access token." if request.bearer else "user authorization required"
            challenge = {"WWW-Authenticate": 'Bearer realm="canvas-lms"'}
            raise Refusal(401, {"errors": [{"message": message}]}, challenge)
        if grant.key.scopes is not None and scope not in grant.scopes:
            raise Refusal(401, {"errors": [{"message": "Insufficient scopes on access token."}]})
        return grant

    def _problem(self, query):
        key = self.api_keys.get(query.get("client_id"))
        if not key:
            raise Refusal(401, {"error": "invalid_client", "error_description": "unknown client"})
        if urlsplit(query.get("redirect_uri", "")).hostname != urlsplit(key.redirect_uri).hostname:
            raise Refusal(400, {"error": "invalid_request", "error_description": "redirect_uri"})
        scopes = set(query.get("scope", "").split())
        if key.scopes is not None and not (scopes and scopes <= set(key.scopes)):
            return "invalid_scope"
        return None if query.get("response_type") == "code" else "unsupported_response_type"

    def _decision(self, query, person, accept):
        state = {"state": query["state"]} if "state" in query else {}
        if error := self._problem(query) or (None if accept else "access_denied"):
            return with_query(query["redirect_uri"], error=error, **state)
        assert person, "Nobody is signed in to Canvas"
        code = secrets.token_hex()
        self._codes[code] = person, query
        return with_query(query["redirect_uri"], code=code, **state)

    def _consent_page(self, request):
        if self._problem(request.query):
            return redirect(self._decision(request.query, None, False))
        page = (
            f'<!doctype html><form method="post" action="?{escape(request.query_string)}">'
            '<button name="accept" value="1">Authorize</button><button>Cancel</button></form>'
        )
        return Reply(page, headers={"X-Frame-Options": "SAMEORIGIN"})

    def _consent(self, request):
        return redirect(self._decision(request.query, self.signed_in, "accept" in request.params))

    def _token(self, request):
        form = request.json if request.body.startswith(b"{") else request.params
        if form.get("grant_type") not in ("authorization_code", "refresh_token"):
            return self.grant_token(request)
        key = self.api_keys.get(form.get("client_id"))
        if not key or form.get("client_secret") != key.secret:
            raise Refusal(401, {"error": "invalid_client", "error_description": "invalid client"})
        if form["grant_type"] == "refresh_token":
            for grant in self.grants:
                if grant.key is key and grant.refresh_token == form.get("refresh_token"):
                    return grant.renew()
        else:
            person, query = self._codes.pop(form.get("code"), (None, {}))
            if query.get("client_id") == key.client_id:
                grant = self.grant(person, key, query.get("scope", "").split())
                return grant.renew() | {"refresh_token": grant.refresh_token}
        reason = f"{form['grant_type']} not found"
        raise Refusal(400, {"error": "invalid_grant", "error_description": reason})
