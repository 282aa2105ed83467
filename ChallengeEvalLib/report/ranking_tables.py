"""The CSV tables that need only a ranking, and so serve a user's own table as well as a record.

Each takes the analysis of every task, by the task's name.
"""

from collections.abc import Callable

from ..analysis.bootstrap import Interval
from ..analysis.differences import compared_pairs
from ..analysis.means import Basis
from ..analysis.ranking import Analysis, Subgroup
from ..analysis.standings import Standing
from .spreadsheets import Rows

RANKING_TABLE = "ranking.csv"  # a record has its leaderboard instead
BASIS_HEADINGS = ("count", "penalties", "without_penalties")
_MOST_TEAMS_WITH_ALL_TESTS = 50


def interval_cells(interval: Interval | None) -> tuple[float | None, float | None]:
    """The low and the high end, or two empty cells."""
    if interval is None:
        return None, None
    return interval


def rank_interval_cells(standing: Standing) -> tuple[int | None, int | None]:
    """The best and the worst rank of the team's interval, or two empty cells."""
    if standing.rank_interval is None:
        return None, None
    best, worst = standing.rank_interval
    return int(best), int(worst)


def basis_cells(basis: Basis) -> tuple[int, int, float | None]:
    return basis.count, basis.penalties, basis.value_without_penalties


def ranking_rows(analyses: dict[str, Analysis]) -> Rows:
    """One row for each task and team of a user's own table, from the winner down."""
    yield (
        "task",
        "team",
        "aggregate",
        "rank",
        "aggregate_low",
        "aggregate_high",
        "rank_low",
        "rank_high",
        "failures",
        *BASIS_HEADINGS,
    )
    for task, analysis in analyses.items():
        [criterion] = analysis.board.criteria
        for standing in analysis.standings:
            yield (
                task,
                standing.team,
                standing.aggregates[criterion.key],
                standing.rank,
                *interval_cells(standing.intervals[criterion.key]),
                *rank_interval_cells(standing),
                standing.failures,
                *basis_cells(standing.bases[criterion.key]),
            )


def _significance_rows(analyses: dict[str, Analysis]) -> Rows:
    yield "task", "metric", "better", "worse", "p", "p_holm", "p_reverse", "p_reverse_holm"
    for task, analysis in analyses.items():
        for key in analysis.p:
            yield from _tests_of_criterion(task, analysis, key)


def _tests_of_criterion(task: str, analysis: Analysis, key: str) -> Rows:
    """Each pair once. The better team is the one that the test favours, or else the higher ranked."""
    teams = analysis.board.teams
    ranked = [teams.index(standing.team) for standing in analysis.standings]
    p, p_holm = analysis.p[key], analysis.p_holm[key]
    for higher, lower in compared_pairs(len(ranked), _MOST_TEAMS_WITH_ALL_TESTS):
        better, worse = ranked[higher], ranked[lower]
        if p[worse, better] < p[better, worse]:
            better, worse = worse, better
        yield (
            *(task, key, teams[better], teams[worse]),
            *(float(p[better, worse]), float(p_holm[better, worse])),
            *(float(p[worse, better]), float(p_holm[worse, better])),
        )


def _subgroup_rows(analyses: dict[str, Analysis]) -> Rows:
    yield (
        "task",
        "column",
        "subgroup",
        "cases",
        "team",
        "rank",
        "metric",
        "aggregate",
        "aggregate_low",
        "aggregate_high",
        *BASIS_HEADINGS,
    )
    for task, analysis in analyses.items():
        for subgroup in analysis.subgroups:
            yield from _standings_in_subgroup(task, subgroup)


def _standings_in_subgroup(task: str, subgroup: Subgroup) -> Rows:
    for standing in subgroup.standings:
        for key, aggregate in standing.aggregates.items():
            yield (
                task,
                subgroup.column,
                subgroup.name,
                subgroup.cases,
                standing.team,
                standing.rank,
                key,
                aggregate,
                *interval_cells(standing.intervals[key]),
                *basis_cells(standing.bases[key]),
            )


def _decisive_case_rows(analyses: dict[str, Analysis]) -> Rows:
    yield "task", "case", "winners_without_it"
    for task, analysis in analyses.items():
        if analysis.decisive_cases is None:
            continue
        for case, winners in analysis.decisive_cases.items():
            yield task, case, ", ".join(winners)


ANALYSIS_TABLES: dict[str, Callable[[dict[str, Analysis]], Rows]] = {
    "significance.csv": _significance_rows,
    "subgroups.csv": _subgroup_rows,
    "decisive-cases.csv": _decisive_case_rows,
}
