"""The boundary voxels of every label, found in one pass."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import limits
from ..geometry.grid import Array

# Small enough for the work on one piece to stay in the processor's cache.
_PIECE_VOXELS = 2**18


@dataclass(frozen=True, eq=False)
class Frame:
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


@dataclass(frozen=True, eq=False)
class Side:
    """One mask, through its boundary voxels.

    Every run of foreground along an axis starts and ends on the boundary, so sums over the whole
    mask follow from the boundary alone.
    """

    frame: Frame
    run_axis: int
    positions: Array
    starts_run: Array
    ends_run: Array
    inside_other: Array
    distances_mm: Array  # to the other mask's boundary; empty if either mask is

    @classmethod
    def empty(cls) -> "Side":
        none = np.empty(0, bool)
        return cls(Frame(np.zeros(3, int), (1, 1, 1)), 2, np.empty(0, np.intp), none, none, none, np.empty(0))

    @cached_property
    def indices(self) -> Array:
        """The boundary voxels, as (n, 3) indices of the compared arrays."""
        return self.frame.indices(self.positions)

    @cached_property
    def run_ends(self) -> tuple[Array, Array]:
        """The indices of the runs' first voxels, and of their last."""
        return self.frame.indices(self.positions[self.starts_run]), self.frame.indices(
            self.positions[self.ends_run]
        )

    def index(self, which: int) -> Array:
        return self.frame.indices(self.positions[which : which + 1])[0]

    @cached_property
    def count(self) -> int:
        return self.run_total(self.positions[self.starts_run], self.positions[self.ends_run])

    def run_total(self, starts: Array, ends: Array) -> int:
        """The voxels in runs with these first and last positions."""
        return (
            int(ends.sum() - starts.sum()) // math.prod(self.frame.shape[self.run_axis + 1 :]) + starts.size
        )

    @cached_property
    def centroid(self) -> Array:
        """The mean index of the mask's voxels."""
        starts, ends = self.run_ends
        first, after = starts[:, self.run_axis], ends[:, self.run_axis] + 1
        totals = (after @ ends - first @ starts).astype(float)
        totals[self.run_axis] = (after @ (after - 1) - first @ (first - 1)) / 2
        return totals / self.count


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
