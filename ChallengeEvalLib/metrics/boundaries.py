"""The boundary voxels of every label, found in one pass."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .. import limits
from ..geometry.grid import Array

# Small enough for the work on one piece to stay in the processor's cache.
_PIECE_VOXELS = 2**18


@dataclass(frozen=True, eq=False)
class Frame:
    """A box with a margin of background, in which a neighbour is always a fixed flat offset away."""

    start: Array  # the margin's first voxel, as an index of the original array
    shape: tuple[int, ...]

    @property
    def strides(self) -> Array:
        return np.array([self.shape[1] * self.shape[2], self.shape[2], 1])

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def indices(self, positions: Array) -> Array:
        """Flat positions as (n, 3) indices of the original array."""
        return np.stack(np.unravel_index(positions, self.shape), axis=1) + self.start


def boundary_positions(flat: Array, strides: Sequence[int]) -> Array:
    """The sorted positions of labelled voxels with a different neighbour at plus or minus any stride."""
    margin = max(strides)
    found = [np.empty(0, np.intp)]
    for low in range(margin, flat.size - margin, _PIECE_VOXELS):
        high = min(low + _PIECE_VOXELS, flat.size - margin)
        piece = flat[low:high]
        labelled = piece != 0
        if not labelled.any():
            continue
        differs = np.zeros(piece.size, bool)
        for stride in strides:
            differs |= piece != flat[low - stride : high - stride]
            differs |= piece != flat[low + stride : high + stride]
        differs &= labelled
        found.append(np.flatnonzero(differs) + low)
    return np.concatenate(found)


def group_by_label(flat: Array, positions: Array) -> dict[int, Array]:
    if positions.size == 0:
        return {}
    labels = flat[positions]
    order = np.argsort(labels, kind="stable")
    labels, positions = labels[order], positions[order]
    cuts = [0, *(np.flatnonzero(labels[1:] != labels[:-1]) + 1), labels.size]
    limits.check_count("The label array", len(cuts) - 1, limits.MAX_LABELS, "labels")
    return {int(labels[low]): positions[low:high] for low, high in itertools.pairwise(cuts)}
