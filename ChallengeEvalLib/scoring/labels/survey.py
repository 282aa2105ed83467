"""Finds the whole numbers that an image holds."""

from dataclasses import dataclass

import numpy as np

from ...geometry.grid import Array
from ...geometry.slabs import slabs_of, values_of_runs

MOST_SURVEYED_VALUES = 2**16  # any more are grey levels, whatever follows
_WHOLE_NUMBER_TOLERANCE = 1e-3


@dataclass(frozen=True, kw_only=True)
class Survey:
    values: Array  # the distinct ones besides 0, in ascending order
    richest_slab: Array  # the few slices that have the most of them, as stored
    is_rounded: bool  # whether any was only nearly whole


def rounding_tolerance(label_step: float) -> float:
    """Scaled integers are exact only to half of their step. A step of 1 or more could hide any number."""
    return _WHOLE_NUMBER_TOLERANCE + (label_step / 2 if label_step < 1 else 0)


def whole_numbers(voxels: Array, tolerance: float = _WHOLE_NUMBER_TOLERANCE) -> Array | None:
    """The values rounded, if rounding changes next to nothing. Otherwise None."""
    if voxels.dtype.kind != "f":
        return voxels
    if not np.isfinite(voxels).all():
        return None
    whole = np.rint(voxels)
    largest_change = np.abs(voxels - whole).max()
    return whole if largest_change <= tolerance else None


def survey_values(voxels: Array, tolerance: float) -> Survey | None:
    """The whole values that occur, or None if there are others. Slabs keep noise from taking memory."""
    values = np.empty(0, voxels.dtype)
    richest_slab = voxels[:1]
    most_values = 0
    is_rounded = False
    for slab in slabs_of(voxels):
        run_values = values_of_runs(slab)
        whole = whole_numbers(run_values, tolerance)
        if whole is None:
            return None
        is_rounded = is_rounded or not np.array_equal(whole, run_values)
        new_values = np.unique(whole[whole != 0])
        if new_values.size > most_values:
            richest_slab = slab
            most_values = new_values.size
        values = np.union1d(values, new_values)
        if values.size > MOST_SURVEYED_VALUES:
            break
    return Survey(values=values, richest_slab=richest_slab, is_rounded=is_rounded)
