"""Every metric. A new one is one function and one entry here."""

import difflib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ..errors import ChallengeEvalError
from ..geometry.grid import Array
from .comparison import Comparison

# Headers hold spacing in single precision, in which five steps of 0.2 mm come to just over 1 mm.
_SPACING_PRECISION = 1e-6


class Kind(Enum):
    """What a metric measures, which decides its value when a mask is empty."""

    OVERLAP = auto()  # 0 on failure
    DISTANCE = auto()  # the protocol's penalty on failure
    VOLUME = auto()  # as measured; none without a file


@dataclass(frozen=True)
class Metric:
    key: str
    title: str
    unit: str
    definition: str
    kind: Kind
    perfect: float | None  # None where neither direction is better
    measure: Callable[[Comparison, float], float | None]  # also takes the surface tolerance in mm
    needs_distances: bool = False

    @property
    def higher_is_better(self) -> bool:
        return self.kind is Kind.OVERLAP


def dice(c: Comparison) -> float:
    return 2 * c.overlap / (c.reference.count + c.prediction.count)


def _volume_difference(c: Comparison) -> float | None:
    return (c.prediction.count / c.reference.count - 1) * 100 if c.reference.count else None


def _absolute_volume_difference(c: Comparison) -> float | None:
    signed = _volume_difference(c)
    return None if signed is None else abs(signed)


def _centroid_distance(c: Comparison) -> float:
    return float(np.linalg.norm(c.steps_mm @ (c.prediction.centroid - c.reference.centroid)))


def _means(c: Comparison) -> list[float]:
    return [side.distances_mm.mean() for side in (c.prediction, c.reference)]


def _percentile_95(values: Array) -> float:
    """As `numpy.percentile`, whose overhead outweighs the rest of the work on a small structure."""
    place = 0.95 * (values.size - 1)
    top = np.sort(values)[int(place) :]
    return float(top[0] + (top[min(1, top.size - 1)] - top[0]) * (place % 1))


def _hd95(c: Comparison) -> float:
    return max(_percentile_95(side.distances_mm) for side in (c.prediction, c.reference))


def _surface_dice(c: Comparison, tolerance_mm: float) -> float:
    return np.count_nonzero(c.pooled_mm <= tolerance_mm * (1 + _SPACING_PRECISION)) / c.pooled_mm.size


def _overlap(key: str, title: str, definition: str, measure: Callable[[Comparison], float]) -> Metric:
    return Metric(key, title, "", definition, Kind.OVERLAP, 1.0, lambda c, _: measure(c))


def _surface(key: str, title: str, definition: str, measure: Callable[[Comparison], float]) -> Metric:
    return Metric(key, title, "mm", definition, Kind.DISTANCE, 0.0, lambda c, _: measure(c), True)


# fmt: off
_ALL = (
    _overlap("dice", "Dice", "twice the overlap over the sum of both volumes", dice),
    _overlap("iou", "IoU", "the overlap over the union",
             lambda c: c.overlap / (c.reference.count + c.prediction.count - c.overlap)),
    _overlap("precision", "Precision", "the share of the prediction that lies in the reference",
             lambda c: c.overlap / max(c.prediction.count, 1)),
    _overlap("recall", "Recall", "the share of the reference that the prediction covers",
             lambda c: c.overlap / max(c.reference.count, 1)),
    Metric("reference_ml", "Reference", "mL", "the reference's volume", Kind.VOLUME, None,
           lambda c, _: c.reference.count * c.voxel_ml),
    Metric("prediction_ml", "Prediction", "mL", "the prediction's volume", Kind.VOLUME, None,
           lambda c, _: c.prediction.count * c.voxel_ml),
    Metric("rvd_pct", "Signed volume error", "%", "(prediction / reference − 1) × 100", Kind.VOLUME, None,
           lambda c, _: _volume_difference(c)),
    Metric("arvd_pct", "Volume error", "%", "the absolute value of (prediction / reference − 1) × 100",
           Kind.VOLUME, 0.0, lambda c, _: _absolute_volume_difference(c)),
    Metric("centroid_distance_mm", "Centroid distance", "mm", "the distance between the two centroids",
           Kind.DISTANCE, 0.0, lambda c, _: _centroid_distance(c)),
    _surface("asd_mm", "ASD", "the mean distance from the prediction's boundary to the reference's",
             lambda c: _means(c)[0]),
    _surface("assd_mm", "ASSD", "the mean of the boundary distances of both directions, pooled",
             lambda c: c.pooled_mm.mean()),
    _surface("masd_mm", "Mean of both ASDs", "the average of the two directions' mean boundary distances",
             lambda c: sum(_means(c)) / 2),
    _surface("abd_mm", "ABD", "the larger of the two directions' mean boundary distances",
             lambda c: max(_means(c))),
    _surface("hd_mm", "Hausdorff", "the largest boundary distance in either direction",
             lambda c: c.pooled_mm.max()),
    _surface("hd95_mm", "HD95", "the larger of the two directions' 95th percentiles of boundary distance",
             _hd95),
    _surface("hd95_pooled_mm", "Pooled HD95", "the 95th percentile of both directions' distances, pooled",
             lambda c: _percentile_95(c.pooled_mm)),
    Metric("nsd", "Surface Dice", "", "the share of both boundaries within the tolerance of the other",
           Kind.OVERLAP, 1.0, _surface_dice, True),
)
# fmt: on
METRICS = {metric.key: metric for metric in _ALL}


def check_metric_keys(keys: Iterable[str]) -> None:
    for key in keys:
        if key not in METRICS:
            close = difflib.get_close_matches(str(key).lower(), METRICS, n=1)
            hint = f" Did you mean {close[0]!r}?" if close else ""
            raise ChallengeEvalError(f"Unknown metric {key!r}.{hint} The metrics are {', '.join(METRICS)}.")
