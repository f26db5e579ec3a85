"""Starting an assessment from an earlier one, through the pages."""

from django.urls import reverse

from essaygrade.analysis.api import current_analysis
from essaygrade.grading.learning.predictions import predictions
from tests.support.clients.pages import UploadPage, form_values, html, run_queued_jobs, text_of
from tests.support.samples.classes import SEASONS, SEASONS_ANSWERS, class_csv

THIS_YEAR = {
    "ivy": SEASONS_ANSWERS["ada"].upper().capitalize().rstrip("."),
    "jon": SEASONS_ANSWERS["ben"],
    "kim": SEASONS_ANSWERS["ben"],
    "lea": SEASONS_ANSWERS["cy"],
    "max": SEASONS_ANSWERS["hal"],
    "ned": "The Earth gets nearer to the sun when it is summer.",
}


def ids(question):
    return dict(question.answers.values_list("student__key", "pk"))


def upload(teacher, course, content=None, **first):
    """Returns the course's newest assessment."""
    page = UploadPage(teacher, course, content or class_csv(SEASONS, THIS_YEAR, "", 4), **first)
    assert page.store(), page.text
    run_queued_jobs()
    return course.assessments.last()


def predicted(question):
    question.refresh_from_db()
    return predictions(question, current_analysis(question))


def suggested(question):
    """By student, the points that are suggested because the same wording got them earlier."""
    found = predicted(question)
    own = {key: found[pk] for key, pk in ids(question).items() if pk in found}
    return {key: one.points for key, one in own.items() if one.is_from_earlier}


def prepare(teacher, course, earlier, title=""):
    url = reverse("start-new", args=[course.pk])
    form = form_values(html(teacher.get(url)).select_one("#start-new"))
    for _double_click in range(2):
        teacher.post(url, form | {"earlier": earlier.pk, "title": title})
    return course.assessments.last()


class StartPage:
    def __init__(self, client, assessment):
        self.client = client
        self.url = reverse("start-from", args=[assessment.course_id, assessment.pk])
        self.page = html(client.get(self.url))

    @property
    def text(self):
        return text_of(self.page.main)

    @property
    def values(self):
        return form_values(self.page.select_one("#start-from"))

    def ticked(self, question):
        return self.values.get(f"take-{question.pk}", [])

    def change(self, changes):
        self.page = html(self.client.post(self.url, self.values | changes))
        return self

    def take(self, changes=None):
        """Press the button, and say whether that was accepted."""
        values = self.values | {"action": "start"} | (changes or {})
        response = self.client.post(self.url, values)
        if response.status_code != 302:
            self.page = html(response)
        run_queued_jobs()
        return response.status_code == 302
