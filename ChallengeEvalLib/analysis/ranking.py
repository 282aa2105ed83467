"""A ranking with its uncertainty."""

from dataclasses import dataclass, field

import numpy as np

from ..base.names import natural_order
from ..cases.details import SUBJECT
from ..geometry.grid import Array
from ..protocols.protocol import MEAN_THEN_RANK, SchemeName
from .aggregation import every_case_once
from .bootstrap import FEW_SUBJECTS, Interval, bootstrap_draws, interval, kendall_taus
from .schemes import rank_draws
from .scoreboard import Scoreboard
from .wilcoxon import holm, p_values

_MOST_SUBGROUPS = 20
MOST_CASES_DROPPED_IN_TURN = 2000  # the work grows with the square of the count


@dataclass(frozen=True)
class Standing:
    team: str
    rank: int
    aggregates: dict[str, float | None]  # by criterion; none where a failure has no value
    rank_sum: int
    intervals: dict[str, Interval | None]
    rank_interval: Interval | None
    failures: int  # cases without a value


@dataclass(frozen=True)
class Subgroup:
    column: str
    name: str
    cases: int
    standings: list[Standing]


@dataclass(frozen=True, eq=False)
class Analysis:
    """Arrays follow the order of `board.teams`; `standings` run from the winner down."""

    board: Scoreboard
    scheme: SchemeName
    standings: list[Standing] = field(default_factory=list)
    subjects: int = 0
    drawn_ranks: Array | None = None  # (draws, teams); none with a single subject
    tau_median: float | None = None
    tau_interval: Interval | None = None
    p: dict[str, Array] = field(default_factory=dict)  # by criterion: (better, worse)
    p_holm: dict[str, Array] = field(default_factory=dict)
    decisive_cases: dict[str, list[str]] | None = None  # the winners without that case; none if not tried
    subgroups: list[Subgroup] = field(default_factory=list)

    @property
    def warnings(self) -> list[str]:
        found = []
        if 1 < self.subjects < FEW_SUBJECTS:
            found.append(
                f"With only {self.subjects} subjects, the intervals mean little: the bootstrap needs "
                f"at least {FEW_SUBJECTS}, and gives intervals that are too narrow with fewer."
            )
        if self.subjects == 1 and len(self.board.teams) > 1:
            found.append("With one subject there are no intervals, and the ranking says little about others.")
        if failing := [f"{s.team} ({s.failures})" for s in self.standings if s.failures]:
            found.append(f"Cases without a value count as the worst possible: {', '.join(failing)}.")
        return found


def analyse(board: Scoreboard, scheme: SchemeName = MEAN_THEN_RANK) -> Analysis:
    if not board.cases:
        return Analysis(board, scheme)
    standings, drawn_ranks = _standings(board, scheme)
    taus = np.empty(0)
    if drawn_ranks is not None:
        ranks = {standing.team: standing.rank for standing in standings}
        taus = kendall_taus(np.array([ranks[team] for team in board.teams]), drawn_ranks)
    p = {
        criterion.key: p_values(criterion.merit, every_case_once(len(board.cases)))
        for criterion in board.criteria
    }
    return Analysis(
        board,
        scheme,
        standings,
        int(board.subjects.max()) + 1,
        drawn_ranks,
        float(np.nanmedian(taus)) if np.isfinite(taus).any() else None,
        interval(taus),
        {key: values[0] for key, values in p.items()},
        {key: holm(values)[0] for key, values in p.items()},
        _decisive_cases(board, scheme, [standing.team for standing in standings if standing.rank == 1]),
        _subgroups(board, scheme),
    )


def _standings(board: Scoreboard, scheme: SchemeName) -> tuple[list[Standing], Array | None]:
    subjects = board.subjects
    full = rank_draws(board, scheme, every_case_once(len(board.cases)))
    drawn = rank_draws(board, scheme, bootstrap_draws(subjects)) if subjects.any() else None
    standings = []
    for index, team in enumerate(board.teams):
        values = {key: float(found[0, index]) for key, found in full.aggregates.items()}
        standings.append(
            Standing(
                team,
                int(full.ranks[0, index]),
                {key: value if np.isfinite(value) else None for key, value in values.items()},
                int(full.rank_sums[0, index]),
                {key: interval(drawn.aggregates[key][:, index]) if drawn else None for key in values},
                interval(drawn.ranks[:, index]) if drawn else None,
                int(board.criteria[0].has_failed[index].sum()),
            )
        )
    return sorted(standings, key=lambda standing: standing.rank), drawn.ranks if drawn else None


def _decisive_cases(board: Scoreboard, scheme: SchemeName, winners: list[str]) -> dict[str, list[str]] | None:
    if len(board.teams) < 2 or not 2 <= len(board.cases) <= MOST_CASES_DROPPED_IN_TURN:
        return None
    ranks = rank_draws(board, scheme, 1 - np.eye(len(board.cases))).ranks
    without = ([team for team, rank in zip(board.teams, row, strict=True) if rank == 1] for row in ranks)
    return {case: teams for case, teams in zip(board.cases, without, strict=True) if teams != winners}


def _subgroups(board: Scoreboard, scheme: SchemeName) -> list[Subgroup]:
    """A column of many different values, such as a date or a comment, makes no subgroups."""
    subgroups = []
    for column in dict.fromkeys(title for details in board.details.values() for title in details):
        cells = [board.details.get(case, {}).get(column) or "not given" for case in board.cases]
        if column == SUBJECT or not 1 < len(set(cells)) <= _MOST_SUBGROUPS:
            continue
        for name in sorted(set(cells), key=natural_order):
            chosen = [index for index, cell in enumerate(cells) if cell == name]
            part = board.of_cases(chosen)
            subgroups.append(Subgroup(column, name, len(chosen), _standings(part, scheme)[0]))
    return subgroups
