"""The second route: one look into a table gives the nearest target within a whole row.

A row is a line of voxels along the last axis. On a grid without shear, a squared distance is the sum of two
parts: one across, from the source's row to the target's, and one along the row. The part along the row
depends only on that row and the source's column, so it is worked out once, in a table. With steps of 1 mm:

    column           0   1   2   3   4   5   6
    targets          .   x   .   .   .   .   x
    gaps             1   0   1   2   2   1   0

For a source in column 3 whose own row is 2 mm from this one, the row's nearest target is at the root of
2 * 2 + 2 * 2 = 8. The search visits the rows around a source, nearest first, and keeps the smallest such sum.
The source is settled once the next row is so far away that its part across alone is no smaller: here, as soon
as all rows nearer than the root of 8 have been seen.
"""

from dataclasses import dataclass

import numpy as np

from ...geometry.grid import Array
from ..neighbourhood import neighbourhood
from ..padded_box import PaddedBox
from .probing import (
    ROW_PROBE_COST,
    TABLE_ENTRY_COST,
    TREE_QUERY_COST,
    TREE_TARGET_COST,
    PartialSearch,
    cache_sized_pieces,
)

_MAX_ROW_OFFSETS = 512
_MIN_BAND_SIZE = 7


def search_rows(sources: Array, targets: Array, box: PaddedBox, steps_mm: Array) -> PartialSearch:
    """Finds the distances of the sources that have a target in a row nearby. `steps_mm` must be diagonal."""
    table = _build_table(sources, targets, box, steps_mm)
    if table is None:
        return PartialSearch(distances_mm=np.full(sources.size, np.inf), pending=np.arange(sources.size))
    return _probe_rows(table, targets.size)


@dataclass(eq=False, kw_only=True)
class _Rows:
    """Row numbers from 0 to `count` - 1, so that a source's row plus or minus an offset is the right row."""

    of_sources: Array
    filled: Array  # those that hold a target
    offsets: Array  # to the rows around one, nearest first. Each also stands for its opposite.
    count: int


@dataclass(eq=False, kw_only=True)
class _GapTable:
    """Both parts of the squared distances, in square millimetres, and where each source looks them up."""

    gaps: Array  # flat: those of one row after another, in voxels
    squares_along: Array  # for each gap. The last is infinite.
    squares_across: Array  # for each row offset
    row_starts: Array  # in `gaps`. All rows without a target share the infinite gaps at 0.
    rows: _Rows
    source_columns: Array

    def smallest_squares(self, sources: Array, band: slice) -> Array:
        """For the sources of these indices, the least squared distance within a band of the row offsets."""
        offsets = self.rows.offsets[band, None]
        entries = self.row_starts.take(np.array([offsets, -offsets]) + self.rows.of_sources[sources])
        entries += self.source_columns[sources]
        gaps = np.minimum(*self.gaps.take(entries))  # opposite rows are equally far away
        squares = self.squares_along.take(gaps)
        squares += self.squares_across[band, None]
        return squares.min(axis=0)


def _build_table(sources: Array, targets: Array, box: PaddedBox, steps_mm: Array) -> _GapTable | None:
    """Returns None where the table would cost more than it saves."""
    source_rows, source_columns = _rows_and_columns(sources, box)
    target_rows, target_columns = _rows_and_columns(targets, box)

    # The table has only the columns that are in use, and only the rows that hold a target.
    first_column = min(source_columns.min(), target_columns.min())
    width = max(source_columns.max(), target_columns.max()) + 1 - first_column
    source_columns -= first_column
    target_columns -= first_column
    is_first_in_row = np.ones(targets.size, bool)
    is_first_in_row[1:] = target_rows[1:] != target_rows[:-1]
    filled_rows = target_rows[is_first_in_row]
    if not _is_table_worth_building(filled_rows.size * width, sources.size, targets.size):
        return None

    near = neighbourhood(steps_mm[:2, :2], _MAX_ROW_OFFSETS)
    is_forwards = near.offsets @ (2 * near.reach[1], 1) >= 0
    rows = _renumber_rows(source_rows, filled_rows, box, near.offsets[is_forwards])
    row_starts = np.zeros(rows.count, np.intp)
    row_starts[rows.filled] = np.arange(1, filled_rows.size + 1) * width
    return _GapTable(
        gaps=_gaps(target_columns, is_first_in_row, width),
        squares_along=np.append(np.square(np.arange(width) * steps_mm[2, 2]), np.inf),
        squares_across=near.squares[is_forwards],
        row_starts=row_starts,
        rows=rows,
        source_columns=source_columns,
    )


def _rows_and_columns(positions: Array, box: PaddedBox) -> tuple[Array, Array]:
    """As `divmod`, but faster. Rows are counted on through all slices."""
    row_length = box.shape[2]
    rows = positions // row_length
    return rows, positions - rows * row_length


def _is_table_worth_building(entry_count: int, source_count: int, target_count: int) -> bool:
    """For a few sources and a wide, sparse table, the tree is cheaper."""
    return entry_count * TABLE_ENTRY_COST <= target_count * TREE_TARGET_COST + source_count * TREE_QUERY_COST


def _renumber_rows(source_rows: Array, filled_rows: Array, box: PaddedBox, near: Array) -> _Rows:
    """Puts empty rows between slices and at both ends, so that no offset wraps into another slice."""
    rows_per_slice = box.shape[1]
    spare_rows = 2 * np.abs(near[:, 1]).max()
    of_sources = source_rows + source_rows // rows_per_slice * spare_rows
    filled = filled_rows + filled_rows // rows_per_slice * spare_rows
    offsets = near @ (rows_per_slice + spare_rows, 1)

    lowest = min(of_sources[0], filled[0]) - offsets.max()
    highest = max(of_sources[-1], filled[-1]) + offsets.max()
    of_sources -= lowest
    filled -= lowest
    return _Rows(of_sources=of_sources, filled=filled, offsets=offsets, count=highest + 1 - lowest)


def _gaps(columns: Array, is_first_in_row: Array, width: int) -> Array:
    """The flat table for targets in these columns: a row of `width`, and then each row that has a target.

    Each target is the nearest for one stretch of its row. That starts just past halfway from the target
    before it, or else at the row's start. For targets in columns 1 and 6, repeating each column over its
    stretch gives 1 1 1 1 6 6 6, and taking away 0 1 2 3 4 5 6 leaves the gaps.
    """
    stretch_starts = np.zeros_like(columns)
    stretch_starts[1:] = (columns[:-1] + columns[1:]) // 2 + 1
    stretch_starts[is_first_in_row] = 0
    stretch_starts += np.cumsum(is_first_in_row) * width  # from columns to places in the table
    table_size = (np.count_nonzero(is_first_in_row) + 1) * width
    stretch_lengths = np.diff(np.concatenate([[0], stretch_starts, [table_size]]))

    column_type = np.min_scalar_type(-width - 1)  # the smaller the table, the sooner it is built
    nearest_columns = np.concatenate([[0], columns]).astype(column_type)
    gaps = nearest_columns.repeat(stretch_lengths).reshape(-1, width)
    gaps -= np.arange(width, dtype=column_type)
    gaps[0] = width
    return np.abs(gaps, out=gaps).ravel()


def _probe_rows(table: _GapTable, target_count: int) -> PartialSearch:
    """Tries ever larger bands of row offsets, until all sources are settled or the tree looks cheaper."""
    source_count = table.source_columns.size
    best_squares = np.full(source_count, np.inf)
    pending = np.arange(source_count)
    last = table.squares_across.size - 1  # never probed: it only tells how near an unseen row can be
    start = 0
    while pending.size and start < last:
        stop = min(start + max(start // 2, _MIN_BAND_SIZE), last)
        for piece in cache_sized_pieces(pending, 2 * (stop - start)):
            squares = table.smallest_squares(piece, slice(start, stop))
            best_squares[piece] = np.minimum(best_squares[piece], squares)

        # Going on is sure to settle only those whose best so far lies within the last offset.
        within_reach = np.count_nonzero(best_squares[pending] <= table.squares_across[last])
        tree_cost = target_count * TREE_TARGET_COST + within_reach * TREE_QUERY_COST
        is_paying = tree_cost >= pending.size * 2 * stop * ROW_PROBE_COST
        pending = pending[best_squares[pending] > table.squares_across[stop]]
        is_first_round = start == 0
        if not is_paying and not is_first_round:
            break
        start = stop
    return PartialSearch(distances_mm=np.sqrt(best_squares), pending=pending)
