"""Agreement with the teachers against the share of each class that was read."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ml.evaluation.short_answers.reading import Stage

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PANELS = {"agreement": "The whole class", "unread_accuracy": "The unread answers alone"}
_STYLES = ("o-", "s--", "^:")


def plot_reading(curves: Mapping[str, Sequence[Stage]], title: str) -> "Figure":
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure(figsize=(9, 3.8), dpi=100, layout="constrained")
    figure.suptitle(title, parse_math=False)
    panels = figure.subplots(1, len(_PANELS), sharey=True)
    for panel, (measure, heading) in zip(panels, _PANELS.items(), strict=True):
        for place, (name, stages) in enumerate(curves.items()):
            heights = [getattr(stage, measure) for stage in stages]
            style = _STYLES[place % len(_STYLES)]
            panel.plot([stage.share for stage in stages], heights, style, label=name, markersize=4)
        panel.set(title=heading, xlabel="Share read")
        panel.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(alpha=0.3)
    panels[0].set(ylabel="Agreement with the teachers")
    panels[0].legend(frameon=False, loc="lower right")
    return figure
