"""A mask's runs, divided into numbered pieces."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...geometry.grid import Array
from ..components import pieces_of_runs
from ..devices import on_host
from ..run_lengths import RunLengthMask, indices_of


@dataclass(frozen=True, eq=False, kw_only=True)
class Pieces:
    """Pieces are numbered from 0: the largest first, and those of one size by their first voxel.

    Runs of different stored values may follow each other without a gap.
    """

    runs: RunLengthMask
    numbers: Array  # for each run, its piece
    voxel_counts: Array  # for each piece

    @classmethod
    def of(cls, runs: RunLengthMask, groups: Array) -> "Pieces":
        """Runs with the same entry in `groups` form a piece."""
        _, first_runs, numbers = np.unique(groups, return_index=True, return_inverse=True)
        voxel_counts = np.bincount(numbers, runs.stops - runs.starts).astype(np.int64)
        order = np.lexsort([first_runs, -voxel_counts])
        places = np.argsort(order)
        return cls(runs=runs, numbers=places[numbers], voxel_counts=voxel_counts[order])

    @property
    def count(self) -> int:
        return self.voxel_counts.size

    def runs_of(self, pieces: list[int]) -> RunLengthMask:
        """The mask of these pieces, of which there must be some."""
        order, bounds = self._runs_by_piece
        chosen = np.concatenate([order[bounds[piece] : bounds[piece + 1]] for piece in pieces])
        return RunLengthMask.union(self.runs.starts[chosen], self.runs.stops[chosen])

    def boxes(self) -> tuple[Array, Array]:
        """The (n, 3) indices of the first corner of each piece's box, and those after its last."""
        order, bounds = self._runs_by_piece
        firsts = indices_of(self.runs.starts[order])
        lasts = indices_of(self.runs.stops[order] - 1)
        return np.minimum.reduceat(firsts, bounds[:-1]), np.maximum.reduceat(lasts, bounds[:-1]) + 1

    def inner_voxels(self, steps_mm: Array) -> Array:
        """For each piece, the middle of the run nearest to its centroid, which itself may lie outside."""
        lengths = self.runs.stops - self.runs.starts
        middles = indices_of(self.runs.starts + lengths // 2)
        totals = [np.bincount(self.numbers, lengths * along_axis) for along_axis in middles.T]
        centroids = np.column_stack(totals) / self.voxel_counts[:, None]
        distances_mm = np.linalg.norm((middles - centroids[self.numbers]) @ steps_mm.T, axis=1)
        nearest_first = np.lexsort([distances_mm, self.numbers])
        _, bounds = self._runs_by_piece
        return middles[nearest_first[bounds[:-1]]]

    @cached_property
    def _runs_by_piece(self) -> tuple[Array, Array]:
        """An order and its bounds: the runs of piece n are `order[bounds[n] : bounds[n + 1]]`."""
        order = np.argsort(self.numbers, kind="stable")
        return order, np.searchsorted(self.numbers[order], np.arange(self.count + 1))


def components(runs: RunLengthMask) -> Pieces:
    return Pieces.of(runs, pieces_of_runs(runs))


def value_components(runs: RunLengthMask, stored: Array) -> Pieces:
    cut_runs, values = _cut_at_value_changes(runs, stored)
    return Pieces.of(cut_runs, pieces_of_runs(cut_runs, values))


def instances(runs: RunLengthMask, stored: Array) -> Pieces:
    cut_runs, values = _cut_at_value_changes(runs, stored)
    return Pieces.of(cut_runs, values)


def _cut_at_value_changes(runs: RunLengthMask, stored: Array) -> tuple[RunLengthMask, Array]:
    """Runs of one stored value each, and those values. Only the rows that hold a run are looked at."""
    row_keys = np.unique(runs.starts - indices_of(runs.starts)[:, 2])
    slice_indices, row_indices, _ = indices_of(row_keys).T
    occupied = stored[slice_indices, row_indices]
    changed_rows, columns_before = map(on_host, (occupied[:, 1:] != occupied[:, :-1]).nonzero())
    changes = row_keys[changed_rows] + columns_before + 1

    cuts = changes[runs.meets(changes, changes)]  # where one run holds the voxels on both sides
    starts = np.sort(np.concatenate([runs.starts, cuts]), kind="stable")
    stops = np.sort(np.concatenate([runs.stops, cuts]), kind="stable")
    return RunLengthMask(starts, stops), on_host(stored[tuple(indices_of(starts).T)])
