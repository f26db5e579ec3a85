"""Every research route, found from the URL configuration so that none can be forgotten."""

import re

import pytest
from django.db import transaction
from django.test import Client

from annotation.gold.benchmarks import request_run
from annotation.models import Annotation, ApiToken
from annotation.researchers import create_token
from annotation.workflow.freezing import freeze
from essaygrade.courses.api import create_course
from essaygrade.courses.models import LogEntry, Role, User
from tests.courses import test_access as access
from tests.courses import test_translation as translation
from tests.support.clients.pages import client_for, run_queued_jobs
from tests.support.samples import classes, research
from tests.support.translation import Proofreader

folder, offered, by_default = translation.folder, translation.offered, translation.by_default

SETTINGS = [route for route in access.all_routes() if route.startswith("research/settings/")]
PAGES = [r for r in access.all_routes() if r.startswith("research/") and r not in SETTINGS]
API = [route for route in access.all_routes() if route.startswith("api/v1/")]
FOR_RESEARCHERS = ("import", "delete", "annotate", "benchmark", "invite", "tokens/", "revoke")


@pytest.fixture
def ids(desk, project, researcher):
    desk.submit_all(1).submit_all(2)
    desk.tasks[project.essays.first().code]["annotations"][0]["updated_by"] = 2
    desk.sync()
    version = freeze(project.dataset)
    runs = [request_run(version, ["tfidf"]).pk for _ in range(2)]
    run_queued_jobs()
    token = create_token(User.objects.get(username="researcher"), "Notebook")
    return {
        "dataset_id": project.dataset_id,
        "annotation_id": Annotation.objects.first().pk,
        "label_id": project.labels.first().pk,
        "spelling_id": project.spellings.first().pk,
        "essay_id": project.essays.first().pk,
        "project_id": project.pk,
        "position": 0,
        "number": 1,
        "extension": "csv",
        "run_id": runs[0],
        "query": f"?show=all&runs={runs[0]}&runs={runs[1]}",
        "token_id": ApiToken.objects.get().pk,
        "token": token,
        "datasets": project.dataset_id,
        "versions": version.pk,
        "runs": runs[0],
    }


def url_of(route, ids):
    named = ids | {"pk": ids.get(route.split("/")[2]) if route in API else None}
    return "/" + re.sub(r"<\w+:(\w+)>", lambda found: str(named[found[1]]), route)


def attempts(client, route, ids, **options):
    url = url_of(route, ids)
    form = {"name": "Ааа", "title": "Ааа", "licence": "Ааа", "encoders": "tfidf"}
    with transaction.atomic():
        replies = [client.get(url + ids["query"], **options), client.post(url, form, **options)]
        transaction.set_rollback(True)
    return replies


def statuses(client, routes, ids):
    return {one.status_code for route in routes for one in attempts(client, route, ids)} - {405}


def test_a_researcher_sees_no_name_and_no_course(ids, researcher, course):
    api = Client(headers={"Authorization": f"Bearer {ids['token']}"})
    seen = ""
    for client, routes in ((researcher, PAGES), (api, API)):
        for route in routes:
            replies = attempts(client, route, ids, follow=True)
            assert 200 in [one.status_code for one in replies], route
            seen += "".join(one.content.decode(errors="ignore") for one in replies)
    assert "trombone" in seen
    assert [name for name in [*research.PRIVATE, course.title] if name in seen] == []
    assert researcher.get(f"/courses/{course.pk}/").status_code == 404
    assert researcher.get(f"/courses/{course.pk}/research/").status_code == 404
    assert statuses(researcher, SETTINGS, ids) == {403}


def test_whatever_gives_out_a_dataset_is_logged(ids, researcher):
    api = Client(headers={"Authorization": f"Bearer {ids['token']}"})
    giving = {}
    for client, routes in ((researcher, PAGES), (api, API)):
        for route in routes:
            before = LogEntry.objects.count()
            reply = client.get(url_of(route, ids))
            if reply.has_header("Content-Disposition") or (
                client is api and b"trombone" in reply.content
            ):
                giving[route] = LogEntry.objects.count() - before
    assert list(giving.values()) == [1, 1, 1], giving
    assert LogEntry.objects.first().actor.username == "researcher"


def test_others_get_nothing(ids, course, client):
    assert statuses(client, PAGES + SETTINGS, ids) == {302}
    assert statuses(client, API, ids) == {401}
    administrator = client_for(User.objects.create(username="administrator", is_staff=True))
    for one in (administrator, *(access.member(course, r) for r in (Role.STUDENT, Role.ASSISTANT))):
        assert statuses(one, PAGES, ids) == {403}


def test_an_instructor_has_their_own_datasets_only(ids, teacher):
    reserved = [route for route in PAGES if route.endswith(FOR_RESEARCHERS)]
    assert len(reserved) == len(FOR_RESEARCHERS)
    assert statuses(teacher, reserved, ids) == {403}
    assert statuses(teacher, set(PAGES) - set(reserved), ids) == {200, 302}
    outsider = User.objects.create(username="outsider")
    create_course("History", outsider)
    assert statuses(client_for(outsider), [r for r in PAGES if "<" in r], ids) == {403, 404}
    assert (
        "tfidf"
        not in client_for(outsider).get("/research/runs/compare" + ids["query"], follow=True).text
    )


def test_an_administrator_grants_and_revokes_the_role(ids, instructor):
    administrator = client_for(User.objects.create(username="administrator", is_staff=True))
    administrator.post(f"/accounts/{instructor.pk}/role", {"role": "researcher", "give": "on"})
    earlier = User.objects.get(username="researcher")
    administrator.post(f"/accounts/{earlier.pk}/role", {"role": "researcher"})
    assert list(User.objects.filter(is_researcher=True)) == [instructor]
    assert not ApiToken.objects.exists()


def test_the_pages_are_translated(by_default, ids):
    essays = [essay for _, _, essay in research.CLASS.values()]
    data = [*essays, classes.CARS, research.AIR, research.SHOPS, "name number email researcher"]
    data += [
        "essaygrade class CC BY Notebook tfidf",
        *map(str, Annotation.objects.values("essay__code")),
    ]
    User.objects.update(is_staff=True)
    reader = Proofreader(User.objects.get(username="researcher"), data)
    for route in [*PAGES, SETTINGS[0]]:
        attempts(reader, route, ids, follow=True)
    reader.assert_no_faults()
