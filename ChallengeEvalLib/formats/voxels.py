"""The checks that every volume format shares: the data's length, and a usable geometry."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import IO, Any, TypeVar

import numpy as np

from ..base import limits
from ..base.errors import InputError
from ..base.findings import Code
from ..geometry.grid import Array, Grid
from ..geometry.volume import Volume
from .sources import damaged

T = TypeVar("T")
CHUNK_BYTES = 2**18
_ZEROS = bytes(CHUNK_BYTES)
_FIRST_BUFFER_BYTES = 2**27


def chunks_of(stream: IO[bytes] | Any) -> Iterator[bytes]:
    return iter(lambda: stream.read(CHUNK_BYTES), b"")


def check_dimensions(name: str, count: int, most: int = 5) -> None:
    if not 2 <= count <= most:
        raise damaged(name, f"its header gives {count} dimensions")


def check_size(name: str, size: Sequence[int], dtype: np.dtype[Any]) -> None:
    if min(size) < 1:
        raise damaged(name, f"its header gives a size of {' x '.join(map(str, size))}")
    limits.check_shape(name, size, dtype.itemsize)


def read_voxels(name: str, chunks: Iterator[bytes], size: Sequence[int], dtype: np.dtype[Any]) -> Array:
    """Exactly the voxels that `size` (fastest axis first) promises. Memory grows only as data arrives."""
    check_size(name, size, dtype)
    expected = math.prod(size) * dtype.itemsize
    data, found = np.zeros(min(expected, _FIRST_BUFFER_BYTES), np.uint8), 0
    for chunk in chunks:
        start, found = found, found + len(chunk)
        if found > 8 * expected + _FIRST_BUFFER_BYTES:
            raise size_mismatch(name, expected, f"over {found}")
        if data.size < found <= expected:
            data.resize(min(2 * found, expected), refcheck=False)
        if found <= expected and chunk != _ZEROS:  # pages that are never written cost nothing
            data[start:found] = np.frombuffer(chunk, np.uint8)
    if found != expected:
        raise size_mismatch(name, expected, str(found))
    return data.view(dtype).reshape(size[::-1]).astype(dtype.newbyteorder("="), copy=False)


def read_text_voxels(name: str, stream: IO[bytes], size: Sequence[int], dtype: np.dtype[Any]) -> Array:
    check_size(name, size, dtype)
    limits.check_shape(name, size, 64)
    try:
        values = np.array(stream.read(32 * math.prod(size)).replace(b",", b" ").split(), float)
    except ValueError:
        raise damaged(name, "its data is not the text that the header promises") from None
    if values.size != math.prod(size):
        raise damaged(name, f"its header promises {math.prod(size)} values, and it holds {values.size}")
    return values.reshape(size[::-1])


def size_mismatch(name: str, expected: int, found: str) -> InputError:
    return InputError(
        Code.DATA_SIZE_MISMATCH,
        f"{name}: the header promises {expected} bytes of voxels, and the data holds {found}. "
        "Check the size and voxel type in the header, or copy the file again.",
    )


def checked_grid(name: str, size: Sequence[int], ijk_to_lps: Array) -> Grid:
    low, high = limits.SPACING_RANGE_MM
    if not (np.abs(ijk_to_lps) <= limits.MAX_POSITION_MM).all():
        raise damaged(name, "its spacing, direction or origin is not a finite position")
    spacing = np.linalg.norm(ijk_to_lps[:3, :3], axis=0)
    if spacing.min() < low or spacing.max() > high:
        raise damaged(name, f"its spacing of {' x '.join(f'{step:g}' for step in spacing)} mm is impossible")
    grid = Grid.from_ijk(size, ijk_to_lps)
    if abs(np.linalg.det(grid.direction)) < 0.1:
        raise damaged(name, "its axes do not point in three directions")
    return grid


def ijk_matrix(steps: Sequence[Array], origin: Array) -> Array:
    """A 4 x 4 matrix from two or three axis steps. A 2D image gets a thickness of 1 mm."""
    matrix = np.eye(4)
    for axis, step in enumerate(steps):
        matrix[:3, axis] = np.pad(step, (0, 3 - len(step)))
    matrix[:3, 3] = np.pad(origin, (0, 3 - len(origin)))
    if len(steps) == 2:
        normal = np.cross(matrix[:3, 0], matrix[:3, 1])
        matrix[:3, 2] = normal / (np.linalg.norm(normal) or 1)
    return matrix


def as_layers(name: str, voxels: Array, grid: Grid) -> tuple[Volume, ...]:
    """An array whose last axes are the grid's, as one volume per combination of the others."""
    limits.check_count(name, voxels.size // math.prod(grid.shape), limits.MAX_LABELS, "volumes")
    return tuple(Volume(layer, grid) for layer in voxels.reshape(-1, *grid.shape))


def numbers(name: str, key: str, text: str, kind: Callable[[str], T], count: int) -> list[T]:
    try:
        values = [kind(word) for word in text.split()]
    except ValueError:
        values = []
    if len(values) != count or not all(abs(value) < 1e30 for value in values):  # type: ignore[arg-type]
        raise damaged(name, f"its {key} should be {count} number(s) with decimal points, not {text!r:.80}")
    return values


def header_lines(name: str, stream: IO[bytes]) -> Iterator[str]:
    total = 0
    while line := stream.readline(limits.MAX_HEADER_BYTES):
        total += len(line)
        if total >= limits.MAX_HEADER_BYTES:
            raise damaged(name, f"its header does not end within {limits.MAX_HEADER_BYTES // 2**20} MiB")
        yield line.decode("utf-8-sig", errors="replace").rstrip("\r\n")
