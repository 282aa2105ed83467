"""A good shape in the wrong place: flipped, transposed, shifted, or moved by its header."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...base.findings import Code, Finding
from ...geometry.alignment import standardised, with_geometry
from ...geometry.grid import Array, Grid
from ...geometry.orientation import PATIENT_SIDES
from ...geometry.segmentation import Segmentation
from ...geometry.volume import Volume
from ..measurement import Measurement
from ..regions.split import box_around

_AXES = ("head to foot", "front to back", "left to right")
_CONVINCING_DICE = 0.7
_CONVINCING_GAIN = 0.1
_SIMPLER_WINS_WITHIN = 0.02


@dataclass(frozen=True, eq=False)
class _Mask:
    voxels: Array
    start: Array  # on the reference's lattice
    count: int

    @classmethod
    def of(cls, segmentation: Segmentation) -> "_Mask":
        grid = box_around(segmentation)
        union = Volume(segmentation.union(grid) != 0, grid)
        return cls(union.voxels, union.start_in(segmentation.extent), int(np.count_nonzero(union.voxels)))

    @property
    def centre(self) -> Array:
        profiles = [self.voxels.sum(axis=tuple({0, 1, 2} - {axis})) for axis in range(3)]
        return self.start + [profile @ np.arange(profile.size) / self.count for profile in profiles]

    def dice(self, other: "_Mask") -> float:
        low = np.maximum(self.start, other.start)
        high = np.maximum(np.minimum(self.start + self.voxels.shape, other.start + other.voxels.shape), low)
        ours, theirs = (m.voxels[tuple(map(slice, low - m.start, high - m.start))] for m in (self, other))
        return 2 * int(np.count_nonzero(ours & theirs)) / (self.count + other.count)


_Repair = tuple[Code, str, _Mask]


def misplaced(measured: Measurement, as_stored: Segmentation, stored_grid: Grid) -> list[Finding]:
    """Goes by the union of all structures, so that wrong labels do not hide a wrong place."""
    reference, prediction = _Mask.of(measured.split.reference), _Mask.of(measured.split.prediction)
    if not reference.count or not prediction.count:
        return []
    before = reference.dice(prediction)
    needed = max(_CONVINCING_DICE, before + _CONVINCING_GAIN, (1 + before) / 2)
    if needed > 2 * min(reference.count, prediction.count) / (reference.count + prediction.count):
        return []
    repairs = itertools.chain(
        _by_index(as_stored, stored_grid),
        _turned(prediction, measured.extent),
        _shifted(prediction, reference, measured.extent),
    )
    tried = [(reference.dice(mask), code, words) for code, words, mask in repairs]
    best = max(after for after, _, _ in tried)
    for after, code, words in tried:
        if after >= max(needed, best - _SIMPLER_WINS_WITHIN):
            evidence = f"would give Dice {after:.2f}, against {before:.2f} as stored"
            return [code.finding(f"{as_stored.name}: {words} {evidence}.")]
    return []


def _by_index(prediction: Segmentation, reference: Grid) -> Iterator[_Repair]:
    if prediction.extent.shape == reference.shape and not prediction.extent.is_same(reference):
        mask = _Mask.of(standardised(with_geometry(prediction, reference)))
        yield Code.HEADER_MISPLACES, "its header moves it; the same voxels under the reference's header", mask


def _turned(mask: _Mask, extent: Grid) -> Iterator[_Repair]:
    """Every flip of the image, and every exchange of equally long axes, the simplest first."""
    shape = np.array(extent.shape)
    for order in map(list, itertools.permutations(range(3))):
        if (shape[order] != shape).any():
            continue
        swapped = [_AXES[axis].replace(" ", "-") for axis in range(3) if order[axis] != axis]
        for flips in (axes for count in range(4) for axes in itertools.combinations(range(3), count)):
            voxels, start = np.flip(mask.voxels.transpose(order), flips), mask.start[order]
            start[list(flips)] = (shape - start - voxels.shape)[list(flips)]
            steps = [f"swapping the {' and '.join(swapped)} axes"] if swapped else []
            steps += [f"flipping {' and '.join(_AXES[axis] for axis in flips)}"] if flips else []
            if steps:
                code = Code.AXES_SWAPPED if swapped else Code.FLIPPED
                yield code, ", then ".join(steps), _Mask(voxels, start, mask.count)


def _shifted(mask: _Mask, reference: _Mask, extent: Grid) -> Iterator[_Repair]:
    apart = reference.centre - mask.centre
    for shift in itertools.product(*(sorted({int(np.floor(a)), int(np.ceil(a))}, key=abs) for a in apart)):
        moves = [
            f"{abs(step) * extent.spacing_mm[axis]:.3g} mm {PATIENT_SIDES[axis][step > 0]}"
            for axis, step in enumerate(shift)
            if step
        ]
        yield (
            Code.SHIFTED,
            f"moving it {' and '.join(moves)}",
            _Mask(mask.voxels, mask.start + shift, mask.count),
        )
