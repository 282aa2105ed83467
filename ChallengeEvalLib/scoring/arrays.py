"""Scores two label arrays in memory."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..base import limits
from ..base.errors import ChallengeEvalError, InputError
from ..base.findings import Code
from ..geometry.grid import Array
from ..metrics.backend import choose_backend
from ..metrics.catalogue import METRICS, check_metric_keys
from ..metrics.comparison import compare
from ..metrics.values import Values, measured_values, status_of
from .labels.values import FULL_SCALE_VALUES, SOFT_VALUE_COUNT, whole_numbers


def score_arrays(
    reference: ArrayLike,
    prediction: ArrayLike,
    spacing_mm: Sequence[float],
    metrics: Sequence[str] = ("dice", "hd95_mm", "assd_mm", "nsd"),
    *,
    labels: Sequence[int] | None = None,
    boundary: str = "volume",
    nsd_tolerance_mm: float = 1.0,
    backend: str = "cpu",
) -> dict[int, Values]:
    """The metrics of each label that occurs in two 2D or 3D arrays, or of each of `labels`.

    `spacing_mm` is in the arrays' axis order. With `boundary="in-slice"`, the first axis counts slices.
    A label on one side only gets overlap 0 and the image's diagonal as its distances; one on neither
    side gets None. `backend` is "cpu" or "cupy".
    """
    keys = [metrics] if isinstance(metrics, str) else list(metrics)
    check_metric_keys(keys)
    reference, prediction = np.asarray(reference), np.asarray(prediction)
    spacing = _checked_spacing(reference, prediction, spacing_mm)
    if boundary not in ("volume", "in-slice"):
        raise ChallengeEvalError(f"boundary must be 'volume' or 'in-slice', not {boundary!r}.")
    if not nsd_tolerance_mm >= 0:
        raise ChallengeEvalError(f"nsd_tolerance_mm must be 0 or more, not {nsd_tolerance_mm}.")
    if labels is not None and not all(label > 0 for label in labels):
        raise ChallengeEvalError("labels must be above 0, which is the background.")
    diagonal_mm = float(np.linalg.norm(spacing * reference.shape))
    axes = (0, 1, 2) if boundary == "volume" and reference.ndim == 3 else (1, 2)
    if reference.ndim == 2:
        reference, prediction, spacing = reference[None], prediction[None], np.array([1.0, *spacing])
    elif len(axes) == 3 and reference.flags.f_contiguous:
        # nibabel's arrays lie in memory this way round.
        reference, prediction, spacing = reference.T, prediction.T, spacing[::-1]
    distances = any(METRICS[key].needs_distances for key in keys)
    arrays = [_labels("reference", reference), _labels("prediction", prediction)]
    how = np.diag(spacing), axes, labels, distances, choose_backend(backend, reference.size)
    comparisons = compare(arrays[0], arrays[1], *how)
    in_reference = {label for label, found in comparisons.items() if found.reference.boundary.positions.size}
    in_prediction = {
        label for label, found in comparisons.items() if found.prediction.boundary.positions.size
    }
    if len(in_prediction - in_reference) >= SOFT_VALUE_COUNT:
        raise _soft_map("prediction", f"{len(in_prediction - in_reference)} values that the reference lacks")
    if _is_binary_at_two_scales(in_reference, in_prediction):
        arrays = [(voxels != 0).view(np.uint8) for voxels in arrays]
        comparisons = compare(arrays[0], arrays[1], *how)
    return {
        int(label): measured_values(
            found.with_tolerance(nsd_tolerance_mm), status_of(found), keys, diagonal_mm
        )
        for label, found in comparisons.items()
        if labels is None or label in labels
    }


def _labels(side: str, voxels: Array) -> Array:
    if voxels.dtype.kind not in "biuf":
        raise ChallengeEvalError(f"The {side} must hold numbers, not {voxels.dtype}.")
    if voxels.dtype.kind == "b":
        return voxels.view(np.uint8)
    whole = whole_numbers(voxels)
    if whole is None:
        raise _soft_map(side, "fractional values or NaN")
    if whole.dtype.kind == "u":
        return whole
    if whole.min() < 0 or whole.max() >= 2**32:
        raise ChallengeEvalError(f"The {side} has values below 0 or above 2^32, which cannot be labels.")
    return whole.astype(np.min_scalar_type(int(whole.max())))


def _soft_map(side: str, evidence: str) -> InputError:
    message = f"The {side} is a soft map, with {evidence}. Threshold it first, as in `{side} > 0.5`."
    return InputError(Code.SOFT_MAP, message)


def _is_binary_at_two_scales(in_reference: set[int], in_prediction: set[int]) -> bool:
    both = in_reference | in_prediction
    return len(in_reference) == len(in_prediction) == 1 < len(both) and both <= {1, *FULL_SCALE_VALUES}


def _checked_spacing(reference: Array, prediction: Array, spacing_mm: Sequence[float]) -> Array:
    if reference.shape != prediction.shape or reference.ndim not in (2, 3) or reference.size == 0:
        raise ChallengeEvalError(
            f"The arrays must be 2D or 3D and of one shape, but the reference is {reference.shape} "
            f"and the prediction {prediction.shape}."
        )
    spacing = np.asarray(spacing_mm)
    low, high = limits.SPACING_RANGE_MM
    is_numbers = spacing.shape == (reference.ndim,) and spacing.dtype.kind in "iuf"
    if not (is_numbers and ((low <= spacing) & (spacing <= high)).all()):
        raise ChallengeEvalError(
            f"spacing_mm must be {reference.ndim} positive numbers in axis order, not {spacing_mm}."
        )
    return spacing.astype(float)
