"""Good structures under the wrong labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from ...base.findings import Code, Finding
from ...base.names import counted
from ...metrics.formulas import dice
from ...metrics.run_lengths import RunLengthMask
from ...results.wording import region_in_words
from ..measurement import Measurement

_POOR_DICE = 0.3
_MATCHING_DICE = 0.6
_MOST_COMPARED = 64  # every poor label is tried against every other


@dataclass(frozen=True, kw_only=True)
class _Match:
    """A predicted structure that fits one of the reference's under another title."""

    predicted: str
    reference: str
    dice: float


def find_wrong_labels(measurement: Measurement, file_name: str, levels: Sequence[str]) -> Finding | None:
    """Says which poor structures would fit under other labels. `levels` are the discs, from the lowest."""
    matches = _find_matches(measurement)
    if not matches:
        return None
    mean_dice = fmean(match.dice for match in matches)
    remedy = f"Relabelling would give them Dice {mean_dice:.2f}."
    shift = _common_shift(matches, levels)
    first = matches[0].predicted
    if shift is None:
        fits = ", ".join(map(_fit_in_words, matches))
        return Code.LABELS_SWAPPED.finding(f"{file_name}: {fits}. {remedy}", region=first)
    place = f"{counted(abs(shift), 'level')} {'above' if shift > 0 else 'below'}"
    discs = f"{len(matches)} discs lie {place} their labels"
    if len(matches) == 1:
        discs = f"a disc lies {place} its label"
    message = f"{file_name}: {discs}: its {first} is the reference's {matches[0].reference}. {remedy}"
    return Code.LEVELS_SHIFTED.finding(message, region=first, fault=f"discs {place} their labels")


def _fit_in_words(match: _Match) -> str:
    return f"its {region_in_words(match.predicted)} fits the reference's {region_in_words(match.reference)}"


def _find_matches(measurement: Measurement) -> list[_Match]:
    references = _poorly_predicted_references(measurement)
    matches = []
    for title in references:
        predicted = measurement.predicted_masks.get(title)
        if predicted is None:
            continue
        candidates = []
        for other_title, reference in references.items():
            candidates.append(_Match(predicted=title, reference=other_title, dice=predicted.dice(reference)))
        best = max(candidates, key=lambda match: (match.dice, match.reference))
        if best.dice >= _MATCHING_DICE:
            matches.append(best)
    return matches


def _poorly_predicted_references(measurement: Measurement) -> dict[str, RunLengthMask]:
    references: dict[str, RunLengthMask] = {}
    for title, structure in measurement.structures.items():
        if len(references) == _MOST_COMPARED:
            break
        if dice(structure.comparison) < _POOR_DICE:
            references[title] = structure.run_lengths(structure.comparison.reference, measurement.extent)
    return references


def _common_shift(matches: list[_Match], levels: Sequence[str]) -> int | None:
    """By how many levels the discs lie above their labels, if that is the same for all."""
    shifts = set()
    for match in matches:
        if match.predicted in levels and match.reference in levels:
            shifts.add(levels.index(match.reference) - levels.index(match.predicted))
    return shifts.pop() if len(shifts) == 1 else None
