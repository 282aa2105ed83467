"""What a backend finds out about one mask of a pair."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.grid import Array
from .boundaries import Boundary, boundary_positions
from .padded_box import PaddedBox
from .run_lengths import RunLengthMask, box_around

ByLabel = Mapping[int, RunLengthMask]


@dataclass(frozen=True, eq=False, kw_only=True)
class MeasuredMask:
    """Its boundary serves the distances between voxels, and its runs serve all else."""

    runs: RunLengthMask
    other_runs: RunLengthMask
    boundary_axes: Sequence[int]
    measured_boundary: Boundary | None = None  # if it has distances

    @classmethod
    def empty(cls) -> "MeasuredMask":
        """Of a label that neither array has."""
        return cls(runs=RunLengthMask.empty(), other_runs=RunLengthMask.empty(), boundary_axes=())

    @cached_property
    def boundary(self) -> Boundary:
        """Without distances, it is found only when first asked for."""
        if self.measured_boundary:
            return self.measured_boundary
        box = PaddedBox(start=np.zeros(3, int), shape=(1, 1, 1))
        if self.voxel_count or self.other_runs.voxel_count:
            box = box_around([self.runs, self.other_runs], margin=np.ones(3, int))
        positions = boundary_positions(self.runs, box, self.boundary_axes)
        return Boundary(box=box, positions=positions, distances_mm=np.empty(0), other=self.other_runs)

    @property
    def voxel_count(self) -> int:
        return self.runs.voxel_count

    @property
    def centroid(self) -> Array:
        """The mean index of its voxels."""
        return self.runs.centroid


def labels_with_distances(
    reference: ByLabel, prediction: ByLabel, wanted: Collection[int] | None
) -> set[int]:
    """Those of the wanted labels that both arrays have. None wants all."""
    shared = reference.keys() & prediction.keys()
    return shared if wanted is None else shared.intersection(wanted)


def measured_pairs(
    reference: ByLabel,
    prediction: ByLabel,
    boundaries: Mapping[int, tuple[Boundary, Boundary]],
    axes: Sequence[int],
) -> dict[int, tuple[MeasuredMask, MeasuredMask]]:
    """Both masks of each label that either array has. `boundaries` are of the labels with distances."""
    empty = RunLengthMask.empty()
    pairs = {}
    for label in reference.keys() | prediction.keys():
        true = reference.get(label, empty)
        predicted = prediction.get(label, empty)
        on_true, on_predicted = boundaries.get(label, (None, None))
        pairs[label] = (
            MeasuredMask(runs=true, other_runs=predicted, boundary_axes=axes, measured_boundary=on_true),
            MeasuredMask(runs=predicted, other_runs=true, boundary_axes=axes, measured_boundary=on_predicted),
        )
    return pairs
