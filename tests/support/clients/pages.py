"""Using the site through Django's test client as a browser would, by its own forms."""

import csv
import io
import json

from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from essaygrade.jobs.kinds import low_priority_kinds
from essaygrade.jobs.models import Job, State
from essaygrade.jobs.tasks import run_job

HTMX = {"HX-Request": "true"}


def client_for(user):
    client = Client()
    client.force_login(user)
    return client


def run_queued_jobs():
    """Those that wait now, and then the second stages that they ask for."""
    waiting = Job.objects.filter(state=State.QUEUED).order_by("pk")
    for job in waiting.exclude(kind__in=low_priority_kinds()):
        run_job(job.pk)
    for job in waiting.filter(kind__in=low_priority_kinds()):
        run_job(job.pk)


def html(response):
    return BeautifulSoup(response.text, "html.parser")


def text_of(element):
    return " ".join(element.get_text().split())


def form_values(form):
    """What a browser would post for these controls, less the buttons."""
    values = {}
    for control in form.select("input[name], select[name], textarea[name]"):
        if control.name == "select":
            value = (control.select_one("option[selected]") or control.option)["value"]
        elif control.name == "textarea":
            value = control.get_text().strip().replace("\n", "\r\n")
        elif control.get("type") in ("checkbox", "radio") and not control.has_attr("checked"):
            continue
        else:
            value = control.get("value", "on" if control.get("type") == "checkbox" else "")
        values.setdefault(control["name"], []).append(value)
    return values


def submit(client, form, **changes):
    return client.post(form["hx-post"], form_values(form) | changes, headers=HTMX)


def question_url(name, question, *rest):
    return reverse(name, args=[question.assessment.course_id, question.pk, *rest])


def exported(client, assessment):
    """The CSV export's rows, by student."""
    content = client.get(reverse("marks-csv", args=[assessment.course_id, assessment.pk])).content
    return {row["Student"]: row for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig")))}


class UploadPage:
    def __init__(self, client, course, content, name="class.csv", **first):
        """`content` is a file's bytes, or several files' by path."""
        self.client, self.content, self.name = client, content, name
        self.url = reverse("upload", args=[course.pk])
        self._post(first)

    @property
    def text(self):
        return text_of(self.page)

    def field(self, question_number, name):
        return self.page.select(f'.question-choice [name$="-{name}"]')[question_number]["name"]

    def map(self, header, role):
        roles = form_values(self.page)["role"]
        roles[[text_of(label) for label in self.page.select(".columns label")].index(header)] = role
        return self.change({"role": roles})

    def change(self, changes):
        return self._post(form_values(self.page) | changes)

    def store(self, changes=None):
        """Press Import, and say whether that was accepted."""
        self.change({"action": "import"} | (changes or {}))
        return "HX-Redirect" in self.response.headers

    def _post(self, values):
        if isinstance(self.content, dict):
            file = SimpleUploadedFile("bundle", b"".join(self.content.values()))
            listed = [[path, len(content)] for path, content in self.content.items()]
            values = {"bundled": json.dumps(listed)} | values
        else:
            file = SimpleUploadedFile(self.name, self.content)
        self.response = self.client.post(self.url, values | {"file": file}, headers=HTMX)
        self.page = html(self.response)
        return self
