"""Plots of how certain a ranking is. `standings` are those to show, from the winner down."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ...analysis.ranking import Analysis
from ...analysis.standings import Standing
from ...analysis.wilcoxon import ALPHA
from ...geometry.grid import Array
from ..numbers import Column
from .drawing import BLUE, GREY, ROW_INCHES, Plot, cell_edges, empty_plot, finished, label_rows
from .labels import tick_labels

_LARGEST_DOT_AREA = 230  # in square points; it fills a row
_SMALLEST_FULL_DOT_AREA = 60
_RANK_AXIS_POINTS = 180  # about the length that the dots of one row share
_MOST_RANK_TICKS = 8
_MOST_NAMED_COLUMNS = 12
# By how many of the two tests are significant: the plain one, and that after Holm's adjustment.
_SIGNIFICANCE_COLOURS = {
    f"p ≥ {ALPHA:g}": "#f1f3f5",
    f"p < {ALPHA:g}": "#9dbde3",
    "Also after Holm": BLUE,
}


def rank_stability(analysis: Analysis, standings: Sequence[Standing], drawn_ranks: Array) -> Plot:
    """How often each team took each rank. `drawn_ranks` is (draws, teams), in the scoreboard's order."""
    team_count = len(analysis.standings)
    area_of_all_draws = np.clip(
        (_RANK_AXIS_POINTS / team_count) ** 2, _SMALLEST_FULL_DOT_AREA, _LARGEST_DOT_AREA
    )
    with empty_plot(1.1 + ROW_INCHES * len(standings)) as (figure, axes):
        label_rows(axes, [standing.team for standing in standings])
        for row, standing in enumerate(standings):
            position = analysis.board.teams.index(standing.team)
            ranks, counts = np.unique(drawn_ranks[:, position], return_counts=True)
            if standing.rank_interval:
                axes.plot(standing.rank_interval, [row, row], color=GREY, linewidth=1.2, zorder=0)
            areas = area_of_all_draws * counts / counts.sum()
            axes.scatter(x=ranks, y=np.full(len(ranks), row), s=areas, c=BLUE, linewidths=0)
        axes.set_xlim(0.5, team_count + 0.5)
        axes.xaxis.set_major_locator(MaxNLocator(_MOST_RANK_TICKS, integer=True))
        figure.supxlabel("Dot: share of the draws. Line: 95 % interval", fontsize="medium")
        return finished(figure, "Rank in the bootstrap")


def significance(analysis: Analysis, standings: Sequence[Standing], column: Column) -> Plot:
    """Which team beats which on one criterion, before and after Holm's adjustment."""
    teams = [standing.team for standing in standings]
    positions = [analysis.board.teams.index(team) for team in teams]
    in_ranked_order = np.ix_(positions, positions)
    is_significant = analysis.p[column.key][in_ranked_order] < ALPHA
    is_significant_after_holm = analysis.p_holm[column.key][in_ranked_order] < ALPHA
    significant_tests = np.ma.masked_array(
        is_significant.astype(int) + is_significant_after_holm, mask=np.eye(len(teams), dtype=bool)
    )
    edges = cell_edges(len(teams))
    with empty_plot(1.7 + ROW_INCHES * len(teams)) as (figure, axes):
        label_rows(axes, teams)
        colours = ListedColormap(list(_SIGNIFICANCE_COLOURS.values()))
        axes.pcolormesh(edges, edges, significant_tests, cmap=colours, vmin=0, vmax=2, edgecolors="white")
        if len(teams) <= _MOST_NAMED_COLUMNS:
            axes.set_xticks(range(len(teams)), tick_labels(teams), rotation=90)
        else:
            axes.set_xticks([])
            axes.set_xlabel("The same teams, in order")
        keys = [Patch(facecolor=colour, edgecolor=GREY) for colour in _SIGNIFICANCE_COLOURS.values()]
        figure.legend(keys, list(_SIGNIFICANCE_COLOURS), loc="outside lower center", ncols=len(keys))
        return finished(figure, f"{column.title.partition(', ')[0]}: row beats column")
