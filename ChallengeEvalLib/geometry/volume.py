"""An array on a grid, and the lossless ways to crop and move it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import ndimage

from ..base import limits
from .grid import Array, Box, Grid
from .orientation import Reorientation

# Within this many voxels of a tie, resampling takes the voxel towards superior, posterior and left.
NEAR_TIE_VOXELS = 0.01


@dataclass(frozen=True, eq=False)
class Volume:
    voxels: Array
    grid: Grid

    @classmethod
    def empty(cls, lattice: Grid) -> "Volume":
        return cls(np.zeros((1, 1, 1), np.uint8), lattice.part((0, 0, 0), (1, 1, 1)))

    def mask_of(self, label: int) -> "Volume":
        """That label's voxels as 1, cropped. One pass over the array serves all labels."""
        box = self._label_boxes[label - 1] if label <= len(self._label_boxes) else None
        if box is None:
            return Volume.empty(self.grid)
        part = self.within(box)
        return Volume((part.voxels == label).view(np.uint8), part.grid)

    @cached_property
    def _label_boxes(self) -> list[Box | None]:
        return ndimage.find_objects(self.voxels)

    def within(self, box: Box) -> "Volume":
        voxels = self.voxels[box]
        return Volume(voxels, self.grid.part([side.start for side in box], voxels.shape))

    def cropped(self) -> "Volume":
        """A view of the foreground's bounding box; one voxel if there is no foreground."""
        return self.within(foreground_box(self.voxels))

    def standardised(self) -> "Volume":
        change = Reorientation.to_standard(self.grid)
        return Volume(change.array(self.voxels), change.grid(self.grid))

    def start_in(self, grid: Grid) -> Array:
        """The first voxel's index in a grid of the same lattice."""
        return np.rint(grid.to_index(self.grid.origin_mm)).astype(np.int64)

    def placed_on(self, grid: Grid) -> Array:
        """The voxels on another box of the same lattice, cut or padded with zeros."""
        return shifted(self.voxels, self.start_in(grid), grid.shape)

    def sampled_on(self, grid: Grid, order: int = 0) -> Array:
        """The values at any other grid's voxel centres: nearest neighbour, or linear for order 1."""
        matrix = np.linalg.inv(self.grid.index_to_lps) @ grid.index_to_lps
        offset = matrix[:3, 3] + (NEAR_TIE_VOXELS if order == 0 else 0.0)
        return ndimage.affine_transform(
            self.voxels, matrix[:3, :3], offset, grid.shape, order=order, mode="grid-constant"
        )


def foreground_box(*arrays: Array) -> Box:
    """The smallest box around the non-zero voxels of equally shaped 3D arrays, or else the first voxel."""
    slices = np.zeros(arrays[0].shape[0], bool)
    plane = np.zeros(arrays[0].shape[1:], bool)
    for voxels in arrays:
        # Unsigned maxima are several times faster than any(), and give the same answer.
        project = np.max if voxels.dtype.kind == "u" else np.any
        filled: Any = project(voxels, axis=(1, 2)) != 0
        if filled.any():
            slices |= filled
            plane |= project(voxels[_span(filled)], axis=0) != 0
    return _span(slices), _span(plane.max(axis=1)), _span(plane.max(axis=0))


def _span(filled: Array) -> slice:
    where = np.flatnonzero(filled)
    return slice(int(where[0]), int(where[-1]) + 1) if where.size else slice(0, 1)


def shifted(voxels: Array, start: Array, shape: tuple[int, ...]) -> Array:
    """A zero array of `shape` with `voxels` put at `start`. What falls outside is cut off."""
    result = np.zeros(shape, voxels.dtype)
    low, high = np.maximum(start, 0), np.minimum(start + voxels.shape, shape)
    if (low < high).all():
        result[tuple(map(slice, low, high))] = voxels[tuple(map(slice, low - start, high - start))]
    return result


def enclosing_grid(name: str, lattice: Grid, volumes: Iterable[Volume]) -> Grid:
    """The smallest box of `lattice` that holds volumes of that lattice."""
    boxes = [(volume.start_in(lattice), volume.grid.shape) for volume in volumes]
    if not boxes:
        return lattice.part((0, 0, 0), (1, 1, 1))
    low = np.min([start for start, _ in boxes], axis=0)
    shape = np.max([start + shape for start, shape in boxes], axis=0) - low
    limits.check_shape(f"{name}, on the reference's grid", shape[::-1].tolist())
    return lattice.part(low, shape)
