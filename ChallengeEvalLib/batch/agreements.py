"""Finds teams that agree with each other where they differ from the reference."""

from collections.abc import Sequence
from statistics import fmean

from ..metrics.run_lengths import RunLengthMask
from ..results.record import Agreement
from .resume import PairOutcome

_NEIGHBOURS = 20


def find_agreements(outcomes: Sequence[PairOutcome]) -> tuple[Agreement, ...]:
    """Each two poor predictions of one case that are closer to each other than either is to the reference."""
    poor = []
    for outcome in outcomes:
        if outcome.packed_masks:
            masks = {name: RunLengthMask.unpack(text) for name, text in outcome.packed_masks.items()}
            poor.append((outcome.pair, masks))
    agreements = []
    for positions in _candidates([pair.dice or 0 for pair, _ in poor]):
        (first, first_masks), (second, second_masks) = (poor[position] for position in positions)
        dice = _mean_dice(first_masks, second_masks)
        if dice > max(first.dice or 0, second.dice or 0):
            agreements.append(Agreement(teams=(first.team, second.team), dice=dice))
    return tuple(agreements)


def _candidates(dices: Sequence[float]) -> list[list[int]]:
    """The positions of each two that are near in Dice, as masks that agree are.

    Comparing all would take time and room that grow with the square of the teams.
    """
    by_dice = sorted(range(len(dices)), key=dices.__getitem__)
    candidates = []
    for place, position in enumerate(by_dice, start=1):
        candidates += [sorted([position, other]) for other in by_dice[place : place + _NEIGHBOURS]]
    return sorted(candidates)


def _mean_dice(first: dict[str, RunLengthMask], second: dict[str, RunLengthMask]) -> float:
    """Over the structures that either has."""
    dices = []
    for name in first.keys() | second.keys():
        if name in first and name in second:
            dices.append(first[name].dice(second[name]))
        else:
            dices.append(0.0)
    return fmean(dices)
