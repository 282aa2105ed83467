"""Confidence intervals of means and medians, which hold their level on few and skewed values.

Ten good cases cannot show that a method never fails: one failure in ten goes unseen a third of the time. An
interval made from the values alone, as the bootstrap's or Student's, then misses the mean. So that of a mean
allows for one more subject, as bad or as good as can be (Learned-Miller and Thomas 2019). Taking
either in half of the draws is the mid-p form, which on values of 0 and 1 gives the mid-p binomial interval.
"""

import functools
import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..geometry.grid import Array
from .aggregation import Statistics
from .bootstrap import SEED, Interval, interval

WEIGHTED_DRAWS = 4000
TAIL = 0.025  # what a 95 % interval leaves out at each end
FEWEST_WITHOUT_BOUNDS = 10  # subjects. Fewer say too little of how far the values reach
_MEANS_AT_ONCE = 256
_SUBJECTS_AT_ONCE = 2000


@dataclass(frozen=True, kw_only=True)
class Scale:
    """The values that a quantity can take."""

    lowest: float = -math.inf
    highest: float = math.inf
    is_bounded: bool = False  # whether any subject could be at either end, as with Dice but not a distance


def mean_interval(statistics: Statistics, subjects: Array, scale: Scale) -> Interval | None:
    """The 95 % interval of one team's aggregate. `subjects` numbers each case's subject from 0."""
    return mean_intervals(statistics, subjects, scale)[0]


def mean_intervals(statistics: Statistics, subjects: Array, scale: Scale) -> list[Interval | None]:
    """That of each team's aggregate."""
    intervals = []
    for first in range(0, len(statistics.totals), _MEANS_AT_ONCE):
        teams = slice(first, first + _MEANS_AT_ONCE)
        some = Statistics(totals=statistics.totals[teams], counts=statistics.counts[teams])
        intervals += _mean_intervals(some, subjects, scale)
    return intervals


def _mean_intervals(statistics: Statistics, subjects: Array, scale: Scale) -> list[Interval | None]:
    team_count = len(statistics.totals)
    sums = np.zeros((2, team_count, int(subjects.max()) + 1))  # totals and counts; subjects without any last
    bounded = {}
    for team in range(team_count):
        all_totals = np.bincount(subjects, weights=statistics.totals[team])
        all_counts = np.bincount(subjects, weights=statistics.counts[team])
        totals = all_totals[all_counts > 0]
        counts = all_counts[all_counts > 0]
        if extremes := _extremes(totals / counts, scale):
            sums[:, team, : len(counts)] = totals, counts
            bounded[team] = extremes, counts.mean()
    intervals: list[Interval | None] = [None] * team_count
    if not bounded:
        return intervals
    drawn_totals, drawn_counts = _weighted(sums)
    for team, (extremes, usual_count) in bounded.items():
        further_counts = _further_weights() * usual_count
        further_totals = further_counts * np.repeat(extremes, WEIGHTED_DRAWS // 2)
        drawn_means = (drawn_totals[team] + further_totals) / (drawn_counts[team] + further_counts)
        intervals[team] = interval(np.clip(drawn_means, *extremes))
    return intervals


def median_interval(statistics: Statistics, subjects: Array) -> Interval | None:
    """The 95 % interval of one team's median over cases, between the two values that the sign test allows.

    A subject's cases are taken to be alike, so the test counts subjects. Unequal ones count as fewer, by
    Kish's effective size. Under six there is no interval.
    """
    has_value = statistics.counts[0] > 0
    ordered = np.sort(statistics.case_values[0, has_value])
    if not ordered.size:
        return None
    cases_by_subject = np.bincount(subjects[has_value])
    effective_size = ordered.size**2 // int(cases_by_subject @ cases_by_subject)
    subjects_from_end = _rare_counts(effective_size)
    if not subjects_from_end:
        return None
    cases_from_end = math.ceil(subjects_from_end * ordered.size / effective_size)
    low = float(ordered[cases_from_end - 1])
    high = float(ordered[-cases_from_end])
    if math.isinf(low) or math.isinf(high):
        return None
    return low, high


@functools.cache
def _rare_counts(tosses: int) -> int:
    """For how many numbers of heads the chance of at most so many is within the tail."""
    rare_ways = math.floor(2**tosses * Fraction(TAIL))
    heads = 0
    ways = 1  # to get exactly that many
    ways_so_far = 1
    while ways_so_far <= rare_ways:
        ways = ways * (tosses - heads) // (heads + 1)
        ways_so_far += ways
        heads += 1
    return heads


def _extremes(subject_means: Array, scale: Scale) -> Interval | None:
    """The lowest and the highest mean of a further subject, or None if these subjects cannot tell."""
    if len(subject_means) < 2:
        return None
    least = float(subject_means.min())
    most = float(subject_means.max())
    lowest = min(scale.lowest, least)
    highest = max(scale.highest, most)  # a distance can measure more than its penalty
    if scale.is_bounded:
        return lowest, highest
    if len(subject_means) < FEWEST_WITHOUT_BOUNDS or math.isclose(least, most):
        return None
    span = most - least
    return max(lowest, least - span), min(highest, most + span)


def _weighted(sums: Array) -> Array:
    """From (..., subjects) to (..., draws). At once, very many subjects would take gigabytes."""
    subject_count = sums.shape[-1]
    if subject_count <= _SUBJECTS_AT_ONCE:
        return sums @ _kept_weights(subject_count)
    generator = np.random.RandomState(SEED)
    drawn = np.zeros((*sums.shape[:-1], WEIGHTED_DRAWS))
    for first in range(0, subject_count, _SUBJECTS_AT_ONCE):
        block = sums[..., first : first + _SUBJECTS_AT_ONCE]
        drawn += block @ generator.standard_exponential((block.shape[-1], WEIGHTED_DRAWS))
    return drawn


@functools.lru_cache(maxsize=1)
def _kept_weights(subject_count: int) -> Array:
    """(subjects, draws). Exponential weights, once divided by their sum, are the Bayesian bootstrap's."""
    return np.random.RandomState(SEED).standard_exponential((subject_count, WEIGHTED_DRAWS))


@functools.cache
def _further_weights() -> Array:
    """The further subject's, for each half of the draws. They decide the ends, and so are spread evenly."""
    half = WEIGHTED_DRAWS // 2
    shares = (np.arange(half) + 0.5) / half
    return np.tile(-np.log(shares), 2)
