"""Reads exactly the voxels that a header promises.

`name` is always the file's name, for messages. A `size` has the fastest axis first, as headers do, so
the array's shape is its reverse.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from ..base import limits
from ..base.errors import InputError
from ..base.findings import Code
from ..base.limits import SizeLimit
from ..geometry.grid import Array, Grid
from ..geometry.volume import Volume
from .foreground import gather_foreground
from .headers import check_size
from .refusals import damaged

CHUNK_BYTES = 2**20

_EMPTY_CHUNK = bytes(CHUNK_BYTES)
_FIRST_BUFFER_BYTES = 2**28
_WIDEST_VOXEL_BYTES = 8
_LINE_ENDS = (b"\n", b"\r\n")
_TEXT_BYTES_PER_VOXEL = 32
_MEMORY_BYTES_PER_TEXT_VOXEL = 64  # each is a Python object before it is a number


@dataclass(frozen=True, eq=False)
class Voxels:
    """All of a file's voxels, or only a box of its one volume, outside which they are 0."""

    array: Array
    start: tuple[int, ...] | None = None  # the box's first index

    def part_of(self, grid: Grid) -> Grid:
        """Where they lie, in a file with this grid."""
        if self.start is None:
            return grid
        return grid.part(self.start, self.array.shape)


def chunks_of(stream: IO[bytes]) -> Iterator[bytes]:
    """The rest of a stream, piece by piece."""
    while chunk := stream.read(CHUNK_BYTES):
        yield chunk


def read_voxels(
    name: str,
    chunks: Iterator[bytes],
    size: Sequence[int],
    dtype: np.dtype[Any],
    limit: SizeLimit,
    *,
    only_foreground: bool,
) -> Voxels:
    """Binary voxels, in this machine's byte order. Too few bytes or too many raise InputError.

    `only_foreground` is for a single volume, whose axes are the first three.
    """
    check_size(name, size, dtype, limit)
    expected_bytes = math.prod(size) * dtype.itemsize
    filled = _filled_chunks(name, chunks, expected_bytes, limit)
    start = None
    if only_foreground:
        box, start = gather_foreground(filled, size[2::-1], dtype.itemsize)
        voxels = box.view(dtype)
    else:
        voxels = _gather_all(filled, expected_bytes).view(dtype).reshape(size[::-1])
    return Voxels(voxels.astype(dtype.newbyteorder("="), copy=False), start)


def is_one_volume(size: Sequence[int]) -> bool:
    return len(size) >= 3 and math.prod(size[3:]) == 1


def read_text_voxels(
    name: str, stream: IO[bytes], size: Sequence[int], dtype: np.dtype[Any], limit: SizeLimit
) -> Voxels:
    """Voxels that are written as text between spaces or commas. They are floats, whatever `dtype` is."""
    check_size(name, size, dtype, limit)
    limit.check_shape(name, size, voxel_bytes=_MEMORY_BYTES_PER_TEXT_VOXEL)
    voxel_count = math.prod(size)
    try:
        text = stream.read(_TEXT_BYTES_PER_VOXEL * voxel_count)
        words = text.replace(b",", b" ").split(maxsplit=voxel_count)
        if len(words) > voxel_count:
            raise damaged(name, f"its header promises {voxel_count} values, and it holds more")
        values = np.array(words, float)
    except ValueError:
        raise damaged(name, "its data is not the text that the header promises") from None
    if values.size != voxel_count:
        raise damaged(name, f"its header promises {voxel_count} values, and it holds {values.size}")
    return Voxels(values.reshape(size[::-1]))


def as_layers(name: str, voxels: Array, grid: Grid) -> tuple[Volume, ...]:
    """Splits an array whose last axes are the grid's into one volume per combination of the others."""
    layer_count = voxels.size // math.prod(grid.shape)
    limits.check_count(name, layer_count, limits.MAX_LABELS, "volumes")
    layers = voxels.reshape(-1, *grid.shape)
    return tuple(Volume(layer, grid) for layer in layers)


def _gather_all(chunks: Iterator[tuple[int, bytes]], total_bytes: int) -> Array:
    """One array of bytes. A tiny header can promise gigabytes, so it starts small and doubles at need."""
    data = np.zeros(min(total_bytes, _FIRST_BUFFER_BYTES), np.uint8)
    for start, chunk in chunks:
        stop = start + len(chunk)
        if stop > data.size:
            data.resize(min(2 * stop, total_bytes), refcheck=False)
        data[start:stop] = np.frombuffer(chunk, np.uint8)
    data.resize(total_bytes, refcheck=False)
    return data


def _filled_chunks(
    name: str, chunks: Iterator[bytes], expected_bytes: int, limit: SizeLimit
) -> Iterator[tuple[int, bytes]]:
    """Yields the chunks that are not all zeros, with their offsets. Raises at the end if the length is wrong.

    Surplus bytes are counted but not kept, so that the message can give their number, which often shows a
    wrong voxel type. The count stops where no type could explain it. One line end, which some writers add,
    is no surplus.
    """
    most_bytes_to_count = min(_WIDEST_VOXEL_BYTES * expected_bytes + _FIRST_BUFFER_BYTES, limit.bytes)
    found_bytes = 0
    last_bytes = b""
    for chunk in chunks:
        last_bytes = last_bytes[-2:] + chunk[-2:]
        start = found_bytes
        found_bytes += len(chunk)
        if found_bytes > most_bytes_to_count:
            raise _size_mismatch(name, expected_bytes, f"over {found_bytes}")
        promised = chunk[: max(expected_bytes - start, 0)]
        if not _EMPTY_CHUNK.startswith(promised):
            yield start, promised
    surplus_bytes = found_bytes - expected_bytes
    is_line_end = any(len(end) == surplus_bytes and last_bytes.endswith(end) for end in _LINE_ENDS)
    if surplus_bytes != 0 and not is_line_end:
        raise _size_mismatch(name, expected_bytes, str(found_bytes))


def _size_mismatch(name: str, expected_bytes: int, found: str) -> InputError:
    return InputError(
        Code.DATA_SIZE_MISMATCH,
        f"{name}: the header promises {expected_bytes} bytes of voxels, and the data holds {found}. "
        "Check the size and voxel type in the header, or copy the file again.",
    )
