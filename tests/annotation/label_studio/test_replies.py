"""Label Studio's replies, from a small server that stands in for it."""

import json
import time

import jwt
import pytest

from annotation.label_studio.client import connected
from annotation.label_studio.replies import LabelStudioError
from tests.support.lms.server import Server

PRIVATE = "My mother was ill"
TOKEN = "a" * 40


@pytest.fixture
def studio(db):
    with Server() as studio:
        yield studio


def answering(studio, path, body, token=TOKEN):
    studio.route("GET POST", path, lambda _: body)
    return connected(studio.url, token, True)


def tasks(client):
    return client.tasks(1, lambda done: None)


@pytest.mark.parametrize(
    ("path", "body", "call", "field"),
    [
        ("/api/current-user/whoami", [PRIVATE], lambda c: c.account(), "top level"),
        ("/api/users/", [{"id": PRIVATE}], lambda c: c.emails(), "[0].id"),
        ("/api/invite", {"link": PRIVATE}, lambda c: c.invitation(), "invite_url"),
        ("/api/projects/", {"next": None, "results": PRIVATE}, lambda c: c.projects(), "results"),
        ("/api/projects/", {"title": PRIVATE}, lambda c: c.create_project({}), "id"),
        # Neither may pass for something deleted.
        ("/api/projects/1/", {}, lambda c: c.project(1), "id"),
        ("/api/tasks/1/", {}, lambda c: c.task(1), "id"),
        ("/api/projects/1/exports/", {}, lambda c: c.delete_snapshots(1), "top level"),
        (
            "/api/tasks/",
            {"total": 1, "tasks": [{"id": 1, "data": PRIVATE}]},
            tasks,
            "tasks[0].data",
        ),
        (
            "/api/label_links/",
            {"next": None, "results": [{"id": 1, "from_name": "moves", "label": PRIVATE}]},
            lambda c: c.invented_labels(1),
            "label",
        ),
    ],
)
def test_an_odd_reply_is_named_by_its_path_alone(studio, caplog, path, body, call, field):
    with pytest.raises(LabelStudioError) as refusal, answering(studio, path, body) as client:
        call(client)
    assert str(refusal.value) == f"Label Studio's reply was not as expected ({field})."
    assert PRIVATE not in caplog.text and refusal.value.__context__ is None


@pytest.mark.parametrize(
    ("body", "said"), [({"access": [PRIVATE]}, r"\(access\)"), ("<p>Hi</p>", "Check the address")]
)
def test_so_is_an_odd_exchange_of_a_personal_token(studio, body, said):
    token = jwt.encode({"token_type": "refresh", "exp": int(time.time()) + 600}, "k" * 32)
    with (
        pytest.raises(LabelStudioError, match=said),
        answering(studio, "/api/token/refresh/", body, token) as client,
    ):
        client.account()


def test_a_task_keeps_its_annotations_whatever_they_hold(studio):
    annotation = {"id": 3, "completed_by": 2, "result": "anything"}
    listed = {"id": "7", "data": {"essay_id": "e1"}, "annotations": [annotation], "novelty": None}
    with answering(studio, "/api/tasks/", {"total": "1", "tasks": [listed]}) as client:
        [task] = tasks(client)
    assert (task.id, task.code, [one.user_id for one in task.submissions]) == (7, "e1", [2])


def test_a_web_page_is_the_servers_fault_and_our_own_bad_json_is_not(studio):
    with (
        pytest.raises(LabelStudioError, match="Check the address"),
        answering(studio, "/api/current-user/whoami", "<p>Hi</p>") as client,
    ):
        client.account()
    with pytest.raises(json.JSONDecodeError), connected(studio.url, TOKEN, True):
        json.loads("ours")
