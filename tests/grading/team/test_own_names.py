"""While names are hidden, so is the name that a student wrote in their own answer."""

import re

import pytest
from django.urls import reverse

from essaygrade.grading.decisions.marks import mark_group
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.totals import ZERO
from essaygrade.grading.essays.arguments import create_argument
from tests.support.clients.pages import html, question_url
from tests.support.samples import classes

SIGNED = "I, Zebedee Quixwold, say that exhaust pollutes the air. zq@uni.test s9900771 QUIXWOLD"
ROWS = [
    ["student id", "name", "email", "question", "answer"],
    ["s9900771", "Zebedee Quixwold", "zq@uni.test", "What did Newton say?", SIGNED],
    ["s9900772", "Ada Newton", "", "What did Newton say?", "As Newton said, exhaust pollutes air."],
    ["s9900773", "Cy Brown", "", "What did Newton say?", "Brown smoke pollutes the air."],
]


@pytest.mark.parametrize("kind", ["short", "essay"])
def test_no_graders_page_has_it_until_names_are_shown(teacher, instructor, course, load, kind):
    question = load(classes.as_csv(ROWS), kind)
    zeb, ada, _cy = question.answers.values_list("pk", flat=True)
    mark_group(instructor, question, [zeb], [], ZERO)
    urls = [question_url(name, question, zeb) for name in ("history", "original")]
    urls += [question_url("search", question) + "?q=exhaust"]
    if kind == "essay":
        air = create_argument(instructor, question, "Air", ZERO, confirmed=[Passage(zeb, 0, 55)])
        urls += [question_url("essay", question, zeb), question_url("argument", question, air.pk)]
        urls += [question_url("cell", question, zeb, air.pk)]
        urls += [question_url("compare", question, zeb) + f"?essay={ada}"]
        urls += [question_url("rank", question) + f"?essay={one}" for one in (zeb, ada)]
    else:
        urls += [question_url("question", question)]
        urls += [question_url("guided", question) + f"?answer={zeb}"]
    teacher.post(reverse("audit-draw", args=[course.pk, question.assessment_id]))
    urls += [reverse("audit-reading", args=[course.pk, question.assessment_id])]

    def naming():
        pages = {url: teacher.get(url).text for url in urls}
        return [url for url in urls if re.search("(?i)zebedee|quixw|zq@|9900771", pages[url])]

    assert naming() == []
    shown = [
        html(teacher.get(question_url("original", question, one.pk))).select_one(".essay-text").text
        for one in question.answers.all()
    ]
    assert shown[0].startswith("I, ••••••• ••••••••, say") and len(shown[0]) == len(SIGNED)
    assert shown[1:] == [row[-1] for row in ROWS[2:]]
    teacher.post(reverse("names", args=[course.pk]), {"names": "show"})
    assert naming() == urls
