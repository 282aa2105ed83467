"""Turns the values that `score_arrays` is given into labels, on the host or on a GPU."""

import numpy as np

from ..base.errors import ChallengeEvalError, InputError
from ..base.findings import Code
from ..geometry.grid import Array
from ..metrics.devices import on_host
from .labels.survey import whole_numbers

_LABEL_LIMIT = 2**32


def as_labels(role: str, voxels: Array) -> Array:
    """The same values in an unsigned type. Boolean and unsigned arrays are not copied."""
    if voxels.dtype.kind not in "biuf":
        raise ChallengeEvalError(f"The {role} must hold numbers, not {voxels.dtype}.")
    if voxels.dtype.kind == "b":
        stored = voxels.view(np.uint8)
        # Any byte but 0 is true, and Pillow's 1-bit images have 255.
        return stored if stored.max() <= 1 else (stored != 0).view(np.uint8)
    if voxels.dtype.kind == "u":
        return voxels
    try:
        return _converted(role, voxels)
    except MemoryError:  # a network in training leaves little of a GPU's
        return _converted(role, on_host(voxels))


def soft_map_error(role: str, evidence: str) -> InputError:
    message = f"The {role} is a soft map, with {evidence}. Threshold it first, as in `{role} > 0.5`."
    return InputError(Code.SOFT_MAP, message)


def _converted(role: str, voxels: Array) -> Array:
    # Rounding takes several copies of the array, and most values need none.
    labels = _truncated(voxels)
    if labels is not None and (voxels.dtype.kind == "i" or (labels == voxels).all()):
        return labels
    whole = whole_numbers(voxels)
    if whole is None:
        raise soft_map_error(role, "fractional values or NaN")
    labels = _truncated(whole)
    if labels is None:
        raise ChallengeEvalError(f"The {role} has values below 0 or above 2^32, which cannot be labels.")
    return labels


def _truncated(voxels: Array) -> Array | None:
    """In the smallest unsigned type. None if any value is out of range, or NaN."""
    highest = float(voxels.max())
    if not (highest < _LABEL_LIMIT and float(voxels.min()) >= 0):
        return None
    return voxels.astype(np.min_scalar_type(int(highest)))
