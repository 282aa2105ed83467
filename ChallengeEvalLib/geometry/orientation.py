"""The one storage order used for scoring: axes run towards superior, posterior and left."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .grid import Array, Grid

PLANE_AXES = {"transverse": 0, "coronal": 1, "sagittal": 2}
# The patient's side at the low and the high end of each standard axis.
PATIENT_SIDES = (("inferior", "superior"), ("anterior", "posterior"), ("right", "left"))

_STANDARD_LPS_AXES = (2, 1, 0)  # superior, posterior and left, as places in an LPS vector
_COSINE_DECIMALS = 4  # so that the rounding in a header cannot break a tie
_THICK_SLICE_RATIO = 1.2
_REMEMBERED_GRIDS = 64  # a case asks again and again about the same few


@dataclass(frozen=True)
class Reorientation:
    """A lossless permutation and reversal of axes."""

    order: tuple[int, ...]  # for each new axis, the old one that it is
    signs: tuple[int, ...]  # for each new axis, -1 if it is reversed

    @classmethod
    def to_standard(cls, grid: Grid) -> "Reorientation":
        """The change that brings a grid's axes closest to superior, posterior and left, chosen in turn."""
        return _to_standard(np.asarray(grid.direction, float).tobytes())

    def apply_to_array(self, voxels: Array) -> Array:
        """A view of the voxels with the new axes."""
        reversals = tuple(slice(None, None, sign) for sign in self.signs)
        return voxels.transpose(self.order)[reversals]

    def apply_to_grid(self, grid: Grid) -> Grid:
        """The grid on which each voxel of the changed array keeps its place in the patient."""
        shape = []
        new_first_voxel = np.zeros(3)  # as an old index
        for axis, sign in zip(self.order, self.signs, strict=True):
            shape.append(grid.shape[axis])
            if sign < 0:
                new_first_voxel[axis] = grid.shape[axis] - 1
        order = list(self.order)
        return Grid(
            shape=tuple(shape),
            spacing_mm=grid.spacing_mm[order],
            direction=grid.direction[:, order] * self.signs,
            origin_mm=grid.to_lps(new_first_voxel),
        )


@lru_cache(maxsize=_REMEMBERED_GRIDS)
def _to_standard(direction: bytes) -> Reorientation:
    rounded_direction = np.round(np.frombuffer(direction).reshape(3, 3), _COSINE_DECIMALS)
    unused_axes = dict(enumerate(rounded_direction.T.tolist()))
    order = []
    signs = []
    for lps_axis in _STANDARD_LPS_AXES:
        closest = _closest_axis(unused_axes, lps_axis)
        del unused_axes[closest.axis]
        order.append(closest.axis)
        signs.append(closest.sign)
    return Reorientation(order=tuple(order), signs=tuple(signs))


@lru_cache(maxsize=_REMEMBERED_GRIDS)
def standard_grid(grid: Grid) -> Grid:
    """The same voxels in the standard axis order."""
    return Reorientation.to_standard(grid).apply_to_grid(grid)


def plane_axis(plane: str, grid: Grid) -> int:
    """The axis of a standard grid that lies across a named plane.

    Any other name means the acquired plane: transverse, unless another axis has clearly thicker slices.
    """
    if plane in PLANE_AXES:
        return PLANE_AXES[plane]
    transverse_axis = PLANE_AXES["transverse"]
    thickest_axis = int(grid.spacing_mm.argmax())
    if grid.spacing_mm[thickest_axis] > _THICK_SLICE_RATIO * grid.spacing_mm[transverse_axis]:
        return thickest_axis
    return transverse_axis


class _Candidate(NamedTuple):
    """A stored axis, forwards or reversed. Candidates compare by their cosines first."""

    cosines: list[float]
    axis: int
    sign: int


def _closest_axis(directions: dict[int, list[float]], lps_axis: int) -> _Candidate:
    """Which of these stored axes, forwards or reversed, points most nearly along an LPS axis.

    At 45 degrees, two are equally close. Their cosines with the other LPS axes then decide, so that the
    choice depends on where they point and never on how they are stored.
    """
    candidates = []
    for axis, direction in directions.items():
        forwards = direction[lps_axis:] + direction[:lps_axis]  # the cosine that matters most comes first
        backwards = [-cosine for cosine in forwards]
        candidates.append(_Candidate(forwards, axis, sign=1))
        candidates.append(_Candidate(backwards, axis, sign=-1))
    return max(candidates)
