"""A curved lumbar spine with tilted discs, in the four Dixon contrasts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ..geometry.grid import Array, Grid
from ..geometry.volume import Volume
from .challenge import Challenge, scanned, smooth_noise

# Sagittal slices: the axes run to the left, upwards and backwards.
_GRID = Grid(
    (30, 240, 128), np.array([2, 1.25, 1.25]), np.eye(3)[:, [0, 2, 1]], np.array([-29.0, -70.0, -150.0])
)
_DISCS = 8


@dataclass(frozen=True, eq=False)
class _Spine:
    """Positions in mm, in the spine's own bent frame."""

    along: Array
    back: Array
    side: Array
    level: Array  # of the nearest disc, from 1 at the lowest
    disc_mm: Array  # roughly the distance to that disc's surface; negative inside
    from_disc: Array


def _anatomy(random: np.random.RandomState) -> _Spine:
    heights = np.linspace(-30, 330, 1500)
    lordosis, tilt = random.uniform(0.8, 1.25), random.uniform(-0.03, 0.03)
    depths = 70 + lordosis * (34 * np.exp(-(heights + 10) / 34) - 15 * np.exp(-(((heights - 85) / 75) ** 2)))
    curve = np.column_stack([heights, depths + tilt * heights])
    tangents = np.gradient(curve, axis=0)
    lengths = np.linalg.norm(tangents, axis=1)
    plane = np.moveaxis(np.indices(_GRID.shape[1:]), 0, -1) * 1.25
    nearest = cKDTree(curve).query(plane)[1]
    normals = tangents[:, ::-1] * (-1, 1) / lengths[:, None]
    along = (np.cumsum(lengths) - np.cumsum(lengths)[250])[nearest][None]
    back = ((plane - curve[nearest]) * normals[nearest]).sum(axis=-1)[None]
    side = (np.arange(_GRID.shape[0]) * 2.0 - 29)[:, None, None] + random.uniform(-2, 2) * np.sin(along / 70)

    centres = np.cumsum([0, *(np.linspace(38, 29, _DISCS - 1) * random.uniform(0.96, 1.04))])
    level = np.abs(along[..., None] - centres).argmin(axis=-1)
    from_disc, size = along - centres[level], (1 - 0.032 * level) * random.uniform(0.95, 1.05)
    radial = np.hypot(back / 18.5, side / 24) / size
    half_height = (random.uniform(0.85, 1.1, _DISCS) * np.linspace(6, 3.6, _DISCS))[level]
    half_height = half_height * (1 - 0.25 * np.minimum(radial, 1) ** 2) * (1 - np.clip(back, -20, 20) / 90)
    gaps = (radial - 1) * 19 + 2, np.abs(from_disc) - half_height + 2
    disc_mm = np.hypot(*np.maximum(gaps, 0)) + np.minimum(np.maximum(*gaps), 0) - 2
    return _Spine(along, back, side, level + 1, disc_mm, from_disc)


def _contrasts(spine: _Spine, random: np.random.RandomState) -> dict[str, Array]:
    back, side, texture = spine.back, spine.side, smooth_noise(random, _GRID.shape, (4, 10, 7))
    streaks = smooth_noise(random, _GRID.shape, (3, 30, 2.5))
    size = 1 - 0.032 * (spine.level - 1)
    body_mm = (np.hypot(back / 18, side / 23.5) / size - 1 + 0.12 * np.sin(spine.from_disc / 11) ** 2) * 19
    canal = np.hypot((back - 27) / 7.5, side / 9)
    spinous = ((back - 50) / 15) ** 2 + (side / 4.5) ** 2 + ((spine.from_disc + (back - 50) * 0.3) / 9) ** 2
    depth = back + 14 * np.exp(-np.maximum(spine.along, -20) / 60)
    tissues = [  # where, water and fat; each covers those before it
        ((back < -24) & (texture > 0.35), 0.42, 0.08),
        (np.hypot((back + 33) / 8, (side - 7) / 8) < np.minimum((spine.along - 30) / 20, 1), 0.3, 0.03),
        ((back > 20) & (depth < 68) & (streaks < 1.1), 0.45, 0.09),
        ((np.abs(side) > 21) & (np.abs(back) < 22), 0.45, 0.07),
        (depth > 84, 0.0, 0.0),
        (spinous < 1.25, 0.08, 0.06),
        (spinous < 0.9, 0.26, 0.42),
        (canal < 1.25, 0.1, 0.62),
        (canal < 1, 0.24, 0.02),
        (canal < np.minimum((spine.along - 120) / 70, 0.5), 0.48, 0.02),
        (body_mm < 1.2, 0.07, 0.04),
        (body_mm < 0, 0.3, 0.4),
        (spine.disc_mm < 1.2, 0.09, 0.04),
        (spine.disc_mm < 0, 0.62, 0.03),
        (spine.disc_mm < -2.2, 0.78, 0.02),
    ]
    water, fat = np.full(_GRID.shape, 0.1, np.float32), np.full(_GRID.shape, 0.8, np.float32)
    for where, its_water, its_fat in tissues:
        where = np.broadcast_to(where, _GRID.shape)
        water[where], fat[where] = its_water, its_fat
    coil = (0.75 + np.arange(_GRID.shape[2]) / 300) * (1 + 0.035 * texture)
    signals = {"wat": water, "fat": fat, "inn": water + fat, "opp": np.abs(water - fat)}
    return {name: scanned(random, signal * coil, 0.016) for name, signal in signals.items()}


def _files(case: str, number: int) -> Iterator[tuple[str, Volume]]:
    random = np.random.RandomState(2018 + number)
    spine = _anatomy(random)
    for name, image in _contrasts(spine, random).items():
        yield f"reference/{case}_{name}.nii.gz", Volume(image, _GRID)

    def outlined(roughness_mm: float, bias_mm: float = 0.0) -> Array:
        wobble = (
            roughness_mm * random.uniform(0.8, 1.25) * np.tanh(smooth_noise(random, _GRID.shape, (6, 9, 9)))
        )
        return (spine.disc_mm < bias_mm + wobble).astype(np.uint8)

    yield f"reference/{case}_Labels.nii.gz", Volume(outlined(0.2), _GRID)
    masks = {
        "Aster": outlined(1.0),
        "Birch": outlined(1.5, 0.7),
        "Cedar": outlined(1.15) * np.maximum(spine.level - (number == 4), 0).astype(np.uint8),
        "Dahlia": outlined(1.7, -0.1),
        "Elder": outlined(1.0)[:, :, ::-1],
    }
    if number == 2:
        masks["Dahlia"] *= spine.level != 2
    if number == 3:
        masks["Dahlia"] |= np.sqrt((spine.along - 78) ** 2 + (spine.back - 50) ** 2 + spine.side**2) < 4
    if number == 7:
        del masks["Birch"]
    for team, mask in masks.items():
        yield f"submissions/{team}/{case}.nii.gz", Volume(mask, _GRID)


CHALLENGE = Challenge(
    "ivdm3seg",
    "Spine{:02d}",
    _files,
    {
        "Aster": "none",
        "Birch": "too generous; Spine07 left out",
        "Cedar": "levels off by one in Spine04",
        "Dahlia": "L4-L5 missed in Spine02; an island in Spine03",
        "Elder": "every case flipped",
    },
    ("Dahlia", "Spine02"),
)
