"""Seeded draws of subjects, and what can be read from them."""

import numpy as np

from ..geometry.grid import Array

DRAWS = 1000
SEED = 2012
_ONE_TAIL_IN = 40  # a 95 % interval leaves out one draw in 40 at each end

Interval = tuple[float, float]


def bootstrap_draws(subjects: Array) -> Array:
    """Draws subjects with replacement, and returns (draws, cases): how often each case is drawn.

    `subjects` numbers each case's subject from 0. A subject's cases are drawn together.
    """
    subject_count = int(subjects.max()) + 1
    # NumPy keeps this generator's stream the same in every version, and so published intervals.
    generator = np.random.RandomState(SEED)
    draws = np.empty((DRAWS, len(subjects)), np.uint8)  # no subject is ever drawn hundreds of times
    for draw in draws:
        drawn_subjects = generator.randint(subject_count, size=subject_count, dtype=np.int32)
        draw[:] = np.bincount(drawn_subjects, minlength=subject_count)[subjects]
    return draws


def interval(drawn_values: Array) -> Interval | None:
    """The central 95 % of the values, between two that occurred.

    NaN is left out. There is no interval if nothing else remains, or if an end is infinite.
    """
    ordered = np.sort(drawn_values[~np.isnan(drawn_values)])
    if not ordered.size:
        return None
    tail = ordered.size // _ONE_TAIL_IN
    low = float(ordered[tail])
    high = float(ordered[-1 - tail])
    if np.isinf(low) or np.isinf(high):
        return None
    return low, high


def kendall_taus(full_ranks: Array, drawn_ranks: Array) -> Array:
    """Kendall's tau-b between one ranking, (teams,), and each of the drawn ones, (draws, teams).

    It is NaN where either ranking has all teams tied.
    """
    # For every two teams, an order is -1 if the first leads, 1 if the second does, and 0 for a tie.
    first, second = np.triu_indices(len(full_ranks), k=1)
    full_order = np.sign(full_ranks[first] - full_ranks[second])
    taus = []
    for ranks in drawn_ranks:
        drawn_order = np.sign(ranks[first] - ranks[second])
        untied_product = np.count_nonzero(full_order) * np.count_nonzero(drawn_order)
        if untied_product:
            taus.append(full_order @ drawn_order / np.sqrt(untied_product))
        else:
            taus.append(np.nan)
    return np.array(taus)
