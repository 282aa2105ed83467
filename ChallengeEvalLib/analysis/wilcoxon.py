"""One-sided paired Wilcoxon signed-rank tests between all teams, for many draws at once."""

from dataclasses import dataclass

import numpy as np
import scipy

from ..geometry.grid import Array

ALPHA = 0.05
_CELLS_AT_ONCE = 2**15  # of pairs x cases x draws, to stay in the processor's cache
_CONTINUITY_CORRECTION = 0.5
_LEAST_VARIANCE = 1e-12  # gives p = 1, and no division by 0, to a draw in which two teams never differ


def p_values(merit: Array, draws: Array) -> Array:
    """Tests every team against every other. Returns (draws, teams, teams): p for the first being better.

    `merit` is (teams, cases), where higher is better. `draws` is (draws, cases), and says how often each case
    counts. Zero differences are dropped, and p is 1 where no other remains. The normal approximation has
    corrections for ties and continuity.
    """
    team_count, case_count = merit.shape
    result = np.ones((len(draws), team_count, team_count))
    firsts, seconds = np.triu_indices(team_count, k=1)
    draws_at_once = min(max(_CELLS_AT_ONCE // case_count, 1), len(draws))
    pairs_at_once = max(_CELLS_AT_ONCE // (case_count * draws_at_once), 1)
    pieces = [slice(start, start + draws_at_once) for start in range(0, len(draws), draws_at_once)]
    weights = [np.ascontiguousarray(draws[piece].T, float) for piece in pieces]
    for start in range(0, len(firsts), pairs_at_once):
        first = firsts[start : start + pairs_at_once]
        second = seconds[start : start + pairs_at_once]
        differences = _SortedDifferences.between(merit[first], merit[second])
        for piece, by_case in zip(pieces, weights, strict=True):
            excess, deviation = differences.signed_rank_sum(by_case)
            result[piece, first, second] = scipy.special.ndtr((_CONTINUITY_CORRECTION - excess) / deviation).T
            result[piece, second, first] = scipy.special.ndtr((_CONTINUITY_CORRECTION + excess) / deviation).T
    return result


def smallest_p(subject_count: int) -> float:
    """The p of a team that wins in every one of that many subjects, by untied differences."""
    differences = np.arange(1.0, subject_count + 1)
    merit = np.stack([differences, np.zeros(subject_count)])
    return float(p_values(merit, np.ones((1, subject_count)))[0, 0, 1])


def holm(unadjusted: Array) -> Array:
    """Adjusts (draws, teams, teams) p-values by Holm's method, within each draw.

    Every team against every other is one test, so two teams make two. The diagonal is 1.
    """
    is_test = ~np.eye(unadjusted.shape[1], dtype=bool)
    adjusted = np.ones(unadjusted.shape)
    adjusted[:, is_test] = holm_in_rows(unadjusted[:, is_test])
    return adjusted


def holm_in_rows(tests: Array) -> Array:
    """Adjusts (families, tests) p-values by Holm's method."""
    order = np.argsort(tests, axis=1)
    smallest_first = np.take_along_axis(tests, order, axis=1)
    tests_remaining = np.arange(tests.shape[1], 0, -1)
    never_falling = np.maximum.accumulate(smallest_first * tests_remaining, axis=1)
    adjusted = np.empty(tests.shape)
    np.put_along_axis(adjusted, order, np.minimum(never_falling, 1), axis=1)
    return adjusted


@dataclass(frozen=True, eq=False, kw_only=True)
class _SortedDifferences:
    """Those of several pairs of teams, each sorted by size.

    A draw only changes how often each difference counts, never their order, so one sorting serves all draws.
    Differences of one size form a group, whose members share their mean rank.
    """

    cases: Array  # (pairs, cases)
    signs: Array  # (pairs, cases)
    group_starts: Array  # for each difference of all pairs in a row, the position of its group's first
    group_ends: Array  # and of the one after the last

    @classmethod
    def between(cls, first: Array, second: Array) -> "_SortedDifferences":
        differences = np.subtract(first, second, out=np.zeros(first.shape), where=first != second)
        cases = np.argsort(np.abs(differences), axis=1)
        differences = np.take_along_axis(differences, cases, axis=1)
        sizes = np.abs(differences)
        starts_group = np.ones(sizes.shape, bool)
        starts_group[:, 1:] = sizes[:, 1:] != sizes[:, :-1]
        bounds = np.append(np.flatnonzero(starts_group), sizes.size)
        members = np.diff(bounds)
        return cls(
            cases=cases,
            signs=np.sign(differences),
            group_starts=np.repeat(bounds[:-1], members),
            group_ends=np.repeat(bounds[1:], members),
        )

    def signed_rank_sum(self, weights: Array) -> tuple[Array, Array]:
        """How far the positive differences' rank sum exceeds chance, and its standard deviation.

        `weights` is (cases, draws), and both results are (pairs, draws).

        Take the differences -1, 1 and 2, drawn 1, 2 and 1 times. The groups have 3 members and 1. They end at
        the ranks 3 and 4, so their mean ranks are 2 and 4. The signed ranks sum to -2 + 2 x 2 + 4 = 6, of
        which the excess is half. By chance each sign is as likely as the other, so the variance of that sum
        is the sum of the squared ranks, which allows for the ties.
        """
        drawn = weights[self.cases]
        drawn[self.signs == 0] = 0
        pair_count, case_count, draw_count = drawn.shape
        so_far = np.zeros((pair_count * case_count + 1, draw_count))
        np.cumsum(drawn.reshape(-1, draw_count), axis=0, out=so_far[1:])
        twice_ranks = (so_far[self.group_starts] + so_far[self.group_ends]).reshape(drawn.shape)
        twice_ranks -= 2 * so_far[:-1:case_count, None] - 1  # each pair's ranks start at 1
        drawn *= twice_ranks
        excess = np.einsum("pc,pcd->pd", self.signs, drawn) / 4
        variance = np.einsum("pcd,pcd->pd", drawn, twice_ranks) / 16
        return excess, np.sqrt(np.maximum(variance, _LEAST_VARIANCE))
