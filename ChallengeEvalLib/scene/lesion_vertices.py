"""Which lesion each vertex of a region's surface belongs to."""

from dataclasses import dataclass

import numpy as np

from ..geometry.grid import Array
from ..metrics.lesions.matched import Lesions
from ..metrics.run_lengths import keys_of
from ..scoring.measurement import MeasuredRegion
from .lesions import FAULTS

_FEWEST_VOXELS_TO_SMOOTH = 100  # smoothing would shrink a smaller lesion to a dot


@dataclass(frozen=True, eq=False, kw_only=True)
class LesionVertices:
    """Every array has an entry for each vertex."""

    numbers: Array
    is_fault: Array  # on a missed lesion of the reference, or a false one of the prediction
    is_tiny: Array

    @classmethod
    def of(cls, region: MeasuredRegion, role: str, voxels: Array) -> "LesionVertices":
        """`voxels` has the mask's voxel at each vertex, as (n, 3) indices of the compared arrays."""
        lesions = region.comparison.lesions
        pieces = lesions.reference if role == "reference" else lesions.prediction
        runs = pieces.runs.runs_holding(keys_of(voxels))
        piece_indices = pieces.numbers[runs]
        numbers = piece_indices + 1 if role == "reference" else _predicted_numbers(lesions)[piece_indices]
        is_fault = np.array([lesion.status in FAULTS for lesion in region.result.lesions])
        return cls(
            numbers=numbers.astype(np.int32),
            is_fault=is_fault[numbers - 1],
            is_tiny=pieces.voxel_counts[piece_indices] < _FEWEST_VOXELS_TO_SMOOTH,
        )


def numbers_on_surface(lesions: Lesions, number: int, role: str) -> list[int]:
    """The numbers that this lesion's vertices have. A match that is shared may go by another's."""
    if role == "reference" or number > lesions.reference.count:
        return [number]
    return _predicted_numbers(lesions)[lesions.match_of(number - 1)].tolist()


def _predicted_numbers(lesions: Lesions) -> Array:
    """For each predicted piece, its own number if it is false, or else that of its largest match."""
    numbers = np.zeros(lesions.prediction.count, int)
    numbers[lesions.false_lesions] = lesions.reference.count + 1 + np.arange(lesions.false_count)
    for index in np.flatnonzero(lesions.matched_voxels)[::-1].tolist():
        numbers[lesions.match_of(index)] = index + 1
    return numbers
