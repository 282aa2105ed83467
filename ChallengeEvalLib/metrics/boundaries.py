"""The boundary voxels of every label, found in one pass."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base import limits
from ..geometry.grid import Array

# Small enough for the work on one piece to stay in the processor's cache.
_PIECE_VOXELS = 2**18


@dataclass(frozen=True, eq=False)
class PaddedBox:
    """The box that flat positions refer to. With a margin, a neighbour is always a fixed offset away."""

    start: Array  # the first voxel, as an index of the original array
    shape: tuple[int, ...]

    @cached_property
    def strides(self) -> Array:
        return np.array([self.shape[1] * self.shape[2], self.shape[2], 1])

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def indices(self, positions: Array) -> Array:
        """Flat positions as (n, 3) indices of the original array."""
        rows = positions // self.shape[2]
        slices = rows // self.shape[1]
        columns = slices, rows - slices * self.shape[1], positions - rows * self.shape[2]
        return (np.array(columns) + self.start[:, None]).T


@dataclass(frozen=True, eq=False, kw_only=True)
class Boundary:
    """One mask's boundary voxels. Every array has an entry for each."""

    box: PaddedBox
    positions: Array  # flat and sorted
    inside_other: Array  # whether the other mask has that voxel
    distances_mm: Array  # to the other mask's boundary; empty if either mask is, or if none were wanted

    @cached_property
    def indices(self) -> Array:
        """The voxels as (n, 3) indices of the compared arrays."""
        return self.box.indices(self.positions)

    def index(self, which: int) -> Array:
        """One voxel's indices, without working out those of all."""
        return self.box.indices(self.positions[which : which + 1])[0]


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
        found.append(differs.nonzero()[0] + low)
    return np.concatenate(found)


def group_by_label(flat: Array, positions: Array) -> dict[int, Array]:
    labels = flat[positions]
    if labels.size and labels.min() == labels.max():
        return {int(labels[0]): positions}
    order = np.argsort(labels, kind="stable")
    positions = positions[order]
    return {label: positions[span] for label, span in label_spans(labels[order]).items()}


def label_spans(labels: Array) -> dict[int, slice]:
    """Where each label lies in a sorted array."""
    cuts = [0, *(np.flatnonzero(labels[1:] != labels[:-1]) + 1), labels.size] if labels.size else []
    limits.check_count("The label array", len(cuts) - 1, limits.MAX_LABELS, "labels")
    return {int(labels[low]): slice(low, high) for low, high in itertools.pairwise(cuts)}
