"""The six ways to turn values into ranks.

Each takes `draws`, a (draws, cases) array of how often each case counts. So one function serves the
full ranking, the bootstrap, a subgroup and the dropping of a case.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..errors import ChallengeEvalError
from ..geometry.grid import Array
from .scoreboard import Criterion, Scoreboard
from .wilcoxon import ALPHA, holm, p_values

DEFAULT_SCHEME = "mean-then-rank"
_SUMMING_ERROR = 1e-12  # the same values in another order must tie
_CELLS_AT_ONCE = 2**22


@dataclass(frozen=True)
class Scheme:
    aggregate_title: str
    description: str
    merit: Callable[[Criterion, Array], Array]  # (draws, teams); higher is better
    sign: int | None = None  # turns the merit into the aggregate to show; the criterion's own if None


def min_ranks(merit: Array) -> Array:
    """Along the last axis, from 1 for the highest. Ties share the better rank."""
    beaten_above = merit + _SUMMING_ERROR * np.abs(np.where(np.isfinite(merit), merit, 0))
    return 1 + (merit[..., None, :] > beaten_above[..., None]).sum(axis=-1)


def _mean(criterion: Criterion, draws: Array) -> Array:
    failed = np.isinf(criterion.merit)
    merit = np.where(failed, 0, criterion.merit)
    totals, counts = draws @ (merit * criterion.weights).T, draws @ criterion.weights.T
    if not counts.all():  # a team that had nothing to find, and rightly found nothing, is perfect
        totals = np.where(counts > 0, totals, draws @ merit.T / draws.sum(axis=1, keepdims=True))
    return np.where(draws @ failed.T > 0, -np.inf, totals / np.maximum(counts, 1))


def _median(criterion: Criterion, draws: Array) -> Array:
    medians = []
    for merit, weights in zip(criterion.merit, criterion.weights, strict=True):
        order = np.argsort(merit)
        below = np.cumsum(draws[:, order] * (weights[order] > 0), axis=1)
        half = below[:, -1:] / 2
        low, high = (below < half).sum(axis=1), np.minimum((below <= half).sum(axis=1), len(order) - 1)
        medians.append((merit[order[np.where(half[:, 0] > 0, low, high)]] + merit[order[high]]) / 2)
    return np.stack(medians, axis=1)


def _case_ranks(criterion: Criterion) -> Criterion:
    """A failure takes the last rank, however many others fail too."""
    ranks = np.stack([min_ranks(case) for case in criterion.merit.T], axis=1)
    ranks = np.where(np.isinf(criterion.merit), len(ranks), ranks)
    return Criterion(criterion.key, -1, -ranks.astype(float), np.ones(ranks.shape))


def _share_beaten(p: Array) -> Array:
    return (p < ALPHA).sum(axis=2) / max(p.shape[1] - 1, 1)


_TESTED = "the share of opponents beaten in one-sided paired Wilcoxon signed-rank tests at 0.05"
SCHEMES = {
    DEFAULT_SCHEME: Scheme("mean", "the mean", _mean),
    "median-then-rank": Scheme("median", "the median over cases", _median),
    "rank-then-mean": Scheme(
        "mean rank", "the mean of the per-case ranks", lambda c, d: _mean(_case_ranks(c), d), -1
    ),
    "rank-then-median": Scheme(
        "median rank", "the median of the per-case ranks", lambda c, d: _median(_case_ranks(c), d), -1
    ),
    "test-then-rank": Scheme("share beaten", _TESTED, lambda c, d: _share_beaten(p_values(c.merit, d)), 1),
    "test-then-rank-holm": Scheme(
        "share beaten",
        f"{_TESTED} after Holm's adjustment",
        lambda c, d: _share_beaten(holm(p_values(c.merit, d))),
        1,
    ),
}


@dataclass(frozen=True, eq=False)
class Rankings:
    """One ranking per draw. Arrays are (draws, teams), and dictionaries go by criterion."""

    aggregates: dict[str, Array]
    criterion_ranks: dict[str, Array]
    rank_sums: Array
    ranks: Array


def rank_draws(board: Scoreboard, scheme_name: str, draws: Array) -> Rankings:
    scheme = SCHEMES.get(scheme_name)
    if scheme is None:
        raise ChallengeEvalError(f"Unknown scheme {scheme_name!r}. The schemes are {', '.join(SCHEMES)}.")
    step = max(_CELLS_AT_ONCE // len(board.teams) ** 2, 1)

    def in_pieces(work: Callable[..., Array], rows: Array, *first: Criterion) -> Array:
        return np.concatenate([work(*first, rows[low : low + step]) for low in range(0, len(rows), step)])

    aggregates, ranks = {}, {}
    for criterion in board.criteria:
        merit = in_pieces(scheme.merit, draws, criterion)
        aggregates[criterion.key] = merit * (scheme.sign or criterion.sign) + 0.0
        ranks[criterion.key] = in_pieces(min_ranks, merit)
    sums = np.sum(list(ranks.values()), axis=0)
    return Rankings(aggregates, ranks, sums, in_pieces(min_ranks, -sums))
