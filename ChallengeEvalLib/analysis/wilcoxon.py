"""One-sided paired Wilcoxon signed-rank tests between all teams, for many draws at once."""

import itertools

import numpy as np
from scipy import special

from ..geometry.grid import Array

ALPHA = 0.05


def p_values(merit: Array, draws: Array) -> Array:
    """(draws, teams, teams): the p-value that the first team is better than the second.

    Zero differences are dropped. The normal approximation has corrections for ties and continuity.
    """
    teams = len(merit)
    result = np.ones((len(draws), teams, teams))
    for first, second in itertools.combinations(range(teams), 2):
        cases = np.flatnonzero(merit[first] != merit[second])
        if not cases.size:
            continue
        differences = merit[first, cases] - merit[second, cases]
        order = np.argsort(np.abs(differences))
        groups = np.unique(np.abs(differences[order]), return_index=True)[1]
        counts = draws[:, cases[order]]
        tied = np.add.reduceat(counts, groups, axis=1)
        positive = np.add.reduceat(counts * (differences[order] > 0), groups, axis=1)
        n = tied.sum(axis=1)
        excess = (positive * (tied.cumsum(axis=1) - (tied - 1) / 2)).sum(axis=1) - n * (n + 1) / 4
        variance = n * (n + 1) * (2 * n + 1) / 24 - (tied * (tied * tied - 1)).sum(axis=1) / 48
        spread = np.sqrt(np.maximum(variance, 1e-12))
        result[:, first, second] = special.ndtr((0.5 - excess) / spread)
        result[:, second, first] = special.ndtr((0.5 + excess) / spread)
    return result


def holm(p: Array) -> Array:
    """Adjusted within each draw, over all ordered pairs."""
    is_pair = ~np.eye(p.shape[1], dtype=bool)
    flat = p[:, is_pair]
    order = np.argsort(flat, axis=1)
    stepped = np.take_along_axis(flat, order, axis=1) * np.arange(flat.shape[1], 0, -1)
    np.put_along_axis(flat, order, np.minimum(np.maximum.accumulate(stepped, axis=1), 1), axis=1)
    adjusted = np.ones(p.shape)
    adjusted[:, is_pair] = flat
    return adjusted
