"""The backend that needs only NumPy and SciPy."""

from collections.abc import Collection, Sequence

import numpy as np

from ..geometry.grid import Array
from ..geometry.volume import foreground_box
from .boundaries import Frame, Side, boundary_positions, group_by_label
from .nearest import PROBES, nearest_distances
from .neighbourhood import neighbourhood


class CpuBackend:
    name = "cpu"

    def sides(
        self, arrays: Sequence[Array], steps_mm: Array, axes: Sequence[int], wanted: Collection[int] | None
    ) -> dict[int, tuple[Side, Side]]:
        margin = neighbourhood(steps_mm, PROBES).reach
        box = foreground_box(*arrays)
        frame = Frame(
            np.array([side.start for side in box]) - margin,
            tuple(int(length) for length in arrays[0][box].shape + 2 * margin),
        )
        flats = [_framed(voxels[box], frame, margin) for voxels in arrays]
        strides = frame.strides[list(axes)].tolist()
        boundaries = [group_by_label(flat, boundary_positions(flat, strides)) for flat in flats]
        is_target = np.zeros(frame.size, bool)

        def measure(label: int, own: int) -> Side:
            sources, targets = (boundaries[side].get(label, np.empty(0, np.intp)) for side in (own, 1 - own))
            distances_mm = np.empty(0)
            if (wanted is None or label in wanted) and sources.size and targets.size:
                is_target[targets] = True
                distances_mm = nearest_distances(sources, targets, is_target, frame, steps_mm)
                is_target[targets] = False
            return Side(
                frame,
                axes[-1],
                sources,
                flats[own][sources - strides[-1]] != label,
                flats[own][sources + strides[-1]] != label,
                flats[1 - own][sources] == label,
                distances_mm,
            )

        return {label: (measure(label, 0), measure(label, 1)) for label in {*boundaries[0], *boundaries[1]}}


def _framed(voxels: Array, frame: Frame, margin: Array) -> Array:
    framed = np.zeros(frame.shape, voxels.dtype)
    framed[tuple(map(slice, margin, -margin))] = voxels
    return framed.ravel()
