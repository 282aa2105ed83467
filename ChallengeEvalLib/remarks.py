"""Results in the words that a clinician would use."""

from collections.abc import Sequence

from .results import PairResult, RegionResult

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
    """A missed or spurious region; otherwise the one with the largest error, and the last of equals."""

    def size(region: RegionResult) -> float:
        error = region.worst_error
        return float("inf") if error is None or error.signed_mm is None else abs(error.signed_mm)

    return max((region for region in reversed(regions) if region.worst_error), key=size, default=None)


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
