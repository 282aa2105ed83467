"""Where an array's voxels lie in the patient."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Box = tuple[slice, ...]

LPS_TO_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])  # its own inverse
SAME_PLACE_VOXELS = 0.1  # voxel centres that are closer than this coincide
_TOUCHING_VOXELS = 1e-3  # boxes that overlap by less than this only touch
# Cosines rounded to two or three places, as headers often hold them, still mean right angles.
_RIGHT_ANGLE_COSINE = 5e-3
_IS_FAR_END = np.array(list(itertools.product((False, True), repeat=3)))  # of each corner, along each axis


@dataclass(frozen=True, eq=False, kw_only=True)
class AcquiredSlices:
    """The slices of a DICOM series. If they are uneven, each fills several slices of its grid."""

    series: str  # its UID
    normal: Array
    positions_mm: Array  # a row for each slice
    is_even: bool


@dataclass(frozen=True, eq=False)
class Grid:
    """A voxel lattice in LPS millimetres. Every field is in the array's axis order.

    Files index (i, j, k) with i fastest, so their arrays and grids run (k, j, i).
    """

    shape: tuple[int, ...]
    spacing_mm: Array
    direction: Array  # one unit column per axis
    origin_mm: Array  # centre of the first voxel
    # What contours and frames need to know of a grid that they are given.
    acquired: AcquiredSlices | None = None
    is_of_mask: bool = False  # it stands in for an image's, and the scan may reach further
    has_assumed_pixels: bool = False  # it was made up for contours that came without an image

    @classmethod
    def from_ijk(cls, size: ArrayLike, ijk_to_lps: Array) -> "Grid":
        """Makes a grid from a file's size and 4 x 4 matrix, both in (i, j, k) order."""
        steps_lps = ijk_to_lps[:3, 2::-1]  # the columns of k, j and i
        spacing_mm = np.linalg.norm(steps_lps, axis=0)
        return cls(
            shape=_as_shape(size)[::-1],
            spacing_mm=spacing_mm,
            direction=steps_lps / spacing_mm,
            origin_mm=ijk_to_lps[:3, 3].copy(),
        )

    @property
    def index_to_lps(self) -> Array:
        """The 4 x 4 matrix from an array index to LPS millimetres."""
        matrix = np.eye(4)
        matrix[:3, :3] = self._steps_lps
        matrix[:3, 3] = self.origin_mm
        return matrix

    @property
    def ijk_to_ras(self) -> Array:
        """The 4 x 4 matrix as NIfTI and Slicer state it, from (i, j, k) to RAS millimetres."""
        ijk_to_lps = self.index_to_lps[:, [2, 1, 0, 3]]
        return LPS_TO_RAS @ ijk_to_lps

    @cached_property
    def steps_mm(self) -> Array:
        """The matrix that turns an index offset into a vector of its true length.

        It is diagonal unless the grid is sheared, as by a tilted CT gantry.
        """
        cosines_between_axes = self.direction.T @ self.direction - np.eye(3)
        if np.abs(cosines_between_axes).max() < _RIGHT_ANGLE_COSINE:
            return np.diag(self.spacing_mm)
        return self._steps_lps

    def normal(self, axis: int) -> Array:
        """The unit vector across the slices that an axis counts. Under shear, it is not the axis's own."""
        across: Array = self._inverse_steps[axis]
        return across / np.linalg.norm(across)

    def axis_across(self, normal: Array) -> int:
        """The axis whose slices are most nearly parallel to a plane."""
        return int(np.argmax([abs(self.normal(axis) @ normal) for axis in range(3)]))

    def to_lps(self, indices: ArrayLike) -> Array:
        """Turns one array index, or (n, 3) of them, into LPS millimetres. They may be fractional."""
        return np.asarray(indices) @ self._steps_lps.T + self.origin_mm

    def to_index(self, points_lps: ArrayLike) -> Array:
        """Turns one point in LPS millimetres, or (n, 3) of them, into fractional array indices."""
        from_origin = np.asarray(points_lps) - self.origin_mm
        return from_origin @ self._inverse_steps.T

    def corners(self, margin: float = 0.0) -> Array:
        """The eight corner voxels' indices, moved outwards by `margin` voxels."""
        return np.where(_IS_FAR_END, np.array(self.shape) - 1 + margin, -margin)

    def corners_in(self, other: "Grid", margin: float = 0.0) -> Array:
        """The same corners, as fractional indices of another grid."""
        corners_lps = self.to_lps(self.corners(margin))
        return other.to_index(corners_lps)

    def part(self, start: ArrayLike, shape: ArrayLike) -> "Grid":
        """A box of this lattice, which may reach beyond this grid."""
        return replace(self, shape=_as_shape(shape), origin_mm=self.to_lps(start))

    def offset_in(self, other: "Grid") -> Array | None:
        """This grid's first index in `other`, or None if their voxels do not coincide.

        Two lattices drift apart linearly, so if the corners coincide, all voxels do.
        """
        corners = self.corners()
        corner_offsets = other.to_index(self.to_lps(corners)) - corners
        whole_offset = np.rint(corner_offsets[0])
        drift_voxels = np.linalg.norm(corner_offsets - whole_offset, axis=1)
        if drift_voxels.max() >= SAME_PLACE_VOXELS:
            return None
        return whole_offset.astype(np.int64)

    def is_same(self, other: "Grid") -> bool:
        """Whether both have the same voxels in the same order, apart from the rounding in a header."""
        if self is other:
            return True
        if self.shape != other.shape:
            return False
        offset = self.offset_in(other)
        return offset is not None and not offset.any()

    def overlaps(self, other: "Grid") -> bool:
        """Whether the box around `other`, along this grid's axes, reaches into this grid."""
        return self.share_covered_by(other) > 0

    def share_covered_by(self, other: "Grid") -> float:
        """The share of this grid's volume that lies in the box around another."""
        corners = other.corners_in(self, margin=0.5) + 0.5  # so that this grid runs from 0 to its shape
        start = np.maximum(corners.min(axis=0), 0)
        stop = np.minimum(corners.max(axis=0), self.shape)
        lengths = stop - start
        if not (lengths > _TOUCHING_VOXELS).all():
            return 0.0
        return float(np.prod(lengths / self.shape))

    def describe(self) -> str:
        """Size and spacing for a message, in a file's (i, j, k) order."""
        size = " x ".join(map(str, reversed(self.shape)))
        spacing = " x ".join(f"{step:.4g}" for step in self.spacing_mm[::-1])
        return f"{size} voxels of {spacing} mm"

    @cached_property
    def _steps_lps(self) -> Array:
        """Each column is the vector from a voxel to the next along that axis."""
        return self.direction * self.spacing_mm

    @cached_property
    def _inverse_steps(self) -> Array:
        return _inverse(self._steps_lps.astype(float).tobytes())


# Gives the grid of a case's image, if it has one. It may read that image, so ask only at need.
LazyGrid = Callable[[], Grid | None]


def no_grid() -> None:
    """The LazyGrid of a case without images."""


def lps_to_ras(points: ArrayLike) -> Array:
    """Converts one point or vector, or (n, 3) of them. It converts RAS to LPS just as well."""
    signs = LPS_TO_RAS.diagonal()[:3]
    return np.asarray(points) * signs


@lru_cache(maxsize=64)
def _inverse(matrix: bytes) -> Array:
    """All boxes of one lattice share it."""
    return np.linalg.inv(np.frombuffer(matrix).reshape(3, 3))


def _as_shape(lengths: ArrayLike) -> tuple[int, ...]:
    return tuple(map(int, np.asarray(lengths).tolist()))
