"""Finds teams that agree with each other where they differ from the reference."""

import itertools
from collections.abc import Sequence
from statistics import fmean

from ..metrics.run_lengths import RunLengthMask
from ..results.record import Agreement
from .resume import PairOutcome


def find_agreements(outcomes: Sequence[PairOutcome]) -> tuple[Agreement, ...]:
    """Each two poor predictions of one case that are closer to each other than either is to the reference."""
    poor = []
    for outcome in outcomes:
        if outcome.packed_masks:
            masks = {name: RunLengthMask.unpack(text) for name, text in outcome.packed_masks.items()}
            poor.append((outcome.pair, masks))
    agreements = []
    for (first, first_masks), (second, second_masks) in itertools.combinations(poor, 2):
        dice = _mean_dice(first_masks, second_masks)
        if dice > max(first.dice or 0, second.dice or 0):
            agreements.append(Agreement(teams=(first.team, second.team), dice=dice))
    return tuple(agreements)


def _mean_dice(first: dict[str, RunLengthMask], second: dict[str, RunLengthMask]) -> float:
    """Over the structures that either has."""
    dices = []
    for name in first.keys() | second.keys():
        if name in first and name in second:
            dices.append(first[name].dice(second[name]))
        else:
            dices.append(0.0)
    return fmean(dices)
