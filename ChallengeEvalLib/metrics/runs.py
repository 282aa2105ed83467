"""A mask as its runs of foreground: a few kilobytes, from which its overlap with any other follows."""

from dataclasses import dataclass

import numpy as np

from ..geometry.grid import Array
from .boundaries import Side

_BITS = 20


@dataclass(frozen=True, eq=False)
class Runs:
    """Sorted keys of each run's first voxel, and of the voxel after its last."""

    starts: Array
    stops: Array

    @classmethod
    def of(cls, side: Side, start: Array) -> "Runs":
        """`start` is the compared arrays' first index on the lattice that all masks of the case share."""
        order = [axis for axis in range(3) if axis != side.run_axis] + [side.run_axis]
        weights = np.empty(3, np.int64)
        weights[order] = 2 ** (2 * _BITS), 2**_BITS, 1
        starts, ends = (
            np.sort((indices + (start + 2 ** (_BITS - 1))) @ weights) for indices in side.run_ends
        )
        return cls(starts, ends + 1)

    @property
    def count(self) -> int:
        return int((self.stops - self.starts).sum())

    def dice(self, other: "Runs") -> float:
        if not self.starts.size or not other.starts.size:
            return 0.0
        overlap = (self._count_below(other.stops) - self._count_below(other.starts)).sum()
        return 2 * int(overlap) / (self.count + other.count)

    def _count_below(self, keys: Array) -> Array:
        totals = np.cumsum(self.stops - self.starts)
        last = np.searchsorted(self.starts, keys) - 1
        return np.where(last < 0, 0, totals[last] - np.maximum(self.stops[last] - keys, 0))
