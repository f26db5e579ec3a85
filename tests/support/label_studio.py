"""A real Label Studio, started by the real command, and people's accounts on it."""

import json
import os
import re
import secrets
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
import requests

from tests.support.site import free_port, running

PROGRAM = Path(__file__).parents[2] / ".venv-label-studio/bin/label-studio"
PASSWORD = "a-long-test-password"


class Account:
    """Label Studio's own HTTP API, with none of the product's code."""

    def __init__(self, url, token, email):
        self.url, self.token, self.email = url, token, email

    def call(self, method, path, body=None, **query):
        headers = {"Authorization": f"Token {self.token}"}
        reply = requests.request(
            method, f"{self.url}/api/{path}", json=body, params=query, headers=headers
        )
        assert reply.ok, f"{reply.status_code} {reply.text[:300]}"
        return reply.json() if reply.content else None

    def tasks(self, project_id):
        return self.call("GET", "tasks/", project=project_id, fields="all", page_size=5000)["tasks"]

    def submit(self, task, labelling, **more):
        """As the editor does: the prefilled regions, with labels."""
        result = [
            region
            | {
                "value": region["value"]
                | {"taxonomy": [[one] for one in labelling(region["value"]["text"])]}
            }
            for region in task["predictions"][0]["result"]
        ]
        return self.call("POST", f"tasks/{task['id']}/annotations/", {"result": result} | more)

    def invent(self, project_id, *names):
        labels = [
            {"project": project_id, "from_name": "moves", "title": n, "value": [n]} for n in names
        ]
        self.call("POST", "labels/", labels)


@dataclass
class Studio:
    home: Path
    url: str
    invitation: str
    owner: Account

    def sign_up(self, name, link=None):
        """Returns the account, or None if it was refused."""
        browser, email = requests.Session(), f"{name}.{secrets.token_hex(2)}@lab.test"
        link = link or self.invitation
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)"', browser.get(link).text)[1]
        form = {"email": email, "password": PASSWORD, "csrfmiddlewaretoken": token}
        if browser.post(link, form, allow_redirects=False).status_code != 302:
            return None
        return Account(
            self.url, browser.get(f"{self.url}/api/current-user/token").json()["token"], email
        )


@contextmanager
def label_studio(home):
    if not PROGRAM.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs `make install-label-studio`")
    with running(home, "labelstudio", "start", PROGRAM, port=free_port(), seconds=900) as (link, _):
        url, owner = (
            link.partition("/user/")[0],
            json.loads((home / "label-studio/owner.json").read_text()),
        )
        yield Studio(home, url, link, Account(url, owner["token"], owner["email"]))
