"""axe-core on the pages about accounts, and on those that a new researcher meets."""

from django.test import Client
from django.urls import reverse

from annotation.gold.benchmarks import request_run
from annotation.workflow.freezing import freeze
from essaygrade.courses.api import create_course
from tests.accounts import conftest as accounts
from tests.accounts.pages import every_page
from tests.annotation import conftest as annotating
from tests.annotation.test_first_hour import marked_short_answers
from tests.browser.test_accessibility import faults_of
from tests.support.clients.pages import run_queued_jobs
from tests.support.samples.research import AIR, class_file, dataset_url

root, admin, tess, smtp = accounts.root, accounts.admin, accounts.tess, accounts.smtp
server, project = annotating.server, annotating.project
desk, agreed = annotating.desk, annotating.agreed


def assert_accessible(pages):
    for name, reply in pages.items():
        # Several are states of one address.
        reply.request["QUERY_STRING"] = name
    assert faults_of(pages.values()) == (len(pages), {})


def test_the_pages_about_accounts(admin, root, tess, smtp):
    course = create_course("Biology", root)
    assert_accessible(every_page(admin, Client(), root, tess, course, smtp, "Rita Virtanen"))


def test_a_researchers_first_pages(agreed, share, instructor, researcher, admin, smtp):
    unsent = share(class_file({"s1": ("Kim Lind", "", "Bogs store carbon.")}, "Why keep bogs?"))
    short = marked_short_answers(share, instructor)
    runs = [request_run(freeze(agreed.dataset), ["tfidf"]), request_run(short)]
    run_queued_jobs()
    pages = {"empty-codebook": researcher.get(dataset_url("codebook", unsent))}
    researcher.post(dataset_url("codebook", unsent), {"name": AIR})
    urls = {
        "home": reverse("research"),
        "codebook": dataset_url("codebook", unsent),
        "send": dataset_url("annotation", unsent),
        "invite": dataset_url("invite-annotator", agreed.dataset),
        "short-version": dataset_url("version", short.dataset, 1),
        **{f"run-{one.pk}": reverse("run", args=[one.pk]) for one in runs},
    }
    pages |= {name: researcher.get(url) for name, url in urls.items()}
    assert_accessible(pages | {"settings": admin.get(reverse("research-settings"))})
