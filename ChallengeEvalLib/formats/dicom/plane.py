"""The plane that the slices of a series, or the frames of a SEG, are parallel to."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...geometry.grid import Array
from ..grids import ijk_matrix


@dataclass(frozen=True, kw_only=True)
class Plane:
    """Three vectors in LPS."""

    along_row_mm: Array  # from one column to the next
    down_column_mm: Array  # from one row to the next
    normal: Array  # of unit length

    @classmethod
    def from_tags(cls, orientation: Any, pixel_spacing: Any) -> "Plane":
        """From ImageOrientationPatient, and PixelSpacing, which gives the step between rows first."""
        cosines = np.array(orientation, float).reshape(2, 3)
        along_row, down_column = cosines / np.linalg.norm(cosines, axis=1, keepdims=True)
        return cls(
            along_row_mm=along_row * float(pixel_spacing[1]),
            down_column_mm=down_column * float(pixel_spacing[0]),
            normal=np.cross(along_row, down_column),
        )

    def ijk_to_lps(self, slice_step_mm: Array, origin_mm: Array) -> Array:
        """The 4 x 4 matrix of a stack of such slices. Under a tilted gantry, the step is off the normal."""
        return ijk_matrix([self.along_row_mm, self.down_column_mm, slice_step_mm], origin_mm)
