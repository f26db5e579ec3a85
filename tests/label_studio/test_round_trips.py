"""Whole cohorts, there and back."""

import random
from dataclasses import asdict

import pytest
from django.core.management import call_command

from annotation.gold.benchmarks import request_run
from annotation.gold.drafts import rows_of
from annotation.models import Project, Version
from annotation.workflow.freezing import freeze
from ml.datasets.cohorts import read_labelled_cohorts
from ml.encoders import DEFAULT_ENCODER
from ml.evaluation.arguments.benchmark import benchmark_arguments
from tests.support.clients.pages import run_queued_jobs
from tests.support.samples import classes
from tests.support.samples.research import by_keywords, dataset_url
from tests.support.stand_in.letter_reader import READER

pytestmark = pytest.mark.label_studio


def test_an_argkp_cohort_returns_with_its_labels_and_figures(owner, ann, researcher, tmp_path):
    file = classes.shared_file("data/arguments/argkp2021/dev.jsonl")
    cohort = read_labelled_cohorts(file)[0]
    call_command("gold", "import", file)
    form = {
        "cohort": cohort.name,
        "annotators_per_essay": 1,
        "is_assisted": False,
        "with_labels": "on",
    }
    researcher.post(dataset_url("annotate-cohort", Version.objects.get().dataset, 1), form)
    run_queued_jobs()

    project = Project.objects.get()
    labels = dict(zip(cohort.essay_ids, cohort.labels, strict=True))
    for task in owner.tasks(project.remote_id):
        ann.submit(task, lambda _, task=task: labels[task["data"]["essay_id"]])
    call_command("annotate", "sync", project.dataset_id)
    version = freeze(project.dataset)
    call_command("gold", "export", project.dataset_id, tmp_path / "back")
    assert read_labelled_cohorts(tmp_path / f"back/{version.stem}.jsonl") == [cohort]

    specs = ["tfidf", DEFAULT_ENCODER]
    run = request_run(version, specs, with_model=True)
    run_queued_jobs()
    run.refresh_from_db()
    assert run.report == asdict(benchmark_arguments([cohort], specs, cross_encoder=lambda: READER))


def test_a_thousand_essays_sync_completely(owner, ann, share):
    chance = random.Random(0)
    points = ["The air is bad", "Shops lose customers", "I like trams", "No air, no customers"]
    essays = {
        f"{number}": " ".join(
            f"{chance.choice(points)} in street {number}, they say." for _ in range(3)
        )
        for number in range(1000)
    }
    dataset = share(classes.class_csv(classes.CARS, essays))
    call_command("annotate", "send", dataset.pk, "--annotators", "1")
    tasks = owner.tasks(dataset.project.remote_id)
    assert sorted(task["data"]["text"] for task in tasks) == sorted(essays.values())
    for task in tasks:
        ann.submit(task, by_keywords)

    call_command("annotate", "sync", dataset.pk)
    rows = rows_of(freeze(dataset))
    assert (len(rows), len({row["essay_id"] for row in rows})) == (3000, 1000)
    assert all(row["labels"] == by_keywords(row["text"]) for row in rows)
