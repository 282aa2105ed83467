"""The one storage order used for scoring: axes run towards superior, posterior and left."""

from dataclasses import dataclass

import numpy as np

from .grid import Array, Grid

PLANE_AXES = {"transverse": 0, "coronal": 1, "sagittal": 2}
# The patient's side at the low and the high end of each standard axis.
PATIENT_SIDES = (("inferior", "superior"), ("anterior", "posterior"), ("right", "left"))


@dataclass(frozen=True)
class Reorientation:
    """A lossless permutation and reversal of axes."""

    order: tuple[int, ...]
    signs: tuple[int, ...]

    @classmethod
    def to_standard(cls, grid: Grid) -> "Reorientation":
        order: list[int] = []
        signs: list[int] = []
        columns = np.round(grid.direction.T, 4).tolist()
        for patient_axis in (2, 1, 0):
            # Equally close axes are told apart by where they point, never by how they are stored.
            choices = [
                ([sign * columns[axis][(patient_axis + turn) % 3] for turn in range(3)], axis, sign)
                for axis in range(3)
                if axis not in order
                for sign in (1, -1)
            ]
            _, axis, sign = max(choices)
            order.append(axis)
            signs.append(sign)
        return cls(tuple(order), tuple(signs))

    def array(self, voxels: Array) -> Array:
        return voxels.transpose(self.order)[tuple(slice(None, None, sign) for sign in self.signs)]

    def grid(self, grid: Grid) -> Grid:
        order = list(self.order)
        first = np.zeros(3)
        first[order] = [grid.shape[a] - 1 if s < 0 else 0 for a, s in zip(order, self.signs, strict=True)]
        return Grid(
            tuple(grid.shape[axis] for axis in order),
            grid.spacing_mm[order],
            grid.direction[:, order] * self.signs,
            grid.to_lps(first),
        )


def plane_axis(plane: str, grid: Grid) -> int:
    """The standard axis across a named plane. The acquired plane lies across clearly thicker slices."""
    spacing = grid.spacing_mm
    return PLANE_AXES.get(plane, int(spacing.argmax()) if spacing.max() > 1.2 * spacing[0] else 0)


def standard_grid(grid: Grid) -> Grid:
    return Reorientation.to_standard(grid).grid(grid)
