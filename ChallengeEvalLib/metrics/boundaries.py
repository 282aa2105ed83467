"""A mask's boundary voxels, worked out from its runs.

A voxel is inside if the mask also has its neighbours. So the inside is what the mask has in common with its
own copies that are moved by one voxel, and the boundary is the rest:

    the row before     . . x x x x x x . .
    a row              . x x x x x x x x .
    the row after      . . . x x x x x x .
    its inside         . . . x x x x x . .
    its boundary       . x x . . . . . x .
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.grid import Array
from .padded_box import PaddedBox
from .run_lengths import RunLengthMask, common_stretches, every_position, merged, positions_of_keys

_RUNS_PER_PIECE = 2**13  # so that a piece stays in the processor's cache, and noise takes little memory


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
        counts = np.diff(voxels_before_edges, prepend=0, append=self.positions.size)
        return (np.arange(counts.size) % 2 == 1).repeat(counts)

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
    starts = positions_of_keys(mask.starts, box)
    stops = starts + (mask.stops - mask.starts)
    found = [np.empty(0, np.intp)]
    for first in range(0, starts.size, _RUNS_PER_PIECE):
        piece = slice(first, first + _RUNS_PER_PIECE)
        inside_starts, inside_stops = _inside(starts, stops, piece, box, axes)
        boundary_starts = merged([starts[piece], inside_stops])
        boundary_stops = merged([inside_starts, stops[piece]])
        found.append(every_position(boundary_starts, boundary_stops - boundary_starts))
    return np.concatenate(found)


def _inside(
    starts: Array, stops: Array, piece: slice, box: PaddedBox, axes: Sequence[int]
) -> tuple[Array, Array]:
    """The starts and stops of the inside of some of a mask's runs."""
    own_starts = starts[piece]
    own_stops = stops[piece]
    all_starts = [own_starts]
    all_stops = [own_stops]
    if 2 in axes:  # each run loses its two ends, and one of a single voxel all that it has
        all_starts = [own_starts + 1]
        all_stops = [np.maximum(own_stops - 1, all_starts[0])]
    for axis in {0, 1}.intersection(axes):
        for step in box.strides[axis], -box.strides[axis]:
            nearby = slice(
                stops.searchsorted(own_starts[0] + step), starts.searchsorted(own_stops[-1] + step)
            )
            all_starts.append(starts[nearby] - step)
            all_stops.append(stops[nearby] - step)
    return common_stretches(all_starts, all_stops)
