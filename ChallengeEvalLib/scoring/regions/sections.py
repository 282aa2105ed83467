"""Assigns voxels to the nearest labelled structure."""

import numpy as np
from scipy.spatial import cKDTree

from ...geometry.grid import Array
from ...geometry.volume import Volume
from ...metrics.boundaries import boundary_positions

# Added per label to a squared distance, so that an exact tie goes to the lower label.
_TIE_BREAK_MM2 = 1e-7


class Sections:
    def __init__(self, labels: Volume) -> None:
        self._labels = labels
        padded = np.pad(labels.voxels, 1)
        positions = boundary_positions(padded.ravel(), [padded[0].size, padded.shape[2], 1])
        self._owners = padded.ravel()[positions]
        indices = np.stack(np.unravel_index(positions, padded.shape), axis=1) - 1
        self._tree = cKDTree(self._points(indices, np.sqrt(_TIE_BREAK_MM2 * self._owners)), leafsize=32)

    def assign(self, mask: Volume) -> Array:
        """The mask's voxels, each under the label whose voxels are nearest in millimetres."""
        assigned = self._labels.placed_on(mask.grid) * (mask.voxels != 0)
        outside = np.nonzero((mask.voxels != 0) & (assigned == 0))
        indices = np.stack(outside, axis=1) + mask.start_in(self._labels.grid)
        assigned[outside] = self.nearest(indices)
        return assigned

    def nearest(self, indices: Array) -> Array:
        """For each (n, 3) index of the labels' grid, the label of the nearest boundary voxel."""
        return self._owners[self._tree.query(self._points(indices, np.zeros(len(indices))))[1]]

    def _points(self, indices: Array, tie_break: Array) -> Array:
        return np.column_stack([indices @ self._labels.grid.steps_mm.T, tie_break])
