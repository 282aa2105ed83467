"""The diagnoses that a team's cases share, in words that hold nothing of any one reference."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..base.findings import Code
from ..results.record import PairResult

_FEWEST_CASES = 2
_ORIENTATION = "Check the axis order and the orientation with which the files are saved."
# What is wrong, and what to do about it. The gravest come first.
_WORDS_AND_REMEDIES = {
    Code.INVERTED.key: ("foreground and background are exchanged", "Save the background as 0."),
    Code.FLIPPED.key: ("the mask is mirrored", _ORIENTATION),
    Code.AXES_SWAPPED.key: ("the mask's axes are exchanged", _ORIENTATION),
    Code.HEADER_MISPLACES.key: ("the header misplaces the mask", "Save each mask with its image's header."),
    Code.SHIFTED.key: ("the mask is shifted", "Check that cropping, padding and resampling are undone."),
    Code.LEVELS_SHIFTED.key: ("the levels are numbered wrongly", "Check from which disc the count starts."),
    Code.LABELS_SWAPPED.key: ("structures have each other's labels", "Check the order of the labels."),
    Code.EXTRA_DISC.key: ("there is an extra disc", "Keep only the discs that are asked for."),
    Code.STRAY_ISLANDS.key: ("stray islands drive the distances", "Try removing small detached components."),
}


@dataclass(frozen=True, kw_only=True)
class Fault:
    words: str
    remedy: str
    cases: tuple[str, ...]
    of_cases: int  # all that count


def faults_of(pairs: Sequence[PairResult]) -> list[Fault]:
    """Every kind that one team's pairs have."""
    counted = [pair for pair in pairs if pair.status != "excluded"]
    details: dict[str, dict[str, str]] = defaultdict(dict)  # by code, then case
    for pair in counted:
        for finding in pair.findings:
            details[finding.code][pair.case] = finding.fault
    faults = []
    for code, (words, remedy) in _WORDS_AND_REMEDIES.items():
        if code not in details:
            continue
        # A detail that not all of the cases share would tell of single ones.
        detail, *other_details = set(details[code].values())
        if detail and not other_details:
            words += f" ({detail})"
        faults.append(Fault(words=words, remedy=remedy, cases=tuple(details[code]), of_cases=len(counted)))
    return faults


def recurring_faults(pairs: Sequence[PairResult]) -> list[Fault]:
    """Those of more than half of the cases."""
    recurring = []
    for fault in faults_of(pairs):
        if len(fault.cases) >= _FEWEST_CASES and 2 * len(fault.cases) > fault.of_cases:
            recurring.append(fault)
    return recurring
