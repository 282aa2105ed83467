"""Results in the words that a clinician would use."""

from collections.abc import Sequence

from .record import PairResult, RegionResult

_FAILURES = {
    "missed": "missed",
    "spurious": "marked, but not in the reference",
    "absent": "in neither",
    "missing": "no prediction",
    "invalid": "prediction unusable",
    "excluded": "case excluded",
}
_PLACES = {"left": "on the left", "right": "on the right"}


def worst_region(regions: Sequence[RegionResult]) -> RegionResult | None:
    """The first of `worst_first`, unless no region has an error."""
    return next((region for region in worst_first(regions) if region.worst_error), None)


def worst_first(regions: Sequence[RegionResult]) -> list[RegionResult]:
    """Missed and spurious regions, then the others by their largest error. Of equals, the last leads."""

    def size(region: RegionResult) -> float:
        error = region.worst_error
        if error is None:
            return -1.0
        return float("inf") if error.signed_mm is None else abs(error.signed_mm)

    return sorted(regions, key=size)[::-1]


def structure_title(region: str) -> str:
    """A region's name as a list shows it, where a bare number would read as a row's."""
    return f"Label {region}" if region.isdecimal() else region


def error_in_words(region: RegionResult) -> str:
    """As in "4 mm short inferiorly"."""
    error = region.worst_error
    if region.status != "ok" or error is None or error.signed_mm is None:
        return _FAILURES.get(region.status, "")
    if error.signed_mm == 0:
        return "exact"
    size = f"{abs(error.signed_mm):.0f}" if abs(error.signed_mm) >= 1 else f"{abs(error.signed_mm):.1f}"
    place = _PLACES.get(error.side, f"{error.side}ly")
    return f"{size} mm {'too large' if error.signed_mm > 0 else 'short'} {place}"


def remark(region: RegionResult) -> str:
    name, words = f"{'label ' * region.region.isdecimal()}{region.region}", error_in_words(region)
    return f"{name} is {words}" if name[-1:].isdecimal() and words[:1].isdecimal() else f"{name} {words}"


def headline(pair: PairResult) -> str:
    """The one thing to say about a pair."""
    worst = worst_region(pair.regions)
    return remark(worst) if worst else _FAILURES.get(pair.status, "both empty")
