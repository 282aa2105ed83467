"""The CuPy backend: the host's part of `kernels.cu`."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..geometry.grid import Array
from .boundaries import Boundary, PaddedBox, label_spans
from .measured_mask import MeasuredMask
from .neighbourhood import neighbourhood
from .overlap import RunEnds

SOURCE = Path(__file__).with_name("kernels.cu")
_PROBES = 1024
_TILE = 64
_BLOCK = 256
_STARTS_RUN, _ENDS_RUN, _INSIDE_OTHER = 2, 4, 8
_POSITION_MASK = 2**32 - 1


@dataclass(frozen=True, eq=False)
class _DeviceBoundary:
    """Arrays on the device."""

    labels: Any
    flags: Any
    keys: Any


class GpuBackend:
    """`xp` is CuPy. The tests give NumPy instead, with the same kernels compiled for the CPU."""

    name = "cupy"

    def __init__(self, xp: Any, kernel: Callable[[str], Any], to_host: Callable[[Any], Array]) -> None:
        self._xp, self._kernel, self._to_host = xp, kernel, to_host

    def measure(
        self, arrays: Sequence[Array], steps_mm: Array, axes: Sequence[int], wanted: Collection[int] | None
    ) -> dict[int, tuple[MeasuredMask, MeasuredMask]]:
        dtype = np.result_type(*arrays)
        if arrays[0].size > _POSITION_MASK or (dtype.itemsize > 2 and max(map(np.max, arrays)) >= 2**31):
            raise MemoryError("a label and a position must fit one key")
        dtype = dtype if dtype.itemsize <= 4 else np.dtype(np.uint32)
        labels = [self._xp.asarray(np.ascontiguousarray(voxels, dtype)).ravel() for voxels in arrays]
        shape = self._xp.asarray(np.array(arrays[0].shape, np.int64))
        boundaries = [self._boundary(labels[own], labels[1 - own], shape, axes) for own in (0, 1)]
        keys = [self._to_host(boundary.keys) for boundary in boundaries]
        spans = [label_spans(side >> 32) for side in keys]
        shared = {label for label in spans[0].keys() & spans[1].keys() if wanted is None or label in wanted}
        box = PaddedBox(np.zeros(3, np.int64), arrays[0].shape)

        def masks_of(own: int) -> dict[int, MeasuredMask]:
            boundary, positions = boundaries[own], keys[own] & _POSITION_MASK
            flags = self._to_host(boundary.flags[boundary.keys & _POSITION_MASK])
            marks = [flags & bit != 0 for bit in (_STARTS_RUN, _ENDS_RUN, _INSIDE_OTHER)]
            distances = (
                self._nearest(boundary, boundaries[1 - own], shape, steps_mm) if shared else np.empty(0)
            )
            masks = {}
            for label, span in spans[own].items():
                found = Boundary(
                    box=box,
                    positions=positions[span],
                    inside_other=marks[2][span],
                    distances_mm=distances[span if label in shared else slice(0)],
                )
                masks[label] = MeasuredMask(found, RunEnds(found, axes[-1], marks[0][span], marks[1][span]))
            return masks

        reference, prediction, empty = masks_of(0), masks_of(1), MeasuredMask.empty()
        return {n: (reference.get(n, empty), prediction.get(n, empty)) for n in {*reference, *prediction}}

    def _boundary(self, own: Any, other: Any, shape: Any, axes: Sequence[int]) -> _DeviceBoundary:
        xp = self._xp
        flags = xp.empty(own.size, np.uint8)
        self._launch("classify", own.size, own, other, own.itemsize, shape, sum(2**a for a in axes), flags)
        positions = xp.flatnonzero(flags)
        return _DeviceBoundary(own, flags, xp.sort((own[positions].astype(np.int64) << 32) | positions))

    def _nearest(
        self, source: _DeviceBoundary, target: _DeviceBoundary, shape: Any, steps_mm: Array
    ) -> Array:
        xp, near = self._xp, neighbourhood(steps_mm, _PROBES)
        tiles = -(-target.keys.size // _TILE)
        boxes, distances = xp.empty(6 * tiles, np.int32), xp.empty(source.keys.size, np.float64)
        self._launch("bound_tiles", tiles, target.keys, target.keys.size, _TILE, shape, boxes)
        spacing = np.linalg.norm(steps_mm, axis=0)
        floors = spacing * np.linalg.svd(steps_mm / spacing, compute_uv=False).min()
        offsets, lengths, steps, floors = (
            xp.asarray(np.ascontiguousarray(table))
            for table in (near.offsets.astype(np.int32), near.lengths_mm, steps_mm.astype(float), floors)
        )
        self._launch(
            "nearest",
            *(source.keys.size, source.keys, target.keys, target.keys.size),
            *(target.labels, target.labels.itemsize, target.flags, shape),
            *(offsets, lengths, lengths.size),
            *(boxes, _TILE, steps, floors, distances),
        )
        return self._to_host(distances)

    def _launch(self, name: str, count: int, *arguments: Any) -> None:
        typed = tuple(np.int64(value) if isinstance(value, int) else value for value in (count, *arguments))
        self._kernel(name)((-(-count // _BLOCK),), (_BLOCK,), typed)
