"""Moodle's REST protocol and file downloads: tokens, parameters, errors and permissions."""

import inspect
import mimetypes
import re
import secrets
from urllib.parse import quote

from .messages import Reply, redirect

SERVER_PATH = "/webservice/rest/server.php"
FUNCTIONS = {}
FIRST_IN = {
    "core_grades_get_grade_tree": "4.3",
    "mod_quiz_get_overrides": "4.4",
    "mod_quiz_get_user_quiz_attempts": "5.0",
}


class Failure(Exception):
    """An error code and a message, which Moodle sends with HTTP 200."""


def function(handler):
    """Serves a method under its own name. Its annotations convert the parameters."""
    FUNCTIONS[handler.__name__] = handler, inspect.signature(handler)
    return handler


def calling(name):
    """Matches the calls of one function, for `inject` and `requests`."""
    return lambda request: request.params.get("wsfunction") == name


def ids(value):
    return [int(id) for id in value.values()]


def flag(value):
    return {"0": False, "1": True}[value]


def warning(item, id, code, message):
    return {"item": item, "itemid": id, "warningcode": str(code), "message": message}


def _nested(pairs):
    tree = {}
    for name, value in pairs:
        *parents, leaf = re.findall(r"[^\[\]]+|(?<=\[)(?=\])", name)
        branch = tree
        for parent in parents:
            branch = branch.setdefault(parent, {})
        branch[leaf or str(len(branch))] = value
    return tree


class Rest:
    rest_enabled = True
    downloads = True
    version = "5.0"
    decimal_point = "."  # of the service account's language

    def add_rest(self):
        self.token = secrets.token_hex(16)  # reaches every course; change it to expire it
        self.functions = set(FUNCTIONS)
        self.denied = set()  # capabilities that the service account lacks
        self.files = {}
        self.route("GET POST", SERVER_PATH, self._call)
        self.route("GET POST", "/webservice/pluginfile.php/*path", self._download)
        login = f"{self.url}/login/index.php"
        self.route("GET POST", "/pluginfile.php/*path", lambda request, path: redirect(login))
        self.route("GET", "/login/index.php", lambda request: "<title>Log in to the site</title>")

    def become(self, version):
        """Be another version of Moodle, such as "4.1", as its source has it."""
        self.version = version
        self.functions -= {name for name, first in FIRST_IN.items() if version < first}

    def store(self, folder, files, url):
        self.files |= {f"{folder}/{name}": content for name, content in files.items()}
        return [
            {"filename": name, "filepath": "/", "filesize": len(content), "mimetype": _type(name)}
            | {"fileurl": self.url + url.format(f"{folder}/{quote(name)}")}
            for name, content in files.items()
        ]

    def can(self, *capabilities):
        return self.denied.isdisjoint(["moodle/course:view", *capabilities])

    def require(self, *capabilities):
        if not self.can():
            raise Failure("requireloginerror", "Course or activity not accessible.")
        if not self.can(*capabilities):
            message = "Sorry, but you do not currently have permissions to do that."
            raise Failure("nopermissions", message)

    def record(self, records, id):
        if id not in records:
            raise Failure("invalidrecordunknown", "Can't find data record in database.")
        return records[id]

    def number(self, value, decimals=2):
        point = "." if self.options["moodlewssettinglang"] == "en" else self.decimal_point
        return f"{value:.{decimals}f}".replace(".", point)

    def _admit(self, token, allowed):
        if token != self.token:
            raise Failure("invalidtoken", "Invalid token - token not found")
        if not allowed:
            raise Failure("accessexception", "Access control exception")

    def _call(self, request):
        if not self.rest_enabled:
            return Reply("", 403)
        params = _nested(request.pairs)
        settings = [f"moodlewssetting{name}" for name in ("raw", "lang", "filter", "fileurl")]
        names = ["wstoken", "wsfunction", "moodlewsrestformat", *settings]
        self.options = {name: params.pop(name, None) for name in names}
        name = self.options["wsfunction"]
        try:
            if self.version < FIRST_IN.get(name, ""):
                raise Failure("invalidrecord", "Can't find data record in external_functions.")
            allowed = name in self.functions and "webservice/rest:use" not in self.denied
            self._admit(self.options["wstoken"], allowed)
            handler, signature = FUNCTIONS[name]
            try:
                params = {k: signature.parameters[k].annotation(v) for k, v in params.items()}
                signature.bind(self, **params)
            except (AttributeError, KeyError, TypeError, ValueError):
                raise Failure("invalidparameter", "Invalid parameter value detected") from None
            body = handler(self, **params)
        except Failure as failure:
            code, message = failure.args
            body = {"exception": "moodle_exception", "errorcode": code, "message": message}
        if self.options["moodlewsrestformat"] != "json":
            return Reply("<RESPONSE/>", headers={"Content-Type": "application/xml"})
        return Reply(body)

    def _download(self, request, path):
        try:
            self._admit(request.params.get("token"), self.downloads)
        except Failure as failure:
            return {"errorcode": failure.args[0], "error": failure.args[1]}
        if path not in self.files:
            return Reply({"errorcode": "filenotfound", "error": "File not found"}, 404)
        disposition = f'attachment; filename="{path.rpartition("/")[2]}"'
        headers = {"Content-Type": _type(path), "Content-Disposition": disposition}
        return Reply(self.files[path], headers=headers)


def _type(name):
    return mimetypes.guess_type(name)[0] or "application/octet-stream"
