"""A good shape in the wrong place, and the simplest repair that would make it fit."""

from dataclasses import dataclass
from statistics import fmean

from ...base.errors import InputError
from ...base.findings import Code, Finding
from ...geometry.grid import Grid
from ...geometry.segmentation import Segmentation
from ...metrics.comparison import compare
from ...metrics.formulas import dice
from ...metrics.values import status_of
from ..measurement import Measurement
from .repairs import Repair, header_repairs, inversions, moves
from .union import Union

_CONVINCING_DICE = 0.7
_CONVINCING_GAIN = 0.1
_SIMPLER_WINS_WITHIN = 0.02
_INVERTED_BELOW_DICE = 0.3


@dataclass(frozen=True, kw_only=True)
class Misplacement:
    finding: Finding
    explains_all: bool  # whether each structure would fit too, and not only all taken as one


def find_misplacement(
    measurement: Measurement, as_stored: Segmentation, stored_grid: Grid
) -> Misplacement | None:
    """Searches by the union of all structures, so that wrong labels do not hide a wrong place.

    The Dice values that it quotes are the pair's own.
    """
    reference = Union.of(measurement.split.reference)
    partial = None
    for repair in _fitting_repairs(reference, measurement.split.prediction, as_stored, stored_grid):
        misplacement = _try_out(repair, reference, measurement)
        if misplacement and misplacement.explains_all:
            return misplacement
        partial = partial or misplacement
    return partial


def _try_out(repair: Repair, reference: Union, measurement: Measurement) -> Misplacement | None:
    assert measurement.dice is not None
    try:
        repaired_dice = _dice_after(repair, measurement)
    except InputError:  # as for discs whose numbers would no longer follow the spine
        return None
    evidence = f"would give Dice {repaired_dice:.2f}, against {measurement.dice:.2f} as stored."
    explains_all = repaired_dice >= _convincing_dice(measurement.dice)
    if not explains_all:
        evidence += f" Taken as one, its structures would then have {reference.dice(repair.union):.2f}."
    message = f"{repair.prediction.name}: {repair.words} {evidence}"
    # A shift's length would tell where the reference is.
    is_turn = repair.code in (Code.FLIPPED, Code.AXES_SWAPPED)
    finding = repair.code.finding(message, fault=f"{repair.words} would make it fit" if is_turn else "")
    return Misplacement(finding=finding, explains_all=explains_all)


def _fitting_repairs(
    reference: Union, prediction: Segmentation, as_stored: Segmentation, stored_grid: Grid
) -> list[Repair]:
    """The simplest of each kind that fits the union about as well as any does, the simplest first."""
    predicted = Union.of(prediction)
    if not reference.voxel_count or not predicted.voxel_count:
        return []
    stored_dice = reference.dice(predicted)
    needed_dice = _convincing_dice(stored_dice)
    scored_as_stored = as_stored.with_segments(prediction.segments)
    repairs = list(header_repairs(scored_as_stored, stored_grid))
    if reference.highest_possible_dice(predicted) >= needed_dice:
        repairs += moves(prediction, predicted, reference)
    if stored_dice < _INVERTED_BELOW_DICE:
        repairs += inversions(scored_as_stored, stored_grid)

    dice_by_repair = {repair: reference.dice(repair.union) for repair in repairs}
    nearly_best_dice = max(dice_by_repair.values(), default=0) - _SIMPLER_WINS_WITHIN
    fitting: dict[Code, Repair] = {}
    for repair, repaired_dice in dice_by_repair.items():
        if repaired_dice >= max(needed_dice, nearly_best_dice):
            fitting.setdefault(repair.code, repair)
    return list(fitting.values())


def _convincing_dice(stored_dice: float) -> float:
    halfway_to_perfect = (1 + stored_dice) / 2
    return max(_CONVINCING_DICE, stored_dice + _CONVINCING_GAIN, halfway_to_perfect)


def _dice_after(repair: Repair, measurement: Measurement) -> float:
    """The mean over the structures, as the pair would get it. Raises InputError if it would be refused."""
    split = measurement.splitter.split(repair.move.of_segmentation(repair.prediction))
    parts = {name for name, measured in measurement.regions.items() if measured.region.part_of}
    values = []
    for label_pair in split.scored:
        labels = [label for label, name in label_pair.names.items() if name not in parts]
        if not labels:
            continue
        comparisons = compare(
            label_pair.reference,
            label_pair.prediction,
            label_pair.grid.steps_mm,
            labels=labels,
            distances=False,
        )
        for label in labels:
            if status_of(comparisons[label]) != "absent":
                values.append(dice(comparisons[label]))
    return fmean(values)
