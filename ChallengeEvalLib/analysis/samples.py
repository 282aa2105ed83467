"""Sorts a record's values into the samples that means and rankings are taken over."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ..metrics.catalogue import METRICS
from ..metrics.values import applies, is_penalty
from ..protocols.protocol import SCORE, Protocol
from ..results.record import CaseRecord, PairResult, RegionResult, Results
from .aggregation import Statistics
from .presence import is_in_reference, regions_with_means

OVERALL = ""  # in place of a region: all structures, averaged as the protocol says


class SampleName(NamedTuple):
    team: str
    region: str
    metric: str


class Observation(NamedTuple):
    """One region's value, or the mean of those of one case."""

    value: float | None  # none for a failure that has no value
    penalties: int = 0  # the values in it that stand in for a measurement
    without_penalties: float | None = None
    where_present: "Observation | None" = None  # without the regions that the reference lacks


@dataclass
class Sample:
    """One team's values of one metric in one region."""

    by_case: dict[int, list[Observation]] = field(default_factory=dict)  # by the case's position
    cases_without_value: list[int] = field(default_factory=list)  # once for each observation that has none

    @property
    def observations(self) -> list[Observation]:
        observations = []
        for of_one_case in self.by_case.values():
            observations += of_one_case
        return observations

    def add(self, case: int, observation: Observation) -> None:
        if observation.value is None:
            self.cases_without_value.append(case)
        else:
            self.by_case.setdefault(case, []).append(observation)

    def of_cases(self, chosen: Sequence[int]) -> "Sample":
        """With the cases numbered anew, in that order."""
        positions = {case: position for position, case in enumerate(chosen)}
        return Sample(
            by_case={positions[case]: found for case, found in self.by_case.items() if case in positions},
            cases_without_value=[positions[case] for case in self.cases_without_value if case in positions],
        )

    def statistics(self, case_count: int, *, with_penalties: bool = True) -> Statistics:
        """As statistics of a single team."""
        totals = np.zeros((1, case_count))
        counts = np.zeros((1, case_count))
        for case, observations in self.by_case.items():
            values = numbers([one.value if with_penalties else one.without_penalties for one in observations])
            totals[0, case] = math.fsum(values)
            counts[0, case] = len(values)
        return Statistics(totals=totals, counts=counts)

    def penalties(self, case_count: int) -> list[int]:
        """How many each case holds."""
        penalties = [0] * case_count
        for case, observations in self.by_case.items():
            penalties[case] = sum(one.penalties for one in observations)
        return penalties


Samples = Mapping[SampleName, Sample]


def collect_samples(results: Results) -> Samples:
    """The samples of the cases that count, for each team and each further reader.

    A team's missing file counts as a failure. A reader's is simply left out.
    """
    cases = results.counted_cases()
    positions = {case.case: position for position, case in enumerate(cases)}
    regions_by_team = regions_with_means(results)
    samples: dict[SampleName, Sample] = defaultdict(Sample)
    reader_pairs = [pair for pair in results.observer if pair.status == "ok"]
    for pair in (*results.pairs, *reader_pairs):
        if pair.case not in positions:
            continue
        position = positions[pair.case]
        regions = regions_by_team[pair.team]
        for name, observation in _observations(pair, cases[position], results.protocol, regions):
            samples[name].add(position, observation)
    return dict(samples)


def whole_structures(pair: PairResult, protocol: Protocol) -> list[RegionResult]:
    """The regions that count, without those that are parts of another."""
    parts = protocol.part_regions
    return [region for region in regions_with_values(pair, protocol) if region.region not in parts]


def regions_with_values(pair: PairResult, protocol: Protocol) -> list[RegionResult]:
    """Those that either mask has, and the others if the protocol takes two empty masks as perfect."""
    left_out = ["excluded"] if protocol.failure.both_empty_is_perfect else ["excluded", "absent"]
    return [region for region in pair.regions if region.status not in left_out]


def counts_in_means(key: str, region: RegionResult, protocol: Protocol) -> bool:
    return applies(METRICS[key], region.status, both_empty_is_perfect=protocol.failure.both_empty_is_perfect)


def numbers(values: Sequence[float | None]) -> list[float]:
    return [value for value in values if value is not None]


def mean_of(values: Sequence[float | None]) -> float | None:
    """The mean of the numbers among them, if there are any."""
    found = numbers(values)
    return fmean(found) if found else None


def _observations(
    pair: PairResult, case: CaseRecord, protocol: Protocol, names: set[str]
) -> Iterator[tuple[SampleName, Observation]]:
    """All that one pair adds to the samples. Only the regions in `names` have samples of their own."""
    regions = regions_with_values(pair, protocol)
    named_regions = [region for region in regions if region.region in names]
    metrics = protocol.recorded_metrics
    for region in named_regions:
        for metric in metrics:
            for observation in _values([region], metric, case, protocol):
                yield SampleName(pair.team, region.region, metric), observation
    if protocol.score and regions:
        for region in named_regions:
            yield SampleName(pair.team, region.region, SCORE), _score(region, case)
        of_case = _averaged([_score(region, case) for region in regions])
        yield SampleName(pair.team, OVERALL, SCORE), of_case._replace(value=pair.score)
    structures = whole_structures(pair, protocol)
    for metric in metrics:
        observations = _values(structures, metric, case, protocol)
        if protocol.ranking.mean_over == "cases":
            observations = _mean_within_case(observations)
        for observation in observations:
            yield SampleName(pair.team, OVERALL, metric), observation


def _values(
    regions: Sequence[RegionResult], key: str, case: CaseRecord, protocol: Protocol
) -> list[Observation]:
    """One for each region to which the metric applies."""
    observations = []
    for region in regions:
        if counts_in_means(key, region, protocol):
            observations.append(_placed(_value(region, key, case), region, case))
    return observations


def _value(region: RegionResult, key: str, case: CaseRecord) -> Observation:
    """A mean of lesions' distances holds a penalty for each missed or false one, whatever the status."""
    metric = METRICS[key]
    value = region.values[key]
    if region.holds_lesion_penalty(metric) and case.penalty_mm is not None:
        failed_lesions = [lesion for lesion in region.lesions if lesion.status in ("missed", "false")]
        found_mm = [lesion.hd95_mm for lesion in region.lesions if lesion.status == "found"]
        return Observation(value, penalties=len(failed_lesions), without_penalties=mean_of(found_mm))
    return _observed(value, stands_in=is_penalty(metric, region.status))


def _score(region: RegionResult, case: CaseRecord) -> Observation:
    """A region that was not found scores 0 by rule, in some of its metrics or in all."""
    observation = _observed(fmean(region.scores.values()), stands_in=region.status not in ("ok", "absent"))
    return _placed(observation, region, case)


def _observed(value: float | None, *, stands_in: bool) -> Observation:
    return Observation(value, penalties=int(stands_in), without_penalties=None if stands_in else value)


def _placed(observation: Observation, region: RegionResult, case: CaseRecord) -> Observation:
    """With whether the reference has the region."""
    if is_in_reference(region, case):
        return observation._replace(where_present=observation)
    return observation


def _mean_within_case(observations: list[Observation]) -> list[Observation]:
    """Replaces those with a value by their mean. Each other one stays, to be counted as a failure."""
    with_value = [one for one in observations if one.value is not None]
    failures = [one for one in observations if one.value is None]
    if not with_value:
        return failures
    return [_averaged(with_value), *failures]


def _averaged(observations: Sequence[Observation]) -> Observation:
    where_present = [one.where_present for one in observations if one.where_present]
    return Observation(
        value=mean_of([one.value for one in observations]),
        penalties=sum(one.penalties for one in observations),
        without_penalties=mean_of([one.without_penalties for one in observations]),
        where_present=_averaged(where_present) if where_present else None,
    )
