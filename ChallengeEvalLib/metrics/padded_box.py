"""A voxel's position is its index in a flattened box. It is cheaper to work with than three indices."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.grid import Array


@dataclass(frozen=True, eq=False, kw_only=True)
class PaddedBox:
    """The box that positions refer to. With a margin, a neighbour is always a fixed offset away."""

    start: Array  # the first voxel, as an index of the original array
    shape: tuple[int, ...]

    @cached_property
    def strides(self) -> Array:
        """How much a step along each axis adds to a position."""
        _, rows_per_slice, row_length = self.shape
        return np.array([rows_per_slice * row_length, row_length, 1])

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def indices(self, positions: Array) -> Array:
        """Turns positions into (n, 3) indices of the original array."""
        _, rows_per_slice, row_length = self.shape
        # Faster than unravel_index or divmod.
        rows_before = positions // row_length
        slices = rows_before // rows_per_slice
        rows = rows_before - slices * rows_per_slice
        columns = positions - rows_before * row_length
        by_axis = np.array([slices, rows, columns])
        by_axis += self.start[:, None]
        return by_axis.T

    def positions(self, indices: Array) -> Array:
        """Turns (n, 3) indices of the original array into positions."""
        return self.strides @ (indices - self.start).T
