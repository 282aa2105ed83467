"""The separate pieces of a reference that are wholly missed, which an overlap hardly shows."""

from collections.abc import Sequence

import numpy as np

from ..base.findings import Code, Finding
from ..geometry.grid import Grid
from ..metrics.comparison import Comparison
from ..metrics.lesions.missed_pieces import missed_pieces
from ..results.lesions import pieces_worst_first
from ..results.record import PiecesMissed, RegionResult
from ..results.wording import position_in_words, region_in_words, volume_in_words

_FEWEST_VOXELS = 10
_SMALL_LESION_MM3 = 14.0  # a ball 3 mm across, the smallest lesion that counts in multiple sclerosis
_MEASURABLE_LESION_MM3 = 524.0  # a ball 10 mm across, which RECIST calls measurable
_SLIVER_SHARE = 0.001  # of the region. A tumour's outline cuts such slivers off a kidney
_TELLING_SHARE = 0.01


def find_missed_pieces(comparison: Comparison, grid: Grid) -> PiecesMissed | None:
    """None if only specks are missed, or the whole region is. `grid` is that of the compared arrays."""
    pieces = missed_pieces(comparison) if comparison.overlap else None
    if pieces is None:
        return None
    smallest_mm3 = _smallest_piece_mm3(comparison)
    volumes_mm3 = [volume for volume in pieces.volumes_mm3 if volume >= smallest_mm3]
    if not volumes_mm3:
        return None
    return PiecesMissed(
        count=len(volumes_mm3),
        total_mm3=sum(volumes_mm3),
        lps_mm=tuple(np.round(grid.to_lps(pieces.voxel), 4).tolist()),
    )


def note_missed_pieces(regions: Sequence[RegionResult], file_name: str) -> list[Finding]:
    """One finding for each region that has some, the largest volume first."""
    findings = []
    for region, pieces in pieces_worst_first(regions):
        name = region_in_words(region)
        volume = volume_in_words(pieces.total_mm3)
        place = position_in_words(pieces.lps_mm)
        if pieces.count == 1:
            words = f"a separate piece of {name} is wholly missed: {volume} at {place}."
        else:
            words = (
                f"{pieces.count:,} separate pieces of {name} are wholly missed: {volume} in all, "
                f"the largest at {place}."
            )
        findings.append(Code.PIECE_MISSED.finding(f"{file_name}: {words}", region=region))
    return findings


def _smallest_piece_mm3(comparison: Comparison) -> float:
    """Anything smaller is a speck. Shares of the region keep that true of a mouse as of a liver."""
    region_mm3 = comparison.reference.voxel_count * comparison.voxel_mm3
    return max(
        _FEWEST_VOXELS * comparison.voxel_mm3,
        min(_SMALL_LESION_MM3, _TELLING_SHARE * region_mm3),
        min(_MEASURABLE_LESION_MM3, _SLIVER_SHARE * region_mm3),
    )
