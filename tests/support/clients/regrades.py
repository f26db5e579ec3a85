"""Releasing by private links, asking for a regrade and replying, through the pages' own forms."""

import csv
import io
import json
from datetime import timedelta
from decimal import Decimal

from django.test import Client
from django.urls import reverse
from django.utils import timezone

from essaygrade.grading.decisions.marks import mark_answers
from tests.support.clients.pages import form_values, html, question_url, submit, text_of


def assessment_url(name, assessment, *rest):
    return reverse(name, args=[assessment.course_id, assessment.pk, *rest])


def mark_all(grader, question, points="0", feedback=""):
    ids = question.current_answers().values_list("pk", flat=True)
    mark_answers(grader, question, ids, Decimal(points), feedback)


def allow_requests(client, assessment, **changes):
    soon = f"{timezone.now() + timedelta(days=7):%Y-%m-%dT%H:%M}"
    form = {"closes_at": soon, "time_zone": "Europe/Helsinki"} | changes
    return html(client.post(assessment_url("regrade-window", assessment), form, follow=True))


def queue_of(client, assessment):
    return html(client.get(assessment_url("regrades", assessment)))


def states_in(queue):
    return [text_of(chip) for chip in queue.select(".requests .chip")]


class SharePage:
    def __init__(self, client, assessment):
        self.client, self.assessment = client, assessment
        self.url = assessment_url("share-marks", assessment)
        self.response = client.get(self.url)
        self.page = html(self.response)
        self.text = text_of(self.page.main)

    def row(self, label):
        return next(one for one in self.page.select("tbody tr") if text_of(one.th) == label)

    def release(self):
        self.client.post(self.url, form_values(self.page.select_one(".release-bar")))
        return SharePage(self.client, self.assessment)

    def press(self, button):
        form = self.page.select_one("#links")
        self.client.post(form["action"], form_values(form) | {button["name"]: button["value"]})
        return SharePage(self.client, self.assessment)

    def links(self):
        content = self.client.get(assessment_url("links-csv", self.assessment)).content
        rows = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
        return {row["Student"]: row["Link"] for row in rows}


class OwnPage:
    """A student's page of released marks."""

    def __init__(self, client, response):
        self.client, self.response, self.page = client, response, html(response)
        self.text = text_of(self.page.main)
        self.forms = self.page.select(".thread form")

    @classmethod
    def by_link(cls, link):
        client, (address, key) = Client(enforce_csrf_checks=True), link.split("#")
        return cls(client, client.post(address, {"key": key}))

    def ask(self, reason="Please look again.", number=0, **changes):
        return submit(self.client, self.forms[number], reason=reason, **changes)


class RequestPage:
    def __init__(self, client, answer):
        self.client = client
        self.response = client.get(question_url("regrade", answer.question, answer.pk))
        self.page = html(self.response)
        self.text = text_of(self.page.main)

    @property
    def state(self):
        return text_of(self.page.select_one("#state"))

    def likes(self, kind):
        return [int(box["value"]) for box in self.page.select(f"#likes [name={kind}]")]

    def press(self, verdict, **typed):
        seen = json.loads(self.page.body["hx-vals"])
        return submit(
            self.client, self.page.select_one("#regrade"), verdict=verdict, **seen, **typed
        )
