"""The synthetic disc challenge: its references, and each team's masks."""

import numpy as np
from numpy.random import RandomState

from ..geometry.grid import Array
from .challenge import Challenge, GeneratedCase, Showpiece
from .noise import outline_error_mm
from .spine_anatomy import GRID, Spine, dixon_images, grow_spine

_SEED = 2018
_L4_L5_LEVEL = 2


def _generate_case(case: str, number: int) -> GeneratedCase:
    random = RandomState(_SEED + number)
    spine = grow_spine(random)
    files = {}
    for contrast, image in dixon_images(random, spine).items():
        files[f"reference/{case}_{contrast}.nii.gz"] = image
    files[f"reference/{case}_Labels.nii.gz"] = _outline(random, spine, roughness_mm=0.2)
    for team, mask in _predictions(random, spine, number).items():
        files[f"submissions/{team}/{case}.nii.gz"] = mask
    return GeneratedCase(grid=GRID, voxels_by_path=files)


def _predictions(random: RandomState, spine: Spine, number: int) -> dict[str, Array]:
    """Each team's mask, with its planted fault. Only Cedar numbers its discs."""
    aster = _outline(random, spine, roughness_mm=1.0)
    birch = _outline(random, spine, roughness_mm=1.5, bias_mm=0.7)

    levels = spine.level.astype(np.uint8)
    if number == 4:
        levels -= 1  # which also drops the lowest disc
    cedar = _outline(random, spine, roughness_mm=1.15) * levels

    dahlia = _outline(random, spine, roughness_mm=1.7, bias_mm=-0.1)
    if number == 2:
        dahlia = np.where(spine.level == _L4_L5_LEVEL, 0, dahlia)
    if number == 3:
        from_island_mm = np.sqrt((spine.along_mm - 78) ** 2 + (spine.back_mm - 50) ** 2 + spine.left_mm**2)
        dahlia |= from_island_mm < 4

    elder = np.flip(_outline(random, spine, roughness_mm=1.0), axis=2)

    masks = {"Aster": aster, "Birch": birch, "Cedar": cedar, "Dahlia": dahlia, "Elder": elder}
    if number == 7:
        del masks["Birch"]
    return masks


def _outline(random: RandomState, spine: Spine, *, roughness_mm: float, bias_mm: float = 0.0) -> Array:
    """All discs as someone might draw them, under the label 1. A positive bias makes them too large."""
    error_mm = outline_error_mm(random, roughness_mm, GRID.shape, grain=(6, 9, 9))
    is_inside = spine.disc_mm < bias_mm + error_mm
    return is_inside.astype(np.uint8)


CHALLENGE = Challenge(
    protocol="ivdm3seg",
    case_prefix="Spine",
    generate_case=_generate_case,
    planted_faults={
        "Aster": "none",
        "Birch": "too generous; Spine07 left out",
        "Cedar": "levels off by one in Spine04",
        "Dahlia": "L4-L5 missed in Spine02; an island in Spine03",
        "Elder": "every case flipped",
    },
    showpiece=Showpiece(team="Dahlia", case="Spine02"),
)
