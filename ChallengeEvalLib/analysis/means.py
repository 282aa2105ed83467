"""Each team's mean of each metric in each region, with its confidence interval."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..geometry.grid import Array
from .aggregation import aggregate, every_case_once
from .bootstrap import Interval, bootstrap_draws, interval
from .samples import Sample, SampleName


@dataclass(frozen=True, kw_only=True)
class Mean:
    value: float | None = None
    interval: Interval | None = None  # none unless the values come from several subjects
    sd: float | None = None
    median: float | None = None
    count: int = 0
    failures: int = 0  # observations without a value, which the mean leaves out


def summarise(samples: Mapping[SampleName, Sample], subjects: Array) -> dict[SampleName, Mean]:
    """The mean of each sample. `subjects` numbers each case's subject."""
    if not samples:
        return {}
    draws = bootstrap_draws(subjects)
    return {name: _mean(sample, subjects, draws) for name, sample in samples.items()}


def _mean(sample: Sample, subjects: Array, draws: Array) -> Mean:
    values = np.array(sample.values)
    if not values.size:
        return Mean(failures=sample.without_value)
    statistics = sample.statistics(len(subjects))
    has_several_subjects = np.ptp(subjects[list(sample.values_by_case)]) > 0
    return Mean(
        value=aggregate(statistics, every_case_once(len(subjects))).item(),
        interval=interval(aggregate(statistics, draws)[:, 0]) if has_several_subjects else None,
        sd=float(values.std(ddof=1)) if values.size > 1 else None,
        median=float(np.median(values)),
        count=values.size,
        failures=sample.without_value,
    )
