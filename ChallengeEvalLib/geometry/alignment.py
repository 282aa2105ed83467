"""Brings a reference and a prediction onto one lattice, in patient space.

Each step returns the segmentation with its own findings added.
"""

from dataclasses import replace

import numpy as np

from ..base import limits
from ..base.findings import Code
from .grid import Grid, LazyGrid
from .orientation import Reorientation, standard_grid
from .reach import check_reach, check_surface
from .segmentation import Segmentation
from .slabs import values_of_runs
from .uneven import match_uneven_slices
from .unplaced import UnplacedSegment
from .volume import Volume

# An array that is saved without a header gets the identity, in RAS or in LPS as its writer has it.
_BARE_IJK_TO_RAS = (np.eye(4), np.diag([-1, -1, 1, 1]))
_BARE_TOLERANCE = 1e-6
_MOSTLY_COVERED = 0.5
_RESAMPLING_MARGIN_VOXELS = 0.6  # from a corner voxel's centre to just past its faces


def align(prediction: Segmentation, reference: Grid) -> Segmentation:
    """Puts the prediction on the reference's standard lattice. `reference` is the grid as it was stored.

    Foreground beyond the reference's grid is kept. Raises InputError if the two grids are unrelated, or the
    prediction is out of all proportion.
    """
    target = standard_grid(reference)
    prediction = settle_lost_header(prediction, reference)
    prediction = match_uneven_slices(prediction, reference)
    stored = prediction.extent
    prediction = standardised(prediction)

    # An empty segmentation may have no real grid, and needs none.
    is_placeholder = not prediction.segments and max(stored.shape) == 1
    if is_placeholder:
        return replace(prediction, extent=target, layers=())

    if not target.overlaps(stored) or not stored.overlaps(target):
        raise prediction.refusal(
            Code.GRIDS_UNRELATED,
            f"its grid ({stored.describe()}) does not overlap the reference's in patient space. "
            "Check that it is the right case, and save it with the image's origin and direction.",
        )

    check_reach(prediction, target)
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

    check_surface(prediction)
    if _reaches_beyond_its_extent(prediction):
        words = "some foreground lies outside the reference's grid, and counts."
        prediction = prediction.noting(Code.BEYOND_REFERENCE_GRID, words)
    return prediction


def grid_for_contours(image: Grid | None, reference: Grid | None) -> Grid | None:
    """The grid to read a prediction with: its image's, or else the reference's as it was stored."""
    if image is not None or reference is None:
        return image
    return replace(reference, is_of_mask=True)


def standardised(segmentation: Segmentation) -> Segmentation:
    """The same voxels in the standard axis order."""
    layers = [layer.standardised() for layer in segmentation.layers]
    return segmentation.with_layers(standard_grid(segmentation.extent), layers)


def with_geometry(segmentation: Segmentation, grid: Grid) -> Segmentation:
    """The same voxels, index for index, on another grid of the same size."""
    layers = []
    for layer in segmentation.layers:
        start = layer.start_in(segmentation.extent)
        layers.append(Volume(layer.voxels, grid.part(start, layer.grid.shape)))
    return segmentation.with_layers(grid, layers)


def is_bare(grid: Grid) -> bool:
    """Whether this is what an array gets when it is saved without a header: spacing 1 and origin 0."""
    ijk_to_ras = grid.ijk_to_ras
    return any(np.allclose(ijk_to_ras, bare, atol=_BARE_TOLERANCE) for bare in _BARE_IJK_TO_RAS)


def restore_header(reference: Segmentation, image_grid: LazyGrid) -> Segmentation:
    """Gives a reference that lost its header the geometry of its image, or else warns of the loss."""
    if not is_bare(reference.extent):
        return reference
    image = image_grid()
    if image is None:
        return _note_missing_header(reference)
    if _is_same_in_any_order(image, reference.extent):
        if is_bare(image):
            return _note_missing_header(reference)
        return reference  # the image has a header, and it confirms the grid
    if image.shape != reference.extent.shape:
        return _note_missing_header(reference)
    return _adopt_header(reference, image, owner="its image")


def settle_lost_header(prediction: Segmentation, reference: Grid) -> Segmentation:
    """Where one of two equally large masks has no header, lays them on each other index for index.

    Raises InputError for a prediction without a header whose axes are in another order.
    """
    grid = prediction.extent
    if _is_same_in_any_order(grid, reference):
        return prediction
    if is_bare(grid):
        if grid.shape == reference.shape:
            return _adopt_header(prediction, reference, owner="the reference")
        if sorted(grid.shape) == sorted(reference.shape):
            raise prediction.refusal(
                Code.GRIDS_UNRELATED,
                f"it has no header and its axes are swapped ({grid.describe()}, against the reference's "
                f"{reference.describe()}). Transpose the array and save it with the image's header.",
            )
    if is_bare(reference) and grid.shape == reference.shape:
        # A bare grid may be a true one of 1 mm; then the prediction lies on top of it.
        lies_on_top = np.allclose(grid.spacing_mm, 1) and reference.share_covered_by(grid) > _MOSTLY_COVERED
        if not lies_on_top:
            words = "the reference has no header, so the two are compared by index."
            return with_geometry(prediction, reference).noting(Code.HEADER_ADOPTED, words)
    return prediction


def _adopt_header(segmentation: Segmentation, grid: Grid, owner: str) -> Segmentation:
    words = f"it has no header (spacing 1, origin 0), so it took the geometry of {owner}."
    return with_geometry(segmentation, grid).noting(Code.HEADER_ADOPTED, words)


def _note_missing_header(reference: Segmentation) -> Segmentation:
    return reference.noting(
        Code.HEADER_MISSING,
        "it has spacing 1 and origin 0, as a file saved without its header does. "
        "Unless its voxels really are 1 mm, the millimetres here are voxels; give --images to correct that.",
    )


def _is_same_in_any_order(first: Grid, second: Grid) -> bool:
    return standard_grid(first).is_same(standard_grid(second))


def _place(prediction: Segmentation, target: Grid) -> Segmentation:
    """Gives the target's exact geometry to a prediction whose voxels coincide with it. No voxel changes."""
    if not prediction.extent.is_same(target):
        words = "its grid is a cropped or padded copy of the reference's; placed without loss."
        prediction = prediction.noting(Code.GRID_PLACED, words)
    layers = []
    for layer in prediction.layers:
        grid = target.part(layer.start_in(target), layer.grid.shape)
        layers.append(Volume(layer.voxels, grid))
    return prediction.with_layers(target, layers)


def _resample(prediction: Segmentation, target: Grid) -> Segmentation:
    """Resamples by nearest neighbour. A segment so thin that it keeps no voxel is dropped."""
    layers = [_resample_layer(prediction.name, layer, target) for layer in prediction.layers]
    values_by_layer = [set(np.unique(values_of_runs(layer.voxels)).tolist()) for layer in layers]
    surviving = []
    for segment in prediction.segments:
        if segment.value in values_by_layer[segment.layer] or isinstance(segment, UnplacedSegment):
            surviving.append(segment)
    return prediction.with_layers(target, layers).with_segments(surviving)


def _resample_layer(name: str, layer: Volume, target: Grid) -> Volume:
    """Samples a box of the target's lattice that holds the whole layer, even beyond the target."""
    corners = layer.grid.corners_in(target, margin=_RESAMPLING_MARGIN_VOXELS)
    first = np.floor(corners.min(axis=0))
    last = np.ceil(corners.max(axis=0))
    shape = [int(distance) + 1 for distance in last - first]  # Python's integers cannot overflow
    limits.check_shape(f"{name}, on the reference's grid", shape[::-1])
    grid = target.part(first, shape)
    return Volume(layer.sampled_on(grid), grid).cropped()


def _reaches_beyond_its_extent(segmentation: Segmentation) -> bool:
    extent = segmentation.extent
    for layer in segmentation.layers_of(segmentation.segments):
        start = layer.start_in(extent)
        stop = start + layer.grid.shape
        if (start < 0).any() or (stop > extent.shape).any():
            return True
    return False
