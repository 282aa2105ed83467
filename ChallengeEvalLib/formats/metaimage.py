"""MetaImage: `.mha`, or `.mhd` with its `.raw` or `.zraw`."""

import math
import re
from typing import IO, Any

import numpy as np

from ..base.errors import InputError
from ..base.findings import Code
from ..geometry.grid import Array
from ..geometry.stored import StoredImage
from .detached import VoxelData, open_voxel_data
from .grids import checked_grid, ijk_matrix, size_in_3d
from .headers import check_dimensions, check_size, header_lines, parse_numbers
from .inflating import inflated_chunks
from .refusals import damaged
from .sources import Source
from .voxels import CHUNK_BYTES, Voxels, as_layers, chunks_of, is_one_volume, read_text_voxels, read_voxels

VOXEL_TYPES = {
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
_FIELD = re.compile(r"\s*(?P<key>\w+)\s*[=:](?P<value>.*)")
_REQUIRED_KEYS = ("NDims", "DimSize", "ElementType", "ElementDataFile")
_VOXELS_ARE_LAST = -1  # as a HeaderSize: the voxels are the file's last bytes


class _Header:
    """A header's fields. Keys are in any letter case, and of several synonyms the first found is taken."""

    def __init__(self, name: str, stream: IO[bytes]) -> None:
        """Reads up to the header's last line, and no further."""
        self.name = name
        self._fields: dict[str, str] = {}
        for line in header_lines(name, stream):
            field = _FIELD.match(line)
            if field is None:
                continue
            key = field["key"].lower()
            self._fields[key] = field["value"].strip()
            if key == "elementdatafile":
                break
        for key in _REQUIRED_KEYS:
            if not self.text(key):
                raise damaged(name, f"its MetaImage header has no {key} (ElementDataFile must come last)")

    @property
    def data_file_name(self) -> str:
        """As it is written; '' if the voxels follow the header."""
        written = self.text("ElementDataFile")
        if written.upper() == "LOCAL":
            return ""
        return written

    def text(self, *synonyms: str, default: str = "") -> str:
        for key in synonyms:
            if key.lower() in self._fields:
                return self._fields[key.lower()]
        return default

    def flag(self, *synonyms: str, default: bool = False) -> bool:
        text = self.text(*synonyms, default=str(default))
        return text.startswith(("T", "t", "1"))

    def whole_numbers(self, key: str, count: int, default: str = "") -> list[int]:
        text = self.text(key, default=default)
        return parse_numbers(self.name, key, text, kind=int, count=count)

    def array(self, *synonyms: str, default: Array) -> Array:
        """A field's numbers, in the shape of `default`."""
        text = self.text(*synonyms)
        if not text:
            return default
        values = parse_numbers(self.name, synonyms[0], text, kind=float, count=default.size)
        return np.reshape(values, default.shape)


def read_data_file_name(source: Source) -> str:
    """The name of the header's data file as it is written; '' if the voxels follow the header."""
    with source.open() as stream:
        return _Header(source.name, stream).data_file_name


def read(source: Source) -> StoredImage:
    """Reads a MetaImage. Channels, and axes after the third, become layers."""
    name = source.name
    with source.open() as stream:
        header = _Header(name, stream)
        [dimensions] = header.whole_numbers("NDims", count=1)
        check_dimensions(name, dimensions)
        size = header.whole_numbers("DimSize", count=dimensions)
        [channels] = header.whole_numbers("ElementNumberOfChannels", count=1, default="1")
        only_foreground = source.is_mask and channels == 1 and is_one_volume(size)
        with open_voxel_data(source, stream, header.data_file_name, read_data_file_name) as data:
            voxels = _read_voxels(header, data, size, channels, only_foreground=only_foreground)
    grid = checked_grid(name, size_in_3d(size), _ijk_to_lps(header, dimensions))
    channels_first = voxels.array if channels == 1 else np.moveaxis(voxels.array, -1, 0)
    return StoredImage(
        name=name,
        extent=grid,
        layers=as_layers(name, channels_first, voxels.part_of(grid)),
        is_2d=dimensions == 2,
        cropped_from=grid if voxels.start else None,
    )


def _read_voxels(
    header: _Header, data: VoxelData, size: list[int], channels: int, *, only_foreground: bool
) -> Voxels:
    """The array as it is stored: the axes in reverse, and then the channels if there are several."""
    dtype = _voxel_type(header, data.name)
    limit = data.source.limit
    check_size(data.name, size, dtype, limit)
    stored_size = size if channels == 1 else [channels, *size]
    if not header.flag("BinaryData", default=True):
        return read_text_voxels(data.name, data.stream, stored_size, dtype, limit)

    is_compressed = header.flag("CompressedData")
    file_bytes = data.source.size_bytes
    [offset] = header.whole_numbers("HeaderSize", count=1, default="0")
    if offset == _VOXELS_ARE_LAST and not is_compressed:
        offset = file_bytes - math.prod(stored_size) * dtype.itemsize
    if offset > data.stream.tell():
        data.stream.seek(min(offset, file_bytes))

    chunks = inflated_chunks(data.stream, CHUNK_BYTES) if is_compressed else chunks_of(data.stream)
    return read_voxels(data.name, chunks, stored_size, dtype, limit, only_foreground=only_foreground)


def _voxel_type(header: _Header, name: str) -> np.dtype[Any]:
    written = header.text("ElementType").upper()
    kind = written.removeprefix("MET_").removesuffix("_ARRAY")
    if kind not in VOXEL_TYPES:
        raise InputError(Code.FORMAT_UNSUPPORTED, f"{name}: ElementType {kind:.40} is not a type of number.")
    is_big_endian = header.flag("BinaryDataByteOrderMSB", "ElementByteOrderMSB")
    byte_order = ">" if is_big_endian else "<"
    return np.dtype(byte_order + VOXEL_TYPES[kind])


def _ijk_to_lps(header: _Header, dimensions: int) -> Array:
    spacing_mm = header.array("ElementSpacing", "ElementSize", default=np.ones(dimensions))
    all_cosines = header.array("TransformMatrix", "Rotation", "Orientation", default=np.eye(dimensions))
    origin_mm = header.array("Origin", "Offset", "Position", default=np.zeros(dimensions))
    cosines = all_cosines[:3, :3]  # one row for each spatial axis

    # Cosines are often rounded; the spacing is what was meant.
    lengths = np.linalg.norm(cosines, axis=1)
    lengths[lengths == 0] = 1  # such an axis is refused later, for its spacing
    steps = []
    for axis, length in enumerate(lengths):
        steps.append(cosines[axis] / length * spacing_mm[axis])
    return ijk_matrix(steps, origin_mm[:3])
