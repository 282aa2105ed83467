"""A mask's boundary voxels, worked out from its runs.

A voxel is inside if the mask also has its neighbours. So the inside is what the mask has in common with its
own copies that are moved by one voxel, and the boundary is the rest:

    the row before     . . x x x x x x . .
    a row              . x x x x x x x x .
    the row after      . . . x x x x x x .
    its inside         . . . x x x x x . .
    its boundary       . x x . . . . . x .

That is worked out on the runs themselves, so that empty space costs nothing, or in a small box on its voxels.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.grid import Array
from .padded_box import PaddedBox
from .run_lengths import RunLengthMask, common_stretches, every_position, merged

# Measured: up to this size of a box, its voxels are quicker to work on than the mask's runs.
_FEW_VOXELS = 2**16
_VOXELS_PER_RUN = 128


@dataclass(frozen=True, eq=False, kw_only=True)
class Boundary:
    """One mask's boundary voxels."""

    box: PaddedBox
    positions: Array  # sorted
    distances_mm: Array  # to the other mask's boundary; empty if either mask is, or if none were wanted
    other: RunLengthMask  # the other mask, which lies in the box too

    @cached_property
    def inside_other(self) -> Array:
        """Whether the other mask has each voxel."""
        voxels_before_edges = self.positions.searchsorted(self.other.edges_in(self.box))
        return _is_between_edges(voxels_before_edges, self.positions.size)

    @cached_property
    def indices(self) -> Array:
        """The voxels as (n, 3) indices of the compared arrays."""
        return self.box.indices(self.positions)

    def index(self, which: int) -> Array:
        """One voxel's indices, without working out those of all."""
        position = self.positions[which : which + 1]
        return self.box.indices(position)[0]


def boundary_positions(mask: RunLengthMask, box: PaddedBox, axes: Sequence[int]) -> Array:
    """The sorted positions of the voxels that lack a face neighbour along one of `axes`.

    The box needs a margin, so that no neighbour wraps around an edge.
    """
    if not mask.starts.size:
        return np.empty(0, np.intp)
    strides = [int(box.strides[axis]) for axis in axes]
    edges = mask.edges_in(box)
    if box.size <= _FEW_VOXELS + _VOXELS_PER_RUN * mask.starts.size:
        return _boundary_of_voxels(edges, strides)
    return _boundary_of_runs(edges[0::2], edges[1::2], strides)


def _boundary_of_voxels(edges: Array, strides: Sequence[int]) -> Array:
    reach = max(strides)
    first = int(edges[0])
    size = int(edges[-1]) - first
    padded = _is_between_edges(edges - (first - reach), size + 2 * reach)
    is_foreground = padded[reach : reach + size]
    is_inside = is_foreground.copy()
    for stride in strides:
        for start in reach - stride, reach + stride:
            is_inside &= padded[start : start + size]
    return (is_foreground ^ is_inside).nonzero()[0] + first


def _boundary_of_runs(starts: Array, stops: Array, strides: Sequence[int]) -> Array:
    moves = [move for stride in strides if stride > 1 for move in (stride, -stride)]
    own_starts, own_stops = starts, stops
    if 1 in strides:  # each run loses its two ends, and one of a single voxel all that it has
        own_starts = starts + 1
        own_stops = np.maximum(stops - 1, own_starts)
    inside_starts, inside_stops = common_stretches(
        [own_starts, *(starts + move for move in moves)], [own_stops, *(stops + move for move in moves)]
    )
    boundary_starts = merged([starts, inside_stops])
    boundary_stops = merged([inside_starts, stops])
    return every_position(boundary_starts, boundary_stops - boundary_starts)


def _is_between_edges(edges: Array, size: int) -> Array:
    """So many flags, which are false up to the first edge, true from there to the second, and so on."""
    bounds = np.concatenate([[0], edges, [size]])
    is_foreground = np.zeros(edges.size + 1, bool)
    is_foreground[1::2] = True
    return is_foreground.repeat(bounds[1:] - bounds[:-1])
