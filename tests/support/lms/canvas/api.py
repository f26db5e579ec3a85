"""What all of Canvas's REST routes share: scopes, parameters, pages and files."""

import math
import mimetypes
import re
import secrets
from dataclasses import dataclass
from functools import partial
from urllib.parse import urlencode

from ..advantage import find
from ..messages import Refusal, Reply, redirect
from .oauth import OAuth

# Every scope that this Canvas knows, so that a misspelt one fails a test.
API_SCOPES = (
    "url:GET|/api/v1/courses/:id",
    "url:GET|/api/v1/courses/:course_id/assignments",
    "url:GET|/api/v1/courses/:course_id/assignments/:id",
    "url:GET|/api/v1/courses/:course_id/assignments/:assignment_id/submissions",
    "url:GET|/api/v1/courses/:course_id/assignments/:assignment_id/submissions/:user_id",
    "url:PUT|/api/v1/courses/:course_id/assignments/:assignment_id/submissions/:user_id",
    "url:GET|/api/v1/courses/:course_id/quizzes/:id",
    "url:GET|/api/v1/courses/:course_id/quizzes/:quiz_id/questions",
    "url:GET|/api/v1/courses/:course_id/quizzes/:quiz_id/submissions",
    "url:PUT|/api/v1/courses/:course_id/quizzes/:quiz_id/submissions/:id",
    "url:GET|/api/quiz/v1/courses/:course_id/quizzes/:assignment_id",
    "url:GET|/api/quiz/v1/courses/:course_id/quizzes/:assignment_id/items",
    "url:POST|/api/quiz/v1/courses/:course_id/quizzes/:assignment_id/reports",
    "url:GET|/api/v1/group_categories/:group_category_id/groups",
    "url:GET|/api/v1/groups/:group_id/users",
    "url:GET|/api/v1/progress/:id",
    "url:GET|/api/v1/files/:id",
    "url:GET|/files/:file_id/download",
    "url:GET|/assignments/:assignment_id/files/:id/download",
    "url:GET|/api/v1/courses/:course_id/assignment_groups",
)


def unauthorized():
    errors = [{"message": "user not authorized to perform that action"}]
    return Refusal(401, {"status": "unauthorized", "errors": errors})


@dataclass(eq=False)
class File:
    id: int
    course: object
    name: str
    content: bytes
    signature: str

    @property
    def type(self):
        return mimetypes.guess_type(self.name)[0] or "application/octet-stream"


class Call:
    """An authenticated request."""

    def __init__(self, request, grant, address):
        self.request, self.user, self.address = request, grant.person, address
        self.params = {}
        for name, value in request.pairs:
            *path, last = re.findall(r"[^\[\]]+", name)
            level = self.params
            for key in path:
                is_list = f"{key}[][" in name
                level = level.setdefault(key, [{}])[0] if is_list else level.setdefault(key, {})
            level[last] = [*level.get(last, []), value] if name.endswith("[]") else value
        if request.body and "json" in request.headers.get("Content-Type", ""):
            self.params |= request.json
        include = self.params.get("include", [])
        allowed = grant.key.scopes is None or grant.key.allow_includes
        self.include = ([include] if isinstance(include, str) else include) if allowed else []

    def page(self, rows, render, wrapper=None):
        size = min(int(self.params.get("per_page", 10)), 100)
        number, last = int(self.params.get("page", 1)), max(1, math.ceil(len(rows) / size))
        kept = [pair for pair in self.request.pairs if pair[0] not in ("page", "per_page")]
        pages = {"current": number, "next": number + 1, "first": 1, "last": last}
        links = [
            f'<{self.address}?{urlencode([*kept, ("page", n), ("per_page", size)])}>; rel="{rel}"'
            for rel, n in pages.items()
            if n <= last
        ]
        body = [render(row) for row in rows[(number - 1) * size : number * size]]
        return Reply({wrapper: body} if wrapper else body, headers={"Link": ",".join(links)})


class Api(OAuth):
    file_verifiers = False  # older versions put one in a file's URL, which then needs no token

    def api(self, method, pattern, handler):
        """The handler gets the Call, then the path's segments in order."""
        scope = f"url:{method}|{pattern}"
        assert scope in API_SCOPES, scope

        def authenticated(request, **segments):
            call = Call(request, self.authenticate(request, scope), self.url + request.path)
            return handler(call, *segments.values())

        self.route(method, pattern, authenticated)

    def add_api_key(self, redirect_uri, scopes=API_SCOPES, allow_includes=True):
        assert set(scopes or ()) <= set(API_SCOPES), set(scopes) - set(API_SCOPES)
        return super().add_api_key(redirect_uri, scopes, allow_includes)

    def taught(self, call, course_id):
        """A token reaches every course that its user teaches, not just the one launched from."""
        by_lti_id = {f"lti_context_id:{course.context_id}": course for course in self.courses}
        course = by_lti_id.get(course_id) or find(self.courses, course_id)
        if course.roles.get(call.user) not in ("teacher", "ta") and call.user not in self.admins:
            raise unauthorized()
        return course

    def add_file_routes(self):
        self.files = []
        self.api("GET", "/api/v1/files/:id", lambda call, id: self.file_json(self._file(call, id)))
        for pattern in ("/files/:file_id", "/assignments/:assignment_id/files/:id"):
            self.route("GET", f"{pattern}/download", partial(self._download, pattern))
        self.file_store.route("GET", "/files/:id", self._stored_file)

    def add_file(self, course, name, content):
        content = content.encode() if isinstance(content, str) else content
        self.files.append(File(self.next_id(), course, name, content, secrets.token_urlsafe()))
        return self.files[-1]

    def file_json(self, file):
        return {
            "id": file.id,
            "display_name": file.name,
            "filename": file.name.replace(" ", "+"),
            "content-type": file.type,
            "size": len(file.content),
            "url": self.download_url(file),
        }

    def download_url(self, file, under=""):
        verifier = f"&verifier={file.signature}" * self.file_verifiers
        return f"{self.url}{under}/files/{file.id}/download?download_frd=1{verifier}"

    def _file(self, call, id):
        file = find(self.files, id)
        self.taught(call, file.course.id)
        return file

    def _download(self, pattern, request, **segments):
        """Each route to a file is a scope of its own: lib/token_scopes.rb."""
        file = find(self.files, [*segments.values()][-1])
        if request.bearer or request.query.get("verifier") != file.signature:
            grant = self.authenticate(request, f"url:GET|{pattern}/download")
            self.taught(Call(request, grant, ""), file.course.id)
        return redirect(f"{self.file_store.url}/files/{file.id}?token={file.signature}")

    def _stored_file(self, request, id):
        file = find(self.files, id)
        if request.query.get("token") != file.signature:
            raise Refusal(403, "Access denied")
        return Reply(file.content, headers={"Content-Type": file.type})
