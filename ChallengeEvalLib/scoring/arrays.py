"""Scores two label arrays in memory."""

import functools
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..geometry.grid import Array
from ..metrics.added_path import DEFAULT_TOLERANCE_MM
from ..metrics.backend import check_backend_name
from ..metrics.catalogue import METRICS, check_metric_keys
from ..metrics.comparison import Comparison, compare
from ..metrics.frame import Frame
from ..metrics.lesions.rules import LesionRules
from ..metrics.values import Values, measured_values, status_of
from . import array_checks
from .array_axes import warn_if_one_hot
from .array_labels import as_labels, soft_map_error
from .labels.values import FULL_SCALE_VALUES, SOFT_VALUE_COUNT
from .score_table import ScoreTable
from .tensors import placed

_ALL_AXES = (0, 1, 2)
_IN_SLICE_AXES = (1, 2)
_BINARY_FOREGROUNDS = {1, *FULL_SCALE_VALUES}


def score_arrays(
    reference: object,
    prediction: object,
    spacing_mm: Sequence[float],
    metrics: Sequence[str] = ("dice", "hd95_mm", "assd_mm", "nsd"),
    *,
    labels: Sequence[int] | None = None,
    boundary: str = "volume",
    nsd_tolerance_mm: float = 1.0,
    added_path_tolerance_mm: float = DEFAULT_TOLERANCE_MM,
    lesions: LesionRules | Mapping[str, object] | None = None,
    penalty_mm: float | None = None,
    both_empty_is_perfect: bool = False,
    backend: str = "auto",
) -> dict[int, Values]:
    """The metrics of each label that occurs in two 2D or 3D arrays, or of each of `labels`.

    The arrays are anything with `__array__` or DLPack, without batch or channel axes. Under the `backend`
    "auto", they are measured on a GPU if one of them lies there; "cpu" and "cupy" copy them as needed.
    `spacing_mm` is in the arrays' axis order. For `boundary="in-slice"` and for `added_path_mm`, the first
    axis counts slices. A 3D array of one slice, along any axis, is scored as 2D.
    `nsd_tolerance_mm` is also the tolerance of `surface_dice`.
    A label that only one array has gets overlap 0, and as its distances `penalty_mm` or else the image's
    diagonal. One that neither has gets None, unless `both_empty_is_perfect`.
    `lesions` has the fields of `LesionRules`. Where stored values tell lesions apart, all of them
    form one region, which is label 1.
    """
    keys = [metrics] if isinstance(metrics, str) else list(metrics)
    check_metric_keys(keys)
    array_checks.refuse_images(reference, prediction)
    labels = array_checks.checked_labels(labels)
    array_checks.check_boundary(boundary)
    array_checks.check_distances(nsd_tolerance_mm, added_path_tolerance_mm, penalty_mm)
    lesion_rules = array_checks.checked_lesion_rules(lesions, labels)
    check_backend_name(backend)

    with placed(reference, prediction, backend) as given:
        spacing = array_checks.checked_spacing(spacing_mm, given.reference, given.prediction)
        reference_labels = as_labels("reference", given.reference)
        pair = _arranged_in_3d(reference_labels, as_labels("prediction", given.prediction), spacing, boundary)
        compare_arrays = functools.partial(
            compare,
            steps_mm=np.diag(pair.spacing_mm),
            boundary_axes=pair.boundary_axes,
            labels=labels,
            distances=any(METRICS[key].needs_distances for key in keys),
            backend=given.backend,
            frame=pair.frame,
        )
        if lesion_rules.needs_stored_values:
            comparisons = compare_arrays(_binarised(pair.reference), _binarised(pair.prediction))
        else:
            comparisons = _compare_labels(pair, labels, compare_arrays)
        warn_if_one_hot(reference_labels, comparisons)

        if penalty_mm is None:
            penalty_mm = pair.diagonal_mm
        scores: ScoreTable[int] = ScoreTable()
        for label, comparison in sorted(comparisons.items()):
            if labels is None or label in labels:
                comparison = comparison.with_tolerance(nsd_tolerance_mm, added_path_tolerance_mm)
                comparison = comparison.with_lesion_rules(lesion_rules, (pair.reference, pair.prediction))
                scores[label] = measured_values(
                    comparison,
                    status_of(comparison),
                    keys,
                    penalty_mm,
                    both_empty_is_perfect=both_empty_is_perfect,
                )
    for cause in {comparison.gpu_failure for comparison in comparisons.values()} - {""}:
        warnings.warn(f"The GPU failed ({cause:.200}), so the CPU measured the arrays.", stacklevel=2)
    return scores


def _compare_labels(
    pair: "_ArrayPair", labels: Sequence[int] | None, compare_arrays: Callable[..., dict[int, Comparison]]
) -> dict[int, Comparison]:
    # Comparing also tells which labels there are, which saves a pass over the voxels in the usual case.
    comparisons = compare_arrays(pair.reference, pair.prediction)
    present = _present_labels(comparisons)
    _refuse_soft_prediction(present)
    if _is_binary_at_two_scales(present):
        as_one = compare_arrays(_binarised(pair.reference), _binarised(pair.prediction), labels=None)
        # The foreground answers to 1, and to either array's own value if that is asked for.
        foregrounds = {1, *present.reference, *present.prediction}
        for label in foregrounds:
            comparisons.pop(label, None)
            if label in (labels or [1]):
                comparisons[label] = as_one[1]
    return comparisons


@dataclass(frozen=True, eq=False, kw_only=True)
class _ArrayPair:
    reference: Array
    prediction: Array
    spacing_mm: Array
    boundary_axes: tuple[int, ...]
    slice_axis: int

    @property
    def frame(self) -> Frame:
        return Frame(
            first=np.zeros(3, int),
            shape=self.reference.shape,
            steps_mm=np.diag(self.spacing_mm),
            slice_axis=self.slice_axis,
            is_2d=len(self.reference) == 1,
        )

    @property
    def diagonal_mm(self) -> float:
        """A single slice's lies within its plane."""
        lengths_mm = self.spacing_mm * self.reference.shape
        if len(self.reference) == 1:
            lengths_mm = lengths_mm[1:]
        return float(np.linalg.norm(lengths_mm))


def _arranged_in_3d(reference: Array, prediction: Array, spacing_mm: Array, boundary: str) -> _ArrayPair:
    """Views with three axes. A single slice's is the first, or else the fastest in memory is the last."""
    if reference.ndim == 2:
        reference = reference[np.newaxis]
        prediction = prediction[np.newaxis]
        spacing_mm = np.array([1.0, *spacing_mm])
    order = [0, 1, 2]
    boundary_axes: tuple[int, ...] = _ALL_AXES
    slice_axis = 0
    if 1 in reference.shape:
        order.sort(key=lambda axis: reference.shape[axis] > 1)
        boundary_axes = _IN_SLICE_AXES
    elif boundary == "in-slice":
        boundary_axes = _IN_SLICE_AXES
    elif reference.flags.f_contiguous:  # as nibabel's arrays are
        order.reverse()
        slice_axis = 2
    return _ArrayPair(
        reference=reference.transpose(order),
        prediction=prediction.transpose(order),
        spacing_mm=spacing_mm[order],
        boundary_axes=boundary_axes,
        slice_axis=slice_axis,
    )


@dataclass(frozen=True, kw_only=True)
class _PresentLabels:
    reference: set[int]
    prediction: set[int]


def _present_labels(comparisons: dict[int, Comparison]) -> _PresentLabels:
    present = _PresentLabels(reference=set(), prediction=set())
    for label, comparison in comparisons.items():
        if comparison.reference.voxel_count:
            present.reference.add(label)
        if comparison.prediction.voxel_count:
            present.prediction.add(label)
    return present


def _refuse_soft_prediction(present: _PresentLabels) -> None:
    """Probabilities that were saved as whole numbers look like a great many spurious labels."""
    unknown_count = len(present.prediction - present.reference)
    if unknown_count >= SOFT_VALUE_COUNT:
        raise soft_map_error("prediction", f"{unknown_count} values that the reference lacks")


def _is_binary_at_two_scales(present: _PresentLabels) -> bool:
    """Whether both are binary masks with different values for the foreground, such as 1 and 255."""
    if len(present.reference) != 1 or len(present.prediction) != 1:
        return False
    if present.reference == present.prediction:
        return False
    return (present.reference | present.prediction) <= _BINARY_FOREGROUNDS


def _binarised(labels: Array) -> Array:
    return (labels != 0).view(np.uint8)
