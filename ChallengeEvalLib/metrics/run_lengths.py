"""A mask as its runs of foreground: a few kilobytes, from which its boundary and its overlaps follow."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.grid import Array
from .padded_box import PaddedBox

_BITS = 20  # of a key, for each of a voxel's three indices
ROW_STEP = 2**_BITS  # what the next row adds to a key
SLICE_STEP = 2 ** (2 * _BITS)
KEY_STEPS = (SLICE_STEP, ROW_STEP, 1)
_INDEX_MASK = ROW_STEP - 1
_OFFSET = 2 ** (_BITS - 1)  # a mask can reach beyond the lattice's first voxel
_FIRST_KEY = _OFFSET * sum(KEY_STEPS)  # of the index (0, 0, 0)
MAX_AXIS_LENGTH = 500_000  # which a key holds, with room to spare for margins


def keys_of(indices: Array) -> Array:
    """The key of each of (n, 3) voxels."""
    return indices @ np.array(KEY_STEPS) + _FIRST_KEY


def indices_of(keys: Array) -> Array:
    """The (n, 3) voxels that have these keys."""
    by_axis = np.array([keys >> (2 * _BITS), (keys >> _BITS) & _INDEX_MASK, keys & _INDEX_MASK])
    return by_axis.T - _OFFSET


def keys_of_positions(positions: Array, shape: Sequence[int]) -> Array:
    """For positions in a whole array of that shape. Each row before a voxel, and each slice, adds a gap."""
    _, rows_per_slice, row_length = shape
    rows_before = positions // row_length
    slices_before = rows_before // rows_per_slice
    keys = positions + _FIRST_KEY
    keys += rows_before * (ROW_STEP - row_length)
    keys += slices_before * (SLICE_STEP - rows_per_slice * ROW_STEP)
    return keys


def positions_of_keys(keys: Array, box: PaddedBox) -> Array:
    """For voxels in the box. It takes those gaps out again."""
    _, rows_per_slice, row_length = box.shape
    first_slice, first_row, first_column = box.start.tolist()
    in_box = keys - (_FIRST_KEY + first_slice * SLICE_STEP + first_row * ROW_STEP + first_column)
    positions = in_box - (in_box >> _BITS) * (ROW_STEP - row_length)
    positions -= (in_box >> (2 * _BITS)) * ((ROW_STEP - rows_per_slice) * row_length)
    return positions


def every_position(starts: Array, lengths: Array) -> Array:
    """Stretches that start at 3 and 8, with lengths 2 and 3, give 3 4 8 9 10."""
    count_before = lengths.cumsum() - lengths
    positions = (starts - count_before).repeat(lengths)
    positions += np.arange(positions.size)
    return positions


@dataclass(frozen=True, eq=False)
class RunLengthMask:
    """Sorted keys of each run's first voxel, and of the voxel after its last.

    A key packs a voxel's indices into one number, with the last in the lowest bits. Runs lie along that
    axis, so the keys of a run are consecutive, and the mask is a set of intervals on a line.
    """

    starts: Array
    stops: Array

    @classmethod
    def empty(cls) -> "RunLengthMask":
        return cls(np.empty(0, np.int64), np.empty(0, np.int64))

    @classmethod
    def union(cls, starts: Array, stops: Array) -> "RunLengthMask":
        """From runs in any order, which may overlap or touch."""
        starts = np.sort(starts, kind="stable")
        stops = np.sort(stops, kind="stable")
        is_gap = np.ones(starts.size + 1, bool)
        is_gap[1:-1] = starts[1:] > stops[:-1]
        return cls(starts[is_gap[:-1]], stops[is_gap[1:]])

    @classmethod
    def unpack(cls, text: str) -> "RunLengthMask":
        starts, stops = np.frombuffer(base64.b64decode(text), "<i8").reshape(2, -1)
        return cls(starts, stops)

    def packed(self) -> str:
        """As text, for a JSON file."""
        keys = np.stack([self.starts, self.stops]).astype("<i8")
        return base64.b64encode(keys.tobytes()).decode()

    def moved(self, offset: Array) -> "RunLengthMask":
        """With that offset added to every voxel's indices."""
        shift = offset @ np.array(KEY_STEPS)
        return RunLengthMask(self.starts + shift, self.stops + shift)

    @cached_property
    def voxel_count(self) -> int:
        return int((self.stops - self.starts).sum())

    @cached_property
    def centroid(self) -> Array:
        """The mean index of its voxels. It must have some."""
        lengths = self.stops - self.starts
        totals = lengths @ indices_of(self.starts)
        totals[2] += lengths @ (lengths - 1) // 2  # along a run, the indices rise by 0, 1, 2 and so on
        return totals / self.voxel_count

    def edges_in(self, box: PaddedBox) -> Array:
        """Sorted positions: a run's first voxel, the one after its last, and so on."""
        edges = np.empty(2 * self.starts.size, np.int64)
        edges[0::2] = self.starts
        edges[1::2] = self.stops
        return positions_of_keys(edges, box)

    def overlap(self, other: "RunLengthMask") -> int:
        """Counts the voxels that both masks have."""
        starts, stops = common_stretches([self.starts, other.starts], [self.stops, other.stops])
        return int((stops - starts).sum())

    def dice(self, other: "RunLengthMask") -> float:
        """0 if either is empty."""
        if not self.starts.size or not other.starts.size:
            return 0.0
        return 2 * self.overlap(other) / (self.voxel_count + other.voxel_count)

    def overlap_by_run(self, other: "RunLengthMask") -> Array:
        """For each run, how many of its voxels the other mask has. That one must not be empty."""
        return other._voxels_below(self.stops) - other._voxels_below(self.starts)

    def runs_holding(self, keys: Array) -> Array:
        """For each of these voxels of the mask, the index of its run."""
        return np.searchsorted(self.starts, keys, side="right") - 1

    def only(self, is_chosen: Array) -> "RunLengthMask":
        return RunLengthMask(self.starts[is_chosen], self.stops[is_chosen])

    def meets(self, starts: Array, stops: Array) -> Array:
        """For each stretch of keys, whether the mask has a voxel in it."""
        if not self.starts.size:
            return np.zeros(starts.size, bool)
        first = self.stops.searchsorted(starts, side="right")
        return (first < self.starts.size) & (self.starts.take(first, mode="clip") < stops)

    def pairs_meeting(self, starts: Array, stops: Array) -> tuple[Array, Array]:
        """Every pair of a stretch and a run that share a voxel, as the indices of the one and the other."""
        first = self.stops.searchsorted(starts, side="right")
        counts = self.starts.searchsorted(stops) - first
        return np.arange(starts.size).repeat(counts), every_position(first, counts)

    def _voxels_below(self, keys: Array) -> Array:
        """For each key, how many of this mask's voxels have a smaller one."""
        voxels_so_far = np.cumsum(self.stops - self.starts)
        last_run = np.searchsorted(self.starts, keys) - 1
        rest_of_run = np.maximum(self.stops[last_run] - keys, 0)
        return np.where(last_run < 0, 0, voxels_so_far[last_run] - rest_of_run)


def common_stretches(starts: Sequence[Array], stops: Sequence[Array]) -> tuple[Array, Array]:
    """The starts and stops of what several masks all cover, given those of each mask's runs.

    A place is covered by as many masks as there are more starts than stops before it. So three masks all
    cover the way from the third start to the first stop, from the fourth start to the second stop, and so
    on, wherever that way leads forwards.
    """
    lead = len(starts) - 1
    later_starts = merged(starts)[lead:]
    earlier_stops = merged(stops)[: later_starts.size]
    [common] = (later_starts < earlier_stops).nonzero()
    return later_starts[common], earlier_stops[common]


def merged(sorted_arrays: Sequence[Array]) -> Array:
    together = np.concatenate(sorted_arrays)
    together.sort(kind="stable")  # which merges what is sorted already
    return together


def box_around(masks: Sequence[RunLengthMask], margin: Array) -> PaddedBox:
    """With `margin` voxels of background around the masks, of which one must have voxels."""
    starts = np.concatenate([mask.starts for mask in masks])
    stops = np.concatenate([mask.stops for mask in masks])
    rows = (starts >> _BITS) & _INDEX_MASK
    first = np.array([starts.min() >> (2 * _BITS), rows.min(), (starts & _INDEX_MASK).min()])
    after = np.array([(starts.max() >> (2 * _BITS)) + 1, rows.max() + 1, (stops & _INDEX_MASK).max()])
    return PaddedBox(start=first - _OFFSET - margin, shape=tuple((after - first + 2 * margin).tolist()))
