"""A curved lumbar spine with tilted discs, and its images in the four Dixon contrasts."""

from dataclasses import dataclass

import numpy as np
from numpy.random import RandomState
from scipy.spatial import cKDTree

from ..geometry.grid import Array, Grid
from .noise import scan, smooth_noise

_SLICE_MM = 2.0
_PIXEL_MM = 1.25
_FIRST_SLICE_MM = -29.0
# Sagittal slices: the axes run to the left, upwards and backwards.
GRID = Grid(
    shape=(30, 240, 128),
    spacing_mm=np.array([_SLICE_MM, _PIXEL_MM, _PIXEL_MM]),
    direction=np.eye(3)[:, [0, 2, 1]],
    origin_mm=np.array([_FIRST_SLICE_MM, -70.0, -150.0]),
)
_DISC_COUNT = 8
_CURVE_HEIGHTS_MM = np.linspace(-30, 330, 1500)
_LOWEST_DISC_POINT = 250  # among those heights
_SHRINKAGE_PER_LEVEL = 0.032
_TYPICAL_RADIUS_MM = 19
_ROUNDING_MM = 2  # of a disc's edge


@dataclass(frozen=True, eq=False, kw_only=True)
class Spine:
    """Where each voxel lies in the spine's own bent frame. Every array broadcasts to the grid's shape."""

    along_mm: Array  # upwards from the lowest disc
    back_mm: Array  # behind the line through the discs' centres
    left_mm: Array
    level: Array  # of the nearest disc, from 1 at the lowest
    above_disc_mm: Array  # from the middle of that disc
    disc_mm: Array  # roughly the distance to that disc's surface; negative inside


def grow_spine(random: RandomState) -> Spine:
    """A spine whose curve, and whose discs' sizes and spacing, vary a little from case to case."""
    along_mm, back_mm = _bent_frame(_sagittal_curve(random))
    slices_mm = np.arange(GRID.shape[0]) * _SLICE_MM + _FIRST_SLICE_MM
    scoliosis_mm = random.uniform(-2, 2) * np.sin(along_mm / 70)
    left_mm = slices_mm[:, None, None] + scoliosis_mm

    steps_mm = np.linspace(38, 29, _DISC_COUNT - 1) * random.uniform(0.96, 1.04)
    centres_mm = np.cumsum([0, *steps_mm])
    nearest_disc = np.abs(along_mm[..., None] - centres_mm).argmin(axis=-1)
    above_disc_mm = along_mm - centres_mm[nearest_disc]

    size = (1 - _SHRINKAGE_PER_LEVEL * nearest_disc) * random.uniform(0.95, 1.05)
    radius = np.hypot(back_mm / 18.5, left_mm / 24) / size  # 1 at a disc's rim
    half_heights_mm = random.uniform(0.85, 1.1, _DISC_COUNT) * np.linspace(6, 3.6, _DISC_COUNT)
    thinning_to_rim = 1 - 0.25 * np.minimum(radius, 1) ** 2
    thinning_to_back = 1 - np.clip(back_mm, -20, 20) / 90
    half_height_mm = half_heights_mm[nearest_disc] * thinning_to_rim * thinning_to_back
    disc_mm = _rounded_cylinder_mm(
        beyond_rim_mm=(radius - 1) * _TYPICAL_RADIUS_MM,
        beyond_face_mm=np.abs(above_disc_mm) - half_height_mm,
    )
    return Spine(
        along_mm=along_mm,
        back_mm=back_mm,
        left_mm=left_mm,
        level=nearest_disc + 1,
        above_disc_mm=above_disc_mm,
        disc_mm=disc_mm,
    )


def _sagittal_curve(random: RandomState) -> Array:
    """The line through the discs' centres. Each row is a height and a depth, in mm from a slice's corner."""
    lordosis = random.uniform(0.8, 1.25)
    lean = random.uniform(-0.03, 0.03)
    heights_mm = _CURVE_HEIGHTS_MM
    sacral_bend_mm = 34 * np.exp(-(heights_mm + 10) / 34)
    lumbar_arch_mm = 15 * np.exp(-(((heights_mm - 85) / 75) ** 2))
    depths_mm = 70 + lordosis * (sacral_bend_mm - lumbar_arch_mm) + lean * heights_mm
    return np.column_stack([heights_mm, depths_mm])


def _bent_frame(curve: Array) -> tuple[Array, Array]:
    """Each pixel's distance along the curve and its distance behind it, each in the shape of one slice.

    Both are taken at the curve's nearest point.
    """
    tangents = np.gradient(curve, axis=0)
    steps_mm = np.linalg.norm(tangents, axis=1)
    arc_mm = np.cumsum(steps_mm)
    normals = tangents[:, ::-1] * (-1, 1) / steps_mm[:, None]  # a quarter turn, from upwards to backwards

    pixels_mm = np.moveaxis(np.indices(GRID.shape[1:]), 0, -1) * _PIXEL_MM
    _, nearest = cKDTree(curve).query(pixels_mm)
    along_mm = arc_mm[nearest] - arc_mm[_LOWEST_DISC_POINT]
    offsets_mm = pixels_mm - curve[nearest]
    back_mm = (offsets_mm * normals[nearest]).sum(axis=-1)
    return along_mm[None], back_mm[None]


def _rounded_cylinder_mm(*, beyond_rim_mm: Array, beyond_face_mm: Array) -> Array:
    """The signed distance to a cylinder with rounded edges, from those to its rim and its nearer face.

    It measures to a cylinder that is smaller by the rounding, and then takes the rounding off the distance.
    """
    sideways_mm = beyond_rim_mm + _ROUNDING_MM
    lengthways_mm = beyond_face_mm + _ROUNDING_MM
    outside_mm = np.hypot(np.maximum(sideways_mm, 0), np.maximum(lengthways_mm, 0))
    inside_mm = np.minimum(np.maximum(sideways_mm, lengthways_mm), 0)
    return outside_mm + inside_mm - _ROUNDING_MM


class _Tissues:
    """The water and fat signal of each voxel. It starts as fat, and each tissue covers those before it."""

    def __init__(self) -> None:
        self.water = np.full(GRID.shape, 0.1, np.float32)
        self.fat = np.full(GRID.shape, 0.8, np.float32)

    def paint(self, where: Array, *, water: float, fat: float) -> None:
        where = np.broadcast_to(where, GRID.shape)
        self.water[where] = water
        self.fat[where] = fat


def dixon_images(random: RandomState, spine: Spine) -> dict[str, Array]:
    """The water, fat, in-phase and opposed-phase images, under IVDM3Seg's names for them."""
    texture = smooth_noise(random, GRID.shape, grain=(4, 10, 7))
    streaks = smooth_noise(random, GRID.shape, grain=(3, 30, 2.5))
    tissues = _Tissues()
    _paint_surroundings(tissues, spine, texture=texture, streaks=streaks)
    _paint_spine(tissues, spine)

    signals = {
        "wat": tissues.water,
        "fat": tissues.fat,
        "inn": tissues.water + tissues.fat,
        "opp": np.abs(tissues.water - tissues.fat),
    }
    coil_gain = 0.75 + np.arange(GRID.shape[2]) / 300  # the coil lies under the back
    gain = coil_gain * (1 + 0.035 * texture)
    return {name: scan(random, signal * gain, noise=0.016) for name, signal in signals.items()}


def _paint_surroundings(tissues: _Tissues, spine: Spine, *, texture: Array, streaks: Array) -> None:
    back_mm = spine.back_mm
    is_bowel = (back_mm < -24) & (texture > 0.35)
    tissues.paint(is_bowel, water=0.42, fat=0.08)

    aorta = np.hypot((back_mm + 33) / 8, (spine.left_mm - 7) / 8)
    aorta_size = np.minimum((spine.along_mm - 30) / 20, 1)  # it ends above the lowest disc
    tissues.paint(aorta < aorta_size, water=0.3, fat=0.03)

    # The skin comes nearer at the sacrum.
    depth_mm = back_mm + 14 * np.exp(-np.maximum(spine.along_mm, -20) / 60)
    is_back_muscle = (back_mm > 20) & (depth_mm < 68) & (streaks < 1.1)
    tissues.paint(is_back_muscle, water=0.45, fat=0.09)
    is_psoas = (np.abs(spine.left_mm) > 21) & (np.abs(back_mm) < 22)
    tissues.paint(is_psoas, water=0.45, fat=0.07)
    is_air = depth_mm > 84
    tissues.paint(is_air, water=0.0, fat=0.0)


def _paint_spine(tissues: _Tissues, spine: Spine) -> None:
    behind_process_mm = spine.back_mm - 50
    above_process_mm = spine.above_disc_mm + behind_process_mm * 0.3  # it slopes downwards
    spinous_process = (behind_process_mm / 15) ** 2 + (spine.left_mm / 4.5) ** 2 + (above_process_mm / 9) ** 2
    tissues.paint(spinous_process < 1.25, water=0.08, fat=0.06)  # cortex
    tissues.paint(spinous_process < 0.9, water=0.26, fat=0.42)  # marrow

    canal = np.hypot((spine.back_mm - 27) / 7.5, spine.left_mm / 9)
    cord_size = np.minimum((spine.along_mm - 120) / 70, 0.5)  # it tapers to its end
    tissues.paint(canal < 1.25, water=0.1, fat=0.62)  # epidural fat
    tissues.paint(canal < 1, water=0.24, fat=0.02)  # fluid
    tissues.paint(canal < cord_size, water=0.48, fat=0.02)

    size = 1 - _SHRINKAGE_PER_LEVEL * (spine.level - 1)
    radius = np.hypot(spine.back_mm / 18, spine.left_mm / 23.5) / size
    waist = 0.12 * np.sin(spine.above_disc_mm / 11) ** 2
    vertebra_mm = (radius - 1 + waist) * _TYPICAL_RADIUS_MM
    tissues.paint(vertebra_mm < 1.2, water=0.07, fat=0.04)  # cortex
    tissues.paint(vertebra_mm < 0, water=0.3, fat=0.4)  # marrow

    tissues.paint(spine.disc_mm < 1.2, water=0.09, fat=0.04)  # end plates
    tissues.paint(spine.disc_mm < 0, water=0.62, fat=0.03)  # annulus
    tissues.paint(spine.disc_mm < -2.2, water=0.78, fat=0.02)  # nucleus
