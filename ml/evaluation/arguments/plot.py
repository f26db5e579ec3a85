"""The argument benchmark as one picture."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ml.evaluation.arguments.benchmark import ArgumentReport

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def plot_arguments(report: ArgumentReport, title: str) -> "Figure":
    """The label histogram, and each encoder's means over the cohorts."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 7.5 + 0.25 * len(report.encoders)), dpi=110, layout="constrained")
    figure.suptitle(title, parse_math=False)
    panels = histogram, ranks, retrieval, clustering = [
        figure.add_subplot(2, 2, place) for place in range(1, 5)
    ]
    counts = report.statistics.histogram
    histogram.bar_label(histogram.bar(range(len(counts)), counts, color="grey"))
    histogram.set(title="Labels per sentence", ylabel="Sentences", xticks=range(len(counts)))
    histogram.margins(y=0.1)

    found = [one.mean.retrieval for one in report.encoders]
    grouped = [one.mean.clustering for one in report.encoders]
    _bars(
        ranks,
        ["First", "Median", "Mean", "Last"],
        [[100 * one.first, 100 * one.median, 100 * one.mean, 100 * one.last] for one in found],
    )
    ranks.set(title="Rank of the relevant sentences (lower is better)", ylabel="% of the list")
    _bars(retrieval, ["MRR", "MAP"], [[one.mrr, one.map] for one in found])
    retrieval.set(title="Retrieval (higher is better)")
    _bars(
        clustering,
        ["ARI ± sd", "AMI ± sd", "Cluster accuracy"],
        [[one.ari, one.ami, one.accuracy] for one in grouped],
        [[one.ari_sd, one.ami_sd, np.nan] for one in grouped],
    )
    clustering.set(title="Ward clustering (higher is better)")
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)

    names = [textwrap.fill(one.ran.spec, 110) for one in report.encoders]
    if names:
        swatches = [bars[0] for bars in ranks.containers]
        legend = figure.legend(swatches, names, loc="outside lower center", frameon=False)
        for text in legend.get_texts():
            text.set_parse_math(False)
    return figure


def _bars(
    panel: "Axes",
    measures: list[str],
    encoders: Sequence[list[float]],
    deviations: Sequence[list[float]] | None = None,
) -> None:
    """A group of bars per measure, with a colour per encoder."""
    width = 0.8 / max(1, len(encoders))
    for place, heights in enumerate(encoders):
        centres = np.arange(len(measures)) - 0.4 + width * (place + 0.5)
        panel.bar(centres, heights, width, yerr=deviations[place] if deviations else None)
    panel.set_xticks(range(len(measures)), measures)
    panel.set_axisbelow(True)
    panel.grid(axis="y", alpha=0.3)
