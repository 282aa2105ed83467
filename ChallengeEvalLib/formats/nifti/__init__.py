"""NIfTI-1, as one file or as `.hdr` with `.img`, plain or gzipped; and Analyze 7.5."""

import math
import re
from collections.abc import Sequence
from typing import IO, Any

import numpy as np

from ...base import limits
from ...base.findings import Code, Finding
from ...geometry.grid import Array
from ...geometry.stored import StoredImage
from ..detached import open_voxel_data
from ..headers import check_size
from ..inflating import gunzipped
from ..refusals import damaged
from ..sources import Source
from ..voxels import Voxels, as_layers, chunks_of, is_one_volume, read_voxels
from .header import EXTENSIONS_OFFSET, HEADER_BYTES, Header, read_header, stored_size, voxel_type
from .label_table import read_legend
from .place import read_grid

_GZIP_SIGNATURE = b"\x1f\x8b"
_PAIR_HEADER = re.compile(r"(?P<stem>.*)\.hdr(?P<gz>\.gz)?", re.IGNORECASE)


def read_data_file_name(source: Source) -> str:
    """The `.img` of a `.hdr`, packed as the header is unless only the other is there; '' for a `.nii`."""
    found = _PAIR_HEADER.fullmatch(source.file_name)
    if found is None:
        return ""
    plain = f"{found['stem']}.img"
    packed = f"{plain}.gz"
    alike, other = (packed, plain) if found["gz"] else (plain, packed)
    if source.beside(alike) is None and source.beside(other) is not None:
        return other
    return alike


def read(source: Source) -> StoredImage:
    """Reads a NIfTI file. Axes after the third become layers, and scaled values are scaled."""
    name = source.name
    data_file_name = read_data_file_name(source)
    with source.open() as file:
        stream = _unpacked(file)
        header, byte_order = read_header(name, stream, is_pair=bool(data_file_name))
        size = stored_size(name, header)
        dtype = voxel_type(name, header, byte_order)
        check_size(name, size, dtype, source.limit)
        _, intercept = _scale(header)  # which is what a stored 0 stands for
        only_foreground = source.is_mask and is_one_volume(size) and intercept == 0
        offset = _voxel_offset(name, header)
        extensions_end = limits.MAX_HEADER_BYTES if data_file_name else max(offset, EXTENSIONS_OFFSET)
        extensions = stream.read(extensions_end - HEADER_BYTES)
        with open_voxel_data(source, stream, data_file_name, read_data_file_name) as data:
            stream = data.stream
            if data_file_name:
                if data_file_name.endswith(".gz"):  # bare voxels could start with gzip's signature
                    stream = _unpacked(stream)
                stream.read(offset)
            voxels = read_voxels(
                data.name, chunks_of(stream), size, dtype, source.limit, only_foreground=only_foreground
            )

    scaled = _scaled(voxels.array, header)
    is_scaled_integer = scaled is not voxels.array and dtype.kind in "iu"
    return as_stored(
        name,
        Voxels(scaled, voxels.start),
        size=size,
        header=header,
        extensions=extensions,
        is_2d=int(header["dim"][0]) == 2,
        label_step=abs(float(header["scl_slope"])) if is_scaled_integer else 0.0,
    )


def as_stored(
    name: str,
    voxels: Voxels,
    *,
    size: Sequence[int],
    header: Header,
    extensions: bytes,
    is_2d: bool,
    label_step: float,
) -> StoredImage:
    """Places and names the voxels. `size` has three or more axes, in the header's order."""
    size, axis_findings = _spatial_size(name, size)
    grid, place_findings = read_grid(name, header, size)
    layers = as_layers(name, voxels.array, voxels.part_of(grid))
    return StoredImage(
        name=name,
        extent=grid,
        layers=layers,
        legend=read_legend(name, extensions) if len(layers) == 1 else (),
        is_2d=is_2d,
        findings=axis_findings + place_findings,
        label_step=label_step,
        cropped_from=grid if voxels.start else None,
    )


def _spatial_size(name: str, size: Sequence[int]) -> tuple[Sequence[int], tuple[Finding, ...]]:
    """The first three lengths, unless a network's axes of batch and channel were left in front of them."""
    leading, last_three = size[:-3], size[-3:]
    if set(leading) != {1} or last_three[-1] == 1:
        return size[:3], ()
    described = " x ".join(map(str, size))
    message = f"{name}: its size is {described}, with the channel first. Its last three axes are the image."
    return last_three, (Code.CHANNEL_FIRST.finding(message),)


def _unpacked(file: IO[bytes]) -> IO[bytes]:
    """The content says whether it is gzipped, since the extension is often wrong."""
    signature = file.read(len(_GZIP_SIGNATURE))
    file.seek(0)
    if signature == _GZIP_SIGNATURE:
        return gunzipped(file)
    return file


def _voxel_offset(name: str, header: Header) -> int:
    if not 0 <= header["vox_offset"] <= limits.MAX_HEADER_BYTES:
        raise damaged(name, "its header gives an impossible offset for the voxels")
    return int(header["vox_offset"])


def _scale(header: Header) -> tuple[Any, Any]:
    """The slope and the intercept."""
    slope = header["scl_slope"]
    if slope == 0 or not math.isfinite(slope):  # both mean that it is not set
        return 1, 0
    intercept = header["scl_inter"]
    return slope, intercept if math.isfinite(intercept) else np.nan_to_num(intercept)


def _scaled(voxels: Array, header: Header) -> Array:
    slope, intercept = _scale(header)
    if slope == 1 and intercept == 0:
        return voxels
    with np.errstate(all="ignore"):  # infinity is named later, as any other value that is no label
        scaled = voxels * slope
        scaled += intercept
    return scaled
