"""Paired, two-sided differences between teams, for each region and metric."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..geometry.grid import Array
from ..metrics.catalogue import METRICS
from ..protocols.protocol import PERFECT_SCORE, SCORE
from ..results.record import Results
from .aggregation import Statistics
from .bootstrap import Interval
from .paired import PairedTests, paired_tests
from .recorded_criteria import withheld_files
from .samples import OVERALL, Sample, SampleName, Samples
from .wilcoxon import ALPHA, holm_in_rows

MOST_TEAMS_WITH_ALL_PAIRS = 20
NEIGHBOURS = 5  # with more teams, each is compared with the winner and with this many below it


@dataclass(frozen=True, kw_only=True)
class Difference:
    """The first team's values minus the second's, over the cases in which both have one."""

    first: str  # the one that is higher on the leaderboard
    second: str
    region: str
    metric: str
    mean: float
    interval: Interval | None  # at 95 %, and not adjusted
    p: float | None  # none with a single subject
    p_holm: float | None  # among all pairs of teams in all regions of this metric, or in its overall means
    cases: int
    subjects: int
    cases_with_penalties: int  # on either side
    failures: int  # cases that are left out, as either team has failed without a value

    @property
    def is_significant(self) -> bool:
        """After the adjustment."""
        return self.p_holm is not None and self.p_holm < ALPHA


@dataclass(frozen=True, eq=False, kw_only=True)
class _Comparisons:
    """Those of one region and metric. Arrays are (pairs of teams,)."""

    tests: PairedTests
    cases: Array
    cases_with_penalties: Array
    failures: Array


def compared_pairs(
    team_count: int, most_with_all_pairs: int = MOST_TEAMS_WITH_ALL_PAIRS
) -> list[tuple[int, int]]:
    """Places on the leaderboard, from 0. All pairs would grow with the square of the teams."""
    pairs = itertools.combinations(range(team_count), 2)
    if team_count <= most_with_all_pairs:
        return list(pairs)
    return [(first, second) for first, second in pairs if first == 0 or second - first <= NEIGHBOURS]


def compare_teams(
    results: Results, samples: Samples, *, teams: Sequence[str], regions: Sequence[str], subjects: Array
) -> list[Difference]:
    """By metric, then region, then pair. `teams` run from the winner down."""
    pairs = compared_pairs(len(teams))
    if not pairs:
        return []
    positions = {team.team: position for position, team in enumerate(results.teams)}
    is_withheld = withheld_files(results)[[positions[team] for team in teams]]
    keys = [SCORE] if results.protocol.score else []
    differences: list[Difference] = []
    for key, family in itertools.product([*keys, *results.protocol.recorded_metrics], ([OVERALL], regions)):
        by_region = {}
        for region in family:
            of_teams = [samples.get(SampleName(team, region, key), Sample()) for team in teams]
            by_region[region] = _compare(of_teams, key, is_withheld, pairs, subjects)
        differences += _listed(by_region, key, teams, pairs)
    return differences


def _compare(
    of_teams: Sequence[Sample], key: str, is_withheld: Array, pairs: list[tuple[int, int]], subjects: Array
) -> _Comparisons:
    """Penalties count, and a failure without a value is left out, as in the means.

    Where a team rightly finds nothing and the other has a value, as for a false alarm, the first counts as
    perfect. Leaving such cases out would hide every false alarm that only one team raises.
    """
    case_count = len(subjects)
    statistics = Statistics.stack([sample.statistics(case_count) for sample in of_teams])
    has_penalty = np.array([sample.penalties(case_count) for sample in of_teams]) > 0
    has_value = statistics.counts > 0
    has_failed = is_withheld & ~has_value
    is_concerned = has_value.copy()
    for team, sample in enumerate(of_teams):
        has_failed[team, sample.cases_without_value] = ~has_value[team, sample.cases_without_value]
        is_concerned[team, sample.cases_without_value] = True
    values = np.where(has_value | has_failed, statistics.case_values, _when_rightly_empty(key))

    first, second = np.transpose(pairs)
    differences = values[first] - values[second]
    # Where a mean goes over all regions of all cases, a case weighs as many as it has.
    weights = np.maximum(statistics.counts[first], statistics.counts[second]) * ~np.isnan(differences)
    is_left_out = (has_failed[first] | has_failed[second]) & (is_concerned[first] | is_concerned[second])
    return _Comparisons(
        tests=paired_tests(differences, weights, subjects),
        cases=np.count_nonzero(weights, axis=1),
        cases_with_penalties=np.count_nonzero(weights * (has_penalty[first] | has_penalty[second]), axis=1),
        failures=is_left_out.sum(axis=1),
    )


def _when_rightly_empty(key: str) -> float:
    if key == SCORE:
        return PERFECT_SCORE
    metric = METRICS[key]
    value = metric.when_both_empty if metric.perfect is None else metric.perfect
    return math.nan if value is None else value


def _listed(
    by_region: dict[str, _Comparisons], key: str, teams: Sequence[str], pairs: list[tuple[int, int]]
) -> Iterator[Difference]:
    """One family. Pairs are chosen by their results, so those that are not listed count in its size too."""
    unadjusted = np.array([compared.tests.p for compared in by_region.values()])
    unlisted = (math.comb(len(teams), 2) - len(pairs)) * len(by_region)
    adjusted = _holm(unadjusted, unlisted)
    for (region, compared), p_holm in zip(by_region.items(), adjusted, strict=True):
        tests = compared.tests
        for position in np.flatnonzero(compared.cases).tolist():
            first, second = pairs[position]
            yield Difference(
                first=teams[first],
                second=teams[second],
                region=region,
                metric=key,
                mean=float(tests.means[position]),
                interval=tests.interval(position),
                p=_if_tested(tests.p[position]),
                p_holm=_if_tested(p_holm[position]),
                cases=int(compared.cases[position]),
                subjects=int(tests.subjects[position]),
                cases_with_penalties=int(compared.cases_with_penalties[position]),
                failures=int(compared.failures[position]),
            )


def _holm(unadjusted: Array, further_tests: int) -> Array:
    """NaN is no test, and stays. The further tests count as if their p were 1."""
    is_test = ~np.isnan(unadjusted)
    tests = np.concatenate([unadjusted[is_test], np.ones(further_tests)])
    adjusted = np.full(unadjusted.shape, np.nan)
    adjusted[is_test] = holm_in_rows(tests[None])[0, : is_test.sum()]
    return adjusted


def _if_tested(p: float) -> float | None:
    return None if math.isnan(p) else float(p)
