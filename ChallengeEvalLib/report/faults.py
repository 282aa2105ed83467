"""The faults of a team's cases, in words that hold nothing of any one reference."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..analysis.setbacks import spoiling_reason
from ..base.findings import Code
from ..base.names import first_names, natural_order
from ..results.record import PairResult
from ..results.wording import region_in_words
from .shortening import shortened

_FEWEST_CASES = 2
_MOST_NAMED = 3
_ORIENTATION = "Check the axis order and the orientation with which the files are saved."
# What is wrong, and what to do about it. The gravest come first.
_WORDS_AND_REMEDIES = {
    Code.INVERTED.key: ("foreground and background are exchanged", "Save the background as 0."),
    Code.FLIPPED.key: ("the mask is mirrored", _ORIENTATION),
    Code.AXES_SWAPPED.key: ("the mask's axes are exchanged", _ORIENTATION),
    Code.HEADER_MISPLACES.key: ("the header misplaces the mask", "Save each mask with its image's header."),
    Code.SHIFTED.key: ("the mask is shifted", "Check that cropping, padding and resampling are undone."),
    Code.LEVELS_SHIFTED.key: ("the levels are numbered wrongly", "Check from which disc the count starts."),
    Code.LABELS_SWAPPED.key: ("structures have the wrong labels", "Check which number stands for which."),
    Code.EXTRA_DISC.key: ("there is an extra disc", "Keep only the discs that are asked for."),
    Code.STRAY_ISLANDS.key: ("stray islands drive the distances", "Try removing small detached components."),
}


@dataclass(frozen=True, kw_only=True)
class Fault:
    words: str
    remedy: str
    cases: tuple[str, ...]
    of_cases: int  # all that count

    @property
    def is_recurring(self) -> bool:
        return _is_most(len(self.cases), self.of_cases)


def faults_of(pairs: Sequence[PairResult]) -> list[Fault]:
    """Every kind that one team's pairs have, the recurring ones first."""
    counted = [pair for pair in pairs if pair.status != "excluded"]
    faults = [*_empty_masks(counted), *_diagnosed(counted), *_spurious(counted), *_missed(counted)]
    return sorted(faults, key=lambda fault: not fault.is_recurring)


def recurring_faults(pairs: Sequence[PairResult]) -> list[Fault]:
    """Those of more than half of the cases."""
    return [fault for fault in faults_of(pairs) if fault.is_recurring]


def _is_most(count: int, total: int) -> bool:
    return count >= _FEWEST_CASES and 2 * count > total


def _diagnosed(pairs: Sequence[PairResult]) -> Iterator[Fault]:
    details: dict[str, dict[str, str]] = defaultdict(dict)  # by code, then case
    for pair in pairs:
        for finding in pair.findings:
            details[finding.code][pair.case] = finding.fault
    for code, (words, remedy) in _WORDS_AND_REMEDIES.items():
        if code not in details:
            continue
        # A detail that not all of the cases share would tell of single ones.
        detail, *other_details = set(details[code].values())
        if detail and not other_details:
            words += f" ({detail})"
        yield Fault(words=words, remedy=remedy, cases=tuple(details[code]), of_cases=len(pairs))


def _empty_masks(pairs: Sequence[PairResult]) -> Iterator[Fault]:
    if cases := tuple(pair.case for pair in pairs if _is_wrongly_empty(pair)):
        remedy = "Check that the files hold the labels that are scored, and any threshold."
        yield Fault(words="nothing that is scored is marked", remedy=remedy, cases=cases, of_cases=len(pairs))


def _is_wrongly_empty(pair: PairResult) -> bool:
    return pair.dice == 0 and not pair.voxels_sha256


def _spurious(pairs: Sequence[PairResult]) -> Iterator[Fault]:
    remedy = "If it is part of a scored structure, give it that structure's label."
    if found := _one_sided(pairs, "spurious", len(pairs)):
        name, cases = found
        words = f"the mask has {name}, which the reference does not"
        yield Fault(words=words, remedy=remedy, cases=cases, of_cases=len(pairs))


def _missed(pairs: Sequence[PairResult]) -> Iterator[Fault]:
    """Without those that an empty, misplaced or mislabelled mask explains."""
    unexplained = [
        pair for pair in pairs if spoiling_reason(pair) == "missed" and not _is_wrongly_empty(pair)
    ]
    if found := _one_sided(unexplained, "missed", len(pairs)):
        name, cases = found
        remedy = "Check that it is predicted, and under the right label."
        yield Fault(words=f"the mask misses {name}", remedy=remedy, cases=cases, of_cases=len(pairs))


def _one_sided(pairs: Sequence[PairResult], status: str, total: int) -> tuple[str, tuple[str, ...]] | None:
    """The regions that have this status in most of all cases, in words, and the cases in which any has.

    Rarer ones are not named, as that would tell of single references.
    """
    cases_by_region = defaultdict(list)
    for pair in pairs:
        for region in pair.regions:
            if region.status == status:
                cases_by_region[region.region].append(pair.case)
    if not cases_by_region:
        return None
    recurring = [name for name, cases in cases_by_region.items() if _is_most(len(cases), total)]
    names = [shortened(region_in_words(name)) for name in sorted(recurring, key=natural_order)]
    affected = set().union(*(cases_by_region[name] for name in recurring or cases_by_region))
    cases = tuple(pair.case for pair in pairs if pair.case in affected)
    return first_names(names, _MOST_NAMED) or "a structure", cases
