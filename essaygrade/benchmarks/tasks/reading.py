import json
from argparse import ArgumentParser
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any

from essaygrade.benchmarks.tasks.site_models import site_models
from ml.datasets.questions import GradedQuestion, learnable, read_graded_questions
from ml.evaluation.short_answers.baseline import BaselineHead
from ml.evaluation.short_answers.reading import (
    Finishing,
    ModelMaker,
    Stage,
    finish_classes,
    lopsided_classes,
    measure_groups,
    read_classes,
)
from ml.evaluation.short_answers.reading_plot import plot_reading

HELP = "how much of each class need never be read, how right the rest is, and the groups' purity"

_DEFAULT = "essaygrade"
_LOPSIDED_SHARES = (0.0, 0.3)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="graded answers; each question is one class")
    parser.add_argument(
        "--plain", type=Path, metavar="FILE", help="compare with a plain model trained on this file"
    )
    parser.add_argument("--seed", type=int, default=0, help="of the random order")
    parser.add_argument(
        "--output", type=Path, metavar="DIR", help="write reading.json and reading.png here"
    )


def run(options: dict[str, Any]) -> Iterator[str]:
    classes = list(read_graded_questions(options["file"]).values())
    train = options["plain"] and learnable(read_graded_questions(options["plain"]).values())
    if options["output"]:
        options["output"].mkdir(parents=True, exist_ok=True)
    models = site_models()
    makers: dict[str, ModelMaker] = {_DEFAULT: models}
    if train:
        makers["plain"] = BaselineHead(train, models.encoder).model

    answers = sum(len(one.answers) for one in classes)
    title = f"{options['file'].stem}: {answers} answers to {len(classes)} questions"
    yield f"{title}; {models.description}\n"
    finishing = finish_classes(classes, models)
    yield f"{_finishing(finishing)}\n"
    curves = {name: read_classes(classes, make) for name, make in makers.items()}
    curves[f"{_DEFAULT}, random order"] = read_classes(
        classes, makers[_DEFAULT], seed=abs(options["seed"])
    )
    yield from _table(curves)
    lopsided = _read_lopsided(classes, makers)
    yield from _table(lopsided)
    groups = {name: measure_groups(classes, make) for name, make in makers.items()}
    for name, found in groups.items():
        yield f"{name}: {found.size:.2f} answers per group, purity {found.purity:.3f}"

    if options["output"]:
        stages = {name: [*map(asdict, found)] for name, found in (curves | lopsided).items()}
        report = {"data": title, "finishing": finishing, "stages": stages, "groups": groups}
        text = json.dumps(report, indent=2, default=asdict)
        (options["output"] / "reading.json").write_text(text + "\n", "utf-8")
        plot_reading(curves, title).savefig(options["output"] / "reading.png")


def _finishing(found: Finishing) -> str:
    line = f"Finishing: {found.never_read / found.answers:.1%} never read ({found.never_read})"
    if not found.never_read:
        return line
    right, expected = found.right / found.never_read, found.expected_right / found.never_read
    return f"{line}; {right:.1%} of those have the teacher's mark, and it expected {expected:.1%}"


def _read_lopsided(
    classes: Sequence[GradedQuestion], makers: Mapping[str, ModelMaker]
) -> dict[str, list[Stage]]:
    results = {}
    for kind, found in lopsided_classes(classes).items():
        shares = _LOPSIDED_SHARES if any(len(one.answers) > 1 for one in found) else [0.0]
        for name, make in makers.items():
            results[f"{name}, {kind}"] = read_classes(found, make, shares)
    return results


def _table(curves: Mapping[str, Sequence[Stage]]) -> Iterator[str]:
    headings = ("agreement", "unread", "unread MSE", "calibration")
    yield f"{'':26}{'read':>5}" + "".join(f"{heading:>13}" for heading in headings)
    for name, stages in curves.items():
        for place, stage in enumerate(stages):
            figures = "".join(f"{figure:13.3f}" for figure in astuple(stage)[1:])
            yield f"{'' if place else name:26}{stage.share:5.0%}{figures}"
    yield ""
