"""Finds the one place in a region that a reviewer should look at first."""

import numpy as np

from ..geometry.grid import Array, Grid
from ..geometry.orientation import PATIENT_SIDES
from ..metrics.comparison import Comparison
from ..metrics.measured_mask import MeasuredMask
from ..metrics.values import Status
from ..results.record import WorstError


def find_worst_error(comparison: Comparison, status: Status, grid: Grid) -> WorstError | None:
    """`grid` is that of the compared arrays. A region that neither mask has has no error."""
    if status == "absent":
        return None
    if status == "missed":
        return _central_voxel(comparison.reference, grid)
    if status == "spurious":
        return _central_voxel(comparison.prediction, grid)
    return _furthest_voxel(comparison, grid)


def _central_voxel(mask: MeasuredMask, grid: Grid) -> WorstError:
    """The boundary voxel nearest to the centroid, which itself may lie outside the mask."""
    offsets_mm = (mask.boundary.indices - mask.centroid) * grid.spacing_mm
    nearest = np.linalg.norm(offsets_mm, axis=1).argmin()
    return WorstError(lps_mm=_position(grid, mask.boundary.indices[nearest]), signed_mm=None)


def _furthest_voxel(comparison: Comparison, grid: Grid) -> WorstError:
    """The boundary voxel furthest from the other boundary. In a tie it is the prediction's."""
    boundary = comparison.prediction.boundary
    if comparison.reference.boundary.distances_mm.max() > boundary.distances_mm.max():
        boundary = comparison.reference.boundary
    furthest = int(boundary.distances_mm.argmax())
    index = boundary.index(furthest)
    outwards_mm = (index - comparison.reference.centroid) * grid.spacing_mm
    return WorstError(
        lps_mm=_position(grid, index),
        signed_mm=float(comparison.signed_mm(boundary)[furthest]),
        side=_side_pointed_to(outwards_mm),
    )


def _side_pointed_to(vector: Array) -> str:
    """The patient's side, such as "anterior", for a vector in the standard axis order."""
    axis = int(np.abs(vector).argmax())
    low_side, high_side = PATIENT_SIDES[axis]
    return high_side if vector[axis] > 0 else low_side


def _position(grid: Grid, index: Array) -> tuple[float, ...]:
    return tuple(np.round(grid.to_lps(index), 4).tolist())
