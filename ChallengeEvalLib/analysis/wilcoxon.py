"""One-sided paired Wilcoxon signed-rank tests between all teams, for many draws at once."""

import itertools

import numpy as np
from scipy import special

from ..geometry.grid import Array

ALPHA = 0.05
_CONTINUITY_CORRECTION = 0.5
_LEAST_VARIANCE = 1e-12  # gives p = 1, and no division by 0, to a draw in which two teams never differ


def p_values(merit: Array, draws: Array) -> Array:
    """Tests every team against every other. Returns (draws, teams, teams): p for the first being better.

    `merit` is (teams, cases), where higher is better. `draws` is (draws, cases), and says how often each case
    counts. Zero differences are dropped, and p is 1 where no other remains. The normal approximation has
    corrections for ties and continuity.
    """
    team_count = len(merit)
    result = np.ones((len(draws), team_count, team_count))
    for first, second in itertools.combinations(range(team_count), 2):
        cases = np.flatnonzero(merit[first] != merit[second])
        if not cases.size:
            continue
        differences = merit[first, cases] - merit[second, cases]
        by_size = np.argsort(np.abs(differences))
        excess, deviation = _signed_rank_sum(differences[by_size], draws[:, cases[by_size]])
        result[:, first, second] = special.ndtr((_CONTINUITY_CORRECTION - excess) / deviation)
        result[:, second, first] = special.ndtr((_CONTINUITY_CORRECTION + excess) / deviation)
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


def _signed_rank_sum(differences: Array, draws: Array) -> tuple[Array, Array]:
    """For each draw: how far the positive differences' rank sum exceeds chance, and its standard deviation.

    The differences come sorted by size. A draw only changes how often each one counts, never their order, so
    one sorting serves all draws. Differences of one size form a group, whose members share their mean rank.

    Take the differences -1, 1 and 2, drawn 1, 2 and 1 times. The groups have 3 members and 1. They end at the
    ranks 3 and 4, so their mean ranks are 2 and 4. The positive members' ranks sum to 2 x 2 + 1 x 4 = 8.
    Chance would give half of 1 + 2 + 3 + 4, which makes the excess 3.
    """
    _, group_starts = np.unique(np.abs(differences), return_index=True)
    members = np.add.reduceat(draws, group_starts, axis=1)
    positive_members = np.add.reduceat(draws * (differences > 0), group_starts, axis=1)
    mean_ranks = members.cumsum(axis=1) - (members - 1) / 2
    rank_sum = (positive_members * mean_ranks).sum(axis=1)

    count = members.sum(axis=1)
    by_chance = count * (count + 1) / 4
    variance_without_ties = count * (count + 1) * (2 * count + 1) / 24
    tie_correction = (members * (members * members - 1)).sum(axis=1) / 48
    variance = np.maximum(variance_without_ties - tie_correction, _LEAST_VARIANCE)
    return rank_sum - by_chance, np.sqrt(variance)
