"""Each habit of Label Studio's that could lose or misplace a label."""

import io
import json
import socket
from collections import Counter
from xml.etree import ElementTree

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from annotation.gold.drafts import rows_of
from annotation.gold.importing import import_dataset
from annotation.labels.codebook import change_label, create_label, merge_label
from annotation.models import Annotation, Project, Server
from annotation.projects import poll
from annotation.sharing.permission import newest_answer, renew_consent
from annotation.withdrawal.remasking import mask_also
from annotation.withdrawal.students import end_research, exclude_students
from annotation.workflow.freezing import freeze
from annotation.workflow.sending import Options, change_options, send_for_annotation
from essaygrade.courses.models import User
from essaygrade.courses.roster import Member, replace_roster
from essaygrade.jobs.models import Job
from tests.support.clients.pages import UploadPage, client_for, html, run_queued_jobs
from tests.support.samples import research
from tests.support.samples.research import AIR, SHOPS, by_keywords, dataset_url, gold_of

pytestmark = pytest.mark.label_studio

LUNGS = "Polluted air gives lung disease."


@pytest.fixture
def project(owner, share):
    dataset = share()
    call_command("annotate", "send", dataset.pk, "--annotators", "1")
    return Project.objects.get()


@pytest.fixture
def task(owner, project):
    def task(words):
        project.refresh_from_db()
        return next(one for one in owner.tasks(project.remote_id) if words in one["data"]["text"])

    return task


@pytest.fixture
def polled(settings):
    settings.SYNC_SECONDS = 0

    def polled():
        poll()
        run_queued_jobs()
        return Job.objects.last()

    return polled


def sync(project):
    reported = io.StringIO()
    call_command("annotate", "sync", project.dataset_id, stderr=reported)
    project.refresh_from_db()
    return reported.getvalue()


def offered(owner, project):
    """The names in the editor's list: the configuration's, and the first page of invented ones."""
    screen = ElementTree.fromstring(
        owner.call("GET", f"projects/{project.remote_id}/")["label_config"]
    )
    links = owner.call("GET", "label_links/", project=project.remote_id, expand="label")["results"]
    names = [choice.get("value") for choice in screen.iter("Choice")]
    return Counter(names + [link["label"]["value"][-1] for link in links])


def prefilled(task):
    values = [region["value"] for region in task["predictions"][0]["result"]]
    return {value["text"]: [path[0] for path in value["taxonomy"]] for value in values}


def test_a_project_has_guidelines_and_masked_essays_ready_to_label(owner, project, task):
    remote, tasks = (
        owner.call("GET", f"projects/{project.remote_id}/"),
        owner.tasks(project.remote_id),
    )
    assert "opposite stance" in remote["expert_instruction"]
    assert len(tasks) == 4
    everything = json.dumps([remote, tasks], ensure_ascii=False)
    assert [name for name in [*research.PRIVATE, "\\r"] if name in everything] == []
    assert prefilled(task("Exhaust")) == {
        "😀👩‍🔬 Exhaust fumes pollute the air.": [],
        "Shops would lose their customers.": [],
        "Hyvää yötä, wrote [name], [number].": [],
    }
    # Polling needs neither, nor the server's guards against calling private addresses lifted.
    assert owner.call("GET", "webhooks/", project=project.remote_id) == []
    assert owner.call("GET", "ml/", project=project.remote_id) == []


def test_sending_again_adds_only_what_is_new(owner, project, teacher, course):
    before = {one["id"] for one in owner.tasks(project.remote_id)}
    late = research.class_file({"s2400122": ("Zed Zulu", "zz@example.edu", "Trams are quiet.")})
    assessment = course.assessments.get().pk
    assert UploadPage(teacher, course, late, opened_from=assessment).store(
        {"assessment": assessment}
    )
    Job.objects.filter(kind="analysis").delete()
    share = project.dataset.shares.get()
    renew_consent(share.allowed_by, share, "Zed agreed too.", newest_answer(share.question))
    assert "Send 1 more essay" in teacher.get(dataset_url("annotation", project.dataset)).text
    # As if the first sending had died before it could note anything.
    Project.objects.update(remote_id=None)
    project.essays.update(task_id=None)
    for _ in range(2):
        call_command("annotate", "send", project.dataset_id)
    after = owner.tasks(project.remote_id)
    assert [one["data"]["text"] for one in after if one["id"] not in before] == ["Trams are quiet."]
    assert len(after) == 5


def test_two_annotators_each_get_an_essay_without_the_others_labels(project, ann, bo, task):
    change_options(project, Options(annotators_per_essay=2))
    sync(project)
    first = ann.call("GET", f"projects/{project.remote_id}/next/")
    ann.submit(task(first["data"]["text"]), lambda _: ["Mine"])
    sync(project)
    second = bo.call("GET", f"projects/{project.remote_id}/next/")
    assert second["id"] == first["id"]
    assert "Mine" not in json.dumps(second)


def test_polling_follows_submissions_skips_edits_and_deletions(project, ann, task, polled):
    ann.submit(task("trombone"), lambda _: ["Skipped"], was_cancelled=True)
    annotation = ann.submit(task(LUNGS), by_keywords)
    polled()
    assert list(gold_of(project).values()) == [{SHOPS}, {AIR}]
    assert sorted(Annotation.objects.values_list("annotator", "state")) == [
        (ann.email, "skipped"),
        (ann.email, "submitted"),
    ]
    annotation["result"][1]["value"]["taxonomy"] = [["(none)"]]
    ann.call("PATCH", f"annotations/{annotation['id']}/", {"result": annotation["result"]})
    polled()
    assert gold_of(project)[LUNGS] == set()
    ann.call("DELETE", f"annotations/{annotation['id']}/")
    polled()
    assert gold_of(project) == {}


def test_what_the_annotation_api_lets_through_is_reported(project, ann, bo, task):
    colleague = ann.call("GET", "current-user/whoami")["id"]
    bo.submit(task("trombone"), by_keywords, completed_by=colleague)
    edited = ann.submit(task(LUNGS), lambda _: ["Unknown"])
    region = edited["result"][0] | {
        "id": "x",
        "value": {"start": 900, "end": 990, "taxonomy": [["Far"]]},
    }
    bo.call("PATCH", f"annotations/{edited['id']}/", {"result": [*edited["result"], region]})
    reported = sync(project)
    assert (reported.count("Another account saved"), reported.count("fits no sentence")) == (2, 1)
    assert gold_of(project)[LUNGS] == {"Unknown"}


def test_the_codebook_holds_over_syncs_and_each_label_is_offered_once(owner, project, ann, task):
    ann.invent(project.remote_id, "Smog", "Fumes", "Cost")
    ann.submit(task(LUNGS), lambda _: ["Smog", "Cost"])
    sync(project)
    assert offered(owner, project) == dict.fromkeys(["Smog", "Fumes", "Cost", "(none)"], 1)

    odd = 'Costs $100 & "more" <b>'
    merge_label(project.labels.get(name="Smog"), project.labels.get(name="Fumes").pk)
    change_label(project.labels.get(name="Cost"), odd, "Money <script>x</script>", None)
    create_label(project, "Noise")
    sync(project)
    assert offered(owner, project) == dict.fromkeys(["Fumes", odd, "Noise", "(none)"], 1)
    guidelines = owner.call("GET", f"projects/{project.remote_id}/")["expert_instruction"]
    assert "Money &lt;script&gt;" in guidelines
    # From an editor that has not been reloaded.
    ann.submit(task("trombone"), lambda _: ["Smog", odd])
    sync(project)
    assert all(gold == {"Fumes", odd} for gold in gold_of(project).values())


def test_more_invented_labels_than_the_editor_reads_are_all_offered(owner, project, ann, polled):
    names = [f"Point {number}" for number in range(130)]
    ann.invent(project.remote_id, *names)
    polled()
    assert offered(owner, project) == dict.fromkeys([*names, "(none)"], 1)


def test_sentences_that_vanished_from_the_editor_come_back(owner, project, task, polled):
    path = f"projects/{project.remote_id}/"
    owner.call("PATCH", path, {"show_collab_predictions": False, "model_version": ""})
    owner.call("DELETE", f"predictions/{task(LUNGS)['predictions'][0]['id']}/")
    polled()
    remote = owner.call("GET", path)
    assert (remote["show_collab_predictions"], remote["model_version"]) == (True, "essaygrade")
    assert LUNGS in prefilled(task(LUNGS))


def test_only_an_assisted_project_pre_labels_and_the_dataset_says_so(project, ann, task):
    ann.submit(task("Exhaust"), by_keywords)
    ann.submit(task("dirty"), by_keywords)
    sync(project)
    assert not any(prefilled(task(LUNGS)).values())
    assert freeze(project.dataset).summary["mode"] == "blind"

    call_command("annotate", "send", project.dataset_id, "--assisted")
    assert prefilled(task(LUNGS))[LUNGS] == [AIR]
    assert not any(prefilled(task("Exhaust")).values())
    # Label Studio still calls a region a prediction's after a person has changed it.
    ann.submit(task(LUNGS), lambda _: ["Corrected"])
    call_command("annotate", "send", project.dataset_id, "--no-assisted")
    assert gold_of(project)[LUNGS] == {"Corrected"}
    assert not any(prefilled(task("trombone")).values())
    summary = freeze(project.dataset).summary
    assert (summary["mode"], summary["prelabelled_essays"]) == ("assisted", 1)


def test_a_deleted_task_or_project_loses_nothing(owner, project, ann, task, teacher):
    ann.submit(task(LUNGS), by_keywords)
    sync(project)
    before = gold_of(project)
    for words in (LUNGS, "trombone"):
        owner.call("DELETE", f"tasks/{task(words)['id']}/")
    assert sync(project).count("task was deleted") == 2
    assert "Send 1 more essay" in teacher.get(dataset_url("annotation", project.dataset)).text

    owner.call("DELETE", f"projects/{project.remote_id}/")
    sync(project)
    assert (
        "no longer has this project" in teacher.get(dataset_url("annotation", project.dataset)).text
    )
    call_command("annotate", "send", project.dataset_id)
    assert (sync(project), gold_of(project)) == ("", before)
    assert len(owner.tasks(project.remote_id)) == 3


def test_another_project_with_the_same_id_is_left_alone(owner, project):
    other = owner.call("POST", "projects/", {"title": "Somebody else's"})
    owner.call("DELETE", f"projects/{project.remote_id}/")
    Project.objects.update(remote_id=other["id"])
    end_research(project.dataset.shares.get())
    run_queued_jobs()
    assert owner.call("GET", f"projects/{other['id']}/")["title"] == "Somebody else's"
    assert not Project.objects.exists()


def test_a_project_on_another_server_is_not_forgotten_unasked(owner, project, instructor, course):
    owner.call("DELETE", f"projects/{project.remote_id}/")
    Project.objects.update(server_url="https://old.test")
    exclude_students(instructor, course, course.students.filter(key="s2400120"))
    with pytest.raises(CommandError, match="is on https://old.test"):
        call_command("annotate", "send", project.dataset_id)
    administrator = client_for(User.objects.create(username="administrator", is_staff=True))
    notice = html(administrator.get(reverse("research-settings"))).select_one("form.notice")
    administrator.post(notice["action"])
    sync(project)
    assert len(owner.tasks(project.remote_id)) == 3


def traces(studio, words):
    files = [path for path in (studio.home / "label-studio").rglob("*") if path.is_file()]
    return [path.name for path in files if words.encode() in path.read_bytes()]


def test_a_withdrawal_is_erased_there_once_the_server_is_back(
    studio, owner, share, ann, instructor, course, teacher, polled
):
    secret = f"My {ann.email.partition('@')[0].replace('.', '')} is unmistakable"
    students = research.CLASS | {"s2400122": ("Zed Zulu", "zz@example.edu", f"{secret}.")}
    call_command("annotate", "send", share(research.class_file(students)).pk, "--annotators", "1")
    project = Project.objects.get()
    for task in owner.tasks(project.remote_id):
        ann.submit(task, by_keywords)
    ann.call("GET", f"projects/{project.remote_id}/export")
    ann.call("POST", f"projects/{project.remote_id}/exports/", {})
    change_options(project, Options(annotators_per_essay=1, is_paused=True))
    sync(project)
    assert len(traces(studio, secret)) == 3

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        Server.objects.update(url=f"http://127.0.0.1:{closed.getsockname()[1]}")
        exclude_students(instructor, course, course.students.filter(key="s2400122"))
        with pytest.raises(CommandError, match="could not be reached"):
            sync(project)
    assert len(gold_of(project)) == 9
    waiting = "still waits to be erased"
    assert waiting in teacher.get(reverse("research-use", args=[course.pk])).text

    Server.objects.update(url=studio.url)
    assert not polled().has_failed
    assert (len(owner.tasks(project.remote_id)), traces(studio, secret)) == (4, [])
    assert waiting not in teacher.get(reverse("research-use", args=[course.pk])).text


def test_ending_research_use_deletes_the_project_there(owner, project):
    end_research(project.dataset.shares.get())
    run_queued_jobs()
    assert project.remote_id not in [one["id"] for one in owner.call("GET", "projects/")["results"]]
    assert not Project.objects.exists()


def test_a_name_that_reaches_the_roster_later_is_masked_there_too(
    owner, project, ann, task, course, polled
):
    ann.submit(task("Exhaust"), by_keywords)
    replace_roster(
        course, [Member("x", "student", name="Lung Disease"), Member("y", "student", name="Hyvää")]
    )
    polled()
    assert sync(project) == ""
    tasks = json.dumps(owner.tasks(project.remote_id), ensure_ascii=False)
    assert ("lung disease" in tasks, "Hyvää" in tasks, "gives [name]." in tasks) == (
        False,
        False,
        True,
    )
    assert gold_of(project)["Shops would lose their customers."] == {SHOPS}
    mask_also(course, ["Private Cars"])
    assert sync(project) == ""
    assert [one["data"]["prompt"][-7:] for one in owner.tasks(project.remote_id)] == ["[name]?"] * 3


def test_label_studios_own_export_imports_with_the_same_labels(owner, project, ann, task):
    ann.submit(task("Exhaust"), by_keywords)
    ann.submit(task("dirty"), by_keywords)
    ann.submit(task(LUNGS), by_keywords, was_cancelled=True)
    sync(project)
    export = json.dumps(owner.call("GET", f"projects/{project.remote_id}/export")).encode()
    imported = freeze(import_dataset([("export.json", io.BytesIO(export))]).dataset)
    unnamed = [
        [row | {"cohort": ""} for row in rows_of(one)]
        for one in (imported, freeze(project.dataset))
    ]
    assert unnamed[0] == unnamed[1]
    assert imported.summary["mode"] == "blind"


def test_a_failed_first_sending_is_tried_again(studio, owner, share, polled):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        Server.objects.update(url=f"http://127.0.0.1:{closed.getsockname()[1]}")
        send_for_annotation(share())
        assert polled().has_failed
    Server.objects.update(url=studio.url)
    polled()
    assert len(owner.tasks(Project.objects.get().remote_id)) == 4
