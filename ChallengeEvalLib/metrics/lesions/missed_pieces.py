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

    A run is loose if the prediction meets neither it nor a run beside it. Only those are joined up, and a
    good prediction leaves few.
    """
    if comparison.overlap == comparison.reference.voxel_count:
        return None
    reference = comparison.reference.runs
    prediction = comparison.prediction.runs
    is_loose = ~prediction.meets(reference.starts, reference.stops)
    is_loose[is_loose] = ~_touches(reference.only(is_loose), reference.only(~is_loose))
    if not is_loose.any():
        return None
    loose = reference.only(is_loose)
    groups = pieces_of_runs(loose)
    is_missed = ~np.isin(groups, groups[_touches(loose, reference.only(~is_loose))])
    if not is_missed.any():
        return None
    pieces = Pieces.of(loose.only(is_missed), groups[is_missed])
    return MissedPieces(
        volumes_mm3=tuple((pieces.voxel_counts * comparison.voxel_mm3).tolist()),
        voxel=tuple(pieces.inner_voxels(comparison.steps_mm)[0].tolist()),
    )


def _touches(runs: RunLengthMask, other: RunLengthMask) -> Array:
    """For each run, whether the other mask has a neighbour of one of its voxels in another row."""
    is_touching = np.zeros(runs.starts.size, bool)
    for step in _ROWS_AROUND:
        [others] = (~is_touching).nonzero()
        is_touching[others] = other.meets(runs.starts[others] + (step - 1), runs.stops[others] + (step + 1))
    return is_touching
