"""A real Moodle, used over HTTP as its people do, and filled by course.php."""

import json
import os
import secrets
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
import requests

from lti.lms.moodle import client, members
from tests.moodle.throwaway import PHP, php, web_root
from tests.support.clients.pages import form_values, text_of
from tests.support.deployment import parsed

URL, FOLDER = os.environ.get("TEST_MOODLE_URL"), os.environ.get("TEST_MOODLE_FOLDER")
needs_moodle = pytest.mark.skipif(not URL, reason="needs a real Moodle: make test-moodle MOODLE=…")

PEOPLE = {
    "admin": ("Site", "Admin", "admin"),
    "tess": ("Tess", "Teacher", "editingteacher"),
    "theo": ("Theo", "Tutor", "teacher"),
    "ada": ("Ada", "Okafor", "student"),
    "jose": ("José", "O'Neil-García", "student"),
    "mei": ("Mei Ling", "Chen", "student"),
}


@dataclass(frozen=True)
class Person:
    id: int
    username: str
    name: str

    @property
    def sub(self):
        return str(self.id)


class Moodle:
    PRODUCT = "moodle"

    def __init__(self):
        self.url, self.code = URL.rstrip("/"), Path(FOLDER)
        self.password, self._sessions = f"Pw-1{secrets.token_hex(6)}", {}

    def do(self, action, **arguments):
        """Run one of the functions in tests/moodle/actions."""
        done = subprocess.run(
            [*PHP, Path(__file__).with_name("course.php"), self.code, action],
            input=json.dumps(arguments, default=lambda person: person.id),
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    def rows(self, sql, *params):
        return [tuple(row.values()) for row in self.do("rows", sql=sql, params=params)]

    def add_course(self, people=PEOPLE):
        """Its people are its attributes."""
        made = self.do("course", people=people, password=self.password)
        people = {key: Person(**user) for key, user in made["users"].items()}
        return SimpleNamespace(id=made["id"], **people)

    def session(self, person):
        if person not in self._sessions:
            session, login = requests.Session(), f"{self.url}/login/index.php"
            values = form_values(parsed(session.get(login)).select_one("#login"))
            values |= {"username": person.username, "password": self.password}
            assert session.post(login, values, allow_redirects=False).is_redirect
            self._sessions[person] = session
        return self._sessions[person]

    def page(self, person, path):
        return parsed(self.session(person).get(self.url + path))

    def call(self, token, function, **form):
        form |= {"wstoken": token, "wsfunction": function, "moodlewsrestformat": "json"}
        return requests.post(f"{self.url}/webservice/rest/server.php", form).json()

    def install_plugin(self, download):
        """From the ZIP that `download` returns, unless it is there already."""
        if (web_root(self.code) / "local/essaygrade").exists():
            return
        with tempfile.NamedTemporaryFile(suffix=".zip") as file:
            Path(file.name).write_bytes(download())
            self.do("unpack_plugin", zip=file.name)
        php(self.code / "admin/cli/upgrade.php", "--non-interactive", "--allow-unstable")

    def paste(self, admin, invitation):
        """Into the plugin's page. Returns what that then says."""
        form = self.page(admin, "/local/essaygrade/connect.php").select_one("#region-main form")
        values = form_values(form) | {"invitation": invitation}
        reply = self.session(admin).post(form["action"], values)
        return text_of(parsed(reply).select_one("#region-main"))

    def registration_params(self, admin, invitation):
        """What "Add LTI Advantage" adds to the invitation."""
        sesskey = self.page(admin, "/user/editadvanced.php").select_one("[name=sesskey]")["value"]
        reply = self.session(admin).get(
            f"{self.url}/mod/lti/startltiadvregistration.php",
            params={"url": invitation, "sesskey": sesskey, "type": 0},
            allow_redirects=False,
        )
        return dict(parse_qsl(urlsplit(reply.headers["Location"]).query))

    def token_by_hand(self):
        functions = sorted({*client.FUNCTIONS, *members.FUNCTIONS})
        capabilities = sorted({*client.CAPABILITIES, *members.CAPABILITIES})
        return self.do("service", functions=functions, capabilities=capabilities)

    def login(self, person, course):
        """The first step of a launch from the activity `course.tool`."""
        self._launching = person
        page = self.page(person, f"/mod/lti/launch.php?id={course.tool}")
        return form_values(page.form)

    def launch_form(self, url):
        form = parsed(self.session(self._launching).get(url)).form
        return form["action"], form_values(form)

    def review(self, person, attempt):
        """What they read of each question of an attempt, and of its grade."""
        page = self.page(person, f"/mod/quiz/review.php?attempt={attempt}&showall=1")
        summary = text_of(page.select_one(".quizreviewsummary"))
        return SimpleNamespace(page=page, summary=summary, questions=page.select(".que"))

    def grades(self, person, course):
        """Their own grade report, by item."""
        report = f"/grade/report/user/index.php?id={course.id}"
        page = self.page(person, report)
        if "Recalculating grades" in text_of(page):
            self.do("recalculate_grades")
            page = self.page(person, report)
        assert page.select_one(".user-grade"), text_of(page)
        for menu in page.select(".action-menu"):
            menu.decompose()
        rows = (row for row in page.select("tr") if row.select_one("td.column-grade"))
        return {
            text_of(row.select_one(".gradeitemheader")): text_of(row.select_one(".column-grade"))
            for row in rows
        }
