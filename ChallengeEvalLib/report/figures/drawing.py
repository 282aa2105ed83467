"""What all plots share: their style, their labelled rows, and the way to SVG."""

import contextlib
import io
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from ...geometry.grid import Array
from .labels import tick_labels

INK = "#22303c"
GREY = "#9aa7b3"
BLUE = "#1f5fa8"
ORANGE = "#c8500a"
MOST_VECTOR_POINTS = 3000  # more are embedded as pixels, to keep the file small
WIDTH_INCHES = 3.9  # about a journal's column, and a phone's screen
ROW_INCHES = 0.27

_RASTER_DPI = 200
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
    "figure.titlesize": 10,
    "legend.frameon": False,
    "legend.handlelength": 1.0,
    "legend.columnspacing": 1.0,
    "legend.handletextpad": 0.4,
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.w_pad": 0.1,
}


class Plot(NamedTuple):
    title: str
    svg: str


@contextlib.contextmanager
def empty_plot(height_inches: float, width_inches: float = WIDTH_INCHES) -> Iterator[tuple[Figure, Axes]]:
    """Call `finished` before leaving it."""
    # The browser has the glyphs that matplotlib warns of lacking.
    ignoring_warnings = warnings.catch_warnings(action="ignore", category=UserWarning)
    with mpl.rc_context(_STYLE), ignoring_warnings:
        figure = Figure(figsize=(width_inches, height_inches), dpi=_RASTER_DPI)
        yield figure, figure.subplots()


def label_rows(axes: Axes, names: Sequence[str]) -> None:
    """Puts them at y = 0, 1, ... from the top."""
    axes.set_yticks(range(len(names)), tick_labels(names))
    axes.tick_params(axis="y", left=False)
    axes.set_ylim(len(names) - 0.5, -0.5)


def finished(figure: Figure, title: str) -> Plot:
    """The SVG has no date, so that the same results give the same text."""
    figure.suptitle(title, x=0.025, horizontalalignment="left")
    text = io.StringIO()
    # `savefig` would draw it twice.
    FigureCanvasSVG(figure).print_svg(text, metadata={"Date": None, "Creator": None})
    return Plot(title=title, svg=text.getvalue())


def cell_edges(count: int) -> Array:
    """The edges of that many cells of a grid, whose centres are at 0, 1, ..."""
    return np.arange(count + 1) - 0.5
