"""Box plots: a row for each team, or a row for each region with a box for each team."""

import math
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ...analysis.quartiles import WHISKER_IQRS
from ...geometry.grid import Array
from ..numbers import Column
from .drawing import (
    BLUE,
    GREY,
    INK,
    MOST_VECTOR_POINTS,
    ORANGE,
    ROW_INCHES,
    Plot,
    cell_edges,
    empty_plot,
    finished,
    label_rows,
)
from .labels import tick_labels

# Okabe and Ito's, which differ for every kind of colour vision, behind the report's own blue.
SERIES_COLOURS = (BLUE, "#e69f00", "#009e73", "#cc79a7", "#56b4e9")

_DIRECTIONS = {True: ", higher is better", False: ", lower is better", None: ""}
_THIN_ROW_INCHES = 0.15
_MOST_THICK_ROWS = 30
_FILLED_SHARE = 0.8  # of a row's height, for all its boxes
_BOX_SHARE = 0.8  # of the height that one box may take
_JITTER = 0.3
_MANY_POINTS = 200  # in a row, which would hide its box
_AXIS_IN_LOWER_QUARTILES = 12
_SHORTEST_AXIS = 10  # in millimetres or per cent
_MOST_HIDDEN_SHARE = 0.25  # of the values. If more lie beyond the edge, all are shown on a log scale
_LEGEND_LETTERS = 50  # that fit on a line
_KEY_LETTERS = 4  # the width of a key and its gaps


@dataclass(frozen=True, kw_only=True)
class _Lanes:
    """One series' place in each row."""

    samples: Sequence[Array]
    middles: Array
    height: float
    colour: str


def box_plot(column: Column, rows: Sequence[str], series: Mapping[str, Sequence[Array]]) -> Plot:
    """The values as points, over a box of their quartiles. Each series has an array for each row.

    Failures, which are NaN, and values far beyond the rest are only counted at the edge.
    """
    samples = [values for of_series in series.values() for values in of_series]
    edge = _readable_edge(samples, column)
    all_values = np.concatenate(samples)
    measured = all_values[np.isfinite(all_values)]
    is_logarithmic = column.failure is None and (measured > edge).sum() > _MOST_HIDDEN_SHARE * measured.size
    if is_logarithmic:
        edge = math.inf
    is_thin = len(series) > 1 or len(rows) > _MOST_THICK_ROWS
    height_inches = 1.1 + len(samples) * (_THIN_ROW_INCHES if is_thin else ROW_INCHES)
    lane_height = _FILLED_SHARE / len(series)
    lanes = []
    for position, of_series in enumerate(series.values()):
        middles = np.arange(len(rows)) + lane_height * (position - (len(series) - 1) / 2)
        lanes.append(
            _Lanes(samples=of_series, middles=middles, height=lane_height, colour=SERIES_COLOURS[position])
        )
    with empty_plot(height_inches) as (figure, axes):
        label_rows(axes, rows)
        if is_logarithmic:
            axes.set_xscale("symlog", linthresh=1)
            axes.xaxis.set_major_formatter("{x:g}")
            axes.set_xlabel("Logarithmic above 1")
        for of_one_series in lanes:
            _draw_points(axes, of_one_series, edge, as_pixels=all_values.size > MOST_VECTOR_POINTS)
        # The boxes go by all values, and must not stretch the axis to those beyond the edge.
        axes.set_xlim(axes.get_xlim())
        for of_one_series in lanes:
            _draw_boxes(axes, of_one_series)
        if not np.all(all_values <= edge):
            axes.set_xlabel(f"{axes.get_xlabel()}\n▸ failed, or beyond the axis".strip(), color=ORANGE)
        if len(series) > 1:
            between_rows = cell_edges(len(rows))[1:-1]
            axes.hlines(between_rows, *axes.get_xlim(), color=GREY, linewidth=0.3)
            _add_legend(figure, tick_labels(series))
        return finished(figure, column.heading + _DIRECTIONS[column.higher_is_better])


def _add_legend(figure: Figure, names: Sequence[str]) -> None:
    keys = [Patch(color=colour) for colour in SERIES_COLOURS[: len(names)]]
    per_line = _LEGEND_LETTERS // (max(map(len, names)) + _KEY_LETTERS)
    figure.legend(keys, names, loc="outside lower center", ncols=max(per_line, 1))


def _readable_edge(values_of_teams: Iterable[Array], column: Column) -> float:
    """The largest value to draw. A few failures would otherwise squeeze all boxes against the axis."""
    measured = [values[np.isfinite(values)] for values in values_of_teams if np.isfinite(values).any()]
    if column.higher_is_better is not False or not measured:
        return math.inf
    if column.failure is not None:
        return math.nextafter(column.failure, -math.inf)
    # Penalties differ by case and can make up most values, so the scale comes from the better ones.
    # Each team has one say in it, however many regions it makes up.
    lower_quartile = statistics.median_low(float(np.percentile(values, 25)) for values in measured)
    return max(_AXIS_IN_LOWER_QUARTILES * lower_quartile, _SHORTEST_AXIS)


def _draw_points(axes: Axes, lanes: _Lanes, edge: float, *, as_pixels: bool) -> None:
    colour = lanes.colour
    shown = [values[values <= edge] for values in lanes.samples]
    middles = np.repeat(lanes.middles, [len(values) for values in shown])
    jitter = np.random.default_rng(0).uniform(-_JITTER, _JITTER, len(middles)) * lanes.height
    points = np.concatenate(shown), middles + jitter
    alpha = 0.15 if len(middles) > _MANY_POINTS * len(shown) else 0.6
    axes.plot(*points, ".", markersize=4, markeredgewidth=0, color=colour, alpha=alpha, rasterized=as_pixels)
    at_edge = axes.get_yaxis_transform()  # x is then a share of the axes' width
    for height, values, drawn in zip(lanes.middles, lanes.samples, shown, strict=True):
        if hidden := len(values) - len(drawn):
            axes.text(1, height, f" ▸{hidden}", color=ORANGE, verticalalignment="center", transform=at_edge)


def _draw_boxes(axes: Axes, lanes: _Lanes) -> None:
    colour = lanes.colour
    median_colour = INK if colour == BLUE else colour  # a box without width must still show whose it is
    half = lanes.height * _BOX_SHARE / 2
    boxes = []
    whiskers = []
    medians = []
    for height, sample in zip(lanes.middles, lanes.samples, strict=True):
        values = sample[np.isfinite(sample)]
        if not values.size:
            continue
        lower, median, upper = np.percentile(values, (25, 50, 75))
        reach = WHISKER_IQRS * (upper - lower)
        within_reach = values[(values >= lower - reach) & (values <= upper + reach)]
        top = height - half
        bottom = height + half
        boxes.append([(lower, top), (upper, top), (upper, bottom), (lower, bottom)])
        whiskers.append((height, within_reach.min(), within_reach.max()))
        medians.append((median, top, bottom))
    if boxes:
        axes.hlines(*np.transpose(whiskers), color=colour, linewidth=0.6, zorder=0)
        axes.add_collection(
            PolyCollection(boxes, facecolor=to_rgba(colour, 0.2), edgecolor=colour, linewidth=0.6)
        )
        axes.vlines(*np.transpose(medians), color=median_colour, linewidth=2, zorder=3)
