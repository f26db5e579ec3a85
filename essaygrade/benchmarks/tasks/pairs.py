from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from essaygrade.benchmarks.options import at_least
from essaygrade.benchmarks.tasks import encoder_rows
from ml.evaluation.arguments.pairs import benchmark_pairs, read_pairs, shuffled

HELP = "cosine against people's judgement of sentence pairs, such as the Finnish paraphrases"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="JSON Lines with text1, text2 and label (1 to 4)")
    encoder_rows.add_options(parser, "TF-IDF and the site's encoder")
    parser.add_argument("--sample", type=at_least(2), metavar="N", help="only N random pairs")
    parser.add_argument("--seed", type=at_least(0), default=0)


def run(options: dict[str, Any]) -> Iterator[str]:
    pairs = read_pairs(options["file"])
    path = encoder_rows.results_path("pairs", options)
    site = encoder_rows.site_spec()
    report = benchmark_pairs(
        shuffled(pairs, options["sample"], options["seed"]),
        options["encoder"] or ["tfidf", site],
        model_encoder=None if options["no_model"] else site,
        on_start=encoder_rows.announce,
    )
    yield from encoder_rows.table(
        f"{report.pairs} of {len(pairs)} pairs, of which {report.paraphrases} are paraphrases",
        ["", "Spearman", "AUC"],
        ([one.name, one.scores.spearman, one.scores.auc] for one in report.results),
    )
    ran = [(one.name, one.encoder) for one in report.results]
    yield from encoder_rows.what_ran(ran, report.not_measured)
    source = {"file": options["file"].name, "seed": options["seed"]}
    encoder_rows.write_json(path, source | asdict(report))
    yield f"Wrote {path}."
