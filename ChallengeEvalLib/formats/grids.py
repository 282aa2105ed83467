"""From the geometry that a header states to a grid that is safe to compute with."""

from collections.abc import Sequence

import numpy as np

from ..base import limits
from ..geometry.grid import Array, Grid
from .refusals import damaged

# Three unit vectors at right angles have a determinant of 1, and three in one plane have 0.
_SMALLEST_DETERMINANT = 0.1


def checked_grid(name: str, size: Sequence[int], ijk_to_lps: Array) -> Grid:
    """The grid of a size and a 4 x 4 matrix in mm, both in (i, j, k) order. Refuses an impossible one."""
    is_within_reach = np.abs(ijk_to_lps) <= limits.MAX_POSITION_MM  # which NaN is not
    if not is_within_reach.all():
        raise damaged(name, "its spacing, direction or origin is not a finite position")
    spacing_mm = np.linalg.norm(ijk_to_lps[:3, :3], axis=0)
    finest_mm, coarsest_mm = limits.SPACING_RANGE_MM
    if spacing_mm.min() < finest_mm or spacing_mm.max() > coarsest_mm:
        described = " x ".join(f"{step:g}" for step in spacing_mm)
        raise damaged(name, f"its spacing of {described} mm is impossible")
    grid = Grid.from_ijk(size, ijk_to_lps)
    if abs(np.linalg.det(grid.direction)) < _SMALLEST_DETERMINANT:
        raise damaged(name, "its axes do not point in three directions")
    return grid


def size_in_3d(size: Sequence[int]) -> list[int]:
    """The lengths along i, j and k. A 2D image is one slice, and further axes are left out."""
    if len(size) == 2:
        return [*size, 1]
    return list(size[:3])


def ijk_matrix(steps: Sequence[Array], origin: Array) -> Array:
    """The 4 x 4 matrix of the steps along i, j and k, and the first voxel's centre.

    With only two steps the image is 2D, and gets a thickness of 1.
    """
    matrix = np.eye(4)
    for axis, step in enumerate(steps):
        matrix[:3, axis] = _vector_in_3d(step)
    matrix[:3, 3] = _vector_in_3d(origin)
    if len(steps) == 2:
        normal = np.cross(matrix[:3, 0], matrix[:3, 1])
        length = np.linalg.norm(normal)
        if length != 0:  # otherwise `checked_grid` refuses it
            normal = normal / length
        matrix[:3, 2] = normal
    return matrix


def _vector_in_3d(vector: Array) -> Array:
    return np.pad(vector, (0, 3 - len(vector)))
