"""The backend that needs only NumPy and SciPy."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ..geometry.grid import Array
from ..geometry.volume import foreground_box
from .boundaries import Boundary, PaddedBox, boundary_positions, group_by_label
from .devices import on_host
from .measured_mask import MeasuredMask
from .nearest import nearest_distances
from .nearest.neighbours import margin_needed
from .overlap import RunEnds

_NO_POSITIONS = np.empty(0, np.intp)


class CpuBackend:
    name = "cpu"

    def measure(
        self, arrays: Sequence[Array], steps_mm: Array, axes: Sequence[int], wanted: Collection[int] | None
    ) -> dict[int, tuple[MeasuredMask, MeasuredMask]]:
        """See `Backend.measure`."""
        box, padded = crop_and_pad([on_host(voxels) for voxels in arrays], margin_needed(steps_mm))
        strides = box.strides[list(axes)].tolist()
        reference, prediction = (_Labels.of(flat, strides) for flat in padded)
        measurer = _Measurer(
            box=box, steps_mm=steps_mm, run_axis=axes[-1], is_target=np.zeros(box.size, bool)
        )
        masks = {}
        for label in {*reference.boundaries, *prediction.boundaries}:
            with_distances = wanted is None or label in wanted
            masks[label] = (
                measurer.measure(label, reference, prediction, with_distances),
                measurer.measure(label, prediction, reference, with_distances),
            )
        return masks

    def nearest(self, sources: Array, targets: Array, box: PaddedBox, steps_mm: Array) -> Array:
        """See `Backend.nearest`."""
        is_target = np.zeros(box.size, bool)
        is_target[targets] = True
        return nearest_distances(sources, targets, is_target=is_target, box=box, steps_mm=steps_mm)


@dataclass(frozen=True, eq=False)
class _Labels:
    """One array in the padded box, with each label's boundary positions."""

    flat: Array
    boundaries: dict[int, Array]

    @classmethod
    def of(cls, flat: Array, strides: Sequence[int]) -> "_Labels":
        return cls(flat, group_by_label(flat, boundary_positions(flat, strides)))


@dataclass(frozen=True, eq=False, kw_only=True)
class _Measurer:
    box: PaddedBox
    steps_mm: Array
    run_axis: int
    is_target: Array  # all false between searches, so that every label can use the one array

    def measure(self, label: int, own: _Labels, other: _Labels, with_distances: bool) -> MeasuredMask:
        positions = own.boundaries.get(label, _NO_POSITIONS)
        targets = other.boundaries.get(label, _NO_POSITIONS)
        distances_mm = np.empty(0)
        if with_distances and positions.size and targets.size:
            self.is_target[targets] = True
            distances_mm = nearest_distances(
                positions, targets, is_target=self.is_target, box=self.box, steps_mm=self.steps_mm
            )
            self.is_target[targets] = False
        boundary = Boundary(
            box=self.box,
            positions=positions,
            inside_other=other.flat[positions] == label,
            distances_mm=distances_mm,
        )
        stride = self.box.strides[self.run_axis]
        is_start = own.flat[positions - stride] != label
        is_end = own.flat[positions + stride] != label
        return MeasuredMask(boundary, RunEnds(boundary, axis=self.run_axis, is_start=is_start, is_end=is_end))


def crop_and_pad(arrays: Sequence[Array], margin: Array) -> tuple[PaddedBox, list[Array]]:
    """Copies the foreground of both arrays into flat arrays with `margin` voxels of background around it."""
    foreground = foreground_box(*arrays)
    first = np.array([span.start for span in foreground])
    shape = arrays[0][foreground].shape + 2 * margin
    box = PaddedBox(start=first - margin, shape=tuple(shape.tolist()))
    inside_margin = tuple(map(slice, margin, -margin))
    flats = []
    for voxels in arrays:
        padded = np.zeros(box.shape, voxels.dtype)
        padded[inside_margin] = voxels[foreground]
        flats.append(padded.ravel())
    return box, flats
