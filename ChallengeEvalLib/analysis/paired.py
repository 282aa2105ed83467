"""Student's paired t test and its interval, by subject, for many comparisons at once.

With one case for each subject, or equally many, this is the textbook test on the subjects' mean differences.
Otherwise every case still weighs the same, as in the means. The variance is then the cluster-robust one with
Bell and McCaffrey's correction, and unequal subjects count as fewer, by Kish's effective size.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from ..geometry.grid import Array
from .bootstrap import Interval
from .intervals import TAIL

_ROUNDING_ERROR = 1e-12  # as a share of the mean. A smaller standard error is none


@dataclass(frozen=True, eq=False, kw_only=True)
class PairedTests:
    """Arrays are (comparisons,), with NaN where there are too few values."""

    means: Array
    margins: Array  # half the width of the 95 % interval
    p: Array  # two-sided
    subjects: Array

    def interval(self, comparison: int) -> Interval | None:
        mean = float(self.means[comparison])
        margin = float(self.margins[comparison])
        return None if np.isnan(margin) else (mean - margin, mean + margin)


def paired_tests(differences: Array, weights: Array, subjects: Array) -> PairedTests:
    """Both arrays are (comparisons, cases), and a case without a pair has the weight 0.

    `subjects` numbers each case's subject from 0. An interval leaves out 0 exactly if p is under 0.05.
    """
    totals = _sum_by_subject(np.where(weights > 0, differences, 0.0) * weights, subjects)
    sizes = _sum_by_subject(weights, subjects)
    subject_counts = np.count_nonzero(sizes, axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):  # which gives the NaN of too few values
        total_sizes = sizes.sum(axis=1, keepdims=True)
        means = totals.sum(axis=1) / total_sizes[:, 0]
        shares = sizes / total_sizes
        residuals = totals / total_sizes - shares * means[:, None]
        errors = np.sqrt((residuals**2 / (1 - shares)).sum(axis=1))
        degrees_of_freedom = np.maximum(1 / (shares**2).sum(axis=1) - 1, 1)
        p = 2 * scipy.special.stdtr(degrees_of_freedom, -np.abs(means) / errors)
        margins = scipy.special.stdtrit(degrees_of_freedom, 1 - TAIL) * errors

    # If all subjects differ by the same, t is undefined, and only the signs are left to go by.
    are_alike = errors <= _ROUNDING_ERROR * np.abs(means)
    p_of_signs = 2.0 ** (1 - subject_counts)
    p = np.where(are_alike, np.where(means == 0, 1.0, p_of_signs), p)
    margins = np.where(are_alike, np.where(p_of_signs < 2 * TAIL, 0.0, np.nan), margins)
    is_tested = subject_counts > 1
    return PairedTests(
        means=means,
        margins=np.where(is_tested, margins, np.nan),
        p=np.where(is_tested, p, np.nan),
        subjects=subject_counts,
    )


def _sum_by_subject(values: Array, subjects: Array) -> Array:
    order = np.argsort(subjects, kind="stable")
    _, starts = np.unique(subjects[order], return_index=True)
    return np.add.reduceat(values[:, order], starts, axis=1)
