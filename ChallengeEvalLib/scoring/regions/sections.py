"""Assigns voxels to the nearest labelled structure."""

import numpy as np
import scipy

from ...geometry.grid import Array
from ...geometry.volume import Volume
from ...metrics.boundaries import boundary_positions
from ...metrics.padded_box import PaddedBox
from ...metrics.scanning import runs_by_label

_TIE_BREAK_MM2 = 1e-7


class Sections:
    """Divides space into one section per label: the points that are nearer to it than to any other.

    The nearest voxel of a structure is on its boundary, so a k-d tree holds only the boundary voxels.
    A tree breaks ties as it pleases, though. Each boundary voxel therefore gets a fourth coordinate,
    sqrt(label * _TIE_BREAK_MM2), and each query gets 0 there. That adds label * _TIE_BREAK_MM2 to the
    squared distance: too little to matter, except that an exact tie goes to the lower label.
    """

    def __init__(self, labels: Volume) -> None:
        self._labels = labels
        masks = runs_by_label(labels.voxels)
        box = PaddedBox(start=np.full(3, -1), shape=tuple(length + 2 for length in labels.voxels.shape))
        positions = [boundary_positions(mask, box, axes=(0, 1, 2)) for mask in masks.values()]
        self._boundary_labels = np.array(list(masks), labels.voxels.dtype).repeat(list(map(len, positions)))
        indices = box.indices(np.concatenate([np.empty(0, np.intp), *positions]))
        tie_break_mm = np.sqrt(_TIE_BREAK_MM2 * self._boundary_labels)
        points = self._points(indices, tie_break_mm)
        self._tree = scipy.spatial.cKDTree(points, leafsize=32)

    def assign(self, mask: Volume) -> Array:
        """The voxels of a mask on the labels' lattice, each under the label that is nearest in mm."""
        is_foreground = mask.voxels != 0
        assigned = self._labels.placed_on(mask.grid)
        assigned *= is_foreground
        outside_labels = np.nonzero(is_foreground & (assigned == 0))
        indices = np.stack(outside_labels, axis=1) + mask.start_in(self._labels.grid)
        assigned[outside_labels] = self.nearest(indices)
        return assigned

    def nearest(self, indices: Array) -> Array:
        """For each row of (n, 3) indices of the labels' grid, the label of the nearest boundary voxel."""
        points = self._points(indices, tie_break_mm=np.zeros(len(indices)))
        _, nearest = self._tree.query(points)
        return self._boundary_labels[nearest]

    def _points(self, indices: Array, tie_break_mm: Array) -> Array:
        positions_mm = indices @ self._labels.grid.steps_mm.T
        return np.column_stack([positions_mm, tie_break_mm])
