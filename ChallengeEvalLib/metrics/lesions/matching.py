"""Says which predicted lesions belong to which of the reference. The work follows the runs, not the pairs."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...geometry.grid import Array
from ..components import pieces_of_runs
from ..run_lengths import ROW_STEP, SLICE_STEP, RunLengthMask
from .pieces import Pieces

_STRETCHES_AT_ONCE = 2**14


@dataclass(frozen=True, eq=False, kw_only=True)
class Pairs:
    """Pairs of a reference lesion and a predicted one. Every array has an entry for each."""

    reference: Array
    prediction: Array
    shared_voxels: Array


def overlapping(reference: Pieces, prediction: Pieces) -> Pairs:
    own, other = prediction.runs.pairs_meeting(reference.runs.starts, reference.runs.stops)
    starts = np.maximum(reference.runs.starts[own], prediction.runs.starts[other])
    stops = np.minimum(reference.runs.stops[own], prediction.runs.stops[other])
    codes = reference.numbers[own] * prediction.count + prediction.numbers[other]
    return _summed(codes, stops - starts, prediction.count)


def within_zones(reference: Pieces, prediction: Pieces, steps: int) -> Pairs:
    """The pairs in which the predicted lesion has a voxel in the dilated reference lesion."""
    overlaps = overlapping(reference, prediction)
    # The two largest lesions have most of the runs, and mostly overlap. Every other pair has a smaller one.
    largest_overlap = np.any((overlaps.reference == 0) & (overlaps.prediction == 0))
    first_searched = 1 if largest_overlap else 0
    near_codes = [np.empty(0, int)]
    for own, other in _pairs_within(reference, first_searched, prediction, steps):
        near_codes.append(np.unique(own * prediction.count + other))
    if largest_overlap:
        for other, own in _pairs_within(prediction, 1, reference, steps):
            near_codes.append(np.unique(own * prediction.count + other))
    near = np.concatenate(near_codes)
    codes = np.concatenate([near, overlaps.reference * prediction.count + overlaps.prediction])
    shared_voxels = np.concatenate([np.zeros_like(near), overlaps.shared_voxels])
    return _summed(codes, shared_voxels, prediction.count)


def one_to_one(reference: Pieces, prediction: Pieces, iou_threshold: float) -> Pairs:
    """Takes pairs by falling IoU, if both are still free. Of equal pairs, that of larger lesions is first."""
    pairs = overlapping(reference, prediction)
    totals = reference.voxel_counts[pairs.reference] + prediction.voxel_counts[pairs.prediction]
    ious = pairs.shared_voxels / (totals - pairs.shared_voxels)
    by_falling_iou = np.argsort(-ious, kind="stable")
    is_reference_taken = np.zeros(reference.count, bool)
    is_prediction_taken = np.zeros(prediction.count, bool)
    is_accepted = np.zeros(ious.size, bool)
    for pair in by_falling_iou[: np.count_nonzero(ious >= iou_threshold)]:
        own, other = pairs.reference[pair], pairs.prediction[pair]
        if not is_reference_taken[own] and not is_prediction_taken[other]:
            is_accepted[pair] = is_reference_taken[own] = is_prediction_taken[other] = True
    return Pairs(
        reference=pairs.reference[is_accepted],
        prediction=pairs.prediction[is_accepted],
        shared_voxels=pairs.shared_voxels[is_accepted],
    )


def joined_by_zone(components: Pieces, steps: int) -> Pieces:
    """Makes one piece of components whose dilations touch.

    The image's edge needs no care: dilations that touch beyond it also touch within it.
    """
    if components.count < 2:
        return components
    zones = components.runs
    for _ in range(steps):
        starts = [zones.starts + (shift - widening) for shift, widening in _dilation_rows(1)]
        stops = [zones.stops + (shift + widening) for shift, widening in _dilation_rows(1)]
        zones = RunLengthMask.union(np.concatenate(starts), np.concatenate(stops))
    zone_numbers = pieces_of_runs(zones)[zones.runs_holding(components.runs.starts)]
    return Pieces.of(components.runs, zone_numbers)


def _pairs_within(own: Pieces, first: int, other: Pieces, steps: int) -> Iterator[tuple[Array, Array]]:
    """For the pieces from `first` on, their numbers and those of the other mask's pieces within the steps."""
    is_searched = own.numbers >= first
    runs = own.runs.only(is_searched)
    numbers = own.numbers[is_searched]
    if not numbers.size:
        return
    rows = np.array(_dilation_rows(steps))
    rows_at_once = max(1, _STRETCHES_AT_ONCE // numbers.size)
    for first_row in range(0, len(rows), rows_at_once):
        shifts, widenings = rows[first_row : first_row + rows_at_once].T
        starts = np.add.outer(shifts - widenings, runs.starts)
        stops = np.add.outer(shifts + widenings, runs.stops)
        stretches, met_runs = other.runs.pairs_meeting(starts.ravel(), stops.ravel())
        yield numbers[stretches % numbers.size], other.numbers[met_runs]


def _dilation_rows(steps: int) -> list[tuple[int, int]]:
    """For each row that a dilated run reaches: what it adds to a key, and how far the run widens there.

    A step goes one voxel along at most two axes.
    """
    rows = []
    for slices_away, rows_away in itertools.product(range(-steps, steps + 1), repeat=2):
        moves_left = 2 * steps - abs(slices_away) - abs(rows_away)
        rows.append((slices_away * SLICE_STEP + rows_away * ROW_STEP, min(steps, moves_left)))
    return rows


def _summed(codes: Array, shared_voxels: Array, predicted_count: int) -> Pairs:
    """One entry for each code, which is a reference number times `predicted_count` plus a predicted one."""
    distinct, which = np.unique(codes, return_inverse=True)
    reference, prediction = np.divmod(distinct, predicted_count)
    return Pairs(reference=reference, prediction=prediction, shared_voxels=np.bincount(which, shared_voxels))
