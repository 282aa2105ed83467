"""Results in the words that a clinician would use."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..base.names import counted
from ..protocols.protocol import APEX, BASE, WHOLE
from .lesions import lesion_counts, worst_lesion, worst_pieces
from .record import PairResult, PiecesMissed, RegionResult

_MM3_PER_ML = 1000
_STATUS_IN_WORDS = {
    "missed": "missed",
    "spurious": "marked, but not in the reference",
    "absent": "in neither",
    "missing": "no prediction",
    "invalid": "prediction unusable",
    "excluded": "case excluded",
}


@dataclass(frozen=True)
class Place:
    """An error that a picture can show."""

    region: str
    lps_mm: tuple[float, ...]
    words: str  # as in "apex 4 mm short inferiorly"
    side: str = ""  # towards which a boundary's error runs


def worst_region(regions: Sequence[RegionResult]) -> RegionResult | None:
    """The region with the worst error, or None if no region has one.

    A gland's worst error is that of the whole, since a part's can be due to the cut. It goes by the name
    of the part that has it too.
    """
    if [region.region for region in regions] == [WHOLE, APEX, BASE]:
        whole, *parts = regions
        sharing = [part for part in parts if part.worst_error == whole.worst_error]
        is_local = len(sharing) == 1 and 0 < _error_size(whole) < math.inf
        regions = sharing if is_local else [whole]
    for region in worst_first(regions):
        if region.worst_error:
            return region
    return None


def telling_place(regions: Sequence[RegionResult]) -> Place | None:
    """Where that is which the headline names. None if no region has an error."""
    if wrong := worst_lesion(regions):
        region, lesion = wrong
        words = f"{lesion.status} lesion of {volume_in_words(lesion.volume_mm3)}"
        return Place(region.region, lesion.lps_mm, f"{words} in {region_in_words(region.region)}")
    if incomplete := worst_pieces(regions):
        return place_of_pieces(*incomplete)
    worst = worst_region(regions)
    return place_of_worst_error(worst) if worst else None


def place_of_worst_error(region: RegionResult) -> Place | None:
    """None for a region that neither mask has."""
    if region.worst_error is None:
        return None
    return Place(region.region, region.worst_error.lps_mm, remark(region), region.worst_error.side)


def place_of_pieces(region: str, pieces: PiecesMissed) -> Place:
    """That of the largest."""
    return Place(region, pieces.lps_mm, f"missed piece of {region_in_words(region)}")


def worst_first(regions: Sequence[RegionResult]) -> list[RegionResult]:
    """Sorts the regions: missed and spurious ones, then the others by their largest error.

    Of equals, the last leads.
    """
    best_first = sorted(regions, key=_error_size)
    return best_first[::-1]


def structure_title(region: str) -> str:
    """A region's name as a list shows it, where a bare number would read as a row's."""
    return f"Label {region}" if region.isdecimal() else region


def region_in_words(region: str) -> str:
    """A region's name within a sentence."""
    return f"label {region}" if region.isdecimal() else region


def volume_in_words(volume_mm3: float) -> str:
    """As in "36 mm³" or "1.25 mL". Any small volume has three digits."""
    if round(volume_mm3) < _MM3_PER_ML:
        return f"{volume_mm3:.3g} mm³"
    return f"{volume_mm3 / _MM3_PER_ML:,.2f} mL"


def position_in_words(lps_mm: Sequence[float]) -> str:
    """As in "R 12.0, P 3.5, S 40.0 mm", which reads the same in Slicer's and in DICOM's coordinates."""
    parts = []
    for along_mm, (negative, positive) in zip(lps_mm, (("R", "L"), ("A", "P"), ("I", "S")), strict=True):
        parts.append(f"{negative if along_mm < 0 else positive} {abs(along_mm):.1f}")
    return f"{', '.join(parts)} mm"


def lesion_errors_in_words(region: RegionResult) -> str:
    """As in "1 of 3 lesions missed, 2 false". It is empty if none is missed or false."""
    counts = lesion_counts(region)
    if not counts["missed"]:
        return counted(counts["false"], "false lesion") if counts["false"] else ""
    missed = f"{counts['missed']} of {counted(counts['missed'] + counts['found'], 'lesion')} missed"
    return f"{missed}, {counts['false']} false" if counts["false"] else missed


def error_in_words(region: RegionResult) -> str:
    """Describes a region's worst error, as in "4 mm short inferiorly", or else says why it has none.

    It is empty for a region that was measured without distances.
    """
    if region.status == "missed" and region.is_too_small_to_count:
        return "missed, but too small to count as a lesion"
    error = region.worst_error
    if region.status != "ok" or error is None or error.signed_mm is None:
        return _STATUS_IN_WORDS.get(region.status, "")
    if error.signed_mm == 0:
        return "exact"
    size_mm = abs(error.signed_mm)
    size = f"{size_mm:.0f}" if size_mm >= 1 else f"{size_mm:.1g}"
    fault = "too large" if error.signed_mm > 0 else "short"
    return f"{size} mm {fault} {_place_in_words(error.side)}"


def remark(region: RegionResult) -> str:
    """Names a region with its worst error, as in "apex 4 mm short inferiorly"."""
    name = region_in_words(region.region)
    error = error_in_words(region)
    would_join_numbers = name[-1:].isdecimal() and error[:1].isdecimal()
    if would_join_numbers:
        return f"{name} is {error}"
    return f"{name} {error}"


def headline(pair: PairResult) -> str:
    """The one thing to say about a pair. What is wholly missed or false goes before a boundary's error."""
    if pair.status == "ok" and (wrong := worst_lesion(pair.regions)):
        errors_in_words = lesion_errors_in_words(wrong.region)
        if len(pair.regions) == 1:
            return errors_in_words
        return f"{errors_in_words} in {region_in_words(wrong.region.region)}"
    errors = [error_in_words(region) for region in pair.regions if region.worst_error]
    if len(errors) > 1 and set(errors) in ({"missed"}, {"exact"}):
        return f"all {errors[0]}"
    if incomplete := worst_pieces(pair.regions):
        return f"{counted(incomplete.pieces.count, 'piece')} of {region_in_words(incomplete.region)} missed"
    worst = worst_region(pair.regions)
    if worst:
        return remark(worst)
    return _STATUS_IN_WORDS.get(pair.status, "both empty")


def _error_size(region: RegionResult) -> float:
    """In millimetres. A missed or spurious region is above every size, and one without an error below."""
    error = region.worst_error
    if error is None:
        return -math.inf
    if error.signed_mm is None:
        return math.inf
    return abs(error.signed_mm)


def _place_in_words(side: str) -> str:
    if side in ("left", "right"):
        return f"on the {side}"
    return f"{side}ly"
