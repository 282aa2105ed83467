"""Tells masks and label maps from soft maps, and turns each into segments."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...base import limits
from ...base.findings import Code
from ...geometry.grid import Array, Grid
from ...geometry.segmentation import Segment, Segmentation
from ...geometry.slabs import slabs_of
from ...geometry.stored import StoredImage
from ...geometry.volume import Volume
from ...metrics.lesions.matched import MAX_LESIONS
from .grey_levels import LOWEST_VOTE_SCALE, are_scaled_votes, lie_like_grey_levels
from .survey import MOST_SURVEYED_VALUES, Survey, rounding_tolerance, survey_values

SOFT_VALUE_COUNT = 24  # a whole spine has 23 discs
FULL_SCALE_VALUES = (255, 65535)
_MAX_LABEL = 2**24
_NAN = "NaN"
_FRACTIONS = "fractional values"


@dataclass(frozen=True)
class Expectation:
    """What the rules say of a file's values. It is the same for every mask of a run."""

    threshold: float | None = None
    known_labels: Collection[int] = ()  # values that are no sign of a soft map
    negative_labels: Mapping[int, int] = field(default_factory=dict)  # what each negative value stands for
    one_structure: bool = False  # whether all labels would be united
    most_labels: int = limits.MAX_LABELS


def interpret(stored: StoredImage, expected: Expectation) -> Segmentation:
    """Reads an image's values as labels, and keeps its grid and axis order.

    Raises InputError, with the findings so far, if they are no labels: a soft map needs a threshold.
    """
    segmentation = Segmentation(
        name=stored.name,
        extent=stored.extent,
        layers=(),
        segments=(),
        legend=stored.legend,
        is_2d=stored.is_2d,
        is_collection=stored.is_collection,
        findings=stored.findings,
    )
    if len(stored.layers) > 1 and not stored.legend:
        raise segmentation.refusal(
            Code.FORMAT_UNSUPPORTED,
            f"it holds {len(stored.layers)} volumes or channels, and a segmentation has one. "
            "Save a single label map (the argmax, if they are class probabilities).",
        )
    for layer in stored.layers:
        segmentation = _add_layer(segmentation, layer, stored, expected)
    if stored.is_2d:
        words = "it is a 2D image, so its boundaries are found within its plane."
        return segmentation.noting(Code.TWO_DIMENSIONAL, words)
    return segmentation


def _add_layer(
    segmentation: Segmentation, layer: Volume, stored: StoredImage, expected: Expectation
) -> Segmentation:
    """Adds the next stored layer, as labels or as a thresholded soft map."""
    threshold = expected.threshold
    tolerance = rounding_tolerance(stored.label_step)
    foreground = layer.cropped()
    survey = survey_values(foreground.voxels, tolerance)
    if survey is None:
        evidence = _NAN if np.isnan(foreground.voxels.min()) else _FRACTIONS
        return _add_soft_map(segmentation, layer, stored.cropped_from, evidence, threshold)
    values = survey.values
    if survey.is_rounded:
        # Probabilities that are all near 0 look like rounding errors, unless the threshold lies among them.
        may_be_probabilities = threshold is not None and (values == 1).all()
        if may_be_probabilities and _rounding_crosses(foreground.voxels, np.float64(threshold)):
            return _add_soft_map(segmentation, layer, stored.cropped_from, _FRACTIONS, threshold)
        words = f"values within {tolerance:.2g} of a label were rounded."
        segmentation = segmentation.noting(Code.VALUES_ROUNDED, words)
    named = [segment.value for segment in _legend_of_next_layer(segmentation)]
    if _looks_soft(survey, named, expected):
        evidence = f"{values.size} values from {values[0]:g} to {values[-1]:g}"
        return _add_soft_map(segmentation, layer, stored.cropped_from, evidence, threshold)
    _check_range(segmentation, values, expected.most_labels)
    if values.size and values[0] < 0:
        return _add_negative_labels(segmentation, foreground, values, expected.negative_labels)
    return _add_labels(segmentation, foreground, values, must_copy=stored.cropped_from is None)


def _rounding_crosses(voxels: Array, limit: np.float64) -> bool:
    return any(((slab > limit) != (np.rint(slab) > limit)).any() for slab in slabs_of(voxels))


def _looks_soft(survey: Survey, named: list[int], expected: Expectation) -> bool:
    """Whether whole numbers are grey levels. Those that the file or the rules name are labels."""
    if survey.values.size > MOST_SURVEYED_VALUES:
        return True
    unknown = survey.values[~np.isin(survey.values, [*named, *expected.known_labels])]
    # A few large values are common as labels. But were they votes, uniting them would go unnoticed.
    may_be_votes = expected.one_structure and unknown.size > 0 and unknown[-1] >= LOWEST_VOTE_SCALE
    if may_be_votes and are_scaled_votes(unknown):
        return True
    if may_be_votes or unknown.size >= SOFT_VALUE_COUNT:
        return lie_like_grey_levels(_rounded(survey.richest_slab), unknown)
    return False


def _add_negative_labels(
    segmentation: Segmentation, foreground: Volume, values: Array, targets: Mapping[int, int]
) -> Segmentation:
    """A -1 may be 255 in a signed byte, or mark what nobody has annotated, so only the user can tell."""
    labels = []
    changes = []
    for value in map(int, values):
        if value < 0 and value not in targets:
            raise segmentation.refusal(
                Code.LABELS_AMBIGUOUS,
                f"it holds the negative value {value}, which is no label. If that is background, give "
                f"--label-map={value}=0. If it is a structure, as 255 in a signed byte is, give its label, "
                f"as in --label-map={value}=1.",
            )
        if value < 0:
            changes.append(f"{value} to {targets[value]}")
        labels.append(targets.get(value, value))
    table = np.array([0, *labels], np.min_scalar_type(max(labels)))
    relabelled = np.empty_like(foreground.voxels, table.dtype)
    for slab, new_slab in zip(slabs_of(foreground.voxels), slabs_of(relabelled), strict=True):
        whole = _rounded(slab)
        new_slab[...] = table[(1 + np.searchsorted(values, whole)) * (whole != 0)]
    segmentation = segmentation.noting(Code.LABELS_MAPPED, f"mapped {', '.join(changes)}.")
    layer = Volume(relabelled, foreground.grid).cropped()
    return _with_layer(segmentation, layer, set(labels) - {0})


def _add_labels(
    segmentation: Segmentation, foreground: Volume, values: Array, must_copy: bool
) -> Segmentation:
    """`values` are the distinct ones besides 0, in ascending order.

    `must_copy` is for a view, which would keep the whole image in memory, or change with its owner's array.
    """
    voxels = foreground.voxels
    labels = set(map(int, values))
    if values.size == 1 and values[0] > _MAX_LABEL:
        segmentation = segmentation.noting(Code.BINARY_VALUE, f"its one value, {values[0]:g}, is read as 1.")
        voxels = _rounded(voxels) != 0
        labels = {1}
    smallest_type = np.min_scalar_type(max(labels, default=0))
    layer = Volume(_as_type(voxels, smallest_type, must_copy), foreground.grid)
    if foreground.voxels.dtype.kind == "f":  # rounding may have emptied its edges
        layer = layer.cropped()
    return _with_layer(segmentation, layer, labels)


def _check_range(segmentation: Segmentation, values: Array, most_labels: int) -> None:
    if values.size > most_labels:
        advice = "Check that it is the right input, or split it."
        if values.size <= MAX_LESIONS:
            advice += " If each label is a lesion, give --protocol lesions."
        raise segmentation.refusal(
            Code.LIMIT_EXCEEDED, f"{values.size:,} labels is past the limit of {most_labels:,}. {advice}"
        )
    if values.size > 1 and values[-1] > _MAX_LABEL:
        raise segmentation.refusal(
            Code.LABELS_AMBIGUOUS,
            f"its values run from {values[0]:g} to {values[-1]:g}. Save it with 0 as the "
            f"background and labels from 1 to {_MAX_LABEL:,}.",
        )


def _add_soft_map(
    segmentation: Segmentation,
    layer: Volume,
    cropped_from: Grid | None,
    evidence: str,
    threshold: float | None,
) -> Segmentation:
    """Adds the values above the threshold as label 1. `evidence` says what shows it to be a soft map."""
    if threshold is None:
        if_labels = "name each in --region or --label-map"
        if evidence in (_NAN, _FRACTIONS):
            if_labels = "save them as whole numbers, and resample them only by nearest neighbour"
        raise segmentation.refusal(
            Code.SOFT_MAP,
            f"it holds {evidence}, so it is a soft map or an image and not a mask. Give --threshold "
            f"(0.5 for probabilities, 127 for 0 to 255); if they are labels, {if_labels}.",
        )
    words = f"a soft map ({evidence}); values above {threshold:g} are foreground."
    segmentation = segmentation.noting(Code.THRESHOLDED, words)
    if evidence == _NAN:
        segmentation = segmentation.noting(
            Code.NAN_AS_BACKGROUND, "voxels that hold NaN count as background."
        )
    highest = np.fmax.reduce(layer.voxels, axis=None)
    if cropped_from and cropped_from.shape != layer.grid.shape:  # the zeros that were left out count too
        highest = np.fmax(highest, 0)
        if threshold < 0:
            layer = Volume(layer.placed_on(cropped_from), cropped_from)
    is_above = layer.voxels > np.float64(threshold)
    mask = Volume(is_above.view(np.uint8), layer.grid).cropped()
    mask = Volume(mask.voxels.copy(), mask.grid)  # a view would keep the whole image in memory
    if mask.voxels.any():
        return _with_layer(segmentation, mask, {1})
    words = f"nothing is above the threshold of {threshold:g}; its highest value is {highest:g}."
    segmentation = segmentation.noting(Code.THRESHOLD_EMPTIED, words)
    return _with_layer(segmentation, mask, set())


def _with_layer(segmentation: Segmentation, layer: Volume, labels: set[int]) -> Segmentation:
    """Appends a layer and its segments: those that the legend names, then the other labels in order."""
    index = len(segmentation.layers)
    segments = list(segmentation.segments)
    unnamed = set(labels)
    for segment in _legend_of_next_layer(segmentation):
        if segment.value in labels:
            segments.append(segment)
            unnamed.discard(segment.value)
    for label in sorted(unnamed):
        segments.append(Segment(layer=index, value=label))
    return replace(segmentation, layers=(*segmentation.layers, layer), segments=tuple(segments))


def _legend_of_next_layer(segmentation: Segmentation) -> list[Segment]:
    index = len(segmentation.layers)
    return [segment for segment in segmentation.legend if segment.layer == index]


def _as_type(voxels: Array, dtype: np.dtype[Any], must_copy: bool) -> Array:
    """Floats are rounded on the way, so that no second array of them is made."""
    if voxels.dtype.kind != "f":
        return voxels.astype(dtype, copy=must_copy)
    return np.rint(voxels, out=np.empty_like(voxels, dtype), casting="unsafe")


def _rounded(voxels: Array) -> Array:
    return np.rint(voxels) if voxels.dtype.kind == "f" else voxels
