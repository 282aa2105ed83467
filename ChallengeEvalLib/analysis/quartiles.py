"""Finds the values beyond the whisker, on the bad side of a team's own box plots."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..metrics.catalogue import METRICS, Metric
from ..results.record import PairResult, RegionResult

WHISKER_IQRS = 1.5
_FEWEST_VALUES = 5


@dataclass(frozen=True, kw_only=True)
class FarValue:
    pair: PairResult
    region: RegionResult
    metric: Metric
    value: float
    median: float  # of the team's values of that metric in that region
    iqrs: float  # how far beyond the nearer quartile it lies, in interquartile ranges


def find_far_values(pairs: Sequence[PairResult], metric_keys: Sequence[str]) -> list[FarValue]:
    """Among one team's pairs, the furthest first. Each metric in each region has a box plot of its own."""
    metrics = [METRICS[key] for key in metric_keys if METRICS[key].perfect is not None]
    measured = defaultdict(list)
    for pair in pairs:
        for region in pair.regions:
            if region.status == "ok":
                measured[region.region].append((pair, region))
    found = []
    for of_one_region in measured.values():
        for metric in metrics:
            found += _beyond_whisker(of_one_region, metric)
    return sorted(found, key=lambda far: -far.iqrs)


def _beyond_whisker(sample: Sequence[tuple[PairResult, RegionResult]], metric: Metric) -> list[FarValue]:
    if len(sample) < _FEWEST_VALUES:
        return []
    values = [region.values[metric.key] or 0.0 for _, region in sample]
    low, median, high = np.percentile(values, (25, 50, 75)).tolist()
    if np.isclose(low, high):
        return []
    found = []
    for (pair, region), value in zip(sample, values, strict=True):
        beyond_quartile = low - value if metric.higher_is_better else value - high
        iqrs = beyond_quartile / (high - low)
        if iqrs > WHISKER_IQRS:
            far = FarValue(pair=pair, region=region, metric=metric, value=value, median=median, iqrs=iqrs)
            found.append(far)
    return found
