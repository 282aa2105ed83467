"""Tells masks and label maps from soft maps, and turns each into segments."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ...base import limits
from ...base.errors import InputError
from ...base.findings import Code, Finding
from ...geometry.grid import Array
from ...geometry.segmentation import Segment, Segmentation
from ...geometry.stored import StoredImage
from ...geometry.volume import Volume

SOFT_VALUE_COUNT = 24  # a whole spine has 23 discs
FULL_SCALE_VALUES = (255, 65535)
_WHOLE_NUMBER_TOLERANCE = 1e-3
_MAX_LABEL = 2**24


@dataclass(frozen=True)
class Expectation:
    """What the task leads one to expect of a file's values."""

    threshold: float | None = None
    known_labels: Collection[int] | None = None  # None for a reference, which has nothing to go by
    one_structure: bool = False


def interpret(stored: StoredImage, expected: Expectation) -> Segmentation:
    """Reads an image's values as labels. Raises InputError for a soft map without a threshold."""
    findings = list(stored.findings)
    if len(stored.layers) > 1 and not stored.legend:
        raise InputError(
            Code.FORMAT_UNSUPPORTED,
            f"{stored.name}: it holds {len(stored.layers)} volumes or channels, and a segmentation has one. "
            "Save a single label map (the argmax, if they are class probabilities).",
        )
    layers, segments = [], []
    for index, layer in enumerate(stored.layers):
        legend = [segment for segment in stored.legend if segment.layer == index]
        labels, values = _read_layer(stored.name, layer, {s.value for s in legend}, expected, findings)
        layers.append(labels)
        segments += [segment for segment in legend if segment.value in values]
        segments += [Segment(index, value) for value in sorted(values - {s.value for s in legend})]
    if stored.is_2d:
        message = f"{stored.name}: it is a 2D image, so its boundaries are found within its plane."
        findings.append(Code.TWO_DIMENSIONAL.finding(message))
    return Segmentation(
        name=stored.name,
        extent=stored.extent,
        layers=tuple(layers),
        segments=tuple(segments),
        legend=stored.legend,
        is_2d=stored.is_2d,
        is_collection=stored.is_collection,
        findings=tuple(findings),
    )


def whole_numbers(voxels: Array) -> Array | None:
    """The values rounded, if rounding changes next to nothing."""
    if voxels.dtype.kind != "f":
        return voxels
    if not np.isfinite(voxels).all():
        return None
    whole = np.rint(voxels)
    return whole if np.abs(voxels - whole).max() <= _WHOLE_NUMBER_TOLERANCE else None


def _read_layer(
    name: str, layer: Volume, named: set[int], expected: Expectation, findings: list[Finding]
) -> tuple[Volume, set[int]]:
    crop = layer.cropped()
    run_values = _run_values(crop.voxels)
    whole = whole_numbers(run_values)
    if whole is None:
        evidence = "NaN" if np.isnan(run_values).any() else "fractional values"
        return _thresholded(name, layer, evidence, expected.threshold, findings)
    values, run_counts = np.unique(whole[whole != 0], return_counts=True)
    if not np.array_equal(whole, run_values):
        threshold = expected.threshold
        if threshold is not None and not np.array_equal(run_values > threshold, whole > threshold):
            return _thresholded(name, layer, "fractional values", threshold, findings)
        findings.append(Code.VALUES_ROUNDED.finding(f"{name}: values within 0.001 of a label were rounded."))
    if _looks_soft(crop.voxels, values, run_counts, named, expected):
        evidence = f"{values.size} values from {values[0]:g} to {values[-1]:g}"
        return _thresholded(name, layer, evidence, expected.threshold, findings)
    limits.check_count(name, values.size, limits.MAX_LABELS, "labels")
    voxels = np.rint(crop.voxels) if crop.voxels.dtype.kind == "f" else crop.voxels
    if values.size and (values[0] < 0 or values[-1] > _MAX_LABEL):
        # 255 stored in a signed byte reads as -1.
        if values.size > 1:
            raise InputError(
                Code.LABELS_AMBIGUOUS,
                f"{name}: its values run from {values[0]:g} to {values[-1]:g}. Save it with 0 as the "
                f"background and labels from 1 to {_MAX_LABEL:,}.",
            )
        findings.append(Code.BINARY_VALUE.finding(f"{name}: its one value, {values[0]:g}, is read as 1."))
        voxels, values = voxels != 0, np.ones(1)
    labels = {int(value) for value in values}
    result = Volume(voxels.astype(np.min_scalar_type(max(labels, default=0))), crop.grid)
    return result.cropped() if crop.voxels.dtype.kind == "f" else result, labels


def _run_values(voxels: Array) -> Array:
    """The value of each run along the last axis: every value occurs, in a far shorter array."""
    flat = voxels.ravel()
    starts = np.empty(flat.size, bool)
    np.not_equal(flat[1:], flat[:-1], out=starts[1:])
    starts[:: voxels.shape[-1]] = True
    return flat[np.flatnonzero(starts)]


def _looks_soft(voxels: Array, values: Array, runs: Array, named: set[int], expected: Expectation) -> bool:
    if values.size < 3:
        return False
    known = [*named, *(expected.known_labels or ())]
    unknown = values[~np.isin(values, known)]
    if expected.one_structure and unknown.size >= 3 and unknown[-1] >= 100:
        return True  # votes of a small ensemble, scaled up
    if unknown.size < SOFT_VALUE_COUNT:
        return False
    if expected.known_labels is not None or expected.one_structure:
        return True
    # An atlas has dozens of labels too, but they are solid, where grey levels rarely repeat in a row.
    rounded = np.rint(voxels) if voxels.dtype.kind == "f" else voxels
    counts = np.unique(rounded[rounded != 0], return_counts=True)[1]
    return bool(np.median(runs / counts) > 0.7)


def _thresholded(
    name: str, layer: Volume, evidence: str, threshold: float | None, findings: list[Finding]
) -> tuple[Volume, set[int]]:
    if threshold is None:
        raise InputError(
            Code.SOFT_MAP,
            f"{name}: it holds {evidence}, so it is a soft map or an image and not a mask. Give --threshold "
            "(0.5 for probabilities, 127 for 0 to 255); if they are labels, name them in --label-map.",
        )
    mask = Volume((layer.voxels > np.float64(threshold)).view(np.uint8), layer.grid).cropped()
    findings.append(
        Code.THRESHOLDED.finding(
            f"{name}: a soft map ({evidence}); values above {threshold:g} are foreground."
        )
    )
    if evidence == "NaN":
        findings.append(Code.NAN_AS_BACKGROUND.finding(f"{name}: voxels that hold NaN count as background."))
    if not mask.voxels.any():
        highest = np.fmax.reduce(layer.voxels, axis=None)
        message = (
            f"{name}: nothing is above the threshold of {threshold:g}; its highest value is {highest:g}."
        )
        findings.append(Code.THRESHOLD_EMPTIED.finding(message))
        return mask, set()
    return Volume(mask.voxels.copy(), mask.grid), {1}
