"""The ranks that each team could have on all patients, from the teams that are surely better or worse.

The ranks in the bootstrap's draws are no such interval: among close teams they often miss the true one. This
follows Mogstad et al. 2023, with Bonferroni's bound over each team's opponents.
"""

import numpy as np
import scipy

from ..geometry.grid import Array
from .criterion import Criterion
from .intervals import TAIL
from .schemes import Rankings, Scheme
from .scoreboard import Scoreboard

_FEWEST_SUBJECTS = 6  # with five, one of two equal teams wins them all more often than once in twenty


def rank_intervals(board: Scoreboard, scheme: Scheme, full: Rankings, drawn: Rankings) -> Array:
    """(teams, 2): each team's best and worst rank."""
    if len(board.teams) == 1:
        return np.array([[1, 1]])
    tail = TAIL / ((len(board.teams) - 1) * len(board.criteria))
    leads = []
    for criterion in board.criteria:
        surely_leads = _surely_leads(
            scheme.aggregated(criterion),
            scheme,
            subjects=board.subjects,
            merit=full.merits[criterion.key][0],
            drawn_merits=drawn.merits[criterion.key],
            tail=tail,
        )
        leads.append(surely_leads)
    ranks_by_criterion = [_possible_ranks(of_one_criterion) for of_one_criterion in leads]
    best_sums, worst_sums = np.sum(ranks_by_criterion, axis=0).T
    has_lower_sum = worst_sums[:, None] < best_sums
    return _possible_ranks(has_lower_sum | np.all(leads, axis=0))


def _possible_ranks(surely_leads: Array) -> Array:
    best = 1 + surely_leads.sum(axis=0)
    worst = len(surely_leads) - surely_leads.sum(axis=1)
    return np.stack([best, worst], axis=1)


def _surely_leads(
    criterion: Criterion, scheme: Scheme, *, subjects: Array, merit: Array, drawn_merits: Array, tail: float
) -> Array:
    """(teams, teams): true where the first leads the second by more than chance explains."""
    all_merits = _finite(np.vstack([merit, drawn_merits]))
    merit = all_merits[0]
    subjects_by_team = criterion.subject_counts(subjects)
    shared_subjects = np.minimum.outer(subjects_by_team, subjects_by_team)
    sizes = np.maximum(shared_subjects, _FEWEST_SUBJECTS)

    # The bootstrap's variance divides by n, and Student's by n - 1.
    standard_errors = np.sqrt(_variances_of_differences(all_merits[1:]) * sizes / (sizes - 1))
    margins = scipy.special.stdtrit(sizes - 1, 1 - tail) * standard_errors
    if scheme.statistic == "mean" and criterion.scale.is_bounded:
        margins = np.hypot(margins, _loss_to_unseen_failures(criterion, merit, sizes))
    return (merit[:, None] - merit > margins) & (shared_subjects >= _FEWEST_SUBJECTS)


def _variances_of_differences(drawn_merits: Array) -> Array:
    """(teams, teams), from (draws, teams)."""
    covariances = np.atleast_2d(np.cov(drawn_merits, rowvar=False))
    variances = np.diag(covariances)
    return np.maximum(variances[:, None] + variances - 2 * covariances, 0)


def _loss_to_unseen_failures(criterion: Criterion, merit: Array, sizes: Array) -> Array:
    """What the first team's mean would lose at the highest rate of failure that these subjects could hide."""
    worst_merit = min(criterion.sign * criterion.scale.lowest, criterion.sign * criterion.scale.highest)
    hidden_rate = 1 - (2 * TAIL) ** (1 / sizes)
    return hidden_rate * (merit[:, None] - worst_merit)


def _finite(merits: Array) -> Array:
    """A failure can have minus infinity, which has no variance. It gets a value below all others."""
    finite = merits[np.isfinite(merits)]
    below_all = finite.min() - np.ptp(finite) - 1 if finite.size else 0.0
    return np.where(np.isfinite(merits), merits, below_all)
