"""One region per intervertebral disc, counted from the lowest."""

import itertools
import re

import numpy as np
from scipy import ndimage

from ...base.findings import Code
from ...base.names import fold_name
from ...geometry.grid import Array
from ...geometry.segmentation import Segment, Segmentation
from ...geometry.volume import Volume
from ...protocols.protocol import RegionRules
from ..labels.matching import by_title, listed, select_structures
from ..labels.values import SOFT_VALUE_COUNT
from .sections import Sections
from .split import LabelPair, Split, Splitter, box_around, require_one_anatomy

NOT_SCORED = "not scored"
_SPECK_SHARE = 0.05


class DiscSplitter(Splitter):
    discs: Volume  # every reference disc, labelled from 1 at the lowest

    def _prepare(self, unselected: Segmentation) -> None:
        self.names = self.rules.levels
        reference = self.reference
        titles = list(by_title(reference.segments))
        named = [_level_named(title, self.names) for title in titles]
        if not any(named):
            require_one_anatomy(reference)
        grid = box_around(reference)
        if len(titles) > 1:
            pieces = reference.painted(grid, {s: titles.index(s.title) + 1 for s in reference.segments})
        else:
            pieces = ndimage.label(reference.union(grid), np.ones((3, 3, 3)))[0]
        sizes, heights = _sizes_and_heights(Volume(pieces, grid))
        is_disc = sizes >= max(_SPECK_SHARE * sizes.max(), 1)
        order = sorted(np.flatnonzero(is_disc).tolist(), key=lambda piece: heights[piece])
        if len(order) < len(self.names):
            raise reference.refusal(
                Code.DISC_COUNT,
                f"it holds {len(order)} separate discs, and {len(self.names)} are scored. "
                "Check for discs that are left out or that touch each other.",
            )
        if len(titles) > 1 and set(named) >= set(range(1, len(self.names) + 1)):
            order.sort(key=lambda piece: named[piece - 1] or len(self.names) + 1)
        table = np.zeros(sizes.size, np.min_scalar_type(len(order)))
        table[order] = np.arange(1, len(order) + 1)
        self.discs = Volume(table[pieces], grid)
        if specks := np.count_nonzero(sizes[~is_disc]):
            self.discs = Volume(Sections(self.discs).assign(Volume(pieces, grid)), grid)
            message = f"{specks} speck(s) under 5 % of the largest disc joined the nearest one."
            self.reference = self.reference.noting(Code.SPECK_JOINED, message)
        if len(order) > len(self.names):
            message = f"it holds {len(order)} discs; the lowest {len(self.names)} are scored."
            self.reference = self.reference.noting(Code.DISCS_NOT_SCORED, message)
        self._sections = Sections(self.discs)

    def nearest_levels(self, points_lps: Array) -> Array:
        """For each point, the nearest reference disc, counted from 1 at the lowest."""
        return self._sections.nearest(self.discs.grid.to_index(points_lps))

    @classmethod
    def check_alone(cls, prediction: Segmentation, rules: RegionRules) -> None:
        levels_of(select_structures(prediction, rules.structures), rules.levels)

    def split(self, prediction: Segmentation) -> Split:
        prediction = self._narrowed(prediction)
        grid = box_around(self.reference, prediction)
        levels, unscored = levels_of(prediction, self.names), len(self.names) + 1
        if levels is None:
            predicted = self._sections.assign(Volume(prediction.union(grid), grid))
        else:
            levels = {segment: min(level or unscored, unscored) for segment, level in levels.items()}
            if extra := [segment for segment, level in levels.items() if level == unscored]:
                message = f"not among the scored levels, and left aside: {listed(extra)}."
                prediction = prediction.noting(Code.DISCS_NOT_SCORED, message)
            # What is not scored must not cover a disc that is.
            scored = prediction.painted(grid, {s: level for s, level in levels.items() if level < unscored})
            predicted = np.where(scored != 0, scored, prediction.painted(grid, levels))
        sides = [np.minimum(side, unscored) for side in (self.discs.placed_on(grid), predicted)]
        names = dict(enumerate(self.names, 1))
        shown = names | {unscored: NOT_SCORED} if any((side == unscored).any() for side in sides) else names
        label_pairs = LabelPair(grid, sides[0], sides[1], names), LabelPair(grid, sides[0], sides[1], shown)
        return Split(
            names=self.names,
            scored=label_pairs[:1],
            outlined=label_pairs[1:],
            reference=self.reference,
            prediction=prediction,
        )


def levels_of(prediction: Segmentation, names: tuple[str, ...]) -> dict[Segment, int] | None:
    """Each segment's level, read from the prediction alone. None for a binary mask."""
    named = {segment: _level_named(segment.title, names) for segment in prediction.segments}
    if any(named.values()):
        return named
    require_one_anatomy(prediction)
    return _levels_from_numbers(prediction, names) if len(by_title(prediction.segments)) > 1 else None


def _level_named(title: str, names: tuple[str, ...]) -> int:
    """The level that a segment is named after, from 1; otherwise 0. L5-S1, l5_s1 and L5/S1 are one."""
    keys = [re.sub(r"[\W_]", "", fold_name(name)) for name in (title, *names)]
    return keys.index(keys[0], 1) if keys[0] in keys[1:] and not title.isdecimal() else 0


def _levels_from_numbers(prediction: Segmentation, names: tuple[str, ...]) -> dict[Segment, int]:
    numbers = {segment: segment.number for segment in prediction.segments}
    used = sorted(set(numbers.values()))
    is_unambiguous = len(used) == len(by_title(prediction.segments))
    if is_unambiguous and used[-1] <= max(SOFT_VALUE_COUNT + 1, len(names)):
        grid = box_around(prediction)
        heights = _sizes_and_heights(Volume(prediction.painted(grid, numbers), grid))[1]
        # Every pair of labels votes, so that one stray label cannot turn the spine around.
        votes = sum(np.sign(heights[high] - heights[low]) for low, high in itertools.combinations(used, 2))
        if votes < 0:
            lowest = max(len(names), used[-1])
            return {segment: lowest + 1 - number for segment, number in numbers.items()}
        if used[0] <= len(names):
            return numbers
    raise prediction.refusal(
        Code.LABELS_AMBIGUOUS,
        f"its labels ({listed(prediction.segments)}) do not count discs from 1. "
        f"Give a label map, such as --label-map '{prediction.segments[0].title}={names[0]},...'.",
    )


def _sizes_and_heights(labels: Volume) -> tuple[Array, Array]:
    """By label: the voxel count, and the centroid's position along the patient's superior axis."""
    indices = np.nonzero(labels.voxels)
    owners = labels.voxels[indices]
    sizes = np.bincount(owners, minlength=1)
    heights = labels.grid.to_lps(np.stack(indices, axis=1))[:, 2]
    return sizes, np.bincount(owners, heights, minlength=1) / np.maximum(sizes, 1)
