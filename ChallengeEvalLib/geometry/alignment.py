"""Brings a reference and a prediction onto one lattice, in patient space."""

from dataclasses import replace

import numpy as np

from ..base import limits
from ..base.findings import Code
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


def restore_header(reference: Segmentation, image: Grid | None) -> Segmentation:
    """Gives a reference that lost its header the geometry of its image, or else warns of the loss."""
    if not is_bare(reference.extent):
        return reference
    if image is not None and standard_grid(image).is_same(standard_grid(reference.extent)):
        return _noting_no_header(reference) if is_bare(image) else reference
    if image is None or image.shape != reference.extent.shape:
        return _noting_no_header(reference)
    return _adopting(reference, image, "its image")


def standardised(segmentation: Segmentation) -> Segmentation:
    """The same voxels in the standard axis order."""
    return segmentation.with_layers(standard_grid(segmentation.extent), Volume.standardised)


def align(prediction: Segmentation, reference: Grid) -> Segmentation:
    """Puts the prediction on the reference's standard lattice. `reference` is the grid as it was stored."""
    target = standard_grid(reference)
    prediction = settle_lost_header(prediction, reference)
    stored = prediction.extent
    prediction = standardised(prediction)
    is_placeholder = not prediction.segments and max(stored.shape) == 1
    if is_placeholder:
        return replace(prediction, extent=target, layers=())
    if _shared_part(stored, target) == 0 or _shared_part(target, stored) == 0:
        raise prediction.refusal(
            Code.GRIDS_UNRELATED,
            f"its grid ({stored.describe()}) does not overlap the reference's in patient space. "
            "Check that it is the right case, and save it with the image's origin and direction.",
        )
    if prediction.extent.offset_in(target) is None:
        prediction = _resample(prediction, target).noting(
            Code.GRID_RESAMPLED,
            f"its grid ({stored.describe()}) differs from the reference's ({reference.describe()}) "
            "in spacing, tilt or a fraction of a voxel. It was resampled by nearest neighbour.",
        )
    else:
        if Reorientation.to_standard(stored) != Reorientation.to_standard(reference):
            words = "its axes are stored in another order or direction; reoriented without loss."
            prediction = prediction.noting(Code.GRID_REORIENTED, words)
        prediction = _place(prediction, target)
    if _reaches_beyond_its_extent(prediction):
        words = "some foreground lies outside the reference's grid, and counts."
        return prediction.noting(Code.BEYOND_REFERENCE_GRID, words)
    return prediction


def settle_lost_header(prediction: Segmentation, reference: Grid) -> Segmentation:
    """Where one of two equally large masks has no header, lays them on each other index for index."""
    grid = prediction.extent
    if standard_grid(grid).is_same(standard_grid(reference)):
        return prediction
    if is_bare(grid) and grid.shape == reference.shape:
        return _adopting(prediction, reference, "the reference")
    if is_bare(grid) and sorted(grid.shape) == sorted(reference.shape):
        raise prediction.refusal(
            Code.GRIDS_UNRELATED,
            f"it has no header and its axes are swapped ({grid.describe()}, against the "
            f"reference's {reference.describe()}). Transpose the array and save it with the image's header.",
        )
    if is_bare(reference) and grid.shape == reference.shape:
        # A bare grid may be a true one of 1 mm; then the prediction lies on top of it.
        is_nearby = np.allclose(grid.spacing_mm, 1) and _shared_part(grid, reference) > 0.5
        if not is_nearby:
            words = "the reference has no header, so the two are compared by index."
            return with_geometry(prediction, reference).noting(Code.HEADER_ADOPTED, words)
    return prediction


def _place(prediction: Segmentation, target: Grid) -> Segmentation:
    """For a prediction whose voxels coincide with the target's."""
    if not prediction.extent.is_same(target):
        words = "its grid is a cropped or padded copy of the reference's; placed without loss."
        prediction = prediction.noting(Code.GRID_PLACED, words)
    return prediction.with_layers(target, lambda layer: _snapped(layer, target))


def _resample(prediction: Segmentation, target: Grid) -> Segmentation:
    resampled = prediction.with_layers(target, lambda layer: _resampled(prediction.name, layer, target))
    return _without_vanished_segments(resampled)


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


def _reaches_beyond_its_extent(segmentation: Segmentation) -> bool:
    extent = segmentation.extent
    for layer in segmentation.layers_of(segmentation.segments):
        start = layer.start_in(extent)
        if (start < 0).any() or (start + layer.grid.shape > extent.shape).any():
            return True
    return False


def _adopting(segmentation: Segmentation, grid: Grid, owner: str) -> Segmentation:
    words = f"it has no header (spacing 1, origin 0), so it took the geometry of {owner}."
    return with_geometry(segmentation, grid).noting(Code.HEADER_ADOPTED, words)


def _noting_no_header(reference: Segmentation) -> Segmentation:
    return reference.noting(
        Code.HEADER_MISSING,
        "it has spacing 1 and origin 0, as a file saved without its header does. "
        "Unless its voxels really are 1 mm, the millimetres here are voxels; give --images to correct that.",
    )
