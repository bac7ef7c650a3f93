"""A report's charts, as SVG whose text stays text: the browser sets tone marks and right-to-left scripts."""

import io
import math
import statistics
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ulimi.experiments.report.figures import Row, Section
from ulimi.experiments.results import System, labelled
from ulimi.experiments.tasks import METRIC_NAMES

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers do the same in print.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
MARKERS = "osD^vP"
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "ulimi",  # The same figures give the same file.
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": "#e5e5e5",
    "lines.markersize": 4,
    "lines.linewidth": 1.4,
}
WIDTH, HEIGHT, LEGEND_ROW = 4.6, 2.7, 0.19  # inches
LEGEND_LETTERS = 72  # What fits across a chart.
MOST_LABEL_CHARTS = 12
CURVE_NAMES = {
    "loss": "training loss",
    "training_accuracy": "training accuracy",
    "cross_entropy": "dev loss",
    "accuracy": "dev accuracy",
    "f1_weighted": "dev weighted F1",
    "f1_macro": "dev macro F1",
    "f1": "dev F1",
}


class Chart(NamedTuple):
    caption: str
    svg: bytes


def setting_charts(section: Section) -> Iterator[Chart]:
    """The main score against each key of the grid, with a line for each combination of the others.

    The other scores are drawn against the first key alone.
    """
    main, *rest = section.systems[0].result.scores
    shared = [metric for metric in rest if all(metric in system.result.scores for system in section.systems)]
    # A key that some systems lack can vary and still have only one value to draw.
    values = {
        key: {str(one.point[key]) for one in section.systems if key in one.point} for key in section.axes
    }
    keys = [key for key in section.axes if len(values[key]) > 1]
    for metric, key in [*product([main], keys), *product(shared, keys[:1])]:
        name = METRIC_NAMES.get(metric, metric)
        series: dict[str, list[System]] = defaultdict(list)
        for system in section.systems:
            if key in system.point:
                others = {other: system.point[other] for other in section.axes if other in system.point}
                del others[key]
                series[labelled(system.name, others)].append(system)
        seeds = " Lines join the means over seeds." * bool(section.means)
        # More lines than colours cannot be told apart, so each step then gets a chart of its own.
        crowded = len(series) > len(COLOURS) + 1
        for step in dict.fromkeys(systems[0].name * crowded for systems in series.values()):
            shown = {label: one for label, one in series.items() if not crowded or one[0].name == step}
            svg = _svg(partial(_draw_scores, shown, key, metric), list(shown), key, name)
            subject = f"{name} of {step}" if step else name
            yield Chart(f"{subject} on {section.name} against {key}, with 95% intervals.{seeds}", svg)


def curve_charts(curves: Sequence[Row]) -> Iterator[Chart]:
    """A chart for each metric, then one for each label's F1."""
    labels = list(dict.fromkeys(row["system"] for row in curves))
    topics = list(dict.fromkeys(row["label"] for row in curves if "label" in row))
    # Runs that end at different steps were most likely given the same time.
    ends = {row["system"]: row["step"] for row in curves}
    across = "epoch" if topics else "step" if len(set(ends.values())) == 1 else "seconds"
    metrics = {row["metric"] for row in curves if "label" not in row}
    drawn: list[tuple[str, str | None]] = [
        (metric, None) for metric in sorted(metrics, key=lambda metric: (metric == "loss", metric))
    ]
    for metric, topic in drawn + [("f1", topic) for topic in topics[:MOST_LABEL_CHARTS]]:
        name = CURVE_NAMES.get(metric, f"dev {METRIC_NAMES.get(metric, metric)}") + f" of {topic}" * bool(
            topic
        )
        rows = [row for row in curves if (row["metric"], row.get("label")) == (metric, topic)]
        svg = _svg(partial(_draw_curves, rows, labels, across), labels, across, name)
        yield Chart(f"{name[0].upper()}{name[1:]} as training went on.", svg)


def _draw_scores(series: dict[str, list[System]], key: str, metric: str, axes: Axes) -> None:
    values = [system.point[key] for systems in series.values() for system in systems]
    ordered = all(isinstance(value, int | float) for value in values)
    # Evenly spaced, as a grid's values seldom are.
    ticks = list(dict.fromkeys(map(str, sorted(values) if ordered else values)))
    axes.set_xticks(range(len(ticks)), ticks)
    axes.set_xlim(-0.4, len(ticks) - 0.6)
    for index, systems in enumerate(series.values()):
        shift = (index - (len(series) - 1) / 2) * min(0.04, 0.4 / len(series))  # Keeps the intervals apart.
        style, scores = _style(index), defaultdict(list)
        for system in systems:
            at, estimate = ticks.index(str(system.point[key])) + shift, system.result.scores[metric]
            axes.vlines(at, *estimate.interval, color=style["color"], linewidth=1, alpha=0.6)
            scores[at].append(estimate.score)
        means = [statistics.fmean(scores[at]) for at in sorted(scores)]
        axes.plot(sorted(scores), means, linestyle="-" if ordered else "", **style)


def _draw_curves(rows: Sequence[Row], labels: Sequence[str], across: str, axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    for index, label in enumerate(labels):
        own = [row for row in rows if row["system"] == label]
        every = max(1, len(own) // 8)
        axes.plot(
            [row[across] for row in own], [row["value"] for row in own], markevery=every, **_style(index)
        )


def _style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def _svg(draw: Callable[[Axes], None], labels: Sequence[str], across: str, up: str) -> bytes:
    """`draw` plots one line for each label."""
    columns = max(1, min(len(labels), LEGEND_LETTERS // (max(map(len, labels)) + 6)))
    rows = math.ceil(len(labels) / columns) * (len(labels) > 1)
    output = io.BytesIO()
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure = Figure((WIDTH, HEIGHT + LEGEND_ROW * rows), layout="constrained")
        axes = figure.add_subplot(xlabel=across, ylabel=up)
        draw(axes)
        if rows:
            place: Any = "outside lower center"
            figure.legend(axes.get_lines(), labels, loc=place, ncols=columns, frameon=False, fontsize=8)
        figure.savefig(output, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return output.getvalue()
