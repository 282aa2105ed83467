"""Seeded draws of subjects, and what can be read from them."""

import numpy as np

from ..geometry.grid import Array

DRAWS = 1000
SEED = 2012
FEW_SUBJECTS = 10

Interval = tuple[float, float]


def bootstrap_draws(subjects: Array) -> Array:
    """(draws, cases): how often each case is drawn. A subject's cases come together."""
    count = int(subjects.max()) + 1
    # NumPy keeps this generator's stream the same in every version, and so published intervals.
    drawn = np.random.RandomState(SEED).randint(count, size=(DRAWS, count), dtype=np.int32)
    return np.stack([np.bincount(row, minlength=count) for row in drawn])[:, subjects].astype(float)


def interval(samples: Array) -> Interval | None:
    """The central 95 %, between values that occurred. NaN samples are left out."""
    ordered = np.sort(samples[~np.isnan(samples)])
    tail = len(ordered) // 40
    if not len(ordered) or not np.isfinite(ordered[[tail, -1 - tail]]).all():
        return None
    return float(ordered[tail]), float(ordered[-1 - tail])


def kendall_taus(full: Array, drawn: Array) -> Array:
    """Tau-b between one ranking and each drawn one; NaN where either has all teams tied."""
    first, second = np.triu_indices(len(full), 1)
    ours = np.sign(full[first] - full[second])
    taus = []
    for ranks in drawn:
        theirs = np.sign(ranks[first] - ranks[second])
        untied = np.count_nonzero(ours) * np.count_nonzero(theirs)
        taus.append(ours @ theirs / np.sqrt(untied) if untied else np.nan)
    return np.array(taus)
