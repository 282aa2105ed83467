"""The voxels of a NRRD file, in each type and encoding."""

import bz2
import math
import re
from typing import Any

import numpy as np

from ...base import limits
from ...base.errors import InputError
from ...base.findings import Code
from ..detached import VoxelData
from ..headers import header_lines
from ..inflating import gunzipped
from ..refusals import damaged
from ..voxels import Voxels, chunks_of, read_text_voxels, read_voxels
from .header import Header

_FLOAT_TYPES = {"float": "f4", "double": "f8"}
# Without its spaces, a type of integer is written like "uint8", "int16_t" or "unsignedshortint".
_INTEGER_TYPE = re.compile(r"(?:unsigned|signed|u)?(?:int(?P<bits>8|16|32|64)(?:_t)?|(?P<c_name>[a-z]+))")
_BYTES_OF_C_NAME = {"char": 1, "short": 2, "shortint": 2, "int": 4, "longlong": 8, "longlongint": 8}
_VOXELS_ARE_LAST = -1  # as a byte skip: the voxels are the file's last bytes


def decode_voxels(header: Header, data: VoxelData, size: list[int], *, only_foreground: bool) -> Voxels:
    """The array as it is stored. `size` has the fastest axis first, so the shape is its reverse."""
    dtype = _voxel_type(header)
    [line_skip] = header.whole_numbers("lineskip", count=1, default="0")
    [byte_skip] = header.whole_numbers("byteskip", count=1, default="0")
    _skip_lines(data, line_skip)

    encoding = header.lower_case("encoding")
    if encoding in ("ascii", "text", "txt"):
        return read_text_voxels(data.name, data.stream, size, dtype, data.source.limit)
    if encoding in ("gzip", "gz"):
        stream = gunzipped(data.stream)
    elif encoding in ("bzip2", "bz2"):
        stream = bz2.BZ2File(data.stream)
    elif encoding == "raw":
        stream = data.stream
        if byte_skip == _VOXELS_ARE_LAST:
            remaining_bytes = data.source.size_bytes - stream.tell()
            byte_skip = remaining_bytes - math.prod(size) * dtype.itemsize
    else:
        message = f"{data.name}: the encoding {encoding!r:.40} cannot be read. Save it as raw or gzip."
        raise InputError(Code.FORMAT_UNSUPPORTED, message)

    # Lines are skipped before unpacking, and bytes after it.
    byte_skip = max(byte_skip, 0)
    stream.read(min(byte_skip, limits.MAX_HEADER_BYTES))
    limit = data.source.limit
    return read_voxels(data.name, chunks_of(stream), size, dtype, limit, only_foreground=only_foreground)


def _skip_lines(data: VoxelData, count: int) -> None:
    lines = header_lines(data.name, data.stream)
    for _ in range(count):
        if next(lines, None) is None:
            return


def _voxel_type(header: Header) -> np.dtype[Any]:
    byte_order = ">" if header.lower_case("endian") == "big" else "<"
    written = header.lower_case("type").replace(" ", "")
    if written in _FLOAT_TYPES:
        return np.dtype(byte_order + _FLOAT_TYPES[written])
    width = _integer_bytes(written)
    if width is None:
        raise damaged(header.name, f"its type {written!r:.40} is not a type of number")
    kind = "u" if written.startswith("u") else "i"
    return np.dtype(f"{byte_order}{kind}{width}")


def _integer_bytes(written: str) -> int | None:
    """The width of a type of integer; None if it is none."""
    integer = _INTEGER_TYPE.fullmatch(written)
    if integer is None:
        return None
    if integer["bits"]:
        return int(integer["bits"]) // 8
    return _BYTES_OF_C_NAME.get(integer["c_name"])
