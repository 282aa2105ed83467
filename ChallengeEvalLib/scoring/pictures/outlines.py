"""The edges between a picture's labels, as SVG paths."""

from collections import defaultdict

import numpy as np

from ...geometry.grid import Array

_Corner = tuple[int, int]  # column and row


def outline(picture: Array) -> str:
    """Edges that meet are drawn in one stroke, which is short to write and lets dashes run round corners."""
    padded = np.pad(picture, 1)
    edges: list[tuple[_Corner, _Corner]] = []
    for row, first, after in _edges_between_rows(padded):
        edges.append(((first, row), (after, row)))
    for column, first, after in _edges_between_rows(padded.T):
        edges.append(((column, first), (column, after)))
    undrawn: dict[_Corner, list[_Corner]] = defaultdict(list)
    for one, other in edges:
        undrawn[one].append(other)
        undrawn[other].append(one)
    strokes = []
    for corner, neighbours in undrawn.items():
        while neighbours:
            strokes.append(_stroke_from(corner, undrawn))
    return "".join(strokes)


def _stroke_from(corner: _Corner, undrawn: dict[_Corner, list[_Corner]]) -> str:
    """Follows the edges for as long as there is one, and takes them out of `undrawn`."""
    steps = [f"M{corner[0]} {corner[1]}"]
    while undrawn[corner]:
        following = undrawn[corner].pop()
        undrawn[following].remove(corner)
        across = following[0] - corner[0]
        steps.append(f"h{across}" if across else f"v{following[1] - corner[1]}")
        corner = following
    return "".join(steps)


def _edges_between_rows(padded: Array) -> list[list[int]]:
    """The row, and the columns of both ends, of each straight edge with different labels above and below."""
    is_edge = padded[1:] != padded[:-1]
    changes = np.diff(is_edge.astype(np.int8), axis=1)
    rows, starts = np.nonzero(changes > 0)
    _, stops = np.nonzero(changes < 0)
    return np.column_stack([rows, starts, stops]).tolist()
