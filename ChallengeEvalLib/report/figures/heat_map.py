"""Every team on every case."""

import math
from collections.abc import Sequence

from matplotlib.colors import LinearSegmentedColormap

from ...geometry.grid import Array
from ..numbers import Column
from .drawing import MOST_VECTOR_POINTS, ROW_INCHES, Plot, cell_edges, empty_plot, finished, label_rows
from .labels import tick_labels

_WORST_TO_BEST = ("#8a2f00", "#f0954a", "#fbeedd", "#f3f7fc")
_INCHES_BESIDE_CASES = 3
_INCHES_PER_CASE = 0.2
_WIDEST_INCHES = 11
_MOST_CASE_LABELS = 45


def heat_map(column: Column, values: Array, *, teams: Sequence[str], cases: Sequence[str]) -> Plot:
    """A cell for each pair, the darker the worse. `values` is (teams, cases)."""
    colours = LinearSegmentedColormap.from_list("merit", _WORST_TO_BEST)
    if not column.higher_is_better:
        colours = colours.reversed()
    width_inches = min(_INCHES_BESIDE_CASES + _INCHES_PER_CASE * len(cases), _WIDEST_INCHES)
    label_step = math.ceil(len(cases) / _MOST_CASE_LABELS)
    with empty_plot(2 + ROW_INCHES * len(teams), width_inches) as (figure, axes):
        label_rows(axes, teams)
        mesh = axes.pcolormesh(
            cell_edges(len(cases)),
            cell_edges(len(teams)),
            values,
            cmap=colours.with_extremes(bad=_WORST_TO_BEST[0]),  # for a failure without a value
            rasterized=values.size > MOST_VECTOR_POINTS,
        )
        axes.set_xticks(range(0, len(cases), label_step), tick_labels(cases[::label_step]), rotation=90)
        figure.colorbar(mesh)
        return finished(figure, f"{column.heading} of each team on each case")
