"""A model-written class with names in its essays, and annotations in Label Studio's format."""

import io
import json
import zipfile
from itertools import count

from django.urls import reverse

from annotation.label_studio.tasks import Task, new_task, sentence_regions
from annotation.labels.adjudication import standings
from annotation.labels.codebook import Codebook
from annotation.labels.collecting import collect
from tests.support.samples.classes import CARS, as_csv

AIR, SHOPS = "Cars pollute the air", "Shops lose customers"
# By student number: name, email, essay.
CLASS = {
    "s2400117": (
        "Väinö Äijälä",
        "vaino.aijala@example.edu",
        "😀👩‍🔬 Exhaust fumes pollute the air.\r\n\r\nShops would lose their customers.\r\n"
        "Hyvää yötä, wrote Väinö Äijälä, s2400117.",
    ),
    "s2400118": (
        "Adaeze Okafor",
        "aokafor@example.edu",
        "The air is <b>polluted</b> & dirty if x < y. My friend Väinö agrees with me. "
        "Write to aokafor@example.edu for more.",
    ),
    "s2400119": (
        "Bartholomew Quill",
        "bq@example.edu",
        "=1+1 is what small shops will lose in customers. Polluted air gives lung disease.",
    ),
    "s2400120": (
        "Philippa Young",
        "py@example.edu",
        "Shops are going to lose many young customers. Okafor plays the trombone.",
    ),
    "s2400121": ("Thaddeus Wren", "tw@example.edu", ""),
}
PRIVATE = ["Väinö", "Äijälä", "aijala", "Adaeze", "Okafor", "okafor", "Bartholomew", "Quill"]
PRIVATE += ["Philippa", "Young", "Thaddeus", "Wren", "s24001", "example.edu"]

_ids = count(1)


def class_file(students=CLASS, question=CARS):
    rows = [[key, name, email, question, text] for key, (name, email, text) in students.items()]
    return as_csv([["student id", "name", "email", "question", "answer"], *rows])


def by_keywords(sentence):
    """What a careful annotator would tick."""
    words = {AIR: "air", SHOPS: "customers"}
    return [label for label, word in words.items() if word in sentence]


def essay_with(project, words):
    return project.essays.get(text__contains=words)


def dataset_url(name, dataset, *rest):
    return reverse(name, args=[dataset.pk, *rest])


def gold_of(project):
    """Each annotated sentence's gold labels, or None while it needs a decision."""
    project.refresh_from_db()
    return {
        sentence.text: sentence.gold and set(sentence.gold)
        for standing in standings(Codebook(project))
        if standing.annotations
        for sentence in standing.sentences
    }


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name).decode("utf-8-sig") for name in archive.namelist()}


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


class Desk:
    """A project's tasks as Label Studio would list them, for tests that need no server."""

    def __init__(self, project):
        self.project = project
        self.tasks = {
            essay.code: new_task(essay, project.prompt) | {"id": next(_ids), "annotations": []}
            for essay in project.essays.all()
        }

    def submit(self, user, essay, labelling=by_keywords, **more):
        result = sentence_regions(essay, [labelling(text) for text in essay.sentences])
        annotation = {"id": next(_ids), "completed_by": user, "result": result} | more
        self.tasks[essay.code]["annotations"].append(annotation)
        return annotation

    def submit_all(self, user, labelling=by_keywords):
        for essay in self.project.essays.all():
            self.submit(user, essay, labelling)
        return self

    def sync(self):
        emails = {1: "ann@lab.test", 2: "bo@lab.test"}
        collect(self.project, [Task.read(task) for task in self.tasks.values()], emails)
