"""A mask's structures as one, and the moves that can be tried on it without copying its voxels."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...geometry.grid import Array, Grid
from ...geometry.segmentation import Segmentation
from ...geometry.slabs import pieces_to_copy
from ...geometry.volume import Volume
from ..regions.split import box_around


@dataclass(frozen=True, kw_only=True)
class Move:
    """The whole image's axes are exchanged, then flipped, and then it is shifted by whole voxels."""

    order: tuple[int, ...] = (0, 1, 2)
    flipped_axes: tuple[int, ...] = ()
    shift: tuple[int, ...] = (0, 0, 0)

    def of_box(self, box: Volume, extent: Grid) -> Volume:
        """A view of a box of the image `extent`, where it would then lie."""
        voxels = box.voxels.transpose(self.order)
        start = box.start_in(extent)[list(self.order)]
        for axis in self.flipped_axes:
            start[axis] = extent.shape[axis] - start[axis] - voxels.shape[axis]
        return Volume(np.flip(voxels, self.flipped_axes), extent.part(start + self.shift, voxels.shape))

    def of_segmentation(self, segmentation: Segmentation) -> Segmentation:
        layers = [self.of_box(layer, segmentation.extent) for layer in segmentation.layers]
        return segmentation.with_layers(segmentation.extent, layers)


@dataclass(frozen=True, eq=False, kw_only=True)
class Union:
    box: Volume  # whose every value but 0 is foreground
    extent: Grid  # the whole image
    voxel_count: int

    @classmethod
    def of(cls, segmentation: Segmentation) -> "Union":
        box = _only_layer(segmentation)
        if box is None:
            grid = box_around(segmentation)
            box = Volume(segmentation.union(grid), grid)
        return cls(box=box, extent=segmentation.extent, voxel_count=int(np.count_nonzero(box.voxels)))

    @cached_property
    def start(self) -> Array:
        return self.box.start_in(self.extent)

    @property
    def stop(self) -> Array:
        return self.start + self.box.grid.shape

    @property
    def centroid(self) -> Array:
        voxels = self.box.voxels
        totals = np.zeros(3, np.int64)
        for piece in pieces_to_copy(voxels):
            is_filled = (voxels[piece] != 0).view(np.uint8)
            for axis, other_axes in enumerate(((1, 2), (0, 2), (0, 1))):
                areas = is_filled.sum(axis=other_axes, dtype=np.uint32)
                totals[axis] += areas @ np.arange(voxels.shape[axis])[piece[axis]]
        return self.start + totals / self.voxel_count

    def moved(self, move: Move) -> "Union":
        return replace(self, box=move.of_box(self.box, self.extent))

    def highest_possible_dice(self, other: "Union") -> float:
        """However either is moved."""
        return 2 * min(self.voxel_count, other.voxel_count) / (self.voxel_count + other.voxel_count)

    def dice(self, other: "Union") -> float:
        start = np.maximum(self.start, other.start)
        stop = np.minimum(self.stop, other.stop)
        if (stop <= start).any():
            return 0.0
        own = self._within(start, stop)
        others = other._within(start, stop)
        shared_count = 0
        for piece in pieces_to_copy(others):
            # Reversed rows are copied faster than they are compared.
            shared = np.logical_and(np.ascontiguousarray(own[piece]), np.ascontiguousarray(others[piece]))
            shared_count += int(np.count_nonzero(shared))
        return 2 * shared_count / (self.voxel_count + other.voxel_count)

    def _within(self, start: Array, stop: Array) -> Array:
        box = tuple(map(slice, start - self.start, stop - self.start))
        return self.box.voxels[box]


def _only_layer(segmentation: Segmentation) -> Volume | None:
    """The layer that holds all segments and nothing else, as usual. It then needs no copy."""
    layers = segmentation.layers_of(segmentation.segments)
    values = {segment.value for segment in segmentation.segments}
    if len(layers) == 1 and layers[0].label_boxes.keys() <= values:
        return layers[0]
    return None
