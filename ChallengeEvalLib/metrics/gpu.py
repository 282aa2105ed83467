"""The CuPy backend: the host's part of `kernels.cu`.

A voxel is one 64-bit key, with its label above its position. Sorted keys are therefore grouped by label, and
one launch serves all labels. Only the ends of runs, the boundaries and their distances go to the host.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..geometry.grid import Array
from .boundaries import Boundary
from .devices import DeviceArray, on_host
from .measured_mask import MeasuredMask, labels_with_distances, measured_pairs
from .neighbourhood import neighbourhood
from .padded_box import PaddedBox
from .run_lengths import RunLengthMask
from .scanning import masks_of_runs

KERNELS_PATH = Path(__file__).with_name("kernels.cu")

_MAX_OFFSETS = 1024
_KEYS_PER_TILE = 64
_VOXELS_PER_EXPECTED_KEY = 32
_THREADS_PER_BLOCK = 256

# These must agree with kernels.cu.
_BOUNDS_PER_TILE = 6
_POSITION_BITS = 32
_POSITION_MASK = 2**_POSITION_BITS - 1
_MAX_LABEL = 2**31 - 1  # keys are signed


@dataclass(frozen=True, eq=False, kw_only=True)
class _Targets:
    """One label array with its boundary voxels, on the device."""

    shape: DeviceArray
    labels: DeviceArray  # flat
    is_boundary: DeviceArray  # a byte for each voxel
    keys: DeviceArray  # sorted


@dataclass(eq=False, kw_only=True)
class GpuBackend:
    """Runs the kernels through CuPy. The tests give it a stand-in, with the kernels compiled for the CPU."""

    array_module: Any
    get_kernel: Callable[[str], Any]
    name: str = "cupy"

    def measure(
        self, arrays: Sequence[Array], steps_mm: Array, axes: Sequence[int], wanted: Collection[int] | None
    ) -> dict[int, tuple[MeasuredMask, MeasuredMask]]:
        """See `Backend.measure`."""
        dtype = _label_type(arrays)
        shape = arrays[0].shape
        labels = [self._to_device(voxels, dtype).ravel() for voxels in arrays]
        reference_runs, prediction_runs = (self._find_runs(flat, shape) for flat in labels)

        boundaries = {}
        if measured := labels_with_distances(reference_runs, prediction_runs, wanted):
            reference, prediction = (self._find_boundaries(flat, shape, axes) for flat in labels)
            from_reference = self._measure_from(reference, prediction, shape, steps_mm)
            from_prediction = self._measure_from(prediction, reference, shape, steps_mm)
            for label in measured:
                boundaries[label] = (
                    from_reference.boundary(label, other=prediction_runs[label]),
                    from_prediction.boundary(label, other=reference_runs[label]),
                )
        return measured_pairs(reference_runs, prediction_runs, boundaries, axes)

    def nearest(self, sources: Array, targets: Array, box: PaddedBox, steps_mm: Array) -> Array:
        """See `Backend.nearest`. To the kernel, both sets are boundaries of label 1."""
        if box.size > _POSITION_MASK:
            raise MemoryError("a position must fit a key")
        is_target = self.array_module.zeros(box.size, np.uint8)
        is_target[self._to_device(targets, np.int64)] = 1
        label_bits = 1 << _POSITION_BITS
        marked = _Targets(
            shape=self._to_device(box.shape, np.int64),
            labels=is_target,
            is_boundary=is_target,
            keys=self._to_device(targets | label_bits, np.int64),
        )
        return self._nearest_distances(self._to_device(sources | label_bits, np.int64), marked, steps_mm)

    def _find_runs(self, labels: DeviceArray, shape: tuple[int, ...]) -> dict[int, RunLengthMask]:
        keys = on_host(self._sorted_keys("list_run_ends", labels, row_length=shape[2]))
        firsts, lasts = keys[0::2], keys[1::2]
        return masks_of_runs(firsts & _POSITION_MASK, lasts + 1 - firsts, firsts >> _POSITION_BITS, shape)

    def _find_boundaries(self, labels: DeviceArray, shape: tuple[int, ...], axes: Sequence[int]) -> _Targets:
        lengths = self._to_device(shape, np.int64)
        is_boundary = self.array_module.zeros(labels.size, np.uint8)
        axis_bits = sum(1 << axis for axis in axes)
        keys = self._sorted_keys("list_boundary", labels, shape=lengths, axes=axis_bits, marks=is_boundary)
        return _Targets(shape=lengths, labels=labels, is_boundary=is_boundary, keys=keys)

    def _sorted_keys(
        self, kernel_name: str, labels: DeviceArray, **arguments: int | DeviceArray
    ) -> DeviceArray:
        """Runs a kernel that lists keys. If they do not fit, it runs again with room for them all."""
        room = labels.size // _VOXELS_PER_EXPECTED_KEY + 1
        while True:
            keys = self.array_module.empty(room, np.int64)
            counter = self.array_module.zeros(1, np.int64)
            self._launch(
                kernel_name,
                count=labels.size,
                labels=labels,
                width=labels.itemsize,
                keys=keys,
                room=room,
                counter=counter,
                **arguments,
            )
            [key_count] = on_host(counter).tolist()
            if key_count <= room:
                keys = keys[:key_count]
                keys.sort()
                return keys
            room = key_count

    def _measure_from(
        self, sources: _Targets, targets: _Targets, shape: tuple[int, ...], steps_mm: Array
    ) -> "_Distances":
        return _Distances(
            box=PaddedBox(start=np.zeros(3, np.int64), shape=shape),
            distances_mm=self._nearest_distances(sources.keys, targets, steps_mm),
            keys=on_host(sources.keys),
        )

    def _nearest_distances(self, source_keys: DeviceArray, targets: _Targets, steps_mm: Array) -> Array:
        """For each source key, the distance in mm to the nearest target of its label, if it has any."""
        boxes = self._bound_tiles(targets)
        near = neighbourhood(steps_mm, _MAX_OFFSETS)
        distances_mm = self.array_module.empty(source_keys.size, np.float64)
        self._launch(
            "nearest",
            count=source_keys.size,
            sources=source_keys,
            targets=targets.keys,
            target_count=targets.keys.size,
            target_labels=targets.labels,
            width=targets.labels.itemsize,
            is_boundary=targets.is_boundary,
            shape=targets.shape,
            offsets=self._to_device(near.offsets, np.int32),
            lengths=self._to_device(near.lengths_mm, np.float64),
            offset_count=near.lengths_mm.size,
            boxes=boxes,
            tile=_KEYS_PER_TILE,
            steps=self._to_device(steps_mm, np.float64),
            floors=self._to_device(_step_floors_mm(steps_mm), np.float64),
            distances=distances_mm,
        )
        return on_host(distances_mm)

    def _bound_tiles(self, targets: _Targets) -> DeviceArray:
        tile_count = _divide_rounding_up(targets.keys.size, _KEYS_PER_TILE)
        boxes = self.array_module.empty(_BOUNDS_PER_TILE * tile_count, np.int32)
        self._launch(
            "bound_tiles",
            count=tile_count,
            keys=targets.keys,
            key_count=targets.keys.size,
            tile=_KEYS_PER_TILE,
            shape=targets.shape,
            boxes=boxes,
        )
        return boxes

    def _to_device(self, values: ArrayLike, dtype: DTypeLike) -> DeviceArray:
        return self.array_module.asarray(values, dtype, order="C")

    def _launch(self, kernel_name: str, *, count: int, **arguments: int | DeviceArray) -> None:
        """Runs `count` threads. A kernel takes its arguments by position, so give them in its own order."""
        typed_arguments = []
        for argument in (count, *arguments.values()):
            if isinstance(argument, int):
                argument = np.int64(argument)
            typed_arguments.append(argument)
        block_count = _divide_rounding_up(count, _THREADS_PER_BLOCK)
        kernel = self.get_kernel(kernel_name)
        kernel((block_count,), (_THREADS_PER_BLOCK,), tuple(typed_arguments))


@dataclass(frozen=True, eq=False, kw_only=True)
class _Distances:
    """One array's boundary voxels of all labels, on the host."""

    box: PaddedBox
    keys: Array
    distances_mm: Array

    def boundary(self, label: int, other: RunLengthMask) -> Boundary:
        lowest_key = label << _POSITION_BITS
        span = slice(*self.keys.searchsorted([lowest_key, lowest_key + _POSITION_MASK]))
        positions = self.keys[span] - lowest_key
        return Boundary(box=self.box, positions=positions, distances_mm=self.distances_mm[span], other=other)


def _label_type(arrays: Sequence[Array]) -> np.dtype[Any]:
    """One type of at most four bytes for both arrays.

    Raises MemoryError if a label or a position does not fit into a key, so that the CPU takes over.
    """
    dtype = np.result_type(*(voxels.dtype for voxels in arrays))
    is_too_large = arrays[0].size > _POSITION_MASK
    may_exceed_max_label = dtype.itemsize > 2
    if is_too_large or (may_exceed_max_label and max(int(voxels.max()) for voxels in arrays) > _MAX_LABEL):
        raise MemoryError("a label and a position must fit one key")
    if dtype.itemsize > 4:
        return np.dtype(np.uint32)
    return dtype


def _step_floors_mm(steps_mm: Array) -> Array:
    """A spacing under which no offset is longer than it really is. Without shear, it is the true spacing.

    Shear can shorten an offset, but at most by the smallest singular value of the axes' directions.
    """
    spacing_mm = np.linalg.norm(steps_mm, axis=0)
    singular_values = np.linalg.svd(steps_mm / spacing_mm, compute_uv=False)
    return spacing_mm * singular_values.min()


def _divide_rounding_up(count: int, divisor: int) -> int:
    return (count + divisor - 1) // divisor
