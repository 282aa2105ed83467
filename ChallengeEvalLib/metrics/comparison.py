"""The one measurement of a region, from which every metric and every colour derives."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.grid import Array
from ..geometry.volume import foreground_box
from .boundaries import Frame, boundary_positions, group_by_label
from .nearest import nearest_distances, neighbourhood


@dataclass(frozen=True, eq=False)
class Side:
    """One mask, through its boundary voxels.

    Every run of foreground along an axis starts and ends on the boundary, so sums over the whole
    mask follow from the boundary alone.
    """

    frame: Frame
    run_axis: int
    positions: Array
    starts_run: Array
    ends_run: Array
    inside_other: Array
    distances_mm: Array  # to the other mask's boundary; empty if either mask is

    @cached_property
    def indices(self) -> Array:
        """The boundary voxels, as (n, 3) indices of the compared arrays."""
        return self.frame.indices(self.positions)

    @cached_property
    def count(self) -> int:
        starts, ends = self.positions[self.starts_run], self.positions[self.ends_run]
        return _run_total(starts, ends, int(self.frame.strides[self.run_axis]))

    @cached_property
    def centroid(self) -> Array:
        """The mean index of the mask's voxels."""
        starts, ends = self.indices[self.starts_run], self.indices[self.ends_run]
        first, after = starts[:, self.run_axis], ends[:, self.run_axis] + 1
        totals = (after @ ends - first @ starts).astype(float)
        totals[self.run_axis] = (after @ (after - 1) - first @ (first - 1)) / 2
        return totals / self.count


@dataclass(frozen=True, eq=False)
class Comparison:
    reference: Side
    prediction: Side
    overlap: int
    steps_mm: Array

    @property
    def voxel_ml(self) -> float:
        return abs(float(np.linalg.det(self.steps_mm))) / 1000

    @cached_property
    def pooled_mm(self) -> Array:
        return np.concatenate([self.prediction.distances_mm, self.reference.distances_mm])

    def signed_mm(self, side: Side) -> Array:
        """One side's distances: positive where the prediction is too large, negative where too small."""
        too_large = side.inside_other if side is self.reference else ~side.inside_other
        return np.where(too_large, side.distances_mm, -side.distances_mm) + 0.0


def compare(
    reference: Array,
    prediction: Array,
    steps_mm: Array,
    boundary_axes: Sequence[int] = (0, 1, 2),
    labels: Sequence[int] | None = None,
    distances: bool = True,
    backend=None,
) -> dict[int, Comparison]:
    """Measure every label of two 3D integer arrays of one shape.

    A boundary voxel has a face neighbour of another value along one of `boundary_axes`.
    Given `labels`, the result holds those too, and only they get distances.
    """
    near = neighbourhood(steps_mm)
    box = foreground_box(reference, prediction)
    frame = Frame(
        np.array([side.start for side in box]) - near.reach,
        tuple(int(length) for length in reference[box].shape + 2 * near.reach),
    )
    flats = [_framed(voxels[box], frame, near.reach) for voxels in (reference, prediction)]
    strides = frame.strides[list(boundary_axes)].tolist()
    boundaries = [group_by_label(flat, boundary_positions(flat, strides)) for flat in flats]
    is_target = np.zeros(frame.size, bool)
    present = boundaries[0].keys() | boundaries[1].keys()
    wanted = present if labels is None else set(labels)

    def measure(label: int, own: int) -> Side:
        sources, targets = (boundaries[side].get(label, np.empty(0, np.intp)) for side in (own, 1 - own))
        distances_mm = np.empty(0)
        if distances and label in wanted and sources.size and targets.size:
            is_target[targets] = True
            distances_mm = nearest_distances(sources, targets, is_target, frame, near)
            is_target[targets] = False
        return Side(
            frame,
            boundary_axes[-1],
            sources,
            flats[own][sources - strides[-1]] != label,
            flats[own][sources + strides[-1]] != label,
            flats[1 - own][sources] == label,
            distances_mm,
        )

    comparisons = {}
    for label in sorted(present | wanted):
        sides = measure(label, 0), measure(label, 1)
        comparisons[label] = Comparison(*sides, _overlap(*sides, flats[0], label, strides[-1]), steps_mm)
    return comparisons


def _framed(voxels: Array, frame: Frame, margin: Array) -> Array:
    framed = np.zeros(frame.shape, voxels.dtype)
    framed[tuple(map(slice, margin, -margin))] = voxels
    return framed.ravel()


def _overlap(reference: Side, prediction: Side, flat_reference: Array, label: int, stride: int) -> int:
    """A shared run starts where a run of one mask starts inside the other, and ends likewise."""

    def shared(of_reference: Array, of_prediction: Array, step: int) -> Array:
        others = prediction.positions[of_prediction & prediction.inside_other]
        not_yet_counted = others[flat_reference[others + step] == label]
        return np.concatenate([reference.positions[of_reference & reference.inside_other], not_yet_counted])

    starts = shared(reference.starts_run, prediction.starts_run, -stride)
    return _run_total(starts, shared(reference.ends_run, prediction.ends_run, stride), stride)


def _run_total(starts: Array, ends: Array, stride: int) -> int:
    return int(ends.sum() - starts.sum()) // stride + starts.size
