"""Each team's mean of each metric in each region, with its confidence interval."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from ..geometry.grid import Array
from ..results.record import CaseRecord
from .aggregation import Statistics
from .bootstrap import Interval
from .intervals import mean_intervals
from .samples import OVERALL, Observation, Sample, SampleName, Samples, mean_of, numbers
from .scales import recorded_scale


@dataclass(frozen=True, kw_only=True)
class Basis:
    """A mean or another aggregate, with what it was made from."""

    value: float | None = None
    count: int = 0  # of values
    penalties: int = 0  # regions whose value stands in for a measurement, also within a case's mean
    value_without_penalties: float | None = None  # none if nothing else remains


@dataclass(frozen=True, kw_only=True)
class Mean(Basis):
    interval: Interval | None = None
    sd: float | None = None
    median: float | None = None
    failures: int = 0  # observations without a value, which the mean leaves out
    subjects: int = 0  # that the values come from
    where_present: Basis = Basis()  # over the cases whose reference has the structure


def summarise(samples: Samples, cases: Sequence[CaseRecord], subjects: Array) -> dict[SampleName, Mean]:
    """The mean of each sample. `subjects` numbers the subject of each of the cases."""
    names_by_metric = defaultdict(list)
    for name in samples:
        names_by_metric[name.metric].append(name)
    intervals: dict[SampleName, Interval | None] = {}
    for key, names in names_by_metric.items():
        statistics = Statistics.stack([samples[name].statistics(len(cases)) for name in names])
        intervals.update(
            zip(names, mean_intervals(statistics, subjects, recorded_scale(key, cases)), strict=True)
        )
    return {name: _mean(sample, subjects, intervals[name]) for name, sample in samples.items()}


def summarise_some(
    samples: Samples, cases: Sequence[CaseRecord], subjects: Array, positions: Sequence[int]
) -> dict[SampleName, Mean]:
    """The overall means over the cases at these positions."""
    overall = {name: sample.of_cases(positions) for name, sample in samples.items() if name.region == OVERALL}
    _, own_subjects = np.unique(subjects[list(positions)], return_inverse=True)
    return summarise(overall, [cases[position] for position in positions], own_subjects)


def _mean(sample: Sample, subjects: Array, interval: Interval | None) -> Mean:
    observations = sample.observations
    if not observations:
        return Mean(failures=len(sample.cases_without_value))
    values = numbers([one.value for one in observations])
    return Mean(
        **vars(_basis(observations)),
        interval=interval,
        sd=float(np.std(values, ddof=1)) if len(values) > 1 else None,
        median=median(values),
        failures=len(sample.cases_without_value),
        subjects=len(set(subjects[list(sample.by_case)].tolist())),
        where_present=_basis([one.where_present for one in observations if one.where_present]),
    )


def _basis(observations: Sequence[Observation]) -> Basis:
    return Basis(
        value=mean_of([one.value for one in observations]),
        count=len(observations),
        penalties=sum(one.penalties for one in observations),
        value_without_penalties=mean_of([one.without_penalties for one in observations]),
    )
