"""Each team's place in a ranking, with its intervals and what it rests on."""

from dataclasses import dataclass, replace

import numpy as np

from ..geometry.grid import Array
from ..protocols.protocol import MEAN_THEN_RANK
from .aggregation import Statistics, every_case_once
from .bootstrap import Interval
from .criterion import Criterion
from .intervals import mean_intervals, median_interval
from .means import Basis
from .rank_intervals import rank_intervals
from .schemes import SCHEMES, Rankings, Scheme
from .scoreboard import Scoreboard


@dataclass(frozen=True, kw_only=True)
class Standing:
    """One team's place in a ranking. With a single subject there are no intervals."""

    team: str
    rank: int
    aggregates: dict[
        str, float | None
    ]  # by criterion, and of the tie-break; none where a failure has no value
    rank_sum: int  # over the criteria
    intervals: dict[str, Interval | None]  # of the aggregates
    bases: dict[str, Basis]  # of the aggregates
    rank_interval: Interval | None
    failures: int  # cases without a value


def list_standings(
    board: Scoreboard, scheme: Scheme, full: Rankings, drawn: Rankings | None
) -> list[Standing]:
    """From the winner down. `full` ranks all cases, and `drawn` the bootstrap's draws."""
    subjects = board.subjects
    shown = [(criterion, scheme) for criterion in board.criteria]
    if board.tie_break:
        shown.append((board.tie_break, SCHEMES[MEAN_THEN_RANK]))
    intervals = {}
    bases = {}
    for criterion, its_scheme in shown:
        intervals[criterion.key] = _intervals(criterion, its_scheme, subjects)
        bases[criterion.key] = _bases(criterion, its_scheme, full.aggregates[criterion.key][0])
    has_failed = np.any([criterion.has_failed for criterion in board.criteria], axis=0)
    possible_ranks = rank_intervals(board, scheme, full, drawn).tolist() if drawn else None
    standings = []
    for position, team in enumerate(board.teams):
        standing = Standing(
            team=team,
            rank=int(full.ranks[0, position]),
            aggregates={key: by_team[position].value for key, by_team in bases.items()},
            rank_sum=int(full.rank_sums[0, position]),
            intervals={key: by_team[position] for key, by_team in intervals.items()},
            bases={key: by_team[position] for key, by_team in bases.items()},
            rank_interval=tuple(possible_ranks[position]) if possible_ranks else None,
            failures=int(has_failed[position].sum()),
        )
        standings.append(standing)
    return sorted(standings, key=lambda standing: standing.rank)


def _intervals(criterion: Criterion, scheme: Scheme, subjects: Array) -> list[Interval | None]:
    """By team. A share of opponents beaten has none: it grows with the cases, and so estimates nothing."""
    aggregated = scheme.aggregated(criterion)
    if scheme.statistic == "mean":
        intervals = mean_intervals(aggregated.statistics, subjects, aggregated.scale)
        return [None if aggregated.has_failed[team].any() else found for team, found in enumerate(intervals)]
    if scheme.statistic == "tests":
        return [None] * len(aggregated.has_failed)
    totals = np.where(aggregated.has_failed, -aggregated.sign * np.inf, aggregated.statistics.totals)
    counts = aggregated.statistics.counts
    of_teams = [Statistics(totals=totals[[team]], counts=counts[[team]]) for team in range(len(totals))]
    return [median_interval(statistics, subjects) for statistics in of_teams]


def _bases(criterion: Criterion, scheme: Scheme, aggregates: Array) -> list[Basis]:
    """By team. A mean counts its values, and every other aggregate its cases."""
    counts = criterion.statistics.counts
    if scheme.aggregate_is != "value":
        counts = np.ones(counts.shape)  # rightly finding nothing wins or ties a case
    elif scheme.statistic == "median":
        counts = counts > 0
    without_penalties = _without_penalties(criterion, scheme)
    bases = []
    for team, penalties in enumerate(criterion.penalties):
        basis = Basis(
            value=_if_finite(aggregates[team]),
            count=int(counts[team].sum()),
            penalties=int(penalties.sum()),
            value_without_penalties=_if_finite(without_penalties[team]),
        )
        bases.append(basis)
    return bases


def _without_penalties(criterion: Criterion, scheme: Scheme) -> Array:
    """Each team's aggregate of what was measured, or NaN. Ranks and tests need all teams' values."""
    team_count, case_count = criterion.penalties.shape
    if scheme.aggregate_is != "value":
        return np.full(team_count, np.nan)
    measured = replace(
        criterion, statistics=criterion.measured, has_failed=np.zeros_like(criterion.has_failed), regions=()
    )
    [aggregates] = scheme.aggregate(scheme.merit(measured, every_case_once(case_count)), criterion)
    return np.where(criterion.measured.counts.any(axis=1), aggregates, np.nan)


def _if_finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
