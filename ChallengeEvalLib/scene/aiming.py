"""Points slice views and the camera at the anatomy."""

from typing import Any

import numpy as np

from ..geometry.grid import Array, Grid, lps_to_ras
from .folder import vtk_matrix

_MARGIN_MM = 22.0
# By the standard axis looked along: the axis to the screen's right, the one upwards, and its sign.
_SCREEN_AXES = ((2, 1, -1), (2, 0, 1), (1, 0, 1))
# Where the camera stands, in RAS: in front for transverse slices, and at the left for sagittal ones.
_CAMERA_SIDES = ((-0.45, 0.85, -0.25), (-0.3, 0.95, 0.1), (-0.9, 0.42, 0.05))


def telling_slice(mask: Array, axis: int) -> int:
    """The middle one, unless that passes between the structures."""
    areas = np.count_nonzero(mask, axis=tuple({0, 1, 2} - {axis}))
    middle = len(areas) // 2
    return middle if areas[middle] >= areas.max() / 4 else int(areas.argmax())


def aim_slice(node: Any, box: Grid, axis: int, index: int) -> None:
    """Lays the view in the grid's own plane, however oblique, with the box filling it."""
    across, along, sign = _SCREEN_AXES[axis]
    right, up = lps_to_ras(box.direction[:, across]), lps_to_ras(box.direction[:, along]) * sign
    normal = np.cross(right, up) / np.linalg.norm(np.cross(right, up))
    middle = np.array(box.shape) // 2
    middle[axis] = index
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([right, np.cross(normal, right), normal, lps_to_ras(box.to_lps(middle))])
    node.GetSliceToRAS().DeepCopy(vtk_matrix(matrix))
    needed_mm = (box.spacing_mm * box.shape)[[across, along]] + 2 * _MARGIN_MM
    pixels = np.maximum(node.GetDimensions()[:2], 1)
    node.SetXYZOrigin(0, 0, 0)
    node.SetFieldOfView(*(pixels * (needed_mm / pixels).max()), node.GetFieldOfView()[2])
    node.UpdateMatrices()


def jump_slice(node: Any, point_lps: Array) -> None:
    """Keeps the framing, unless the point would be out of sight."""
    point = lps_to_ras(point_lps)
    node.JumpSliceByOffsetting(*point)
    to_screen = node.GetXYToRAS().NewInstance()
    to_screen.DeepCopy(node.GetXYToRAS())
    to_screen.Invert()
    place = np.array(to_screen.MultiplyPoint((*point, 1))[:2]) / np.maximum(node.GetDimensions()[:2], 1)
    if np.abs(place - 0.5).max() > 0.47:
        node.SetXYZOrigin(0, 0, 0)
        node.JumpSliceByCentering(*point)


def aim_camera(node: Any, box: Grid, axis: int) -> None:
    """The anatomy sits left of centre, to leave room for the legend."""
    camera, side = node.GetCamera(), np.array(_CAMERA_SIDES[axis])
    radius_mm = max(float(np.linalg.norm(box.spacing_mm * box.shape)) / 2, 10.0)
    distance_mm = 1.15 * radius_mm / np.tan(np.radians(camera.GetViewAngle() / 2))
    focus = _centre(box) + np.cross((0, 0, 1), side) * 0.35 * min(radius_mm, 90)
    node.SetFocalPoint(*focus)
    node.SetPosition(*(focus + side * distance_mm))
    node.SetViewUp(0, 0, 1)
    node.ResetClippingRange()


def _centre(box: Grid) -> Array:
    return lps_to_ras(box.to_lps(np.array(box.shape) // 2))
