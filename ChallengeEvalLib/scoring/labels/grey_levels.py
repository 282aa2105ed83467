"""Tells whether a file's whole numbers are grey levels or labels, by how they lie in that file alone."""

import numpy as np
import scipy

from ...geometry.grid import Array
from ...geometry.slabs import values_of_runs
from ...geometry.volume import foreground_box

_MOST_SAMPLED_VALUES = 31
_FEWEST_SCATTERED_VALUES = 3
_SOLID_SHARE = 0.3  # of voxels that are on no boundary
_LEAST_CONTACT_SHARE = 0.25  # even a rim of one voxel gives a half, and separate instances give none
# The votes of a small ensemble, scaled up, give a few even steps of which the highest is large: 85, 170, 255.
FEWEST_VOTE_VALUES = 3
LOWEST_VOTE_SCALE = 100
_SMALLEST_VOTE_STEP = 10
_MOST_VOTERS = 25


def lie_like_grey_levels(voxels: Array, values: Array) -> bool:
    """A label is solid or lies mostly in one piece, however small it is and however many there are.

    A grey level is scattered in many thin pieces, which border on other levels. Only `values` are judged.
    """
    runs = values_of_runs(voxels)
    if _contact_share(runs) < _LEAST_CONTACT_SHARE:
        return False
    present, run_counts = np.unique(runs, return_counts=True)
    recurring = present[(run_counts > 1) & np.isin(present, values)]  # a single run is one piece either way
    sample = recurring[:: 1 + recurring.size // _MOST_SAMPLED_VALUES]
    scattered_count = sum(_is_scattered(voxels == value) for value in sample)
    return scattered_count >= _FEWEST_SCATTERED_VALUES and 2 * scattered_count > sample.size


def are_scaled_votes(values: Array) -> bool:
    """Whether these ascending values are all even steps up to a large one, apart from rounding."""
    highest = float(values[-1])
    if values.size < FEWEST_VOTE_VALUES or values[0] < 0 or highest < LOWEST_VOTE_SCALE:
        return False
    most_voters = min(_MOST_VOTERS, int(highest // _SMALLEST_VOTE_STEP))
    for voters in range(values.size, most_voters + 1):
        step = highest / voters
        votes = np.rint(values / step)
        is_near_a_step = np.abs(values - votes * step) < 1
        if votes[0] > 0 and is_near_a_step.all():
            return True
    return False


def _contact_share(runs: Array) -> float:
    """Of all changes of value, the share that involves no background."""
    before = runs[:-1]
    after = runs[1:]
    is_change = before != after
    is_contact = is_change & (before != 0) & (after != 0)
    return int(np.count_nonzero(is_contact)) / max(int(np.count_nonzero(is_change)), 1)


def _is_scattered(mask: Array) -> bool:
    """Whether it is thin, and no piece has more than one voxel or half of it, as a paired organ has."""
    flat_axes = tuple(axis for axis in range(3) if mask.shape[axis] == 1)
    mask = mask[foreground_box(mask)].squeeze(flat_axes)
    pieces, _ = scipy.ndimage.label(mask)
    sizes = np.bincount(pieces[mask])
    if sizes.max() > 1 and 2 * sizes.max() >= sizes.sum():
        return False
    inner_count = np.count_nonzero(scipy.ndimage.binary_erosion(mask))
    return bool(inner_count < _SOLID_SHARE * sizes.sum())
