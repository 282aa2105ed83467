"""The separate pieces of a reference that a prediction does not touch, at little cost and without rules."""

from dataclasses import dataclass

import numpy as np

from ...geometry.grid import Array
from ..comparison import Comparison
from ..components import LATER_ROWS, pieces_of_runs
from ..run_lengths import RunLengthMask
from .pieces import Pieces

_ROWS_AROUND = (*LATER_ROWS, *(-step for step in LATER_ROWS))


@dataclass(frozen=True, kw_only=True)
class MissedPieces:
    volumes_mm3: tuple[float, ...]  # the largest first
    voxel: tuple[int, ...]  # inside the largest, as indices of the compared arrays


def missed_pieces(comparison: Comparison) -> MissedPieces | None:
    """The 26-connected pieces that share no voxel with the prediction. None if there are none.

    Only the runs that the prediction leaves bare are joined up, and a good prediction leaves few.
    """
    if comparison.overlap == comparison.reference.voxel_count:
        return None
    reference = comparison.reference.runs
    prediction = comparison.prediction.runs
    is_bare = ~prediction.meets(reference.starts, reference.stops)
    bare = reference.only(is_bare)
    is_attached = _touches(bare, reference.only(~is_bare))
    if is_attached.all():
        return None
    groups = pieces_of_runs(bare)
    is_missed = ~np.isin(groups, groups[is_attached])
    if not is_missed.any():
        return None
    pieces = Pieces.of(bare.only(is_missed), groups[is_missed])
    return MissedPieces(
        volumes_mm3=tuple((pieces.voxel_counts * comparison.voxel_mm3).tolist()),
        voxel=tuple(pieces.inner_voxels(comparison.steps_mm)[0].tolist()),
    )


def _touches(runs: RunLengthMask, other: RunLengthMask) -> Array:
    """For each run, whether the other mask has a neighbour of one of its voxels in another row."""
    steps = np.array(_ROWS_AROUND)[:, None]
    by_row = other.meets(runs.starts - 1 + steps, runs.stops + 1 + steps)
    return np.logical_or.reduce(by_row)
