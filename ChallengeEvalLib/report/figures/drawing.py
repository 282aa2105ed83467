"""What all plots share: their style, their rows of teams, and the way to SVG."""

import contextlib
import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...geometry.grid import Array
from ..text import printable

INK = "#22303c"
GREY = "#9aa7b3"
BLUE = "#1f5fa8"
PALE_BLUE = "#dbe7f5"
ORANGE = "#c8500a"

_ROW_INCHES = 0.27
_LONGEST_LABEL = 24
_RASTER_DPI = 160
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # text stays text, in the browser's fonts
    "svg.hashsalt": "ChallengeEval",  # the same plot gives the same file
    "text.parse_math": False,  # a team's name may hold dollar signs
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "ytick.left": False,
    "figure.constrained_layout.use": True,
}


@contextlib.contextmanager
def team_rows(
    teams: Sequence[str], *, width_inches: float = 5.6, margin_inches: float = 1.0
) -> Iterator[tuple[Figure, Axes]]:
    """An empty plot with the teams at y = 0, 1, ... from the top. Call `as_svg` before leaving it.

    `margin_inches` is the height for all but the rows: the title, and the labels along x.
    """
    # The browser has the glyphs that matplotlib warns of lacking.
    ignoring_warnings = warnings.catch_warnings(action="ignore", category=UserWarning)
    with mpl.rc_context(_STYLE), ignoring_warnings:
        height_inches = margin_inches + _ROW_INCHES * len(teams)
        figure = Figure(figsize=(width_inches, height_inches))
        axes = figure.subplots()
        axes.set_yticks(range(len(teams)), tick_labels(teams))
        axes.set_ylim(len(teams) - 0.5, -0.5)
        yield figure, axes


def as_svg(figure: Figure) -> str:
    """The finished plot, without a date, so that the same results give the same text."""
    text = io.StringIO()
    figure.savefig(
        text,
        format="svg",
        dpi=_RASTER_DPI,
        metadata={"Date": None, "Creator": None},
    )
    return text.getvalue()


def tick_labels(names: Iterable[str]) -> list[str]:
    """Users' names, cut short and without the control characters that XML forbids."""
    labels = []
    for name in names:
        label = printable(name)
        if len(label) > _LONGEST_LABEL:
            label = label[: _LONGEST_LABEL - 1] + "…"
        labels.append(label)
    return labels


def cell_edges(count: int) -> Array:
    """The edges of that many cells of a grid, whose centres are at 0, 1, ..."""
    return np.arange(count + 1) - 0.5
