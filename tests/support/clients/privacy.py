"""Using the pages for a student's data, and the administrator's command."""

import io
import json
import zipfile

from django.core.management import call_command
from django.urls import reverse

from tests.support.clients.pages import form_values, html, text_of


class StudentPage:
    def __init__(self, client, course, query):
        """Search, and open the first record found."""
        found = html(client.post(reverse("course-privacy", args=[course.pk]), {"query": query}))
        self.client, self.url = client, reverse("student-data", args=[course.pk])
        self.page = html(client.get(found.select_one(".records a")["href"]))

    @property
    def text(self):
        return text_of(self.page.main)

    def add_lookalikes(self):
        tokens = [one["value"] for one in self.page.select("#lookalikes [name=record]")]
        self.page = html(self.client.get(self.url, {"record": tokens}, follow=True))
        return self

    def export(self):
        form = self.page.select_one("#export")
        return unzip(self.client.post(form["action"], form_values(form)).content)

    def erase(self, **changes):
        form = self.page.select_one("#erase")
        values = form_values(form) | {"understood": "on"} | changes
        return text_of(html(self.client.post(form["action"], values, follow=True)).main)


def unzip(content):
    """The files by name, and the data."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    return files, json.loads(files["data.json"])


def command(*arguments):
    output = io.StringIO()
    call_command("privacy", *map(str, arguments), stdout=output)
    return output.getvalue()


def confirmed(*records):
    """The arguments of `erase`, with the code from its preview."""
    return [*records, "--confirm", command("erase", *records).split()[-1]]
