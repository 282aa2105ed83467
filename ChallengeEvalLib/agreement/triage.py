"""Says how doubtful a case is, and which reader differs from the rest."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np
import scipy

from ..geometry.grid import Array
from ..geometry.volume import Volume
from .aligning import AlignedCase
from .pairs import ScoredReaders

# Without the odd reader, the doubt falls by this factor, and by this much.
ODD_RATIO = 2.0
ODD_MARGIN = 0.05
# Readers are in camps if each two of one camp reach the first Dice, and no two of different camps the second.
WITHIN_CAMP_DICE = 0.7
BETWEEN_CAMPS_DICE = 0.3
_TIE_DECIMALS = 6


@dataclass(frozen=True, kw_only=True)
class Triage:
    dice: dict[str, float] = field(default_factory=dict)  # each reader's mean with the others
    doubt: float | None = None
    odd_reader: str = ""
    dice_of_rest: float | None = None  # if the odd reader stands alone against the rest
    camps: tuple[tuple[str, ...], ...] = ()  # if none does, and yet they are divided


def triage(pairs: Sequence[ScoredReaders], case: AlignedCase) -> Triage:
    """Goes by the reader who agrees least, since a mean over all pairs hides one bad mask among many."""
    dice = _mean_dice(pairs)
    if not dice:
        return Triage()
    lowest = min(dice, key=dice.__getitem__)
    doubt = 1 - dice[lowest]
    of_rest = _mean_dice([pair for pair in pairs if lowest not in (pair.first, pair.second)])
    if not of_rest:  # of two, either may be right
        return Triage(dice=dice, doubt=doubt)
    doubt_of_rest = 1 - min(of_rest.values())
    if doubt >= max(ODD_RATIO * doubt_of_rest, doubt_of_rest + ODD_MARGIN):
        return Triage(dice=dice, doubt=doubt, odd_reader=lowest, dice_of_rest=fmean(of_rest.values()))
    camps = _camps(pairs, [reader for reader in case.readers if reader in dice])
    return Triage(dice=dice, doubt=doubt, odd_reader=_furthest(dice, case) if camps else "", camps=camps)


def _mean_dice(pairs: Sequence[ScoredReaders]) -> dict[str, float]:
    by_reader = defaultdict(list)
    for pair in pairs:
        if pair.dice is not None:
            by_reader[pair.first].append(pair.dice)
            by_reader[pair.second].append(pair.dice)
    return {reader: fmean(values) for reader, values in by_reader.items()}


def _camps(pairs: Sequence[ScoredReaders], readers: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    """Groups that have drawn different things, the largest first. None unless the division is clear."""
    allies = {reader: {reader} for reader in readers}
    for pair in pairs:
        if pair.dice is None or pair.dice < BETWEEN_CAMPS_DICE:
            continue
        if pair.dice < WITHIN_CAMP_DICE:
            return ()
        allies[pair.first].add(pair.second)
        allies[pair.second].add(pair.first)
    camps = dict.fromkeys(tuple(other for other in readers if other in own) for own in allies.values())
    if sum(map(len, camps)) > len(readers) or len(camps) in (1, len(readers)):
        return ()
    return tuple(sorted(camps, key=len, reverse=True))


def _furthest(dice: Mapping[str, float], case: AlignedCase) -> str:
    """By Dice, and then by distance, since Dice is 0 however far apart two masks are. Nobody, in a tie."""
    centres = {reader: _centre_mm(masks) for reader, masks in case.readers.items() if masks}
    remoteness = {}
    for reader, own_dice in dice.items():
        distance_mm = 0.0
        if reader in centres:
            distance_mm = fmean(math.dist(centres[reader], other) for other in centres.values())
        remoteness[reader] = round(1 - own_dice, _TIE_DECIMALS), round(distance_mm, _TIE_DECIMALS)
    furthest = [reader for reader, own in remoteness.items() if own == max(remoteness.values())]
    return furthest[0] if len(furthest) == 1 else ""


def _centre_mm(structures: Mapping[str, Volume]) -> Array:
    """The mean of the structures' centres."""
    centres = [mask.grid.to_lps(scipy.ndimage.center_of_mass(mask.voxels)) for mask in structures.values()]
    return np.mean(centres, axis=0)
