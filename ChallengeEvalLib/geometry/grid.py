"""Where an array's voxels lie in the patient."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Box = tuple[slice, ...]

LPS_TO_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])  # its own inverse
SAME_PLACE_VOXELS = 0.1
# Cosines rounded to two or three places, as headers often hold them, still mean right angles.
RIGHT_ANGLE_COSINE = 5e-3


@dataclass(frozen=True, eq=False)
class Grid:
    """A voxel lattice in LPS millimetres. Every field is in the array's axis order.

    Files index (i, j, k) with i fastest, so their arrays and grids run (k, j, i).
    """

    shape: tuple[int, ...]
    spacing_mm: Array
    direction: Array  # one unit column per axis
    origin_mm: Array  # centre of the first voxel

    @classmethod
    def from_ijk(cls, size: ArrayLike, ijk_to_lps: Array) -> "Grid":
        """From a file's size and 4 x 4 matrix, both in (i, j, k) order."""
        steps = ijk_to_lps[:3, 2::-1]
        spacing = np.linalg.norm(steps, axis=0)
        shape = tuple(int(length) for length in np.asarray(size)[::-1])
        return cls(shape, spacing, steps / spacing, ijk_to_lps[:3, 3].copy())

    @property
    def index_to_lps(self) -> Array:
        matrix = np.eye(4)
        matrix[:3, :3] = self.direction * self.spacing_mm
        matrix[:3, 3] = self.origin_mm
        return matrix

    @property
    def ijk_to_ras(self) -> Array:
        return LPS_TO_RAS @ self.index_to_lps[:, [2, 1, 0, 3]]

    @property
    def steps_mm(self) -> Array:
        """The matrix that turns an index offset into a vector of its true length.

        It is diagonal unless the grid is sheared, as by a tilted CT gantry.
        """
        if np.abs(self.direction.T @ self.direction - np.eye(3)).max() < RIGHT_ANGLE_COSINE:
            return np.diag(self.spacing_mm)
        return self.direction * self.spacing_mm

    def to_lps(self, indices: ArrayLike) -> Array:
        return np.asarray(indices) @ (self.direction * self.spacing_mm).T + self.origin_mm

    def to_index(self, points_lps: ArrayLike) -> Array:
        return (np.asarray(points_lps) - self.origin_mm) @ self._lps_to_steps

    @cached_property
    def _lps_to_steps(self) -> Array:
        return np.linalg.inv(self.direction * self.spacing_mm).T

    def corners(self, margin: float = 0.0) -> Array:
        """The eight corner voxels' indices, moved outwards by `margin` voxels."""
        return np.array(list(itertools.product(*[(-margin, length - 1 + margin) for length in self.shape])))

    def part(self, start: ArrayLike, shape: ArrayLike) -> "Grid":
        """A box of this lattice, which may reach beyond this grid."""
        return replace(self, shape=tuple(int(n) for n in np.asarray(shape)), origin_mm=self.to_lps(start))

    def offset_in(self, other: "Grid") -> Array | None:
        """This grid's first index in `other`, or None if their voxels do not coincide."""
        corners = self.corners()
        offsets = other.to_index(self.to_lps(corners)) - corners
        whole = np.rint(offsets[0])
        if np.linalg.norm(offsets - whole, axis=1).max() >= SAME_PLACE_VOXELS:
            return None
        return whole.astype(np.int64)

    def is_same(self, other: "Grid") -> bool:
        offset = self.offset_in(other)
        return self.shape == other.shape and offset is not None and not offset.any()

    def overlaps(self, other: "Grid") -> bool:
        """Whether the box around `other`, along this grid's axes, reaches into this grid."""
        corners = self.to_index(other.to_lps(other.corners(margin=0.5)))
        starts_before_the_end = corners.min(axis=0) < np.array(self.shape) - 0.5
        ends_after_the_start = corners.max(axis=0) > -0.5
        return bool((starts_before_the_end & ends_after_the_start).all())

    def describe(self) -> str:
        size = " x ".join(str(length) for length in self.shape[::-1])
        return f"{size} voxels of {' x '.join(f'{step:.4g}' for step in self.spacing_mm[::-1])} mm"


# Gives the grid of a case's image, if it has one. It may read that image, so ask only at need.
LazyGrid = Callable[[], Grid | None]


def no_grid() -> None:
    """The LazyGrid of a case without images."""


def lps_to_ras(points: ArrayLike) -> Array:
    return np.asarray(points) * LPS_TO_RAS.diagonal()[:3]
