"""NIfTI-1, plain or gzipped. The sform gives the geometry where it is set, and otherwise the qform."""

from typing import Any

import numpy as np

from ..base import limits
from ..base.errors import InputError
from ..base.findings import Code, Finding
from ..geometry.grid import LPS_TO_RAS, SAME_PLACE_VOXELS, Array, Grid
from ..geometry.stored import StoredImage
from .inflating import fast_gzip
from .sources import Source, damaged
from .voxels import as_layers, check_dimensions, check_size, checked_grid, chunks_of, read_voxels

_FIELDS = {
    "sizeof_hdr": ("i4", 0),
    "dim": ("8i2", 40),
    "datatype": ("i2", 70),
    "pixdim": ("8f4", 76),
    "vox_offset": ("f4", 108),
    "scl_slope": ("f4", 112),
    "scl_inter": ("f4", 116),
    "xyzt_units": ("u1", 123),
    "qform_code": ("i2", 252),
    "sform_code": ("i2", 254),
    "quatern": ("3f4", 256),
    "qoffset": ("3f4", 268),
    "srow": ("(3,4)f4", 280),
    "magic": ("S4", 344),
}
_HEADER = np.dtype(_FIELDS)  # type: ignore[call-overload]
_TYPES = {
    2: "u1",
    4: "i2",
    8: "i4",
    16: "f4",
    64: "f8",
    256: "i1",
    512: "u2",
    768: "u4",
    1024: "i8",
    1280: "u8",
}
_MM_PER_UNIT = {1: 1000.0, 3: 0.001}  # metres and microns


def read(source: Source) -> StoredImage:
    name = source.name
    with source.open() as file:
        is_gzipped = file.read(2) == b"\x1f\x8b"
        file.seek(0)
        stream = fast_gzip.GzipFile(fileobj=file) if is_gzipped else file
        header, order = _header(name, stream.read(_HEADER.itemsize))
        dimensions = int(header["dim"][0])
        check_dimensions(name, dimensions, 7)
        if header["datatype"] not in _TYPES:
            message = f"{name}: its voxels are colours or complex numbers. Save it with one number per voxel."
            raise InputError(Code.FORMAT_UNSUPPORTED, message)
        size = [*header["dim"][1 : dimensions + 1].tolist(), 1][: max(dimensions, 3)]
        dtype = np.dtype(order + _TYPES[header["datatype"]])
        check_size(name, size, dtype)
        if not 0 <= header["vox_offset"] <= limits.MAX_HEADER_BYTES:
            raise damaged(name, "its header gives an impossible offset for the voxels")
        stream.read(max(int(header["vox_offset"]), 352) - _HEADER.itemsize)
        voxels = read_voxels(name, chunks_of(stream), size, dtype)
    with np.errstate(all="ignore"):
        grid, findings = _geometry(name, header, size[:3])
        slope, intercept = header["scl_slope"], np.nan_to_num(header["scl_inter"])
        if np.isfinite(slope) and slope != 0 and (slope, intercept) != (1, 0):
            voxels = voxels * slope + intercept
    return StoredImage(name, grid, as_layers(name, voxels, grid), is_2d=dimensions == 2, findings=findings)


def _header(name: str, data: bytes) -> tuple[Any, str]:
    if b"n+2" in data[:12]:
        raise InputError(Code.FORMAT_UNSUPPORTED, f"{name}: NIfTI-2 cannot be read. Save it as NIfTI-1.")
    for order in "<>" if len(data) == _HEADER.itemsize else "":
        header = np.frombuffer(data, _HEADER.newbyteorder(order))[0]
        if header["sizeof_hdr"] == _HEADER.itemsize and header["magic"] == b"n+1":
            return header, order
    raise damaged(name, "it does not start with a NIfTI header" if data else "it is empty")


def _geometry(name: str, header: Any, size: list[int]) -> tuple[Grid, tuple[Finding, ...]]:
    spacing = np.abs(header["pixdim"][1:4].astype(float))
    spacing[(spacing == 0) & (np.array(size) == 1)] = 1
    forms = [_sform(header, spacing)] if header["sform_code"] > 0 else []
    if header["qform_code"] > 0:
        forms.append(_qform(header, spacing))
    scale = _MM_PER_UNIT.get(header["xyzt_units"] & 7, 1.0)
    matrices = [np.diag([scale, scale, scale, 1]) @ LPS_TO_RAS @ form for form in forms]
    grid = checked_grid(name, size, matrices[0] if matrices else np.diag([*(spacing * scale), 1]))
    if len(matrices) == 2:
        corners = np.column_stack([grid.corners()[:, ::-1], np.ones(8)])
        apart_mm = np.linalg.norm(corners @ (matrices[0] - matrices[1]).T, axis=1).max()
        if apart_mm > SAME_PLACE_VOXELS * grid.spacing_mm.min():
            message = f"{name}: its sform and qform disagree by up to {apart_mm:.3g} mm. The sform is used."
            return grid, (Code.SFORM_QFORM_DIFFER.finding(message),)
    return grid, ()


def _sform(header: Any, spacing: Array) -> Array:
    matrix = np.vstack([header["srow"].astype(float), [0, 0, 0, 1]])
    lengths = np.linalg.norm(matrix[:3, :3], axis=0)
    # Where the two agree, pixdim holds the spacing without the rounding of the direction cosines.
    matrix[:3, :3] *= np.where(np.isclose(lengths, spacing, rtol=1e-3, atol=0), spacing / lengths, 1)
    return matrix


def _qform(header: Any, spacing: Array) -> Array:
    vector = header["quatern"].astype(float)
    scalar = 1 - vector @ vector
    if scalar < 1e-7:  # a half turn, which single precision cannot hold exactly
        scalar, vector = 0.0, vector / np.linalg.norm(vector)
    cross = np.cross(np.eye(3), vector)
    rotation = np.eye(3) + 2 * np.sqrt(scalar) * cross + 2 * cross @ cross
    matrix = np.eye(4)
    matrix[:3, :3] = rotation * spacing * (1, 1, -1 if header["pixdim"][0] < 0 else 1)
    matrix[:3, 3] = header["qoffset"]
    return matrix
