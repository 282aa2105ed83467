"""Finds the teams whose rank is due to a few accidents, such as one missing file."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from ..results.record import PairResult, Results
from .aggregation import every_case_once
from .pair_outliers import diagnoses_of
from .ranking import Analysis
from .schemes import rank_draws
from .standings import Standing

_MOST_TEAMS = 50  # each costs a ranking of all teams
# Without many of its worst cases, any team would rise.
_MOST_SPOILT_CASES = 3
_SPOILING_REASONS = ("inverted", "misplaced", "mislabelled", "missed")


@dataclass(frozen=True, kw_only=True)
class Setback:
    team: str
    rank: int
    pairs: tuple[PairResult, ...]  # its accidents
    rank_without: int  # if those cases counted for no team


def find_setbacks(results: Results, analysis: Analysis) -> list[Setback]:
    """From the best team down. Missing and unusable files are tried first, then spoilt cases too."""
    pairs_by_team = results.pairs_by_team()
    setbacks = []
    for above, standing in itertools.pairwise(analysis.standings[:_MOST_TEAMS]):
        pairs = pairs_by_team[standing.team]
        failed = [pair for pair in pairs if pair.status in ("missing", "invalid")]
        spoilt = [pair for pair in pairs if pair.status == "ok" and spoiling_reason(pair)]
        # What the team above it did too has cost it nothing.
        shared = {pair.case for pair in pairs_by_team[above.team] if spoiling_reason(pair)}
        spoilt = [pair for pair in spoilt if pair.case not in shared]
        setback = _setback(analysis, standing, failed)
        if setback is None and 0 < len(spoilt) <= _MOST_SPOILT_CASES:
            setback = _setback(analysis, standing, failed + spoilt)
        if setback:
            setbacks.append(setback)
    return setbacks


def spoiling_reason(pair: PairResult) -> str:
    """The outlier's reason for which a scored pair counts as an accident. Empty if it is none."""
    diagnoses = diagnoses_of(pair)
    return next((reason for reason in _SPOILING_REASONS if reason in diagnoses), "")


def _setback(analysis: Analysis, standing: Standing, accidents: Sequence[PairResult]) -> Setback | None:
    """None unless the team ranks better on the other cases, and those are most."""
    board = analysis.board
    dropped = {pair.case for pair in accidents}
    kept = [position for position, case in enumerate(board.cases) if case not in dropped]
    if not dropped or standing.rank == 1 or len(kept) <= len(dropped):
        return None
    [ranks] = rank_draws(board.of_cases(kept), analysis.scheme, every_case_once(len(kept))).ranks
    rank_without = int(ranks[board.teams.index(standing.team)])
    if rank_without >= standing.rank:
        return None
    return Setback(team=standing.team, rank=standing.rank, pairs=tuple(accidents), rank_without=rank_without)
