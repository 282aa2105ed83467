"""Finds teams that agree with each other where they differ from the reference."""

import itertools
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from ..metrics.run_lengths import RunLengthMask
from ..results.record import Agreement
from .resume import PairOutcome

_MOST_PARTNERS = 20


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
    return _closest(agreements)


def _closest(agreements: Sequence[Agreement]) -> tuple[Agreement, ...]:
    """Those among either team's closest, or the record would grow with the square of the teams.

    Identical predictions come last, since they are one opinion and show nothing of the reference.
    """
    partners: Counter[str] = Counter()
    kept = set()
    for agreement in sorted(agreements, key=lambda one: (one.dice == 1, -one.dice)):
        if min(partners[team] for team in agreement.teams) < _MOST_PARTNERS:
            kept.add(agreement)
        partners.update(agreement.teams)
    return tuple(agreement for agreement in agreements if agreement in kept)


def _mean_dice(first: dict[str, RunLengthMask], second: dict[str, RunLengthMask]) -> float:
    """Over the structures that either has."""
    dices = []
    for name in first.keys() | second.keys():
        if name in first and name in second:
            dices.append(first[name].dice(second[name]))
        else:
            dices.append(0.0)
    return fmean(dices)
