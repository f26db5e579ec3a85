"""A researcher writes a codebook, sends the essays, and invites an annotator."""

import re

import pytest

from annotation.models import Project
from essaygrade.courses.models import LogEntry
from tests.accounts import conftest as accounts
from tests.accounts.conftest import delivered, press
from tests.support.clients.pages import html, run_queued_jobs
from tests.support.samples.research import AIR, dataset_url

pytestmark = pytest.mark.label_studio
smtp = accounts.smtp


def test_an_invited_annotator_finds_the_codebook(studio, owner, share, researcher, smtp):
    dataset = share()
    press(researcher, dataset_url("codebook", dataset), "main form", name=AIR)
    press(researcher, dataset_url("annotation", dataset), "main form")
    run_queued_jobs()
    url, project = dataset_url("invite-annotator", dataset), Project.objects.get()

    press(researcher, url, "#email-link", email="cy@example.edu")
    (message,) = delivered(smtp)
    link = re.search(rf"{studio.url}\S+", message.get_content())[0]
    annotator = studio.sign_up("cy", link)
    assert AIR in annotator.call("GET", f"projects/{project.remote_id}/")["label_config"]
    assert len(annotator.tasks(project.remote_id)) == 4

    press(researcher, url, "#withdraw-link")
    # The other tests share this server.
    studio.invitation = html(press(researcher, url, "#show-link")).select_one("#link")["value"]
    assert studio.sign_up("late", link) is None
    assert studio.sign_up("di") and annotator.tasks(project.remote_id)
    logged = list(LogEntry.objects.values_list("event", flat=True))[:3]
    assert logged == ["annotator_invited", "sign_up_withdrawn", "annotator_invited"]
