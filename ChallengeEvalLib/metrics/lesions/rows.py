"""One row for each lesion, and its masks for display. Voxels are indices of the compared arrays."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...geometry.grid import Array
from ..run_lengths import indices_of
from .matched import Lesions
from .pieces import Pieces

LesionStatus = Literal["found", "missed", "false", "dropped"]
Index = tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Place:
    """Where a reference lesion lies, without its match; or a false one."""

    voxel: Index  # inside it, near its middle
    box_first: Index
    box_after: Index


@dataclass(frozen=True, kw_only=True)
class Lesion:
    number: int  # from 1. The reference's come first, so that they have the same number for every team.
    status: LesionStatus
    place: Place
    reference_mm3: float
    prediction_mm3: float  # of its whole match, which other lesions may share
    dice: float
    iou: float
    hd95_mm: float | None  # only of a found lesion, and if asked for


@dataclass(frozen=True, eq=False, kw_only=True)
class LesionMasks:
    """Boolean arrays on the smallest box that holds a lesion and its match."""

    first: Array  # the box's first voxel
    reference: Array
    prediction: Array


def lesion_rows(lesions: Lesions, *, with_hd95: bool = False) -> list[Lesion]:
    """The reference's lesions and then the false ones, each with the largest first."""
    return _reference_rows(lesions, lesions.hd95_mm if with_hd95 else {}) + _false_rows(lesions)


def lesion_masks(lesions: Lesions, number: int) -> LesionMasks:
    """The masks of the row with that number."""
    index = number - 1
    if index < lesions.reference.count:
        own = [index]
        match = lesions.match_of(index)
    else:
        own = []
        match = [int(lesions.false_lesions[index - lesions.reference.count])]
    reference_ends = _run_ends(lesions.reference, own)
    prediction_ends = _run_ends(lesions.prediction, match)
    every_end = np.concatenate([*reference_ends, *prediction_ends])
    first = every_end.min(axis=0)
    shape = every_end.max(axis=0) + 1 - first
    return LesionMasks(
        first=first,
        reference=_filled(reference_ends - first, shape),
        prediction=_filled(prediction_ends - first, shape),
    )


def _reference_rows(lesions: Lesions, hd95_mm: dict[int, float]) -> list[Lesion]:
    rows = []
    for index, place in enumerate(_places(lesions.reference, lesions.frame.steps_mm)):
        row = Lesion(
            number=index + 1,
            status=_status(lesions, index),
            place=place,
            reference_mm3=float(lesions.reference.voxel_counts[index] * lesions.voxel_mm3),
            prediction_mm3=float(lesions.matched_voxels[index] * lesions.voxel_mm3),
            dice=float(lesions.dice[index]),
            iou=float(lesions.iou[index]),
            hd95_mm=hd95_mm.get(index),
        )
        rows.append(row)
    return rows


def _false_rows(lesions: Lesions) -> list[Lesion]:
    if not lesions.false_count:
        return []
    places = _places(lesions.prediction, lesions.frame.steps_mm)
    rows = []
    for number, index in enumerate(lesions.false_lesions, start=lesions.reference.count + 1):
        row = Lesion(
            number=number,
            status="false",
            place=places[index],
            reference_mm3=0.0,
            prediction_mm3=float(lesions.prediction.voxel_counts[index] * lesions.voxel_mm3),
            dice=0.0,
            iou=0.0,
            hd95_mm=None,
        )
        rows.append(row)
    return rows


def _status(lesions: Lesions, index: int) -> LesionStatus:
    if not lesions.is_kept[index]:
        return "dropped"
    return "found" if lesions.is_found[index] else "missed"


def _places(pieces: Pieces, steps_mm: Array) -> list[Place]:
    firsts, afters = pieces.boxes()
    voxels = pieces.inner_voxels(steps_mm)
    places = []
    for voxel, first, after in zip(voxels.tolist(), firsts.tolist(), afters.tolist(), strict=True):
        places.append(Place(voxel=tuple(voxel), box_first=tuple(first), box_after=tuple(after)))
    return places


def _run_ends(pieces: Pieces, chosen: list[int]) -> Array:
    """The (2, n, 3) indices of the first and the last voxels of these pieces' runs."""
    if not chosen:
        return np.empty((2, 0, 3), np.int64)
    runs = pieces.runs_of(chosen)
    return np.stack([indices_of(keys) for keys in (runs.starts, runs.stops - 1)])


def _filled(run_ends: Array, shape: Array) -> Array:
    firsts, lasts = run_ends
    is_last = np.zeros(shape, bool)
    is_last[tuple(lasts.T)] = True
    switches = is_last.copy()
    switches[tuple(firsts.T)] ^= True
    return np.logical_xor.accumulate(switches, axis=2) | is_last
