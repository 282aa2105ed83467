"""Points slice views and the camera at the anatomy."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..geometry.grid import Array, Grid, lps_to_ras
from ..geometry.orientation import PLANE_AXES
from .folder import vtk_matrix

_MARGIN_MM = 22.0  # around the box, in a slice view
_IN_SIGHT_SHARE = 0.47  # of a slice view's width or height, to either side of its centre
_SMALLEST_FIELD_MM = 30.0
_LEGEND_SHARE = 0.14  # of the 3D view's height
_SUPERIOR_RAS = (0, 0, 1)


@dataclass(frozen=True, kw_only=True)
class _Plane:
    """How to show anatomy that is read along one of the standard axes."""

    right_axis: int  # the standard axis that runs to the screen's right
    up_axis: int
    up_sign: int  # -1 if that axis counts down the screen
    towards_camera_ras: tuple[float, float, float]


# By the standard axis looked along. The camera stands in front, but at the left for sagittal slices.
_PLANES = (
    _Plane(right_axis=2, up_axis=1, up_sign=-1, towards_camera_ras=(-0.45, 0.85, -0.25)),
    _Plane(right_axis=2, up_axis=0, up_sign=1, towards_camera_ras=(-0.3, 0.95, 0.1)),
    _Plane(right_axis=1, up_axis=0, up_sign=1, towards_camera_ras=(-0.9, 0.42, 0.05)),
)


def untilted(box: Grid) -> Grid:
    """Turns a box in the standard order about its middle, onto the patient's own axes."""
    middle = _middle_index(box)
    turned = replace(box, direction=np.eye(3)[::-1])
    origin_mm = turned.origin_mm + box.to_lps(middle) - turned.to_lps(middle)
    return replace(turned, origin_mm=origin_mm)


def aim_slice(node: Any, box: Grid, axis: int, index: int) -> None:
    """Lays a slice view in the box's own plane, however oblique, with the box filling it.

    The box is in the standard order, and the view shows its slice `index` along `axis`.
    """
    slice_to_ras = _slice_to_ras(box, axis, index)
    node.GetSliceToRAS().DeepCopy(vtk_matrix(slice_to_ras))

    plane = _PLANES[axis]
    box_mm = box.spacing_mm * box.shape
    needed_mm = box_mm[[plane.right_axis, plane.up_axis]] + 2 * _MARGIN_MM
    size_px = _size_px(node)
    mm_per_px = np.max(needed_mm / size_px)
    width_mm, height_mm = size_px * mm_per_px
    node.SetXYZOrigin(0, 0, 0)
    depth_mm = node.GetFieldOfView()[2]
    node.SetFieldOfView(width_mm, height_mm, depth_mm)
    node.UpdateMatrices()


def jump_slice(node: Any, point_lps: Array) -> None:
    """Moves a slice view to a point's slice. It keeps the framing, unless the point would be out of sight."""
    point_ras = lps_to_ras(point_lps)
    node.JumpSliceByOffsetting(*point_ras)
    if _is_out_of_sight(node, point_ras):
        node.SetXYZOrigin(0, 0, 0)
        node.JumpSliceByCentering(*point_ras)


def aim_camera(node: Any, box: Grid, axis: int, aspect: float) -> None:
    """Fits the box into a 3D view that is `aspect` times as wide as high, above the legend."""
    towards_camera = _unit(np.array(_PLANES[axis].towards_camera_ras))
    right = _unit(np.cross(_SUPERIOR_RAS, towards_camera))
    up = np.cross(towards_camera, right)
    camera_axes = np.column_stack([right, up, towards_camera])

    corners_lps = box.to_lps(box.corners(margin=0.5))
    corners_ras = lps_to_ras(corners_lps)
    width_mm, height_mm, depth_mm = np.ptp(corners_ras @ camera_axes, axis=0)
    height_with_legend_mm = height_mm / (1 - _LEGEND_SHARE)
    field_mm = max(height_with_legend_mm, width_mm / aspect, _SMALLEST_FIELD_MM)

    half_angle = np.radians(node.GetViewAngle() / 2)
    distance_mm = field_mm / 2 / np.tan(half_angle)
    distance_mm += depth_mm / 4  # the nearer half of the box looks larger
    centre = corners_ras.mean(axis=0)
    focus = centre - up * field_mm * _LEGEND_SHARE / 2
    position = focus + towards_camera * distance_mm
    node.SetFocalPoint(*focus)
    node.SetPosition(*position)
    node.SetViewUp(*_SUPERIOR_RAS)
    node.ResetClippingRange()


def _slice_to_ras(box: Grid, axis: int, index: int) -> Array:
    """The 4 x 4 matrix whose columns are the view's right, up, normal and centre."""
    plane = _PLANES[axis]
    right = lps_to_ras(box.direction[:, plane.right_axis])
    grid_up = lps_to_ras(box.direction[:, plane.up_axis]) * plane.up_sign
    normal = _unit(np.cross(right, grid_up))
    up = np.cross(normal, right)  # at right angles, even in a sheared grid
    if axis == PLANE_AXES["transverse"]:
        normal = -normal  # Slicer's axial view looks from the feet, yet counts towards the head
    centre_index = _middle_index(box)
    centre_index[axis] = index
    centre = lps_to_ras(box.to_lps(centre_index))
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([right, up, normal, centre])
    return matrix


def _is_out_of_sight(node: Any, point_ras: Array) -> bool:
    ras_to_screen = node.GetXYToRAS().NewInstance()
    ras_to_screen.DeepCopy(node.GetXYToRAS())
    ras_to_screen.Invert()
    place_px = ras_to_screen.MultiplyPoint((*point_ras, 1))[:2]
    share_from_centre = np.array(place_px) / _size_px(node) - 0.5
    return bool(np.abs(share_from_centre).max() > _IN_SIGHT_SHARE)


def _size_px(slice_node: Any) -> Array:
    """Width and height, never zero."""
    return np.maximum(slice_node.GetDimensions()[:2], 1)


def _middle_index(box: Grid) -> Array:
    return np.array(box.shape) // 2


def _unit(vector: Array) -> Array:
    return vector / np.linalg.norm(vector)
