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

_MAX_ROW_OFFSETS = 2048
_MIN_BAND_SIZE = 7


def search_rows(
    sources: Array, targets: Array, box: PaddedBox, margin: Array, steps_mm: Array
) -> PartialSearch:
    """Finds the distances of the sources that have a target within two of the box's margins.

    `steps_mm` must be diagonal.
    """
    if box.size * TABLE_ENTRY_COST > targets.size * TREE_TARGET_COST + sources.size * TREE_QUERY_COST:
        return PartialSearch.not_begun(sources.size)
    return _probe_rows(_GapTable.of(targets, box, margin, steps_mm), sources, targets.size)


@dataclass(frozen=True, eq=False, kw_only=True)
class _GapTable:
    """Both parts of the squared distances, in square millimetres."""

    gaps: Array  # for each position of the box, in voxels
    squares_along: Array  # for each gap. The widest stands for no target at all, and is infinite.
    row_offsets: Array  # to the rows around a position, nearest first. Each also stands for its opposite.
    squares_across: Array  # for each of those, and last the least square that the table can overlook

    @classmethod
    def of(cls, targets: Array, box: PaddedBox, margin: Array, steps_mm: Array) -> "_GapTable":
        """It sees as far as two margins reach. Any further, a look would end in another row, slice or box."""
        out_of_sight = 2 * margin + 1
        squares_out_of_sight = np.square(out_of_sight * steps_mm.diagonal())
        near = neighbourhood(steps_mm[:2, :2], _MAX_ROW_OFFSETS)
        least_unseen = min(near.squares[-1], *squares_out_of_sight)
        row_offsets = near.offsets @ box.strides[:2]
        is_probed = (near.squares < least_unseen) & (row_offsets >= 0)
        widest_gap = int(out_of_sight[2])
        return cls(
            gaps=_gaps(targets, box.size, widest_gap),
            squares_along=np.append(np.square(np.arange(widest_gap) * steps_mm[2, 2]), np.inf),
            row_offsets=row_offsets[is_probed],
            squares_across=np.append(near.squares[is_probed], least_unseen),
        )

    def smallest_squares(self, sources: Array, band: slice) -> Array:
        """For each source, the least squared distance within a band of the row offsets."""
        offsets = self.row_offsets[band, None]
        # A look beyond the first or the last slice ends in the margin, where there is no target.
        gaps = self.gaps.take(np.array([offsets, -offsets]) + sources, mode="clip")
        squares = self.squares_along.take(np.minimum(*gaps))  # opposite rows are equally far away
        squares += self.squares_across[band, None]
        return squares.min(axis=0)


def _gaps(targets: Array, size: int, widest_gap: int) -> Array:
    """How far each position is from the nearest target, up to `widest_gap`.

    A gap is at most 1 wider than that one position away, 2 wider than that two away, and so on. After the
    steps 1, 2 and 4, every gap up to 7 is right.
    """
    gaps = np.full(size, widest_gap, np.uint8)
    gaps[targets] = 0
    widened = np.empty_like(gaps)
    step = 1
    while step < widest_gap:
        np.add(gaps, step, out=widened)
        np.minimum(gaps[step:], widened[:-step], out=gaps[step:])
        np.minimum(gaps[:-step], widened[step:], out=gaps[:-step])
        step *= 2
    return gaps


def _probe_rows(table: _GapTable, sources: Array, target_count: int) -> PartialSearch:
    """Tries ever larger bands of row offsets, until all sources are settled or the tree looks cheaper."""
    best_squares = np.full(sources.size, np.inf)
    pending = np.arange(sources.size)
    start = 0
    while pending.size and start < table.row_offsets.size:
        stop = min(start + max(start // 2, _MIN_BAND_SIZE), table.row_offsets.size)
        pieces = cache_sized_pieces(sources[pending], 2 * (stop - start))
        squares = np.concatenate([table.smallest_squares(piece, slice(start, stop)) for piece in pieces])
        np.minimum(squares, best_squares[pending], out=squares)
        best_squares[pending] = squares

        # Going on is sure to settle only those whose best so far lies within the table's sight.
        within_sight = np.count_nonzero(squares <= table.squares_across[-1])
        tree_cost = target_count * TREE_TARGET_COST + within_sight * TREE_QUERY_COST
        is_paying = tree_cost >= pending.size * 2 * stop * ROW_PROBE_COST
        pending = pending.compress(squares > table.squares_across[stop])
        is_first_round = start == 0
        if not is_paying and not is_first_round:
            break
        start = stop
    return PartialSearch(distances_mm=np.sqrt(best_squares), pending=pending)
