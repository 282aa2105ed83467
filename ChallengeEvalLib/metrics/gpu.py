"""The CuPy backend: the host's part of `kernels.cu`.

A boundary voxel is one 64-bit key, with its label above its position. Sorted keys are therefore grouped by
label, and one launch finds the distances of all labels.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..geometry.grid import Array
from .boundaries import Boundary, PaddedBox, label_spans
from .devices import DeviceArray, on_host
from .measured_mask import MeasuredMask
from .neighbourhood import neighbourhood
from .overlap import RunEnds

KERNELS_PATH = Path(__file__).with_name("kernels.cu")

_MAX_OFFSETS = 1024
_KEYS_PER_TILE = 64
_THREADS_PER_BLOCK = 256

# These must agree with kernels.cu.
_STARTS_RUN = 2
_ENDS_RUN = 4
_INSIDE_OTHER = 8
_BOUNDS_PER_TILE = 6
_POSITION_BITS = 32
_POSITION_MASK = 2**_POSITION_BITS - 1
_MAX_LABEL = 2**31 - 1  # keys are signed


@dataclass(frozen=True, eq=False, kw_only=True)
class _Targets:
    """One label array with its boundary voxels, on the device."""

    shape: DeviceArray
    labels: DeviceArray  # flat
    flags: DeviceArray  # a byte for each voxel; 0 unless it is on a boundary
    keys: DeviceArray  # sorted


@dataclass(frozen=True, eq=False, kw_only=True)
class _Classified(_Targets):
    """The same, with what the host needs of it."""

    host_keys: Array
    spans: dict[int, slice]  # where each label's keys lie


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
        reference_labels = self._to_device(arrays[0], dtype).ravel()
        prediction_labels = self._to_device(arrays[1], dtype).ravel()
        shape = self._to_device(arrays[0].shape, np.int64)
        reference = self._classify(reference_labels, prediction_labels, shape, axes)
        prediction = self._classify(prediction_labels, reference_labels, shape, axes)

        with_distances = reference.spans.keys() & prediction.spans.keys()
        if wanted is not None:
            with_distances.intersection_update(wanted)
        from_reference = from_prediction = np.empty(0)
        if with_distances:
            from_reference = self._nearest_distances(reference.keys, prediction, steps_mm)
            from_prediction = self._nearest_distances(prediction.keys, reference, steps_mm)

        box = PaddedBox(start=np.zeros(3, np.int64), shape=arrays[0].shape)
        splitter = _Splitter(box=box, run_axis=axes[-1], with_distances=with_distances)
        in_reference = splitter.split(reference, self._boundary_flags(reference), from_reference)
        in_prediction = splitter.split(prediction, self._boundary_flags(prediction), from_prediction)

        empty = MeasuredMask.empty()
        masks = {}
        for label in {*in_reference, *in_prediction}:
            masks[label] = in_reference.get(label, empty), in_prediction.get(label, empty)
        return masks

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
            flags=is_target,
            keys=self._to_device(targets | label_bits, np.int64),
        )
        return self._nearest_distances(self._to_device(sources | label_bits, np.int64), marked, steps_mm)

    def _classify(
        self, labels: DeviceArray, other_labels: DeviceArray, shape: DeviceArray, axes: Sequence[int]
    ) -> _Classified:
        axis_bits = sum(1 << axis for axis in axes)
        flags = self.array_module.empty(labels.size, np.uint8)
        found = self.array_module.zeros(2, np.int64)  # a counter for each of the two kernels
        self._launch(
            "classify",
            count=labels.size,
            own=labels,
            other=other_labels,
            width=labels.itemsize,
            shape=shape,
            axes=axis_bits,
            flags=flags,
            found=found,
        )
        keys = self.array_module.empty(int(found[0]), np.int64)
        self._launch(
            "collect",
            count=labels.size,
            labels=labels,
            width=labels.itemsize,
            flags=flags,
            found=found[1:],
            keys=keys,
        )
        keys.sort()
        host_keys = on_host(keys)
        return _Classified(
            shape=shape,
            labels=labels,
            flags=flags,
            keys=keys,
            host_keys=host_keys,
            spans=label_spans(host_keys >> _POSITION_BITS),
        )

    def _boundary_flags(self, classified: _Classified) -> Array:
        """The flags of each key's voxel, on the host."""
        positions = classified.keys & _POSITION_MASK
        return on_host(classified.flags[positions])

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
            target_flags=targets.flags,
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
class _Splitter:
    """Cuts the kernels' results, which hold all labels, into a mask for each."""

    box: PaddedBox
    run_axis: int
    with_distances: set[int]

    def split(self, classified: _Classified, flags: Array, distances_mm: Array) -> dict[int, MeasuredMask]:
        positions = classified.host_keys & _POSITION_MASK
        is_start = (flags & _STARTS_RUN) != 0
        is_end = (flags & _ENDS_RUN) != 0
        inside_other = (flags & _INSIDE_OTHER) != 0
        masks = {}
        for label, span in classified.spans.items():
            boundary = Boundary(
                box=self.box,
                positions=positions[span],
                inside_other=inside_other[span],
                distances_mm=distances_mm[span] if label in self.with_distances else np.empty(0),
            )
            run_ends = RunEnds(boundary, axis=self.run_axis, is_start=is_start[span], is_end=is_end[span])
            masks[label] = MeasuredMask(boundary, run_ends)
        return masks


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
