"""Brings a reference and a prediction onto one lattice, in patient space."""

from dataclasses import replace

import numpy as np

from .. import limits
from ..errors import InputError
from ..findings import Code, Finding
from .grid import Grid
from .orientation import Reorientation, standard_grid
from .segmentation import Segmentation
from .volume import Volume


def is_bare(grid: Grid) -> bool:
    """Whether this is what an array gets when it is saved without a header, in LPS or in RAS."""
    matrix = grid.ijk_to_ras
    return any(np.allclose(matrix, np.diag([sign, sign, 1, 1]), atol=1e-6) for sign in (1, -1))


def with_geometry(segmentation: Segmentation, grid: Grid) -> Segmentation:
    """The same voxels, index for index, on another grid of the same size."""

    def move(layer: Volume) -> Volume:
        return Volume(layer.voxels, grid.part(layer.start_in(segmentation.extent), layer.grid.shape))

    return segmentation.with_layers(grid, move)


def restore_header(reference: Segmentation, image: Grid | None, findings: list[Finding]) -> Segmentation:
    """Give a reference that lost its header the geometry of its image."""
    if not is_bare(reference.extent):
        return reference
    if image is not None and standard_grid(image).is_same(standard_grid(reference.extent)):
        if is_bare(image):
            findings.append(_no_header(reference))
        return reference
    if image is None or image.shape != reference.extent.shape:
        findings.append(_no_header(reference))
        return reference
    findings.append(_adopted(reference, "its image"))
    return with_geometry(reference, image)


def standardised(segmentation: Segmentation) -> Segmentation:
    return segmentation.with_layers(standard_grid(segmentation.extent), Volume.standardised)


def align(prediction: Segmentation, reference: Grid, findings: list[Finding]) -> Segmentation:
    """The prediction on the reference's standard lattice. `reference` is the grid as it was stored."""
    target = standard_grid(reference)
    prediction = settle_lost_header(prediction, reference, findings)
    name, stored = prediction.name, prediction.extent
    prediction = standardised(prediction)
    is_placeholder = not prediction.segments and max(stored.shape) == 1
    if is_placeholder:
        return replace(prediction, extent=target, layers=())
    if min(_shared_part(stored, target), _shared_part(target, stored)) == 0:
        raise InputError(
            Code.GRIDS_UNRELATED,
            f"{name}: its grid ({stored.describe()}) does not overlap the reference's in patient space. "
            "Check that it is the right case, and save it with the image's origin and direction.",
        )
    if prediction.extent.offset_in(target) is None:
        message = (
            f"{name}: its grid ({stored.describe()}) differs from the reference's ({reference.describe()}) "
            "in spacing, tilt or a fraction of a voxel. It was resampled by nearest neighbour."
        )
        findings.append(Code.GRID_RESAMPLED.finding(message))
        prediction = prediction.with_layers(target, lambda layer: _resampled(name, layer, target))
        prediction = _without_vanished_segments(prediction)
    else:
        if Reorientation.to_standard(stored) != Reorientation.to_standard(reference):
            message = f"{name}: its axes are stored in another order or direction; reoriented without loss."
            findings.append(Code.GRID_REORIENTED.finding(message))
        if not prediction.extent.is_same(target):
            message = f"{name}: its grid is a cropped or padded copy of the reference's; placed without loss."
            findings.append(Code.GRID_PLACED.finding(message))
        prediction = prediction.with_layers(target, lambda layer: _snapped(layer, target))
    _report_overhang(prediction, findings)
    return prediction


def settle_lost_header(prediction: Segmentation, reference: Grid, findings: list[Finding]) -> Segmentation:
    grid = prediction.extent
    if standard_grid(grid).is_same(standard_grid(reference)):
        return prediction
    if is_bare(grid) and grid.shape == reference.shape:
        findings.append(_adopted(prediction, "the reference"))
        return with_geometry(prediction, reference)
    if is_bare(grid) and sorted(grid.shape) == sorted(reference.shape):
        raise InputError(
            Code.GRIDS_UNRELATED,
            f"{prediction.name}: it has no header and its axes are swapped ({grid.describe()}, against the "
            f"reference's {reference.describe()}). Transpose the array and save it with the image's header.",
        )
    if is_bare(reference) and grid.shape == reference.shape:
        # A bare grid may be a true one of 1 mm; then the prediction lies on top of it.
        is_nearby = np.allclose(grid.spacing_mm, 1) and _shared_part(grid, reference) > 0.5
        if not is_nearby:
            message = f"{prediction.name}: the reference has no header, so the two are compared by index."
            findings.append(Code.HEADER_ADOPTED.finding(message))
            return with_geometry(prediction, reference)
    return prediction


def _shared_part(grid: Grid, other: Grid) -> float:
    """The share of `other` that the bounding box of `grid` covers."""
    corners = other.to_index(grid.to_lps(grid.corners(margin=0.5))) + 0.5
    lengths = np.minimum(corners.max(axis=0), other.shape) - np.maximum(corners.min(axis=0), 0)
    return float(np.prod(np.where(lengths > 1e-3, lengths, 0) / other.shape))


def _snapped(layer: Volume, target: Grid) -> Volume:
    return Volume(layer.voxels, target.part(layer.start_in(target), layer.grid.shape))


def _resampled(name: str, layer: Volume, target: Grid) -> Volume:
    corners = target.to_index(layer.grid.to_lps(layer.grid.corners(margin=0.6)))
    low = np.floor(corners.min(axis=0))
    shape = [int(length) + 1 for length in np.ceil(corners.max(axis=0)) - low]
    limits.check_shape(f"{name}, on the reference's grid", shape[::-1])
    grid = target.part(low, shape)
    return Volume(layer.sampled_on(grid), grid).cropped()


def _without_vanished_segments(segmentation: Segmentation) -> Segmentation:
    present = [set(np.unique(layer.voxels).tolist()) for layer in segmentation.layers]
    return segmentation.with_segments(s for s in segmentation.segments if s.value in present[s.layer])


def _report_overhang(prediction: Segmentation, findings: list[Finding]) -> None:
    extent = prediction.extent
    for layer in prediction.layers_of(prediction.segments):
        start = layer.start_in(extent)
        if (start < 0).any() or (start + layer.grid.shape > extent.shape).any():
            message = f"{prediction.name}: some foreground lies outside the reference's grid, and counts."
            findings.append(Code.BEYOND_REFERENCE_GRID.finding(message))
            return


def _adopted(segmentation: Segmentation, source: str) -> Finding:
    return Code.HEADER_ADOPTED.finding(
        f"{segmentation.name}: it has no header (spacing 1, origin 0), so it took the geometry of {source}."
    )


def _no_header(reference: Segmentation) -> Finding:
    return Code.HEADER_MISSING.finding(
        f"{reference.name}: it has spacing 1 and origin 0, as a file saved without its header does. "
        "Unless its voxels really are 1 mm, the millimetres here are voxels; give --images to correct that."
    )
