"""One quantity that teams are ranked on, and the ranks that it gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..geometry.grid import Array
from .aggregation import Statistics
from .intervals import Scale
from .scales import table_scale

_SUMMING_ERROR = 1e-12  # the same values in another order must tie


@dataclass(frozen=True, eq=False, kw_only=True)
class Criterion:
    """Arrays are (teams, cases)."""

    key: str
    higher_is_better: bool
    statistics: Statistics
    has_failed: Array  # true where there is no value, which ranks below every value
    penalties: Array  # how many of a case's values stand in for a measurement
    measured: Statistics  # without those
    scale: Scale
    perfect: float = 0.0  # what a team gets that had nothing to find, and rightly found nothing
    is_rank: bool = False  # its values are ranks within each case already
    decimals: int | None = None  # to which its mean is rounded
    regions: tuple["Criterion", ...] = ()  # with any, its mean is that of their rounded means

    @classmethod
    def of_values(cls, key: str, values: Array, higher_is_better: bool) -> "Criterion":
        """From one value for each team and case, with NaN for a failure."""
        has_failed = np.isnan(values)
        statistics = Statistics(totals=np.where(has_failed, 0.0, values), counts=np.ones(values.shape))
        return cls(
            key=key,
            higher_is_better=higher_is_better,
            statistics=statistics,
            has_failed=has_failed,
            penalties=has_failed.astype(int),
            measured=statistics.without(has_failed),
            scale=table_scale(values, higher_is_better),
        )

    @classmethod
    def of_ranks(cls, key: str, ranks: Array) -> "Criterion":
        """From each team's rank within each case."""
        criterion = cls.of_values(key, ranks, higher_is_better=False)
        return replace(criterion, is_rank=True, scale=Scale(lowest=1, highest=len(ranks), is_bounded=True))

    @property
    def case_ranks(self) -> Array:
        """A failure takes the last rank of its case, however many others fail too."""
        ranks = min_ranks(self.merit.T).T.astype(float)
        return np.where(self.has_failed, len(ranks), ranks)

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @cached_property
    def merit(self) -> Array:
        """Each case's value, signed so that higher is better. A failure has minus infinity."""
        return self.as_merit(self.statistics.case_values, self.has_failed)

    def as_merit(self, aggregates: Array, has_failed: Array) -> Array:
        """Turns aggregates of this criterion's statistics into merits."""
        values = np.where(np.isnan(aggregates), self.perfect, aggregates)
        return np.where(has_failed, -np.inf, self.sign * values)

    def of_cases(self, chosen: Sequence[int]) -> "Criterion":
        return replace(
            self,
            statistics=self.statistics.of_cases(chosen),
            has_failed=self.has_failed[:, chosen],
            penalties=self.penalties[:, chosen],
            measured=self.measured.of_cases(chosen),
            regions=tuple(region.of_cases(chosen) for region in self.regions),
        )

    def of_subjects(self, subjects: Array) -> "Criterion":
        """With each subject's mean in place of its cases. One failure among them makes it a failure."""
        sums = np.stack([np.bincount(subjects, weights=of_one_team) for of_one_team in self.merit])
        means = self.sign * sums / np.bincount(subjects)
        return Criterion.of_values(self.key, np.where(np.isinf(means), np.nan, means), self.higher_is_better)

    def subject_counts(self, subjects: Array) -> Array:
        """For each team, how many subjects have a value."""
        return np.array([np.unique(subjects[counts > 0]).size for counts in self.statistics.counts])


def min_ranks(merit: Array) -> Array:
    """Ranks along the last axis, from 1 for the highest merit. Ties share the better rank."""
    size = np.where(np.isfinite(merit), np.abs(merit), 0)
    beaten_above = merit + _SUMMING_ERROR * size
    ordered = np.sort(merit, axis=-1)
    not_beaten_by = np.empty(merit.shape, int)
    for row in np.ndindex(merit.shape[:-1]):
        not_beaten_by[row] = ordered[row].searchsorted(beaten_above[row], side="right")
    return 1 + merit.shape[-1] - not_beaten_by
