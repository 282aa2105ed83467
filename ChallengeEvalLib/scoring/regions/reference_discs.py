"""Finds the discs of a reference, and gives each its level."""

from dataclasses import dataclass

import numpy as np
import scipy

from ...base.findings import Code
from ...geometry.segmentation import Segmentation
from ...geometry.volume import Volume
from ..labels.structures import group_by_title
from .disc_levels import NO_LEVEL, level_named, sizes_and_heights
from .sections import Sections
from .split import box_around, require_one_anatomy

_SPECK_SHARE = 0.05  # of the largest disc
_ALL_26_NEIGHBOURS = np.ones((3, 3, 3))


@dataclass(frozen=True, eq=False, kw_only=True)
class ReferenceDiscs:
    labels: Volume  # every disc, labelled from 1 at the lowest; those that are not scored come last
    reference: Segmentation  # with the findings about its discs


def find_discs(reference: Segmentation, level_names: tuple[str, ...]) -> ReferenceDiscs:
    """Divides a reference into discs. Specks join the nearest one. Raises InputError if there are too few."""
    titles = list(group_by_title(reference.segments))
    named_levels = [level_named(title, level_names) for title in titles]
    if not any(named_levels):
        require_one_anatomy(reference)
    pieces = _pieces(reference, titles)
    sizes, heights_mm = sizes_and_heights(pieces)
    is_disc = sizes >= max(_SPECK_SHARE * sizes.max(), 1)
    if len(titles) > 1:  # one that is named after a level is that disc, however little of it the scan shows
        is_disc[1:] |= np.array(named_levels[: sizes.size - 1]) != NO_LEVEL
        is_disc &= sizes > 0
    discs = np.flatnonzero(is_disc).tolist()
    if len(discs) < len(level_names):
        raise reference.refusal(
            Code.DISC_COUNT,
            f"it holds {len(discs)} separate discs, and {len(level_names)} are scored. "
            "Check for discs that are left out or that touch each other.",
        )
    discs.sort(key=lambda piece: heights_mm[piece])
    if len(titles) > 1:
        discs = _order_by_names(discs, named_levels, level_count=len(level_names))
    labels = _label_in_order(pieces, discs, piece_count=sizes.size)

    speck_count = np.count_nonzero(sizes[~is_disc])
    if speck_count:
        labels = Volume(Sections(labels).assign(pieces), labels.grid)
        words = f"{speck_count} speck(s) under 5 % of the largest disc joined the nearest one."
        reference = reference.noting(Code.SPECK_JOINED, words)
    if len(discs) > len(level_names):
        words = f"it holds {len(discs)} discs; the lowest {len(level_names)} are scored."
        reference = reference.noting(Code.DISCS_NOT_SCORED, words)
    return ReferenceDiscs(labels=labels, reference=reference)


def _pieces(reference: Segmentation, titles: list[str]) -> Volume:
    """What may be a disc, labelled from 1: each of several structures, or else each connected component."""
    grid = box_around(reference)
    if len(titles) > 1:
        labels = {segment: titles.index(segment.title) + 1 for segment in reference.segments}
        return Volume(reference.painted(grid, labels), grid)
    components, _ = scipy.ndimage.label(reference.union(grid), _ALL_26_NEIGHBOURS)
    return Volume(components, grid)


def _order_by_names(discs: list[int], named_levels: list[int], level_count: int) -> list[int]:
    """If every scored level has a structure of its name, the names set the order, and other discs follow."""
    scored_levels = set(range(1, level_count + 1))
    if not scored_levels.issubset(named_levels):
        return discs
    level_by_piece = dict(enumerate(named_levels, start=1))
    named = []
    others = []
    for piece in discs:
        if level_by_piece[piece] == NO_LEVEL:
            others.append(piece)
        else:
            named.append(piece)
    named.sort(key=lambda piece: level_by_piece[piece])
    return named + others


def _label_in_order(pieces: Volume, discs: list[int], piece_count: int) -> Volume:
    """The first of `discs` becomes label 1, and so on. Other pieces become background."""
    level_by_piece = np.zeros(piece_count, np.min_scalar_type(len(discs)))
    level_by_piece[discs] = np.arange(1, len(discs) + 1)
    return Volume(level_by_piece[pieces.voxels], pieces.grid)
