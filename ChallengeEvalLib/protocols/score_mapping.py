"""PROMISE12's mapping from metric values to scores."""

from ..base.errors import ProtocolError
from ..metrics.catalogue import METRICS
from ..metrics.values import Values
from .protocol import Protocol


def region_scores(protocol: Protocol, region: str, values: Values) -> dict[str, float]:
    """A score from 0 to 100 for each of the protocol's own metrics. No value scores 0."""
    if protocol.score is None:
        return {}
    scores = {}
    for key in protocol.metrics:
        value, perfect = values[key], METRICS[key].perfect or 0.0
        observer = protocol.score.observer.get(key, {}).get(region)
        if observer is None:
            raise ProtocolError(
                f"Protocol {protocol.name}: there is no observer mean for {key} in {region!r}. "
                "Add it under [score.observer], or give --second-observer."
            )
        points_per_unit = (100 - protocol.score.observer_score) / abs(observer - perfect)
        scores[key] = 0.0 if value is None else max(0.0, 100 - points_per_unit * abs(value - perfect))
    return scores
