"""Sorts a record's values into the samples that means and rankings are taken over."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ..protocols.protocol import SCORE, Protocol
from ..results.record import PairResult, RegionResult, Results
from .aggregation import Statistics

OVERALL = ""  # in place of a region: all structures, averaged as the protocol says


class SampleName(NamedTuple):
    team: str
    region: str
    metric: str


@dataclass
class Sample:
    """One team's values of one metric in one region."""

    values_by_case: dict[int, list[float]] = field(default_factory=dict)  # by the case's position
    without_value: int = 0  # observations, which no mean includes

    @property
    def values(self) -> list[float]:
        values = []
        for of_one_case in self.values_by_case.values():
            values += of_one_case
        return values

    def add(self, case: int, value: float | None) -> None:
        if value is None:
            self.without_value += 1
        else:
            self.values_by_case.setdefault(case, []).append(value)

    def statistics(self, case_count: int) -> Statistics:
        """As statistics of a single team."""
        totals = np.zeros((1, case_count))
        counts = np.zeros((1, case_count))
        for case, values in self.values_by_case.items():
            totals[0, case] = math.fsum(values)
            counts[0, case] = len(values)
        return Statistics(totals=totals, counts=counts)


def collect_samples(results: Results, cases: Sequence[str]) -> dict[SampleName, Sample]:
    """The samples of these cases, for each team and each further reader.

    A team's missing file counts as a failure. A reader's is simply left out.
    """
    protocol = results.protocol
    positions = {case: position for position, case in enumerate(cases)}
    reader_pairs = [pair for pair in results.observer if pair.status == "ok"]
    samples: dict[SampleName, Sample] = defaultdict(Sample)
    for pair in (*results.pairs, *reader_pairs):
        if pair.case not in positions:
            continue
        for region, metric, value in _observations(pair, protocol):
            samples[SampleName(pair.team, region, metric)].add(positions[pair.case], value)
    return dict(samples)


def whole_structures(pair: PairResult, protocol: Protocol) -> list[RegionResult]:
    """The regions that either mask has, without those that are parts of another."""
    parts = protocol.part_regions
    structures = []
    for region in pair.regions:
        if region.status not in ("absent", "excluded") and region.region not in parts:
            structures.append(region)
    return structures


def _observations(pair: PairResult, protocol: Protocol) -> list[tuple[str, str, float | None]]:
    """Region, metric and value of all that one pair adds to the samples."""
    regions = [region for region in pair.regions if region.status != "absent"]
    metrics = protocol.recorded_metrics
    observations: list[tuple[str, str, float | None]] = []
    for region in regions:
        for metric in metrics:
            observations.append((region.region, metric, region.values[metric]))
    if protocol.score and regions:
        for region in regions:
            observations.append((region.region, SCORE, fmean(region.scores.values())))
        observations.append((OVERALL, SCORE, pair.score))
    structures = whole_structures(pair, protocol)
    for metric in metrics:
        values = [structure.values[metric] for structure in structures]
        if protocol.ranking.mean_over == "cases":
            values = _mean_within_case(values)
        for value in values:
            observations.append((OVERALL, metric, value))
    return observations


def _mean_within_case(values: list[float | None]) -> list[float | None]:
    """Replaces the numbers by their mean. Each None stays, to be counted as a failure."""
    numbers = [value for value in values if value is not None]
    if not numbers:
        return values
    failures = [None] * (len(values) - len(numbers))
    return [fmean(numbers), *failures]
