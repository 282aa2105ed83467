"""MetaImage: `.mha`, or `.mhd` with its `.raw` or `.zraw`."""

import contextlib
import math
import re
from collections.abc import Iterator
from typing import IO

import numpy as np

from ..base.errors import InputError
from ..base.findings import Code
from ..geometry.grid import Array
from ..geometry.stored import StoredImage
from .detached import data_source
from .inflating import fast_zlib
from .sources import Source, damaged
from .voxels import (
    CHUNK_BYTES,
    as_layers,
    check_dimensions,
    check_size,
    checked_grid,
    chunks_of,
    header_lines,
    ijk_matrix,
    numbers,
    read_text_voxels,
    read_voxels,
)

_TYPES = {
    "CHAR": "i1",
    "UCHAR": "u1",
    "SHORT": "i2",
    "USHORT": "u2",
    "INT": "i4",
    "UINT": "u4",
    "LONG": "i4",
    "ULONG": "u4",
    "LONG_LONG": "i8",
    "ULONG_LONG": "u8",
    "FLOAT": "f4",
    "DOUBLE": "f8",
}


class _Header:
    def __init__(self, name: str, stream: IO[bytes]) -> None:
        self.name = name
        self._fields: dict[str, str] = {}
        for line in header_lines(name, stream):
            if field := re.match(r"\s*(\w+)\s*[=:](.*)", line):
                self._fields[field[1].lower()] = field[2].strip()
                if field[1].lower() == "elementdatafile":
                    break
        for key in ("NDims", "DimSize", "ElementType", "ElementDataFile"):
            if not self.text(key):
                raise damaged(name, f"its MetaImage header has no {key} (ElementDataFile must come last)")
        self.data_file = (
            "" if self.text("ElementDataFile").upper() == "LOCAL" else self.text("ElementDataFile")
        )

    def text(self, *synonyms: str, default: str = "") -> str:
        return next((self._fields[key.lower()] for key in synonyms if key.lower() in self._fields), default)

    def flag(self, *synonyms: str, default: str = "False") -> bool:
        return self.text(*synonyms, default=default)[:1].lower() in ("t", "1")

    def whole_numbers(self, key: str, count: int, default: str = "") -> list[int]:
        return numbers(self.name, key, self.text(key, default=default), int, count)

    def array(self, *synonyms: str, default: Array) -> Array:
        text = self.text(*synonyms)
        values = numbers(self.name, synonyms[0], text, float, default.size) if text else default
        return np.reshape(values, default.shape)


def data_file_name(source: Source) -> str:
    with source.open() as stream:
        return _Header(source.name, stream).data_file


def read(source: Source) -> StoredImage:
    name = source.name
    with contextlib.ExitStack() as files:
        stream = files.enter_context(source.open())
        header = _Header(name, stream)
        [dimensions] = header.whole_numbers("NDims", 1)
        check_dimensions(name, dimensions)
        size = header.whole_numbers("DimSize", dimensions)
        channels = header.whole_numbers("ElementNumberOfChannels", 1, "1")
        data = source
        if header.data_file:
            data = data_source(source, header.data_file, data_file_name)
            stream = files.enter_context(data.open())
        voxels = _voxels(header, data, stream, channels + size)
    spatial = min(dimensions, 3)
    spacing = header.array("ElementSpacing", "ElementSize", default=np.ones(dimensions))
    axes = header.array("TransformMatrix", "Rotation", "Orientation", default=np.eye(dimensions))
    origin = header.array("Origin", "Offset", "Position", default=np.zeros(dimensions))
    # Cosines are often rounded; the spacing is what was meant.
    lengths = np.linalg.norm(axes[:spatial, :spatial], axis=1)
    steps = [axes[axis, :spatial] / (lengths[axis] or 1) * spacing[axis] for axis in range(spatial)]
    grid = checked_grid(name, [*size, 1][:3], ijk_matrix(steps, origin[:spatial]))
    return StoredImage(name, grid, as_layers(name, np.moveaxis(voxels, -1, 0), grid), is_2d=dimensions == 2)


def _voxels(header: _Header, data: Source, stream: IO[bytes], size: list[int]) -> Array:
    name = header.name if data.name == header.name else f"{header.name} with {data.file_name}"
    kind = header.text("ElementType").upper().removeprefix("MET_").removesuffix("_ARRAY")
    if kind not in _TYPES:
        raise InputError(Code.FORMAT_UNSUPPORTED, f"{name}: ElementType {kind:.40} is not a type of number.")
    order = ">" if header.flag("BinaryDataByteOrderMSB", "ElementByteOrderMSB") else "<"
    dtype = np.dtype(order + _TYPES[kind])
    check_size(name, size[1:], dtype)
    if not header.flag("BinaryData", default="True"):
        return read_text_voxels(name, stream, size, dtype)
    is_compressed = header.flag("CompressedData")
    [skip] = header.whole_numbers("HeaderSize", 1, "0")
    stored = data.tree.size(data.name)
    if skip == -1 and not is_compressed:  # the voxels are the file's last bytes
        skip = stored - math.prod(size) * dtype.itemsize
    if skip > stream.tell():
        stream.seek(min(skip, stored))
    return read_voxels(name, _inflated(stream) if is_compressed else chunks_of(stream), size, dtype)


def _inflated(stream: IO[bytes]) -> Iterator[bytes]:
    inflater = fast_zlib.decompressobj(fast_zlib.MAX_WBITS | 32)
    while not inflater.eof:
        packed = inflater.unconsumed_tail or stream.read(2**14)
        chunk = inflater.decompress(packed, CHUNK_BYTES)
        if not packed and not chunk:
            raise EOFError("its compressed data ends early")
        yield chunk
