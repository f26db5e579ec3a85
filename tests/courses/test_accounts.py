import time

import pytest

from essaygrade.core.errors import Refused
from essaygrade.courses.api import create_local_user
from essaygrade.courses.models import Course, User
from essaygrade.courses.sign_in_links import LIFETIME, sign_in_path

pytestmark = pytest.mark.django_db
PASSWORD = "correct horse battery"


def test_a_local_account_signs_in_and_creates_a_course(client):
    create_local_user("tess", PASSWORD)
    assert client.post("/sign-in", {"username": "tess", "password": "wrong"}).status_code == 200
    assert client.post("/sign-in", {"username": "tess", "password": PASSWORD}).url == "/"
    page = client.post("/", {"title": "<b>Biology</b>"}, follow=True).content.decode()
    assert "Upload answers" in page
    assert "&lt;b&gt;Biology" in page
    assert Course.objects.get().memberships.get().role == "instructor"


@pytest.mark.parametrize(
    ("username", "password", "cause"),
    [
        ("tess", PASSWORD, "already exists"),
        ("ada", "short", "too short"),
        ("a:b", PASSWORD, "valid"),
    ],
)
def test_a_bad_account_is_refused(username, password, cause):
    create_local_user("tess", PASSWORD)
    with pytest.raises(Refused, match=cause):
        create_local_user(username, password)


def test_a_sign_in_link_opens_the_course(client, instructor, course):
    response = client.get(f"{sign_in_path(instructor)}?course={course.pk}", follow=True)
    assert response.request["PATH_INFO"] == f"/courses/{course.pk}/"


def test_an_altered_or_expired_link_is_refused(client, instructor, monkeypatch):
    link = sign_in_path(instructor)
    assert client.get(link + "x").url == "/sign-in"
    later = time.time() + LIFETIME.total_seconds() + 5
    monkeypatch.setattr(time, "time", lambda: later)
    assert client.get(link).url == "/sign-in"


def test_a_new_password_ends_a_link(client, instructor):
    link = sign_in_path(instructor)
    assert [client.get(link).url for _ in range(2)] == ["/", "/"]
    instructor.set_password(PASSWORD)
    instructor.save()
    assert client.get(link).url == "/sign-in"


def test_health_needs_no_sign_in(client):
    assert client.get("/healthz").json() == {"status": "ok"}


def test_a_link_does_not_open_a_later_account_with_its_number(client, instructor):
    link = sign_in_path(instructor)
    User.objects.update(username="someone else")
    client.get(link)
    assert client.get("/").url.startswith("/sign-in")
