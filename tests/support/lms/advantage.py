"""LTI Advantage's services: tokens, Names and Roles, and Assignment and Grade Services."""

import secrets
from datetime import datetime
from urllib.parse import urlsplit

import jwt
import requests

from .messages import Refusal, Reply, with_query
from .records import LINE_ITEM, READ_LINE_ITEM, RESULT, ROSTER, SCORE, LineItem

ASSERTION = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"


class Advantage:
    """The services half of Platform. A vendor overrides the constants and the hooks."""

    MEMBERS_PATH = "/lti/courses/:course_id/members"
    LINE_ITEMS_PATH = "/lti/courses/:course_id/lineitems"
    LINE_ITEM_PATH = "/lti/courses/:course_id/lineitems/:item_id"
    page_size = 50
    verify_tool = True  # or the path of the authority that signed the tool's certificate

    def add_services(self):
        self.service_tokens = {}
        self._used_assertions = set()
        self._cursors = {}
        self.route("GET", self.MEMBERS_PATH, self.list_members)
        self.route("GET", self.LINE_ITEMS_PATH, self.list_line_items)
        self.route("POST", self.LINE_ITEMS_PATH, self.create_line_item)
        self.route("GET PUT DELETE", self.LINE_ITEM_PATH, self.one_line_item)
        self.route("POST", f"{self.LINE_ITEM_PATH}/scores", self.post_score)
        self.route("GET", f"{self.LINE_ITEM_PATH}/results", self.list_results)

    def expire_service_tokens(self):
        self.service_tokens.clear()

    # Hooks

    def token_audiences(self):
        return [self.sso_url + self.TOKEN_PATH]

    def service_url(self, path, tool, course, item=None):
        path = path.replace(":course_id", str(course.id))
        return self.url + path.replace(":item_id", str(item and item.id))

    def member(self, request, tool, course, person):
        roles = self.ROLES[course.roles[person]]
        return {"status": "Active", "user_id": person.sub, "roles": roles} | self.identity(
            tool, person
        )

    def line_item_created(self, item):
        pass

    def accept_score(self, item, person, score):
        """Raise Refusal, or apply the score's side effects and return the reply."""
        last = item.scores.get(person)
        if last and timestamp(score) <= timestamp(last):
            raise Refusal(409, {"error": "a later score is already recorded"})
        return Reply(status=204)

    def result(self, item, person):
        score = item.scores[person]
        return {
            "id": self.service_url(
                f"{self.LINE_ITEM_PATH}/results/{person.id}", item.tool, item.course, item
            ),
            "scoreOf": self.line_item_json(item)["id"],
            "userId": person.sub,
            "resultScore": score.get("scoreGiven"),
            "resultMaximum": score.get("scoreMaximum"),
            "comment": score.get("comment"),
        }

    def paged(self, request, rows):
        """One page, and its headers. The cursor breaks if a client changes its letter case."""
        start = self._cursors.get(request.query["Page"]) if "Page" in request.query else 0
        if start is None or "page" in request.query:
            raise Refusal(400, {"error": "no such page"})
        end = start + min(int(request.query.get("limit", self.page_size)), self.page_size)
        if end >= len(rows):
            return rows[start:], {}
        self._cursors[f"FromRow{end}"] = end
        url = with_query(self.url + request.path, **request.query | {"Page": f"FromRow{end}"})
        return rows[start:end], {"Link": f'<{url}>; rel="next"'}

    # Tokens

    def grant_token(self, request):
        form = request.params
        grant = form.get("grant_type"), form.get("client_assertion_type")
        if grant != ("client_credentials", ASSERTION):
            raise Refusal(400, {"error": "unsupported_grant_type"})
        try:
            tool = self._asserted_tool(form["client_assertion"])
        except (jwt.PyJWTError, KeyError, requests.RequestException) as error:
            reason = {"error": "invalid_client", "error_description": repr(error)}
            raise Refusal(400, reason) from None
        scopes = form.get("scope", "").split()
        if not scopes or not set(scopes) <= set(tool.scopes):
            raise Refusal(400, {"error": "invalid_scope"})
        token = secrets.token_urlsafe()
        self.service_tokens[token] = tool, scopes
        reply = {"access_token": token, "token_type": "Bearer", "expires_in": 3600}
        return reply | {"scope": " ".join(scopes)}

    def _asserted_tool(self, assertion):
        tool = self.tools[jwt.decode(assertion, options={"verify_signature": False})["sub"]]
        keys = jwt.PyJWKSet.from_dict(self._tool_keys(tool))
        claims = jwt.decode(
            assertion,
            keys[jwt.get_unverified_header(assertion)["kid"]].key,
            algorithms=["RS256"],
            audience=self.token_audiences(),
            options={"require": ["iss", "iat", "exp", "jti"]},
        )
        if claims["jti"] in self._used_assertions:
            raise jwt.InvalidTokenError("the assertion was used before")
        self._used_assertions.add(claims["jti"])
        return tool

    def _tool_keys(self, tool):
        if callable(tool.jwks):
            return tool.jwks()
        host = urlsplit(tool.jwks).hostname or ""
        if host not in ("127.0.0.1", "localhost") and not host.endswith(".localhost"):
            raise jwt.PyJWKSetError(f"{host} is not on loopback; set tool.jwks to a function")
        with requests.Session() as session:
            session.trust_env = False
            options = {"timeout": 10, "verify": self.verify_tool, "allow_redirects": False}
            return session.get(tool.jwks, **options).json()

    def admit(self, request, course_id, *any_of):
        tool, scopes = self.service_tokens.get(request.bearer, (None, ()))
        if not set(scopes) & set(any_of):
            raise Refusal(401, {"error": "insufficient scope" if tool else "invalid token"})
        return tool, find(self.courses, course_id)

    # Services

    def list_members(self, request, course_id, **segments):
        tool, course = self.admit(request, course_id, ROSTER)
        people, headers = self.paged(request, list(course.roles))
        body = {
            "id": self.url + request.path,
            "context": {"id": course.context_id, "title": course.title},
            "members": [self.member(request, tool, course, person) for person in people],
        }
        return _typed(body, "lti-nrps.v2.membershipcontainer", headers)

    def line_item_json(self, item):
        url = self.service_url(self.LINE_ITEM_PATH, item.tool, item.course, item)
        return item.fields | {"id": url}

    def list_line_items(self, request, course_id):
        tool, course = self.admit(request, course_id, LINE_ITEM, READ_LINE_ITEM)
        items = [item for item in course.line_items if item.tool is tool]
        filters = {"resource_id": "resourceId", "resource_link_id": "resourceLinkId", "tag": "tag"}
        for parameter in filters.keys() & request.query.keys():
            wanted = request.query[parameter]
            items = [item for item in items if item.fields.get(filters[parameter]) == wanted]
        items, headers = self.paged(request, items)
        return _typed(list(map(self.line_item_json, items)), "lis.v2.lineitemcontainer", headers)

    def create_line_item(self, request, course_id):
        tool, course = self.admit(request, course_id, LINE_ITEM)
        if not request.json.get("label") or request.json.get("scoreMaximum") is None:
            raise Refusal(400, {"error": "label and scoreMaximum are required"})
        item = LineItem(self.next_id(), tool, course, dict(request.json))
        self.line_item_created(item)
        course.line_items.append(item)
        return _typed(self.line_item_json(item), "lis.v2.lineitem", status=201)

    def own_line_item(self, request, course_id, item_id, *any_of):
        tool, course = self.admit(request, course_id, *any_of)
        return find([item for item in course.line_items if item.tool is tool], item_id)

    def one_line_item(self, request, course_id, item_id):
        scopes = [LINE_ITEM, READ_LINE_ITEM] if request.method == "GET" else [LINE_ITEM]
        item = self.own_line_item(request, course_id, item_id, *scopes)
        if request.method == "DELETE":
            item.course.line_items.remove(item)
            return Reply(status=204)
        if request.method == "PUT":
            item.fields |= request.json
        return _typed(self.line_item_json(item), "lis.v2.lineitem")

    def post_score(self, request, course_id, item_id):
        item = self.own_line_item(request, course_id, item_id, SCORE)
        score = request.json
        if not {"userId", "timestamp", "activityProgress", "gradingProgress"} <= score.keys():
            raise Refusal(400, {"error": "a required field is missing"})
        timestamp(score)
        person = self.scored_student(item.course, str(score["userId"]))
        reply = self.accept_score(item, person, score)
        item.scores[person] = score
        item.history.append((person, score))
        return reply

    def scored_student(self, course, user_id):
        for person in course.students:
            if person.sub == user_id:
                return person
        raise Refusal(422, {"error": "User not found in course or is not a student"})

    def list_results(self, request, course_id, item_id):
        item = self.own_line_item(request, course_id, item_id, RESULT)
        people = [p for p in item.scores if request.query.get("user_id", p.sub) == p.sub]
        people, headers = self.paged(request, people)
        results = [self.result(item, person) for person in people]
        results = [{k: v for k, v in result.items() if v is not None} for result in results]
        return _typed(results, "lis.v2.resultcontainer", headers)


def find(records, id):
    for record in records:
        if str(record.id) == str(id):
            return record
    raise Refusal(404, {"errors": [{"message": "The specified resource does not exist."}]})


def timestamp(score):
    try:
        return datetime.fromisoformat(score["timestamp"]).timestamp()
    except (TypeError, ValueError):
        raise Refusal(400, {"error": "the timestamp is not ISO 8601"}) from None


def _typed(body, kind, headers=None, status=200):
    content_type = {"Content-Type": f"application/vnd.ims.{kind}+json; charset=utf-8"}
    return Reply(body, status, content_type | (headers or {}))
