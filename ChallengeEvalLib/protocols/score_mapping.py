"""PROMISE12's mapping from metric values to scores."""

from ..base.errors import ProtocolError
from ..metrics.catalogue import METRICS
from ..metrics.values import Values
from .protocol import PERFECT_SCORE, Protocol


def region_scores(protocol: Protocol, region: str, values: Values) -> dict[str, float]:
    """Maps one region's value of each of the protocol's own metrics to a score from 0 to 100.

    The mapping is the line on which a perfect value scores 100 and the second observer's mean scores
    `observer_score`. A metric without a value scores 0. A protocol without a score scale gives no scores.
    """
    scale = protocol.score
    if scale is None:
        return {}
    scores = {}
    for key in protocol.metrics:
        observer_mean = scale.observer.get(key, {}).get(region)
        if observer_mean is None:
            raise ProtocolError(
                f"Protocol {protocol.name}: there is no observer mean for {key} in {region!r}. "
                "Add it under [score.observer], or give --second-observer."
            )
        scores[key] = _score(
            values[key],
            perfect=METRICS[key].perfect or 0.0,
            observer_mean=observer_mean,
            observer_score=scale.observer_score,
        )
    return scores


def _score(value: float | None, *, perfect: float, observer_mean: float, observer_score: float) -> float:
    if value is None:
        return 0.0
    points_per_unit = (PERFECT_SCORE - observer_score) / abs(observer_mean - perfect)
    points_lost = points_per_unit * abs(value - perfect)
    return max(0.0, PERFECT_SCORE - points_lost)
