"""What a backend finds out about one mask of a pair."""

from dataclasses import dataclass

import numpy as np

from ..geometry.grid import Array
from .boundaries import Boundary, PaddedBox
from .overlap import RunEnds


@dataclass(frozen=True, eq=False)
class MeasuredMask:
    """Its boundary serves the distance metrics, and its run ends serve those of overlap and volume."""

    boundary: Boundary
    run_ends: RunEnds

    @classmethod
    def empty(cls) -> "MeasuredMask":
        no_voxels = np.empty(0, bool)
        boundary = Boundary(
            box=PaddedBox(start=np.zeros(3, int), shape=(1, 1, 1)),
            positions=np.empty(0, np.intp),
            inside_other=no_voxels,
            distances_mm=np.empty(0),
        )
        return cls(boundary, RunEnds(boundary, axis=2, is_start=no_voxels, is_end=no_voxels))

    @property
    def voxel_count(self) -> int:
        return self.run_ends.voxel_count

    @property
    def centroid(self) -> Array:
        """The mean index of its voxels."""
        return self.run_ends.centroid
