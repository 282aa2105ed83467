"""Volumes, centroids and overlaps, worked out from where a mask's runs of foreground start and end.

A run is an unbroken stretch of foreground along one axis. Both its ends lie on the boundary, so once the
boundary is known, no sum over the mask needs to visit the voxels inside.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.grid import Array
from .boundaries import Boundary


@dataclass(frozen=True, eq=False)
class RunEnds:
    """Marks which of a boundary's voxels start a run along `axis`, and which end one."""

    boundary: Boundary
    axis: int
    is_start: Array
    is_end: Array

    @cached_property
    def indices(self) -> tuple[Array, Array]:
        """The (n, 3) indices of the runs' first voxels, and those of their last."""
        box = self.boundary.box
        positions = self.boundary.positions
        return box.indices(positions[self.is_start]), box.indices(positions[self.is_end])

    @cached_property
    def voxel_count(self) -> int:
        positions = self.boundary.positions
        return self._voxels_between(positions[self.is_start], positions[self.is_end])

    @cached_property
    def centroid(self) -> Array:
        """The mean index of the mask's voxels. The mask must have some."""
        starts, ends = self.indices
        first = starts[:, self.axis]
        after = ends[:, self.axis] + 1
        # Across a run its index is constant, and counts (after - first) times.
        totals = (after @ ends - first @ starts).astype(float)
        # Along it, the indices are the whole numbers from first to after - 1.
        totals[self.axis] = (after @ (after - 1) - first @ (first - 1)) / 2
        return totals / self.voxel_count

    def overlap(self, other: "RunEnds") -> int:
        """Counts the voxels that both masks have.

        A shared run starts where a run of one mask starts inside the other mask, and ends likewise.
        """
        starts = _sorted_union(self._inside_other(self.is_start), other._inside_other(other.is_start))
        ends = _sorted_union(self._inside_other(self.is_end), other._inside_other(other.is_end))
        return self._voxels_between(starts, ends)

    def _inside_other(self, is_chosen: Array) -> Array:
        return self.boundary.positions[is_chosen & self.boundary.inside_other]

    def _voxels_between(self, starts: Array, ends: Array) -> int:
        """Counts the voxels in runs with these first and last positions. They need not be paired up."""
        stride = int(self.boundary.box.strides[self.axis])
        return int(ends.sum() - starts.sum()) // stride + starts.size


def _sorted_union(first: Array, second: Array) -> Array:
    """As `numpy.union1d`, but quick for two arrays that are sorted already."""
    both = np.sort(np.concatenate([first, second]), kind="stable")
    is_new = np.ones(both.size, bool)
    is_new[1:] = both[1:] != both[:-1]
    return both[is_new]
