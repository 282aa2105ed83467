"""Finds the one place in a region that a reviewer should look at first."""

import math

import numpy as np

from ..geometry.grid import Array, Grid
from ..geometry.orientation import PATIENT_SIDES
from ..metrics.boundaries import Boundary
from ..metrics.comparison import Comparison
from ..metrics.measured_mask import MeasuredMask
from ..metrics.surfaces.elements import Surface
from ..metrics.values import Status
from ..results.record import WorstError
from .regions.split import LabelPair

_EQUAL_WITHIN = 1e-6  # as a share of a length, so that rounding breaks no tie


def find_worst_error(
    comparison: Comparison, status: Status, label_pair: LabelPair, label: int, is_area_weighted: bool
) -> WorstError | None:
    """`label` is the region's in the compared arrays. A region that neither mask has has no error."""
    if status == "absent":
        return None
    if status == "missed":
        return _central_voxel(comparison.reference, label_pair.grid)
    if status == "spurious":
        return _central_voxel(comparison.prediction, label_pair.grid)
    if is_area_weighted:
        return _furthest_element(comparison, label_pair, label)
    return _furthest_voxel(comparison, label_pair, label)


def _furthest_element(comparison: Comparison, label_pair: LabelPair, label: int) -> WorstError:
    """The surface element furthest from the other surface. In a tie it is the prediction's."""
    surfaces = comparison.surfaces
    predictions_mm = surfaces.prediction.distances_mm.max()
    is_predictions = predictions_mm >= surfaces.reference.distances_mm.max() * (1 - _EQUAL_WITHIN)
    own = surfaces.prediction if is_predictions else surfaces.reference
    other = surfaces.reference if is_predictions else surfaces.prediction
    ties = np.flatnonzero(own.distances_mm >= own.distances_mm.max() * (1 - _EQUAL_WITHIN))
    furthest = ties[ties.size // 2]
    corner = own.centre(furthest)
    signed_mm = float(surfaces.signed_mm(own, furthest))
    own_labels = label_pair.prediction if is_predictions else label_pair.reference
    lps_mm = _position(label_pair.grid, _voxel_at_corner(corner, own_labels, label))
    if signed_mm == 0:
        return WorstError(lps_mm=lps_mm, signed_mm=0.0)

    shortest = _offsets_to_nearest(np.floor(corner).astype(int), other, abs(signed_mm), comparison.steps_mm)
    offset = _likeliest(shortest, comparison, is_predictions)
    is_inside_other = is_predictions != (signed_mm > 0)
    outwards = offset if is_inside_other else -offset
    return WorstError(lps_mm=lps_mm, signed_mm=signed_mm, side=_side_pointed_to(outwards, label_pair.grid))


def _voxel_at_corner(corner: Array, labels: Array, label: int) -> Array:
    """One with that label among those that meet there."""
    first = np.maximum(np.floor(corner), 0).astype(int)
    after = np.ceil(corner).astype(int) + 1
    block = labels[tuple(map(slice, first, after))]
    return first + np.argwhere(block == label)[0]


def _central_voxel(mask: MeasuredMask, grid: Grid) -> WorstError:
    """The boundary voxel nearest to the centroid, which itself may lie outside the mask."""
    offsets_mm = (mask.boundary.indices - mask.centroid) * grid.spacing_mm
    nearest = np.linalg.norm(offsets_mm, axis=1).argmin()
    return WorstError(lps_mm=_position(grid, mask.boundary.indices[nearest]), signed_mm=None)


def _furthest_voxel(comparison: Comparison, label_pair: LabelPair, label: int) -> WorstError:
    """The boundary voxel furthest from the other boundary. In a tie it is the prediction's."""
    grid = label_pair.grid
    predicted = comparison.prediction.boundary
    true = comparison.reference.boundary
    predictions_mm = float(predicted.distances_mm.max())
    size_mm = max(predictions_mm, float(true.distances_mm.max()))
    if size_mm == 0:
        return WorstError(lps_mm=_position(grid, predicted.index(0)), signed_mm=0.0)
    is_predictions = predictions_mm >= size_mm * (1 - _EQUAL_WITHIN)
    own, other = (predicted, true) if is_predictions else (true, predicted)
    other_labels = label_pair.reference if is_predictions else label_pair.prediction

    furthest = _one_of_the_furthest(own, size_mm)
    index = own.index(furthest)
    is_inside_other = bool(own.inside_other[furthest])
    is_too_large = is_predictions != is_inside_other
    offsets = _offsets_to_nearest(index, other, size_mm, comparison.steps_mm)
    offset = _likeliest(offsets, comparison, is_predictions)

    # In-slice boundaries leave a mask's top and bottom open. Where one of those lies in between, the error
    # runs across the slices, although its distance is measured to the rim.
    in_nearests_slice = other_labels[index[0] + offset[0], index[1], index[2]]
    if (in_nearests_slice == label) != is_inside_other:
        offset = np.array([offset[0], 0, 0])

    outwards = offset if is_inside_other else -offset  # from the inner boundary to the outer one
    return WorstError(
        lps_mm=_position(grid, index),
        signed_mm=size_mm if is_too_large else -size_mm,
        side=_side_pointed_to(outwards, grid),
    )


def _one_of_the_furthest(boundary: Boundary, size_mm: float) -> int:
    """A middle one of the voxels at that distance. Those outside the other mask go first, being plainer."""
    furthest = np.flatnonzero(boundary.distances_mm >= size_mm * (1 - _EQUAL_WITHIN))
    outside = furthest[~boundary.inside_other[furthest]]
    candidates = outside if outside.size else furthest
    return int(candidates[candidates.size // 2])


def _offsets_to_nearest(
    index: Array, boundary: Boundary | Surface, distance_mm: float, steps_mm: Array
) -> Array:
    """The (n, 3) offsets from a voxel to the boundary's nearest ones, which lie at that distance."""
    slices_per_mm = np.linalg.norm(np.linalg.inv(steps_mm)[0])
    reach = math.ceil(distance_mm * slices_per_mm)
    own_slice = index[0] - boundary.box.start[0]
    slice_range = np.array([own_slice - reach, own_slice + reach + 1])
    first, after = np.searchsorted(boundary.positions, slice_range * boundary.box.strides[0])
    offsets = boundary.box.indices(boundary.positions[first:after]) - index
    lengths_mm = np.linalg.norm(steps_mm @ offsets.T, axis=0)
    return offsets[lengths_mm <= lengths_mm.min() * (1 + _EQUAL_WITHIN)]


def _likeliest(offsets: Array, comparison: Comparison, is_from_prediction: bool) -> Array:
    """Of equally long offsets, the one that goes most nearly the way from the one centroid to the other."""
    if len(offsets) == 1:
        return offsets[0]
    to_other = comparison.prediction.centroid - comparison.reference.centroid
    if is_from_prediction:
        to_other = -to_other
    steps_mm = comparison.steps_mm
    agreement = (offsets @ steps_mm.T) @ (steps_mm @ to_other)
    return offsets[agreement.argmax()]


def _side_pointed_to(offset: Array, grid: Grid) -> str:
    """The patient's side, such as "anterior", for an offset of indices."""
    vector_lps = grid.direction @ (offset * grid.spacing_mm)
    vector = vector_lps[::-1]  # towards superior, posterior and left, as PATIENT_SIDES has them
    lengths = np.abs(vector)
    is_longest = lengths >= lengths.max() * (1 - _EQUAL_WITHIN)
    axis = int(is_longest.argmax())
    low_side, high_side = PATIENT_SIDES[axis]
    return high_side if vector[axis] > 0 else low_side


def _position(grid: Grid, index: Array) -> tuple[float, ...]:
    return tuple(np.round(grid.to_lps(index), 4).tolist())
