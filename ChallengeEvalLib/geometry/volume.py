"""An array on a grid, and the ways to crop, move and resample it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..base import limits
from .grid import Array, Box, Grid
from .label_boxes import label_boxes
from .orientation import Reorientation
from .slabs import pieces_to_copy

# Within this many voxels of a tie, resampling takes the voxel towards superior, posterior and left.
_NEAR_TIE_VOXELS = 0.01


@dataclass(frozen=True, eq=False)
class Volume:
    """A 3D array with the grid that says where its voxels lie."""

    voxels: Array
    grid: Grid

    @classmethod
    def empty(cls, lattice: Grid) -> "Volume":
        """One voxel of background, at the lattice's first index."""
        grid = _first_voxel_of(lattice)
        return cls(np.zeros(grid.shape, np.uint8), grid)

    def mask_of(self, label: int) -> "Volume":
        """That label's voxels as 1, cropped. Empty if it has none."""
        if label not in self.label_boxes:
            return Volume.empty(self.grid)
        part = self.within(self.label_boxes[label])
        is_label = (part.compacted().voxels == label).view(np.uint8)
        return Volume(is_label, part.grid)

    @cached_property
    def label_boxes(self) -> dict[int, Box]:
        """The bounding box of each label that it holds. One pass over the array serves them all."""
        return label_boxes(self.voxels)

    def within(self, box: Box) -> "Volume":
        """A view of a box, whose slices must all state their start."""
        voxels = self.voxels[box]
        start = [span.start for span in box]
        return Volume(voxels, self.grid.part(start, voxels.shape))

    def cropped(self) -> "Volume":
        """A view of the foreground's bounding box; one voxel if there is no foreground."""
        return self.within(foreground_box(self.voxels))

    def standardised(self) -> "Volume":
        """A view in the standard axis order."""
        change = Reorientation.to_standard(self.grid)
        return Volume(change.apply_to_array(self.voxels), change.apply_to_grid(self.grid))

    def compacted(self) -> "Volume":
        """With its voxels in the usual order of memory, for a view that will be gone through often."""
        if self.voxels.flags.c_contiguous:
            return self
        voxels = np.empty(self.voxels.shape, self.voxels.dtype)
        for piece in pieces_to_copy(self.voxels):
            voxels[piece] = self.voxels[piece]
        return Volume(voxels, self.grid)

    def start_in(self, grid: Grid) -> Array:
        """The first voxel's index in a grid of the same lattice."""
        fractional_index = grid.to_index(self.grid.origin_mm)
        return np.rint(fractional_index).astype(np.int64)

    def placed_on(self, grid: Grid) -> Array:
        """A copy of the voxels on another box of the same lattice, cut or padded with zeros."""
        placed = np.zeros(grid.shape, self.voxels.dtype)
        own_part, other_part = self.shared_boxes(grid)
        placed[other_part] = self.voxels[own_part]
        return placed

    def shared_boxes(self, grid: Grid) -> tuple[Box, Box]:
        """Where it meets another box of the same lattice: in its own indices, and in that grid's."""
        start = self.start_in(grid)
        shared_start = np.maximum(start, 0)
        shared_stop = np.minimum(start + self.voxels.shape, grid.shape)
        if (shared_start >= shared_stop).any():
            nothing = (slice(0, 0),) * 3
            return nothing, nothing
        return _box_between(shared_start - start, shared_stop - start), _box_between(
            shared_start, shared_stop
        )

    def sampled_on(self, grid: Grid, order: int = 0) -> Array:
        """The values at any other grid's voxel centres: nearest neighbour, or linear for order 1.

        Outside this volume they are 0.
        """
        to_own_index = np.linalg.inv(self.grid.index_to_lps) @ grid.index_to_lps
        offset = to_own_index[:3, 3]
        if order == 0:
            offset = offset + _NEAR_TIE_VOXELS
        return scipy.ndimage.affine_transform(
            self.voxels,
            matrix=to_own_index[:3, :3],
            offset=offset,
            output_shape=grid.shape,
            order=order,
            mode="grid-constant",
        )


def foreground_box(*arrays: Array) -> Box:
    """The smallest box around the non-zero voxels of equally shaped 3D arrays, or else the first voxel."""
    shape = arrays[0].shape
    filled_slices = np.zeros(shape[0], bool)
    filled_pixels = np.zeros(shape[1:], bool)
    for voxels in arrays:
        own_slices = _has_foreground(voxels, axis=(1, 2))
        if own_slices.any():
            filled_slices |= own_slices
            filled_pixels |= _has_foreground(voxels[span_of(own_slices)], axis=0)
    filled_rows = filled_pixels.max(axis=1)
    filled_columns = filled_pixels.max(axis=0)
    return span_of(filled_slices), span_of(filled_rows), span_of(filled_columns)


def enclosing_grid(name: str, lattice: Grid, volumes: Iterable[Volume]) -> Grid:
    """The smallest box of `lattice` that holds volumes of that lattice; one voxel if there are none.

    Raises InputError, with `name` in its message, if the box is past the limit of an image's size.
    """
    starts = []
    stops = []
    for volume in volumes:
        volume_start = volume.start_in(lattice)
        starts.append(volume_start)
        stops.append(volume_start + volume.grid.shape)
    if not starts:
        return _first_voxel_of(lattice)
    start = np.min(starts, axis=0)
    shape = np.max(stops, axis=0) - start
    limits.check_shape(f"{name}, on the reference's grid", shape[::-1].tolist())
    return lattice.part(start, shape)


def _has_foreground(voxels: Array, axis: int | tuple[int, ...]) -> Array:
    if voxels.dtype.kind == "u":
        # Several times faster than any(), and without negative values the answer is the same.
        return voxels.max(axis=axis) != 0
    return np.asarray(voxels.any(axis=axis))


def span_of(is_filled: ArrayLike) -> slice:
    """From the first true entry to the last, or just the first entry if none is true."""
    filled = np.flatnonzero(is_filled)
    if not filled.size:
        return slice(0, 1)
    return slice(int(filled[0]), int(filled[-1]) + 1)


def _box_between(start: Array, stop: Array) -> Box:
    return tuple(map(slice, start, stop))


def _first_voxel_of(lattice: Grid) -> Grid:
    return lattice.part(start=(0, 0, 0), shape=(1, 1, 1))
