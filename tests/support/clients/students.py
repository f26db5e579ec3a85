"""Using an assessment's table of students."""

from django.urls import reverse

from tests.support.clients.pages import HTMX, html, text_of


class StudentsPage:
    def __init__(self, client, assessment, **query):
        self.client, self.assessment = client, assessment
        route = [assessment.course_id, assessment.pk]
        self.page = html(client.get(reverse("students", args=route), query))
        self.text = text_of(self.page.main)
        self._rows = {
            next(row.th.stripped_strings): row for row in self.page.select("tbody tr[id]")
        }

    @property
    def rows(self):
        """By student, the other cells."""
        return {name: list(map(text_of, row.select("td"))) for name, row in self._rows.items()}

    @property
    def offered(self):
        """By name, those who can be given zero."""
        return {name: row.input["value"] for name, row in self._rows.items() if row.input}

    def open(self, name):
        return html(self.client.get(self._rows[name].a["href"]))

    def give_zero(self, *people):
        return self.post(people=[self.offered[one.name] for one in people])

    def take_back(self, person):
        return self.post(take_back=self._rows[person.name].button["value"])

    def post(self, **values):
        self.client.post(self.page.select_one("#zeros")["hx-post"], values, headers=HTMX)
        return StudentsPage(self.client, self.assessment, show="missing")


def show_names(client, course):
    client.post(reverse("names", args=[course.pk]), {"names": "show"})
