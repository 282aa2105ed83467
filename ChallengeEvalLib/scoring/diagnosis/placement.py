"""A good shape in the wrong place: flipped, transposed, shifted, or moved by its header."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...base.findings import Code, Finding
from ...geometry.alignment import standardised, with_geometry
from ...geometry.grid import Array, Grid
from ...geometry.orientation import PATIENT_SIDES
from ...geometry.segmentation import Segmentation
from ...geometry.volume import Volume
from ..measurement import Measurement
from ..regions.split import box_around

_AXIS_NAMES = ("head to foot", "front to back", "left to right")
_FLIPS = ((), (0,), (1,), (2,), (0, 1), (0, 2), (1, 2), (0, 1, 2))  # the simplest first
_CONVINCING_DICE = 0.7
_CONVINCING_GAIN = 0.1
_SIMPLER_WINS_WITHIN = 0.02


@dataclass(frozen=True, eq=False, kw_only=True)
class _Union:
    """All structures of a mask as one, in a box that can be moved without copying its voxels."""

    voxels: Array
    start: Array  # on the reference's lattice
    voxel_count: int

    @classmethod
    def of(cls, segmentation: Segmentation) -> "_Union":
        grid = box_around(segmentation)
        union = Volume(segmentation.union(grid) != 0, grid)
        return cls(
            voxels=union.voxels,
            start=union.start_in(segmentation.extent),
            voxel_count=int(np.count_nonzero(union.voxels)),
        )

    @property
    def stop(self) -> Array:
        return self.start + self.voxels.shape

    @property
    def centroid(self) -> Array:
        in_box = []
        for other_axes in ((1, 2), (0, 2), (0, 1)):
            areas = self.voxels.sum(axis=other_axes)
            in_box.append(areas @ np.arange(areas.size) / self.voxel_count)
        return self.start + in_box

    def dice(self, other: "_Union") -> float:
        start = np.maximum(self.start, other.start)
        stop = np.minimum(self.stop, other.stop)
        if (stop <= start).any():
            return 0.0
        shared = self._within(start, stop) & other._within(start, stop)
        return 2 * int(np.count_nonzero(shared)) / (self.voxel_count + other.voxel_count)

    def _within(self, start: Array, stop: Array) -> Array:
        box = tuple(map(slice, start - self.start, stop - self.start))
        return self.voxels[box]

    def transposed(self, order: list[int]) -> "_Union":
        return replace(self, voxels=self.voxels.transpose(order), start=self.start[order])

    def flipped(self, axes: tuple[int, ...], extent: Grid) -> "_Union":
        """As it would lie if the whole image were flipped."""
        start = self.start.copy()
        for axis in axes:
            start[axis] = extent.shape[axis] - self.stop[axis]
        return replace(self, voxels=np.flip(self.voxels, axes), start=start)


@dataclass(frozen=True, eq=False)
class _Repair:
    code: Code
    words: str  # what was done, as the subject of "would give Dice 0.9"
    prediction: _Union  # after it


def find_misplacement(measurement: Measurement, as_stored: Segmentation, stored_grid: Grid) -> Finding | None:
    """Names the simplest move that would make the prediction fit, if there is one.

    It goes by the union of all structures, so that wrong labels do not hide a wrong place.
    """
    reference = _Union.of(measurement.split.reference)
    prediction = _Union.of(measurement.split.prediction)
    if not reference.voxel_count or not prediction.voxel_count:
        return None
    stored_dice = reference.dice(prediction)
    halfway_to_perfect = (1 + stored_dice) / 2
    needed_dice = max(_CONVINCING_DICE, stored_dice + _CONVINCING_GAIN, halfway_to_perfect)
    if needed_dice > _highest_possible_dice(reference.voxel_count, prediction.voxel_count):
        return None
    repairs = [
        *_header_repairs(as_stored, stored_grid),
        *_turns(prediction, measurement.extent),
        *_shifts(prediction, reference, measurement.extent),
    ]
    dice_by_repair = {repair: reference.dice(repair.prediction) for repair in repairs}
    nearly_best_dice = max(dice_by_repair.values()) - _SIMPLER_WINS_WITHIN
    for repair, dice in dice_by_repair.items():
        if dice >= max(needed_dice, nearly_best_dice):
            evidence = f"would give Dice {dice:.2f}, against {stored_dice:.2f} as stored"
            return repair.code.finding(f"{as_stored.name}: {repair.words} {evidence}.")
    return None


def _highest_possible_dice(voxel_count: int, other_voxel_count: int) -> float:
    return 2 * min(voxel_count, other_voxel_count) / (voxel_count + other_voxel_count)


def _header_repairs(as_stored: Segmentation, stored_grid: Grid) -> Iterator[_Repair]:
    own_grid = as_stored.extent
    if own_grid.shape == stored_grid.shape and not own_grid.is_same(stored_grid):
        repaired = standardised(with_geometry(as_stored, stored_grid))
        words = "its header moves it; the same voxels under the reference's header"
        yield _Repair(Code.HEADER_MISPLACES, words, _Union.of(repaired))


def _turns(prediction: _Union, extent: Grid) -> Iterator[_Repair]:
    """Every flip of the image, and every exchange of equally long axes, the simplest first."""
    shape = np.array(extent.shape)
    for order in map(list, itertools.permutations(range(3))):
        if not np.array_equal(shape[order], shape):
            continue
        swapped_axes = tuple(axis for axis in range(3) if order[axis] != axis)
        transposed = prediction.transposed(order)
        code = Code.AXES_SWAPPED if swapped_axes else Code.FLIPPED
        for flipped_axes in _FLIPS:
            if swapped_axes or flipped_axes:
                words = _describe_turn(swapped_axes, flipped_axes)
                yield _Repair(code, words, transposed.flipped(flipped_axes, extent))


def _describe_turn(swapped_axes: tuple[int, ...], flipped_axes: tuple[int, ...]) -> str:
    steps = []
    if swapped_axes:
        names = " and ".join(_AXIS_NAMES[axis].replace(" ", "-") for axis in swapped_axes)
        steps.append(f"swapping the {names} axes")
    if flipped_axes:
        names = " and ".join(_AXIS_NAMES[axis] for axis in flipped_axes)
        steps.append(f"flipping {names}")
    return ", then ".join(steps)


def _shifts(prediction: _Union, reference: _Union, extent: Grid) -> Iterator[_Repair]:
    """The moves by whole voxels that bring the centroids together, the shorter first along each axis."""
    steps_by_axis = []
    for distance in reference.centroid - prediction.centroid:
        nearest_steps = {math.floor(distance), math.ceil(distance)}
        steps_by_axis.append(sorted(nearest_steps, key=abs))
    for shift in itertools.product(*steps_by_axis):
        moved = replace(prediction, start=prediction.start + shift)
        yield _Repair(Code.SHIFTED, _describe_shift(shift, extent), moved)


def _describe_shift(shift: tuple[int, ...], extent: Grid) -> str:
    moves = []
    for axis, step in enumerate(shift):
        if step == 0:
            continue
        low_side, high_side = PATIENT_SIDES[axis]
        side = high_side if step > 0 else low_side
        distance_mm = abs(step) * extent.spacing_mm[axis]
        moves.append(f"{distance_mm:.3g} mm {side}")
    return f"moving it {' and '.join(moves)}"
