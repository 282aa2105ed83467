"""Reads a disc's level from its name or its label. Levels count from 1 at the lowest disc."""

import itertools
import re

import numpy as np

from ...base.errors import InputError
from ...base.findings import Code
from ...base.names import fold_name
from ...geometry.grid import Array
from ...geometry.segmentation import Segment, Segmentation
from ...geometry.volume import Volume
from ..labels.structures import group_by_title, list_titles
from .split import box_around

NO_LEVEL = 0
_HIGHEST_DISC_LABEL = 25  # a whole spine has 23 discs, and numberings leave a little room


def level_named(title: str, level_names: tuple[str, ...]) -> int:
    """The level that a segment is named after, or NO_LEVEL. L5-S1, l5_s1 and L5/S1 are one."""
    if title.isdecimal():
        return NO_LEVEL
    wanted = _letters_and_digits(title)
    for level, name in enumerate(level_names, start=1):
        if _letters_and_digits(name) == wanted:
            return level
    return NO_LEVEL


def _letters_and_digits(name: str) -> str:
    return re.sub(r"[\W_]", "", fold_name(name))


def levels_from_numbers(prediction: Segmentation, level_names: tuple[str, ...]) -> dict[Segment, int]:
    """Each segment's level, where the labels count discs up or down the spine. Otherwise raises InputError.

    Counting down, the lowest disc has the highest label, or else the number of levels if that is higher.
    """
    numbers = {segment: segment.number for segment in prediction.segments}
    used = set(numbers.values())
    structure_count = len(group_by_title(prediction.segments))
    highest_allowed = max(_HIGHEST_DISC_LABEL, len(level_names))
    if len(used) != structure_count or max(used) > highest_allowed:
        raise _refusal_of_numbers(prediction, level_names)
    if _counts_downwards(prediction, numbers):
        lowest_disc = max(len(level_names), *used)
        return {segment: lowest_disc + 1 - number for segment, number in numbers.items()}
    if min(used) > len(level_names):
        raise _refusal_of_numbers(prediction, level_names)
    return numbers


def _counts_downwards(prediction: Segmentation, numbers: dict[Segment, int]) -> bool:
    """Every pair of labels votes, so that one stray label cannot turn the spine around."""
    grid = box_around(prediction)
    labels = Volume(prediction.painted(grid, numbers), grid)
    _, heights_mm = sizes_and_heights(labels)
    used = sorted(set(numbers.values()))
    votes_for_upwards = 0
    for smaller, larger in itertools.combinations(used, 2):
        votes_for_upwards += np.sign(heights_mm[larger] - heights_mm[smaller])
    return votes_for_upwards < 0


def _refusal_of_numbers(prediction: Segmentation, level_names: tuple[str, ...]) -> InputError:
    example = f"{prediction.segments[0].title}={level_names[0]}"
    return prediction.refusal(
        Code.LABELS_AMBIGUOUS,
        f"its labels ({list_titles(prediction.segments)}) do not count discs from 1. "
        f"Give a label map, such as --label-map '{example},...'.",
    )


def sizes_and_heights(labels: Volume) -> tuple[Array, Array]:
    """By label: the voxel count, and the height of the centroid in mm. Both are 0 for the background."""
    indices = np.nonzero(labels.voxels)
    voxel_labels = labels.voxels[indices]
    points_lps = labels.grid.to_lps(np.stack(indices, axis=1))
    sizes = np.bincount(voxel_labels, minlength=1)
    summed_heights_mm = np.bincount(voxel_labels, weights=points_lps[:, 2], minlength=1)
    return sizes, summed_heights_mm / np.maximum(sizes, 1)
