"""A ranking with its uncertainty."""

from dataclasses import dataclass, field

import numpy as np

from ..geometry.grid import Array
from ..protocols.protocol import MEAN_THEN_RANK, SchemeName
from .aggregation import every_case_once
from .bootstrap import Interval, bootstrap_draws, interval, kendall_taus
from .criterion import Criterion
from .permutation import permutation_p_values
from .schemes import SCHEMES, Rankings, rank_draws
from .scoreboard import Scoreboard
from .standings import Standing, list_standings
from .subgroups import Divisions, divide_cases
from .wilcoxon import holm, p_values

_MOST_CASES_DROPPED_IN_TURN = 2000  # the work grows with the square of the count


@dataclass(frozen=True, kw_only=True)
class Subgroup:
    """The ranking on those cases whose details have `name`, or a number in that range, in one column."""

    column: str
    name: str
    positions: list[int]  # of its cases, among all that count
    standings: list[Standing]

    @property
    def cases(self) -> int:
        return len(self.positions)


@dataclass(frozen=True, eq=False, kw_only=True)
class Analysis:
    """A ranking, and how far it can be trusted. Arrays follow the order of `board.teams`."""

    board: Scoreboard
    scheme: SchemeName
    standings: list[Standing] = field(default_factory=list)  # from the winner down
    subjects: int = 0
    drawn_ranks: Array | None = None  # (draws, teams); none with a single subject
    tau_median: float | None = None  # of Kendall's tau between the ranking and each drawn one
    tau_interval: Interval | None = None
    p: dict[str, Array] = field(default_factory=dict)  # by criterion: (better, worse)
    p_holm: dict[str, Array] = field(default_factory=dict)
    decisive_cases: dict[str, list[str]] | None = None  # the winners without that case; none if not tried
    subgroups: list[Subgroup] = field(default_factory=list)
    too_varied_columns: list[str] = field(default_factory=list)  # of the cases' details, to make subgroups

    @property
    def is_tested_by_permutation(self) -> bool:
        """Or else by Wilcoxon's test."""
        return any(criterion.is_rank for criterion in self.board.criteria)


def analyse(board: Scoreboard, scheme: SchemeName = MEAN_THEN_RANK) -> Analysis:
    """Ranks the teams, and tests the ranking by the bootstrap, pair by pair, case by case and in subgroups.

    Without cases there are no standings.
    """
    if not board.cases:
        return Analysis(board=board, scheme=scheme)
    full = _rank_all_cases(board, scheme)
    drawn = _rank_bootstrap(board, scheme)
    taus = kendall_taus(full.ranks[0], drawn.ranks) if drawn else np.empty(0)

    unadjusted = {}
    adjusted = {}
    for criterion in board.criteria:
        tests = _test_pairs(criterion, board)
        unadjusted[criterion.key] = tests[0]
        adjusted[criterion.key] = holm(tests)[0]

    divisions = divide_cases(board)
    return Analysis(
        board=board,
        scheme=scheme,
        standings=list_standings(board, SCHEMES[scheme], full, drawn),
        subjects=_subject_count(board),
        drawn_ranks=drawn.ranks if drawn else None,
        tau_median=float(np.nanmedian(taus)) if np.isfinite(taus).any() else None,
        tau_interval=interval(taus),
        p=unadjusted,
        p_holm=adjusted,
        decisive_cases=_decisive_cases(board, scheme, _winners(board, full.ranks[0])),
        subgroups=_subgroups(board, scheme, divisions),
        too_varied_columns=divisions.too_varied,
    )


def _test_pairs(criterion: Criterion, board: Scoreboard) -> Array:
    """(1, teams, teams): p for the first being better."""
    if criterion.is_rank:
        return permutation_p_values(criterion.merit, board.subjects)[None]
    of_subjects = criterion.of_subjects(board.subjects)
    return p_values(of_subjects.merit, every_case_once(_subject_count(board)))


def _subject_count(board: Scoreboard) -> int:
    return int(board.subjects.max()) + 1


def _rank_all_cases(board: Scoreboard, scheme: SchemeName) -> Rankings:
    return rank_draws(board, scheme, every_case_once(len(board.cases)))


def _rank_bootstrap(board: Scoreboard, scheme: SchemeName) -> Rankings | None:
    """None for a single subject, of which every draw would be the same."""
    if _subject_count(board) == 1:
        return None
    return rank_draws(board, scheme, bootstrap_draws(board.subjects))


def _winners(board: Scoreboard, ranks: Array) -> list[str]:
    return [board.teams[position] for position in np.flatnonzero(ranks == 1)]


def _decisive_cases(board: Scoreboard, scheme: SchemeName, winners: list[str]) -> dict[str, list[str]] | None:
    """The cases without which the winners change, each with those who then win. None if it is not tried."""
    if len(board.teams) < 2 or not 2 <= len(board.cases) <= _MOST_CASES_DROPPED_IN_TURN:
        return None
    decisive = {}
    for case, ranks in zip(board.cases, _ranks_without_each_case(board, scheme), strict=True):
        winners_without_it = _winners(board, ranks)
        if winners_without_it != winners:
            decisive[case] = winners_without_it
    return decisive


def _ranks_without_each_case(board: Scoreboard, scheme: SchemeName) -> Array:
    """(cases, teams)."""
    all_but_one = 1 - np.eye(len(board.cases))
    if SCHEMES[scheme].statistic != "tests" or _subject_count(board) == len(board.cases):
        return rank_draws(board, scheme, all_but_one).ranks
    # Dropping one of a subject's cases changes the value that is tested, which no draw can do.
    parts = (board.of_cases(np.flatnonzero(draw).tolist()) for draw in all_but_one)
    return np.concatenate([_rank_all_cases(part, scheme).ranks for part in parts])


def _subgroups(board: Scoreboard, scheme: SchemeName, divisions: Divisions) -> list[Subgroup]:
    subgroups = []
    for column, groups in divisions.by_column.items():
        for name, positions in groups.items():
            part = board.of_cases(positions)
            full = _rank_all_cases(part, scheme)
            standings = list_standings(part, SCHEMES[scheme], full, _rank_bootstrap(part, scheme))
            subgroups.append(Subgroup(column=column, name=name, positions=positions, standings=standings))
    return subgroups
