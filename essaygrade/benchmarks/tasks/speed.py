from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from essaygrade.answers.readers import UnreadableFile
from essaygrade.benchmarks.options import at_least
from essaygrade.benchmarks.performance import analysing
from essaygrade.benchmarks.performance.analysing import Essays, Timed
from essaygrade.benchmarks.performance.essay_files import read_essays
from essaygrade.benchmarks.performance.isolation import on_a_scratch_site
from essaygrade.benchmarks.tasks import encoder_rows
from ml.encoders.specs import EXACT, SBERT, Spec

HELP = "how long essays take to cluster, beside the plain pipeline"

_WORKERS = ("the worker that analysed the class", "a worker that has only the model")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help="essays, as one class")
    parser.add_argument(
        "--essays",
        type=at_least(1),
        metavar="N",
        help="the class is the first N, and the next two are handed in late (default: all)",
    )
    parser.add_argument(
        "--growth",
        type=at_least(1),
        nargs="+",
        default=[],
        metavar="N",
        help="also time essaygrade alone on so many essays, spread evenly over the class",
    )
    parser.add_argument(
        "--agreement",
        action="store_true",
        help="compare the clusters with the CPU's at full precision, as is always done on a GPU",
    )


def run(options: dict[str, Any]) -> Iterator[str]:
    spec = Spec.parse(encoder_rows.site_spec())
    if spec.kind not in (SBERT, EXACT):
        raise CommandError("The plain pipeline needs a sentence-transformers model.", returncode=2)
    prompt, texts = _read(options["files"])
    size = options["essays"] or len(texts)
    if size > len(texts) or any(count > size for count in options["growth"]):
        raise CommandError(f"There are only {min(size, len(texts)):,} essays.", returncode=2)
    made = Essays(prompt, texts[:size], texts[size : size + len(_WORKERS)])

    ours = _in_a_new_process("essaygrade", analysing.ours, made)
    baseline = _in_a_new_process("plain", analysing.baseline, made, spec.source)
    yield from _comparison(made, ours, baseline)
    if options["growth"]:
        yield from _growth(made, sorted(options["growth"]))
    if options["agreement"] or not ours.device.startswith("cpu"):
        found = _in_a_new_process("the agreement", analysing.agreement, made, spec.source)
        yield (
            f"Against the CPU at full precision: mean cosine {found.mean_cosine:.4f}, "
            f"least {found.least_cosine:.4f}; AMI of the clusters {found.ami:.3f}."
        )


def _read(files: Sequence[Path]) -> tuple[str, list[str]]:
    try:
        read = [read_essays(file) for file in files]
    except UnreadableFile as error:
        raise CommandError(error, returncode=2) from error
    texts = [answer.text for records in read for answer in records.answers if answer.text.strip()]
    if not texts:
        raise CommandError("The files have no essays.", returncode=2)
    return read[0].questions[0].text, list(dict.fromkeys(texts))


def _in_a_new_process(name: str, work: Callable[..., None], *arguments: Any) -> Any:
    encoder_rows.announce(name)
    return on_a_scratch_site(work, *arguments)


def _comparison(made: Essays, ours: Timed, baseline: Timed) -> Iterator[str]:
    yield from encoder_rows.table(
        f"{len(made.essays):,} essays, {len(made.distinct()):,} distinct sentences",
        ["", "Device", "Loading", "Text to clusters", "Sentences/s", "Clusters", "Peak memory"],
        (
            [name, one.device, f"{one.loading:.1f} s", f"{one.seconds:.1f} s"]
            + [f"{one.rate:.0f}", one.clusters, _gigabytes(one)]
            for name, one in (("plain", baseline), ("essaygrade", ours))
        ),
    )
    yield f"essaygrade is {baseline.seconds / ours.seconds:.2f} times as fast, loading aside."
    for worker, late in zip(_WORKERS, ours.late, strict=False):
        yield (
            f"A late essay of {late.sentences} sentences, on {worker}: {late.seconds:.2f} s; "
            f"{late.moved} earlier sentences changed cluster."
        )
    yield ""


def _growth(made: Essays, sizes: Sequence[int]) -> Iterator[str]:
    rows, first = [], None
    for size in sizes:
        spread = [made.essays[place * len(made.essays) // size] for place in range(size)]
        some = Essays(made.prompt, spread)
        timed = _in_a_new_process(f"{size:,} essays", analysing.ours, some)
        first = first or timed
        times = [f"{timed.seconds:.1f} s", f"{timed.seconds / first.seconds:.1f}"]
        rows.append([f"{size:,}", f"{len(some.distinct()):,}", *times, _gigabytes(timed)])
    header = ["Essays", "Sentences", "Text to clusters", "Times the first", "Peak memory"]
    yield from encoder_rows.table("Growth", header, rows)


def _gigabytes(timed: Timed) -> str:
    return f"{timed.peak_bytes / 1e9:.2f} GB"
