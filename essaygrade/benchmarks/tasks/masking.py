"""Planting model-written details in a class's essays, and counting those that are masked."""

import csv
import random
import re
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from annotation.masking.masked_names import NO_ROSTER
from annotation.masking.replacing import merged
from essaygrade.answers.readers import UnreadableFile
from essaygrade.benchmarks.performance.essay_files import read_essays
from essaygrade.benchmarks.tasks.encoder_rows import table
from ml import split_sentences

HELP = "how many planted details the masking finds without a roster, and what else it takes"

_DETAILS = Path(__file__).with_name("model-written-details.csv")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", help="essays, one prompt in each file")


def run(options: dict[str, Any]) -> Iterator[str]:
    try:
        classes = [read_essays(file) for file in options["files"]]
    except UnreadableFile as error:
        raise CommandError(error, returncode=2) from error
    essays, words, taken = [], 0, 0
    for records in classes:
        texts = [answer.text for answer in records.answers if answer.text]
        masker = NO_ROSTER.masker(texts, records.questions[0].text)
        for text in texts:
            essays.append((masker, text))
            words += len(text.split())
            taken += sum(len(text[a:b].split()) for a, b, _ in merged(text, masker.find(text)))
    if not essays:
        raise CommandError("The files have no essays.", returncode=2)

    planted, found, draw = Counter[str](), Counter[str](), random.Random(0)
    for row in csv.DictReader(_DETAILS.read_text("utf-8").splitlines()):
        masker, text = draw.choice(essays)
        place = draw.choice(split_sentences(text)).end
        before, detail, after = re.split("[{}]", row["sentence"])
        start = place + 1 + len(before)
        text = f"{text[:place]} {before}{detail}{after}{text[place:]}"
        masked = {at for first, last, _ in masker.find(text) for at in range(first, last)}
        planted[row["kind"]] += 1
        found[row["kind"]] += all(
            start + at in masked for at, one in enumerate(detail) if one.isalnum()
        )
    rows = ([kind, count, found[kind]] for kind, count in planted.items())
    yield from table(f"{len(essays):,} essays", ["", "Planted", "Wholly masked"], rows)
    yield f"With nothing planted, {taken:,} of {words:,} words are masked."
