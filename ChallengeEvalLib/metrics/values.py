"""A region's status and metric values, including what empty masks and absent files get."""

from collections.abc import Iterable
from typing import Literal

from .catalogue import METRICS, Kind
from .comparison import Comparison

Status = Literal["ok", "missed", "spurious", "absent", "missing", "invalid", "excluded"]
Values = dict[str, float | None]


def status_of(comparison: Comparison) -> Status:
    if comparison.reference.count:
        return "ok" if comparison.prediction.count else "missed"
    return "spurious" if comparison.prediction.count else "absent"


def measured_values(
    comparison: Comparison, status: Status, keys: Iterable[str], penalty_mm: float | None, tolerance_mm: float
) -> Values:
    """`penalty_mm` stands in for the distances of a missed or spurious region."""
    if status == "absent":
        return dict.fromkeys(keys)
    values: Values = {}
    for key in keys:
        metric = METRICS[key]
        if status != "ok" and metric.kind is Kind.DISTANCE:
            value = penalty_mm
        elif status != "ok" and (metric.needs_distances or key == "precision"):
            value = 0.0
        else:
            value = metric.measure(comparison, tolerance_mm)
        values[key] = None if value is None else float(value)
    return values


def worst_values(keys: Iterable[str], penalty_mm: float | None) -> Values:
    """What a missing or invalid file gets. A volume error has no worst, and so no value."""
    worst = {Kind.OVERLAP: 0.0, Kind.DISTANCE: penalty_mm, Kind.VOLUME: None}
    return {key: worst[METRICS[key].kind] for key in keys}
