"""The plots, as SVG text."""

import contextlib
import io
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..analysis.ranking import Analysis
from ..analysis.wilcoxon import ALPHA
from ..geometry.grid import Array
from .numbers import Column

_INK, _BLUE, _PALE, _ORANGE = "#22303c", "#1f5fa8", "#dbe7f5", "#c8500a"
_MOST_VECTOR_POINTS = 3000
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "ChallengeEval",
    "text.parse_math": False,
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "text.color": _INK,
    "axes.edgecolor": "#9aa7b3",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "ytick.left": False,
    "figure.constrained_layout.use": True,
}


class _Drawing:
    def __init__(self, teams: Sequence[str], width: float, extra_height: float) -> None:
        self.figure = Figure((width, extra_height + 0.27 * len(teams)))
        self.axes = self.figure.subplots()
        self.axes.set_yticks(range(len(teams)), [_short(team) for team in teams])
        self.axes.set_ylim(len(teams) - 0.5, -0.5)
        self.svg = ""


@contextlib.contextmanager
def _drawing(teams: Sequence[str], width: float = 5.6, extra_height: float = 1.0) -> Iterator[_Drawing]:
    """Axes with one row per team. The browser has the glyphs that matplotlib warns of lacking."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings(action="ignore", category=UserWarning):
        drawing = _Drawing(teams, width, extra_height)
        yield drawing
        text = io.StringIO()
        drawing.figure.savefig(text, format="svg", dpi=160, metadata={"Date": None, "Creator": None})
        drawing.svg = text.getvalue()


def _short(name: str) -> str:
    name = "".join(letter if letter.isprintable() else "?" for letter in name)
    return name if len(name) <= 24 else f"{name[:23]}…"


def box_plot(column: Column, samples: dict[str, list[float]]) -> str:
    """Values far beyond the rest, and failures (NaN), are counted at the edge to keep the boxes readable."""
    values = [np.array(sample, float) for sample in samples.values()]
    every = np.concatenate(values)
    edge = _readable_edge(every[np.isfinite(every)], column)
    jitter = np.random.default_rng(0)
    with _drawing(list(samples)) as drawing:
        axes = drawing.axes
        for row, sample in enumerate(values):
            shown = sample[sample <= edge]
            heights = row + jitter.uniform(-0.22, 0.22, len(shown))
            axes.plot(
                shown,
                heights,
                ".",
                ms=4,
                mew=0,
                color=_BLUE,
                alpha=0.6,
                rasterized=every.size > _MOST_VECTOR_POINTS,
            )
            if len(shown) < len(sample):
                axes.text(
                    1,
                    row,
                    f" ▸{len(sample) - len(shown)}",
                    color=_ORANGE,
                    va="center",
                    transform=axes.get_yaxis_transform(),
                )
        limits = axes.get_xlim()
        for row, sample in enumerate(values):
            if (measured := sample[np.isfinite(sample)]).size:
                low, middle, high = np.percentile(measured, (25, 50, 75))
                inside = measured[
                    (measured >= low - 1.5 * (high - low)) & (measured <= high + 1.5 * (high - low))
                ]
                axes.plot([inside.min(), inside.max()], [row, row], color="#9aa7b3", lw=0.8, zorder=0)
                axes.barh(row, high - low, 0.62, low, color=_PALE, edgecolor="#9aa7b3", lw=0.8, zorder=1)
                axes.plot([middle, middle], [row - 0.31, row + 0.31], color=_INK, lw=1.5)
        axes.set_xlim(limits)
        axes.set_title(f"{column.heading}, {'higher' if column.higher_is_better else 'lower'} is better")
        if not (every <= edge).all():
            axes.set_xlabel("▸ counts failures and values beyond the axis", color=_ORANGE)
    return drawing.svg


def _readable_edge(values: Array, column: Column) -> float:
    if column.higher_is_better or not values.size:
        return np.inf
    # Penalties can make up most values, so the scale comes from the better ones.
    return float(max(12 * np.percentile(values, 25), 10))


def heat_map(column: Column, teams: Sequence[str], cases: Sequence[str], values: Array) -> str:
    """`values` is (teams, cases)."""
    with _drawing(teams, min(4 + 0.22 * len(cases), 11.5), 2.0) as drawing:
        colours = LinearSegmentedColormap.from_list("merit", ["#8a2f00", "#f0954a", "#fbeedd", "#f3f7fc"])
        colours = colours if column.higher_is_better else colours.reversed()
        edges = np.arange(len(cases) + 1) - 0.5, np.arange(len(teams) + 1) - 0.5
        mesh = drawing.axes.pcolormesh(
            *edges, values, cmap=colours, rasterized=values.size > _MOST_VECTOR_POINTS
        )
        step = -(-len(cases) // 50)
        drawing.axes.set_xticks(
            range(0, len(cases), step), [_short(case) for case in cases[::step]], rotation=90
        )
        drawing.figure.colorbar(mesh, label=column.heading)
    return drawing.svg


def rank_stability(analysis: Analysis, drawn_ranks: Array) -> str:
    teams = [standing.team for standing in analysis.standings]
    with _drawing(teams) as drawing:
        axes = drawing.axes
        largest = min(230, (250 / len(teams)) ** 2)
        for row, standing in enumerate(analysis.standings):
            ranks, counts = np.unique(
                drawn_ranks[:, analysis.board.teams.index(standing.team)], return_counts=True
            )
            axes.plot(standing.rank_interval or (), [row, row], color="#9aa7b3", lw=1.2, zorder=0)
            axes.scatter(ranks, np.full(len(ranks), row), largest * counts / counts.sum(), _BLUE, lw=0)
        axes.set_xlim(0.5, len(teams) + 0.5)
        axes.xaxis.set_major_locator(MaxNLocator(20, integer=True))
        axes.set_title("Rank in the bootstrap")
        axes.set_xlabel("Area: share of the draws. Line: 95 % interval")
    return drawing.svg


def significance(analysis: Analysis, column: Column) -> str:
    teams = [standing.team for standing in analysis.standings]
    order = np.ix_(*[[analysis.board.teams.index(team) for team in teams]] * 2)
    levels = (analysis.p[column.key][order] < ALPHA).astype(int) + (
        analysis.p_holm[column.key][order] < ALPHA
    )
    with _drawing(teams, extra_height=2.0) as drawing:
        axes, edges = drawing.axes, np.arange(len(teams) + 1) - 0.5
        colours = ListedColormap(["#f1f3f5", "#9dbde3", _BLUE])
        axes.pcolormesh(edges, edges, levels, cmap=colours, vmin=0, vmax=2, edgecolors="white", lw=1)
        axes.set_xticks(range(len(teams)), [_short(team) for team in teams], rotation=45, ha="right")
        axes.set_title(f"{column.title}: row beats column")
        axes.set_xlabel("Light: p < 0.05. Dark: also after Holm's adjustment")
    return drawing.svg
