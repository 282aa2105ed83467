"""A region's status and metric values, including what empty masks and absent files get."""

from collections.abc import Iterable
from typing import Literal

from .catalogue import METRICS
from .comparison import Comparison

Status = Literal["ok", "missed", "spurious", "absent", "missing", "invalid", "excluded"]
Values = dict[str, float | None]  # by the metrics' keys


def status_of(comparison: Comparison) -> Status:
    """Says which of the two masks have voxels: both, only the reference, only the prediction, or neither."""
    is_predicted = comparison.prediction.voxel_count > 0
    if comparison.reference.voxel_count > 0:
        return "ok" if is_predicted else "missed"
    return "spurious" if is_predicted else "absent"


def measured_values(
    comparison: Comparison, status: Status, keys: Iterable[str], penalty_mm: float | None
) -> Values:
    """Each metric's value. `penalty_mm` stands in for the distances of a missed or spurious region."""
    if status == "absent":
        return dict.fromkeys(keys)
    values: Values = {}
    for key in keys:
        metric = METRICS[key]
        value = None
        if status == "ok" or not (metric.needs_both_masks or metric.needs_distances):
            value = metric.measure(comparison)
        if value is None:  # left without one, the region would drop out of the mean that is ranked
            value = metric.failure_value(penalty_mm)
        values[key] = None if value is None else float(value)
    return values


def failure_values(keys: Iterable[str], penalty_mm: float | None) -> Values:
    """What a missing or invalid file gets."""
    return {key: METRICS[key].failure_value(penalty_mm) for key in keys}
