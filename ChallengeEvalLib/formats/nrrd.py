"""NRRD, attached or detached, and Slicer's `.seg.nrrd` with its names, layers and cropped extent."""

import bz2
import contextlib
import math
import re
from typing import IO, Any

import numpy as np

from ..base import limits
from ..base.errors import InputError
from ..base.findings import Code
from ..base.palette import hex_of
from ..geometry.grid import LPS_TO_RAS, Array, Grid
from ..geometry.segmentation import Segment
from ..geometry.stored import StoredImage
from .detached import data_source
from .inflating import fast_gzip
from .sources import Source, damaged
from .voxels import (
    as_layers,
    check_dimensions,
    checked_grid,
    chunks_of,
    header_lines,
    ijk_matrix,
    numbers,
    read_text_voxels,
    read_voxels,
)

_SIGNS_TO_LPS = {
    "ras": (-1, -1, 1),
    "right-anterior-superior": (-1, -1, 1),
    "las": (1, -1, 1),
    "left-anterior-superior": (1, -1, 1),
}
_MM_PER_UNIT = {"m": 1000.0, "cm": 10.0, "um": 1e-3, "µm": 1e-3, "micron": 1e-3, "microns": 1e-3}
_C_TYPES = {"char": 1, "short": 2, "shortint": 2, "int": 4, "longlong": 8, "longlongint": 8}
_SPATIAL_KINDS = ("domain", "space", "???", "none")


class _Header:
    def __init__(self, name: str, stream: IO[bytes]) -> None:
        self.name = name
        self.fields: dict[str, str] = {}  # without case or spaces: "data file" and "datafile" are one
        self.custom: dict[str, str] = {}
        lines = header_lines(name, stream)
        if not next(lines, "").startswith("NRRD000"):
            raise damaged(name, "it does not start with a NRRD header")
        for line in iter(lambda: next(lines, ""), ""):
            key, _, value = line.partition(":")
            if value.startswith("="):
                self.custom[key] = value[1:]
            elif not key.startswith("#"):
                self.fields[key.lower().replace(" ", "")] = value.strip()

    def whole_numbers(self, key: str, count: int, default: str = "") -> list[int]:
        return numbers(self.name, key, self.fields.get(key, default), int, count)


def data_file_name(source: Source) -> str:
    with source.open() as stream:
        return _Header(source.name, stream).fields.get("datafile", "")


def read(source: Source) -> StoredImage:
    name = source.name
    with contextlib.ExitStack() as files:
        stream = files.enter_context(source.open())
        header = _Header(name, stream)
        [dimensions] = header.whole_numbers("dimension", 1)
        check_dimensions(name, dimensions)
        size = header.whole_numbers("sizes", dimensions)
        data = source
        if written := header.fields.get("datafile"):
            data = data_source(source, written, data_file_name)
            stream = files.enter_context(data.open())
        voxels = _voxels(header, data, stream, size)
    axes, matrix = _geometry(header, size)
    grid = checked_grid(name, [*(size[axis] for axis in axes), 1][:3], matrix)
    others = [axis for axis in range(dimensions) if axis not in axes]
    layers = as_layers(name, voxels.transpose([dimensions - 1 - a for a in (*others, *axes[::-1])]), grid)
    return StoredImage(name, _uncropped(header, grid), layers, _legend(header, len(layers)), len(axes) == 2)


def _dtype(header: _Header) -> np.dtype[Any]:
    order = ">" if header.fields.get("endian", "").lower() == "big" else "<"
    written = header.fields.get("type", "").lower().replace(" ", "")
    if written in ("float", "double"):
        return np.dtype(order + written[0])
    if integer := re.fullmatch(r"(unsigned|signed|u)?(?:int(8|16|32|64)(?:_t)?|([a-z]+))", written):
        width = int(integer[2]) // 8 if integer[2] else _C_TYPES.get(integer[3])
        if width:
            return np.dtype(f"{order}{'u' if written.startswith('u') else 'i'}{width}")
    raise damaged(header.name, f"its type {written!r:.40} is not a type of number")


def _voxels(header: _Header, data: Source, stream: Any, size: list[int]) -> Array:
    name = header.name if data.name == header.name else f"{header.name} with {data.file_name}"
    dtype, encoding = _dtype(header), header.fields.get("encoding", "").lower()
    [lines], [skip] = (header.whole_numbers(key, 1, "0") for key in ("lineskip", "byteskip"))
    for _ in zip(range(lines), header_lines(name, stream), strict=False):
        pass
    if encoding in ("ascii", "text", "txt"):
        return read_text_voxels(name, stream, size, dtype)
    if encoding in ("gzip", "gz"):
        stream = fast_gzip.GzipFile(fileobj=stream)
    elif encoding in ("bzip2", "bz2"):
        stream = bz2.BZ2File(stream)
    elif encoding != "raw":
        message = f"{name}: the encoding {encoding!r:.40} cannot be read. Save it as raw or gzip."
        raise InputError(Code.FORMAT_UNSUPPORTED, message)
    elif skip == -1:  # the voxels are the file's last bytes
        skip = data.tree.size(data.name) - stream.tell() - math.prod(size) * dtype.itemsize
    stream.read(min(max(skip, 0), limits.MAX_HEADER_BYTES))
    return read_voxels(name, chunks_of(stream), size, dtype)


def _geometry(header: _Header, size: list[int]) -> tuple[list[int], Array]:
    """The spatial axes, fastest first, and their matrix."""
    name, fields = header.name, header.fields
    if "spacedirections" in fields:
        written = re.findall(r"\([^()]*\)|none", fields["spacedirections"])
        # Some writers give a list axis a direction of NaNs.
        spatial = {axis: text for axis, text in enumerate(written) if text != "none" and "nan" not in text}
        axes = list(spatial)[:3]
        if len(written) != len(size) or len(axes) < 2:
            raise damaged(name, "its space directions do not match its dimension")
        steps = [_vector(name, "space directions", spatial[axis]) for axis in axes]
        origin = _vector(name, "space origin", fields.get("spaceorigin", "(0,0,0)"))
    else:
        kinds = fields.get("kinds", "").lower().split()
        axes = [a for a in range(len(size)) if a >= len(kinds) or kinds[a] in _SPATIAL_KINDS][:3]
        if len(axes) < 2:
            raise damaged(name, "it has fewer than two spatial axes")
        spacings, mins = (
            numbers(
                name, key, fields.get(key, "nan " * len(size)).lower().replace("nan", unset), float, len(size)
            )
            for key, unset in (("spacings", "1"), ("axismins", "0"))
        )
        steps = [np.eye(3)[index] * spacings[axis] for index, axis in enumerate(axes)]
        origin = np.array([mins[axis] for axis in axes])
    unit = next(iter(re.findall(r'"([^"]*)"', fields.get("spaceunits", ""))), "mm")
    signs = _SIGNS_TO_LPS.get(fields.get("space", "").lower().removesuffix("-time"), (1, 1, 1))
    to_lps = np.diag([*(np.array(signs) * _MM_PER_UNIT.get(unit.lower(), 1.0)), 1])
    return axes, to_lps @ ijk_matrix(steps, origin)


def _vector(name: str, key: str, text: str) -> Array:
    count = min(max(text.count(",") + 1, 2), 4)
    return np.array(numbers(name, key, re.sub(r"[(),]", " ", text), float, count)[:3])


def _legend(header: _Header, layer_count: int) -> tuple[Segment, ...]:
    segments = []
    for key, name in header.custom.items():
        if found := re.fullmatch(r"Segment(\d{1,6})_Name", key):
            # Files from before Slicer 4.11 have one layer per segment, and no such fields.
            layer, value = (
                numbers(header.name, field, header.custom.get(f"Segment{found[1]}_{field}", unset), int, 1)[0]
                for field, unset in (("Layer", found[1]), ("LabelValue", "1"))
            )
            colour = hex_of(header.custom.get(f"Segment{found[1]}_Color", "").split())
            segments.append(Segment(layer if layer < layer_count else -1, value, name.strip(), colour))
    limits.check_count(header.name, len(segments), limits.MAX_LABELS, "segments")
    return tuple(segments)


def _uncropped(header: _Header, grid: Grid) -> Grid:
    """Slicer may save only the box around the segments, and notes the whole image's geometry."""
    parameters = header.custom.get("Segmentation_ConversionParameters", "")
    found = re.search(r"Reference image geometry\|([^|]+)\|", parameters)
    if not found:
        return grid
    with contextlib.suppress(InputError):
        values = np.array(numbers(header.name, "geometry", found[1].replace(";", " "), float, 22))
        first, last = values[16::2], values[17::2]
        size = [int(length) for length in last - first + 1]
        limits.check_shape(header.name, size)
        whole = checked_grid(header.name, size, LPS_TO_RAS @ values[:16].reshape(4, 4))
        offset = grid.offset_in(whole.part(first[::-1], whole.shape))
        if offset is not None and min(size) > 0:
            return grid.part(-offset, whole.shape)
    return grid
