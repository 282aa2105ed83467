"""Where a NIfTI header puts the voxels. It can say so in three ways, and the choice is Slicer's."""

from collections.abc import Sequence

import numpy as np

from ...base.findings import Code, Finding
from ...geometry.grid import LPS_TO_RAS, SAME_PLACE_VOXELS, Array, Grid
from ..grids import checked_grid
from .header import Header

SCANNER_CODE = 1  # of a form that gives the scanner's own coordinates

_SPATIAL_UNIT_BITS = 0b111
_MM_PER_UNIT = {1: 1000.0, 3: 0.001}  # metres and microns
_TOLERANCE = 1e-4  # ITK's, for right angles and for forms that are alike
_HALF_TURN_TOLERANCE = 1e-7


def read_grid(name: str, header: Header, size: Sequence[int]) -> tuple[Grid, tuple[Finding, ...]]:
    """The grid, and a finding if the header also places the voxels elsewhere."""
    with np.errstate(all="ignore"):  # the header may hold any numbers, and what comes of them is checked
        spacing = _spacing(header, size)
        forms = _stated_forms(header, spacing)
        if not forms:
            steps = np.where(header["pixdim"][1:4] < 0, -spacing, spacing)  # Analyze's way to flip an axis
            return checked_grid(name, size, _to_mm(header) @ np.diag([*steps, 1])), ()
        to_lps_mm = _to_mm(header) @ LPS_TO_RAS
        chosen = _chosen_form(header, forms)
        ijk_to_ras = forms[chosen]
        if chosen == "sform" and _has_right_angles(ijk_to_ras):
            ijk_to_ras = _with_spacing(ijk_to_ras, spacing)
        grid = checked_grid(name, size, to_lps_mm @ ijk_to_ras)

        findings = []
        for form, matrix in forms.items():
            apart_mm = _largest_shift_mm(grid, to_lps_mm @ (matrix - ijk_to_ras))
            if apart_mm > SAME_PLACE_VOXELS * grid.spacing_mm.min():
                findings.append(_disagreement(name, chosen=chosen, other=form, apart_mm=apart_mm))
    return grid, tuple(findings[:1])


def _spacing(header: Header, size: Sequence[int]) -> Array:
    spacing = np.abs(header["pixdim"][1:4].astype(float))
    if header["sform_code"] > 0:
        lengths = np.linalg.norm(header["srow"][:, :3].astype(float), axis=0)
        spacing = np.where(spacing > 0, spacing, lengths)
    is_single_slice = np.array(size) == 1
    spacing[is_single_slice & (spacing == 0)] = 1
    return spacing


def _to_mm(header: Header) -> Array:
    mm_per_unit = _MM_PER_UNIT.get(int(header["xyzt_units"]) & _SPATIAL_UNIT_BITS, 1.0)
    return np.diag([mm_per_unit, mm_per_unit, mm_per_unit, 1])


def _stated_forms(header: Header, spacing: Array) -> dict[str, Array]:
    """Each form that is set, as a matrix from (i, j, k) to RAS in the file's unit."""
    forms = {}
    if header["sform_code"] > 0:
        forms["sform"] = np.vstack([header["srow"], (0, 0, 0, 1)])
    if header["qform_code"] > 0:
        forms["qform"] = _qform(header, spacing)
        if not header["srow"].any():  # its writer set the code, and not the rows
            forms.pop("sform", None)
    return forms


def _chosen_form(header: Header, forms: dict[str, Array]) -> str:
    """ITK prefers the qform, unless the sform is like it, or is the scanner's and has right angles.

    It refuses a sheared sform that stands alone, which is taken as it is here.
    """
    if len(forms) == 1:
        return next(iter(forms))
    if header["sform_code"] == SCANNER_CODE and _has_right_angles(forms["sform"]):
        return "sform"
    if _are_alike(forms["sform"], forms["qform"]):
        return "sform"
    return "qform"


def _are_alike(sform: Array, qform: Array) -> bool:
    """ITK compares their origins and singular vectors, which do not show that an axis is reversed."""
    sform_steps = sform[:3, :3]
    qform_steps = qform[:3, :3]
    signs = np.sign((sform_steps * qform_steps).sum(axis=0))
    step_errors = (sform_steps * signs - qform_steps) / np.linalg.norm(qform_steps, axis=0)
    origin_errors = sform[:3, 3] - qform[:3, 3]
    return bool(np.abs([*step_errors, origin_errors]).max() <= _TOLERANCE)


def _has_right_angles(matrix: Array) -> bool:
    steps = matrix[:3, :3]
    cosines = steps / np.linalg.norm(steps, axis=0)
    return bool(np.abs(cosines @ cosines.T - np.eye(3)).max() <= _TOLERANCE)


def _with_spacing(sform: Array, spacing: Array) -> Array:
    """ITK takes only the directions and the origin from an sform, and the spacing from pixdim."""
    lengths = np.linalg.norm(sform[:3, :3], axis=0)
    return sform * np.append(spacing / lengths, 1)


def _disagreement(name: str, *, chosen: str, other: str, apart_mm: float) -> Finding:
    parts, used = "sform and qform", chosen
    if other == chosen:
        parts, used = "sform and pixdim", "pixdim"
    return Code.SFORM_QFORM_DIFFER.finding(
        f"{name}: its {parts} disagree by up to {apart_mm:.3g} mm. The {used} is used, as in Slicer."
    )


def _largest_shift_mm(grid: Grid, difference: Array) -> float:
    """How far apart two matrices with this difference put a voxel at most, which is at a corner."""
    corners_ijk = grid.corners()[:, ::-1]
    homogeneous = np.column_stack([corners_ijk, np.ones(len(corners_ijk))])
    shifts_mm = np.linalg.norm(homogeneous @ difference.T, axis=1)
    return shifts_mm.max()


def _qform(header: Header, spacing: Array) -> Array:
    """The matrix from (i, j, k) to RAS that is stored as a rotation and a shift, in the file's unit."""
    steps = _rotation(header["quatern"].astype(float)) * spacing
    is_left_handed = header["pixdim"][0] < 0
    if is_left_handed:
        steps[:, 2] *= -1
    matrix = np.eye(4)
    matrix[:3, :3] = steps
    matrix[:3, 3] = header["qoffset"]
    return matrix


def _rotation(vector: Array) -> Array:
    """The rotation matrix of a unit quaternion, of which only the vector part is stored.

    With the scalar part s, and the matrix V that takes the cross product with the vector, it is
    I + 2 s V + 2 V V.
    """
    scalar_squared = 1 - vector @ vector
    if scalar_squared < _HALF_TURN_TOLERANCE:  # single precision cannot hold a half turn exactly
        scalar_squared = 0.0
        vector = vector / np.linalg.norm(vector)
    scalar = np.sqrt(scalar_squared)
    x, y, z = vector
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * scalar * cross + 2 * cross @ cross
