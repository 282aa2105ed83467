"""Which slice a picture shows, and which way up."""

import numpy as np

from ...geometry.grid import Array, Grid
from ...geometry.orientation import PATIENT_SIDES, plane_axis
from ...geometry.segmentation import Segmentation
from ...geometry.volume import Volume
from ...results.wording import Place

_MARGIN_MM = 14.0
_VOXELS_ALWAYS_SHOWN = 1024  # along a side, however small the reference's grid
_TELLING_SHARE = 0.1  # of a mask's largest section


class Slice:
    """A box of the standard lattice that is one voxel thick along `axis`, seen as a picture."""

    def __init__(self, grid: Grid, axis: int) -> None:
        self.grid = grid
        self.axis = axis
        self.row_axis, self.column_axis = _other_axes(axis)
        self.rows = grid.shape[self.row_axis]
        self.columns = grid.shape[self.column_axis]
        # The standard order counts slices from the feet, but a picture has the head at the top.
        self.is_flipped = self.row_axis == 0

    @property
    def top_side(self) -> str:
        low_side, high_side = PATIENT_SIDES[self.row_axis]
        return high_side if self.is_flipped else low_side

    @property
    def left_side(self) -> str:
        low_side, _ = PATIENT_SIDES[self.column_axis]
        return low_side

    def picture(self, voxels: Array) -> Array:
        """Voxels on this slice's grid, as rows from the top."""
        rows = voxels.squeeze(self.axis)
        return rows[::-1] if self.is_flipped else rows

    def picture_of(self, voxels: Array, grid: Grid) -> Array:
        """The same for voxels on any box of the lattice."""
        return self.picture(Volume(voxels, grid).placed_on(self.grid))

    def column_and_row(self, point_lps: tuple[float, ...]) -> tuple[float, float]:
        from_corner = np.round(self.grid.to_index(point_lps) + 0.5, 1).tolist()
        row = from_corner[self.row_axis]
        if self.is_flipped:
            row = self.rows - row
        return from_corner[self.column_axis], row

    def silhouette_of(self, mask: Volume) -> Array:
        """The mask as it is seen along the axis, through all its slices."""
        shadow = mask.voxels.max(axis=self.axis, keepdims=True)
        start = mask.start_in(self.grid)
        start[self.axis] = 0
        return self.picture_of(shadow, self.grid.part(start, shadow.shape))

    def moved(self, slices: int) -> "Slice":
        start = np.zeros(3, int)
        start[self.axis] = slices
        return Slice(self.grid.part(start, self.grid.shape), self.axis)


def shown_axis(standard: Segmentation, plane: str) -> int:
    """The standard axis to look along, to see that plane. A 2D image is always seen in its own."""
    if standard.is_2d:
        return int(np.argmin(standard.extent.shape))
    return plane_axis(plane, standard.extent)


def _other_axes(axis: int) -> tuple[int, ...]:
    return tuple(other for other in range(3) if other != axis)


def telling_axis(masks: tuple[Volume, Volume], place: Place, usual: int) -> int:
    """The usual one, unless the error runs across its slices, or its slice hardly meets one of the masks."""
    voxel = np.rint(masks[0].grid.to_index(place.lps_mm)).astype(int)
    shares = {}
    for axis in (usual, 2, 1, 0):
        if place.side not in PATIENT_SIDES[axis]:
            shares[axis] = min(_share_shown(mask, voxel, axis) for mask in masks)
    for axis, share in shares.items():
        if share >= _TELLING_SHARE:
            return axis
    return max(shares, key=shares.__getitem__)


def _share_shown(mask: Volume, voxel: Array, axis: int) -> float:
    """The area in that voxel's slice, over the largest in any. An empty mask is shown whole."""
    areas = mask.voxels.sum(axis=_other_axes(axis))
    return float(areas[voxel[axis]] / areas.max()) if areas.any() else 1.0


def square_slice(extent: Grid, region: Volume, error_lps: tuple[float, ...], axis: int) -> Slice:
    """The slice through the error, centred on the region's box, with a margin around that."""
    lengths_mm = region.grid.spacing_mm * region.grid.shape
    width_mm = np.delete(lengths_mm, axis).max() + 2 * _MARGIN_MM
    most_voxels = max(2 * max(extent.shape), _VOXELS_ALWAYS_SHOWN)
    shape = np.clip(np.ceil(width_mm / extent.spacing_mm), 1, most_voxels)
    start = region.start_in(extent) + (region.grid.shape - shape) // 2
    error = np.rint(extent.to_index(error_lps))
    start = np.clip(start, error - shape + 1, error)  # a picture that had to be cut still has the error
    start[axis] = error[axis]
    shape[axis] = 1
    return Slice(extent.part(start, shape), axis)
