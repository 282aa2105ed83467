"""Points slice views and the camera at the anatomy."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..geometry.grid import Array, Grid, lps_to_ras
from .folder import vtk_matrix

_MARGIN_MM = 22.0
_SMALLEST_FIELD_MM = 30.0
_LEGEND_SHARE = 0.14  # of the 3D view's height
# By the standard axis looked along: the axis to the screen's right, the one upwards, and its sign.
_SCREEN_AXES = ((2, 1, -1), (2, 0, 1), (1, 0, 1))
# Where the camera stands, in RAS: in front for transverse slices, and at the left for sagittal ones.
_CAMERA_SIDES = ((-0.45, 0.85, -0.25), (-0.3, 0.95, 0.1), (-0.9, 0.42, 0.05))


def untilted(box: Grid) -> Grid:
    """A box in the standard order, turned about its middle onto the patient's own axes."""
    middle = np.array(box.shape) // 2
    turned = replace(box, direction=np.eye(3)[::-1])
    return replace(turned, origin_mm=turned.origin_mm + box.to_lps(middle) - turned.to_lps(middle))


def aim_slice(node: Any, box: Grid, axis: int, index: int) -> None:
    """Lays the view in the grid's own plane, however oblique, with the box filling it."""
    across, along, sign = _SCREEN_AXES[axis]
    right, up = lps_to_ras(box.direction[:, across]), lps_to_ras(box.direction[:, along]) * sign
    normal = np.cross(right, up) / np.linalg.norm(np.cross(right, up))
    up = np.cross(normal, right)
    if axis == 0:
        normal = -normal  # Slicer's axial view looks from the feet, yet counts towards the head
    middle = np.array(box.shape) // 2
    middle[axis] = index
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([right, up, normal, lps_to_ras(box.to_lps(middle))])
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


def aim_camera(node: Any, box: Grid, axis: int, aspect: float) -> None:
    """Fits the box into a view that is `aspect` times as wide as high, above the legend."""
    towards = np.array(_CAMERA_SIDES[axis]) / np.linalg.norm(_CAMERA_SIDES[axis])
    right = np.cross((0, 0, 1), towards) / np.linalg.norm(towards[:2])
    up = np.cross(towards, right)
    corners = lps_to_ras(box.to_lps(box.corners(margin=0.5)))
    centre = corners.mean(axis=0)
    width_mm, height_mm, depth_mm = np.ptp(corners @ np.column_stack([right, up, towards]), axis=0)
    field_mm = max(height_mm / (1 - _LEGEND_SHARE), width_mm / aspect, _SMALLEST_FIELD_MM)
    distance_mm = field_mm / 2 / np.tan(np.radians(node.GetViewAngle() / 2)) + depth_mm / 4
    focus = centre - up * field_mm * _LEGEND_SHARE / 2
    node.SetFocalPoint(*focus)
    node.SetPosition(*(focus + towards * distance_mm))
    node.SetViewUp(0, 0, 1)
    node.ResetClippingRange()
