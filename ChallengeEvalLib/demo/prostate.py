"""A prostate among its neighbours, on oblique transverse T2 slices."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from ..geometry.grid import Array, Grid
from ..geometry.volume import Volume
from .challenge import Challenge, scanned, smooth_noise

_SHAPE, _SPACING_MM = (24, 176, 176), np.array([3.0, 0.7, 0.7])
_UP, _BACK, _SIDE = (
    (index - (length - 1) / 2) * step
    for index, length, step in zip(np.ogrid[:24, :176, :176], _SHAPE, _SPACING_MM, strict=True)
)


def _ellipsoid(centre: tuple[float, ...], radii: tuple[float, ...], mirrored: bool = False) -> Array:
    """1 on its surface."""
    axes = _UP, _BACK, np.abs(_SIDE) if mirrored else _SIDE
    return np.sqrt(
        sum(((axis - middle) / radius) ** 2 for axis, middle, radius in zip(axes, centre, radii, strict=True))
    )


def _gland_mm(random: np.random.RandomState) -> Array:
    """Roughly the distance to the capsule; negative inside. The gland narrows to its apex."""
    height, depth, width = random.uniform((19, 16, 21), (24, 21, 27))
    taper = np.clip(1 + 0.22 * _UP / height, 0.5, 1.2)
    back = _BACK + 2.5 * np.exp(-((_SIDE / 9) ** 2)) * (_BACK > 0) * _BACK / depth
    spread = np.clip(1 + 0.18 * _BACK / depth, 0.6, 1.2)
    radial = np.sqrt(
        (_UP / height) ** 2 + (back / depth / taper) ** 2 + (_SIDE / width / taper / spread) ** 2
    )
    return (radial - 1) * 20 + 0.5 * smooth_noise(random, _SHAPE, (5, 24, 24))


def _t2(gland_mm: Array, random: np.random.RandomState) -> Array:
    nodules, fine = smooth_noise(random, _SHAPE, (2, 7, 7)), smooth_noise(random, _SHAPE, (1, 3, 3))
    wobble = 0.04 * smooth_noise(random, _SHAPE, (6, 18, 18))
    bladder, rectum = (
        _ellipsoid((36, -16, 0), (22, 28, 33)) + wobble,
        _ellipsoid((0, 37, 0), (200, 12, 14)) + 2 * wobble,
    )
    pubis, inner = (
        _ellipsoid((-8, -47, 21), (30, 10, 20), True) + wobble,
        _ellipsoid((3, -4, 0), (20, 13.5, 16)) + wobble,
    )
    tissues: list[tuple[Array, float | Array]] = [  # each covers those before it
        (nodules > 1.7, 0.4),
        (_ellipsoid((0, 2, 56), (90, 46, 17), True) + wobble < 1, 0.17),
        (_ellipsoid((-22, 16, 31), (34, 32, 4), True) + wobble < 1, 0.19),
        (_ellipsoid((0, 68, 38), (200, 17, 32), True) + wobble < 1, 0.18),
        (pubis < 1.15, 0.07),
        (pubis < 0.95, 0.52),
        (rectum < 1, 0.2),
        (rectum < 0.7, 0.4),
        (rectum < 0.42, 0.05),
        (bladder < 1.14, 0.2),
        (bladder < 1, 0.97),
        (gland_mm < 0.9, 0.24),
        (gland_mm < 0, 0.74 + 0.05 * nodules),
        ((gland_mm < 0) & (inner < 1.08), 0.28),
        ((gland_mm < 0) & (inner < 1), 0.44 + 0.085 * nodules),
        ((gland_mm < 0) & (_ellipsoid((0, -19, 0), (40, 6, 11)) < 1), 0.2),
        ((gland_mm < 0) & (_ellipsoid((0, -1, 0), (200, 2.4, 1.8)) < 1), 0.82),
    ]
    signal = np.full(_SHAPE, 0.63)
    for where, value in tissues:
        signal = np.where(where, value, signal)
    return scanned(random, signal * (1 + 0.05 * fine), 0.018)


def _files(case: str, number: int) -> Iterator[tuple[str, Volume]]:
    random = np.random.RandomState(2012 + number)
    direction = Rotation.from_euler("x", random.uniform(4, 16), degrees=True).as_matrix()[:, ::-1]
    grid = Grid(_SHAPE, _SPACING_MM, direction, -direction @ (_SPACING_MM * _SHAPE / 2))
    gland_mm = _gland_mm(random)

    def outlined(roughness_mm: float, bias_mm: float | Array = 0.0) -> Array:
        wobble = roughness_mm * random.uniform(0.8, 1.25) * np.tanh(smooth_noise(random, _SHAPE, (3, 22, 22)))
        return (gland_mm < bias_mm + wobble + random.normal(0, 0.3)).astype(np.uint8)

    reference = outlined(0.2, -7 * np.clip(_SIDE / 8 + 0.5, 0, 1) if number == 6 else 0)
    yield f"reference/{case}.mhd", Volume(_t2(gland_mm, random), grid)
    yield f"reference/{case}_segmentation.mhd", Volume(reference.astype(np.int8), grid)
    yield f"second-observer/{case}.mhd", Volume(outlined(2.2), grid)
    masks = {
        "Alder": outlined(1.9),
        "Beech": outlined(1.6, -7 * np.clip(-_UP / 10 - 0.7, 0, 1)),
        "Clover": outlined(2.6) | ((_ellipsoid((9, 45, -36), (4, 3, 3)) < 1) & (number == 3)),
        "Fern": reference if number in (2, 8) else outlined(3.2, 0.8),
    }
    for team, mask in (
        masks | {"Hazel": masks["Alder"] if number in (4, 5, 9) else outlined(2.9, -0.5)}
    ).items():
        yield f"submissions/{team}/{case}.mhd", Volume(mask, grid)


CHALLENGE = Challenge(
    "promise12",
    "Case{:02d}",
    _files,
    {
        "Alder": "none; but the reference of Case06 is too small",
        "Beech": "stops short of the apex",
        "Clover": "an island in Case03",
        "Fern": "copies the reference in Case02 and Case08",
        "Hazel": "copies Alder in three cases",
    },
    ("Beech", "Case03"),
)
