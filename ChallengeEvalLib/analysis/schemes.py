"""The six ways to turn values into ranks.

Each takes `draws`, a (draws, cases) array of how often each case counts. So one function serves the
full ranking, the bootstrap, a subgroup and the dropping of a case.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..base.errors import ChallengeEvalError
from ..geometry.grid import Array
from ..protocols.protocol import MEAN_THEN_RANK, SchemeName
from .aggregation import aggregate
from .criterion import Criterion, min_ranks
from .scoreboard import Scoreboard
from .wilcoxon import ALPHA, holm, p_values

_CELLS_AT_ONCE = 2**22  # of draws x teams x teams, or of draws x cases


@dataclass(frozen=True, kw_only=True)
class Scheme:
    aggregate_title: str
    description: str  # for the methods paragraph
    merit: Callable[[Criterion, Array], Array]  # gives (draws, teams), where higher is better
    statistic: Literal["mean", "median", "tests"]
    aggregate_is: Literal["value", "rank", "share"] = "value"  # only a value has the criterion's unit

    def aggregated(self, criterion: Criterion) -> Criterion:
        """What `merit` is given: the values, or the ranks within each case."""
        if self.aggregate_is == "rank" and not criterion.is_rank:
            return Criterion.of_ranks(criterion.key, criterion.case_ranks)
        return criterion

    def aggregate(self, merit: Array, criterion: Criterion) -> Array:
        """Turns merits back into what the leaderboard shows."""
        signs = {"value": criterion.sign, "rank": -1, "share": 1}
        return merit * signs[self.aggregate_is] + 0.0  # never -0.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Rankings:
    """One ranking per draw. Arrays are (draws, teams)."""

    merits: dict[str, Array]  # by criterion, and of the tie-break; higher is better
    aggregates: dict[str, Array]  # the same, as the leaderboard shows them
    rank_sums: Array  # over the criteria
    ranks: Array


def rank_draws(board: Scoreboard, scheme_name: SchemeName, draws: Array) -> Rankings:
    """Ranks the teams on each criterion, then by the sum of those ranks, and then by the tie-break.

    Tests go by subject, so for them a subject's cases must count equally often.
    """
    scheme = SCHEMES[scheme_name]
    tie_break = board.tie_break
    case_draws = draws
    if scheme.statistic == "tests":
        draws = draws[:, board.first_cases]
        board = board.of_subjects()
    draws_at_once = max(_CELLS_AT_ONCE // max(len(board.teams) ** 2, case_draws.shape[1]), 1)
    pieces = [slice(first, first + draws_at_once) for first in range(0, len(draws), draws_at_once)]
    merits = {}
    aggregates = {}
    rank_sums = np.zeros((len(draws), len(board.teams)), int)
    for criterion in board.criteria:
        aggregated = scheme.aggregated(criterion)
        merit = np.concatenate([scheme.merit(aggregated, draws[piece].astype(float)) for piece in pieces])
        merits[criterion.key] = merit
        aggregates[criterion.key] = scheme.aggregate(merit, criterion)
        rank_sums += min_ranks(merit)
    order = rank_sums
    if tie_break:
        merit = _mean(tie_break, case_draws.astype(float))
        merits[tie_break.key] = merit
        aggregates[tie_break.key] = SCHEMES[MEAN_THEN_RANK].aggregate(merit, tie_break)
        order = rank_sums * len(board.teams) + min_ranks(merit)  # so that it never outweighs a rank
    ranks = min_ranks(-order)
    return Rankings(merits=merits, aggregates=aggregates, rank_sums=rank_sums, ranks=ranks)


def checked_scheme(name: str) -> SchemeName:
    """The name as it is. Raises ChallengeEvalError if there is no such scheme."""
    for known in SCHEMES:
        if known == name:
            return known
    raise ChallengeEvalError(f"Unknown scheme {name!r}. The schemes are {', '.join(SCHEMES)}.")


def _mean(criterion: Criterion, draws: Array) -> Array:
    if criterion.regions:
        return np.mean([_mean(region, draws) for region in criterion.regions], axis=0)
    means = aggregate(criterion.statistics, draws)
    if criterion.decimals is not None:
        means = means.round(criterion.decimals)
    has_drawn_a_failure = draws @ criterion.has_failed.T > 0
    return criterion.as_merit(means, has_drawn_a_failure)


def _median(criterion: Criterion, draws: Array) -> Array:
    medians = []
    for merit, counts in zip(criterion.merit, criterion.statistics.counts, strict=True):
        medians.append(_weighted_median(merit, draws * (counts > 0)))
    return np.stack(medians, axis=1)


def _weighted_median(merit: Array, weights: Array) -> Array:
    """For each row of whole `weights`, the median of the merits repeated that often.

    Take the merits 2, 5 and 9 with the weights 1, 0 and 3, which stand for 2, 9, 9, 9. The weight so far is
    1, 1 and 4, and half of all is 2. The lower middle value is the first to reach that half, and the upper
    one the first to pass it: here both are 9. They differ only where the weight hits the half exactly.

    A row without any weight had nothing to find, and gets the highest merit.
    """
    order = np.argsort(merit)
    weight_so_far = np.cumsum(weights[:, order], axis=1)
    half = weight_so_far[:, -1:] / 2
    lower_middle = (weight_so_far < half).sum(axis=1)
    upper_middle = np.minimum((weight_so_far <= half).sum(axis=1), len(order) - 1)
    lower_middle = np.where(half[:, 0] > 0, lower_middle, upper_middle)
    return (merit[order[lower_middle]] + merit[order[upper_middle]]) / 2


def _share_beaten(criterion: Criterion, draws: Array) -> Array:
    return _share_significant(p_values(criterion.merit, draws))


def _share_beaten_after_holm(criterion: Criterion, draws: Array) -> Array:
    return _share_significant(holm(p_values(criterion.merit, draws)))


def _share_significant(tests: Array) -> Array:
    """From (draws, teams, teams) p-values, the share of its opponents that each team beats."""
    opponents = max(tests.shape[1] - 1, 1)
    return (tests < ALPHA).sum(axis=2) / opponents


_TESTED = "the share of opponents beaten in one-sided paired Wilcoxon signed-rank tests at 0.05"
SCHEMES: dict[SchemeName, Scheme] = {
    "mean-then-rank": Scheme(aggregate_title="mean", description="the mean", merit=_mean, statistic="mean"),
    "median-then-rank": Scheme(
        aggregate_title="median", description="the median over cases", merit=_median, statistic="median"
    ),
    "rank-then-mean": Scheme(
        aggregate_title="mean rank",
        description="the mean of the per-case ranks",
        merit=_mean,
        statistic="mean",
        aggregate_is="rank",
    ),
    "rank-then-median": Scheme(
        aggregate_title="median rank",
        description="the median of the per-case ranks",
        merit=_median,
        statistic="median",
        aggregate_is="rank",
    ),
    "test-then-rank": Scheme(
        aggregate_title="share beaten",
        description=_TESTED,
        merit=_share_beaten,
        statistic="tests",
        aggregate_is="share",
    ),
    "test-then-rank-holm": Scheme(
        aggregate_title="share beaten",
        description=f"{_TESTED} after Holm's adjustment",
        merit=_share_beaten_after_holm,
        statistic="tests",
        aggregate_is="share",
    ),
}
