"""Reads the values in `scores.csv` and `regions.csv` by the rules of the run that wrote them."""

import math
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from ..base.errors import ChallengeEvalError
from ..formats.tables import Table
from ..geometry.grid import Array
from ..metrics.catalogue import METRICS
from ..metrics.values import Status, applies, is_penalty
from ..protocols.protocol import APEX, BASE, PERFECT_SCORE, SCORE, WHOLE
from .aggregation import Statistics
from .criterion import Criterion
from .scales import recorded_scale
from .table_columns import Names
from .table_numbers import read_numbers

_STATUSES: tuple[Status, ...] = get_args(Status)
_OTHER_COLUMNS = (
    "region",
    "status",
    "metric",
    SCORE,
    "at_least",
    "at_most",
    "limit",
    "limits",
    "failed_limits",
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Quantity:
    """A metric or the score. Its arrays have an entry for each value."""

    key: str
    rows: Array  # in the table
    values: Array  # NaN where there is none
    statuses: Names
    scored_metrics: Array  # a region has a score for each metric, which this numbers

    def criterion(self, key: str, chosen: Array, pairs: Array, shape: tuple[int, int]) -> Criterion:
        """Each case's mean over its regions. `pairs` places the chosen values in (teams, cases)."""
        values = self.values[chosen]
        has_value = ~np.isnan(values)
        is_failure = ~has_value & self.statuses.is_among(*self._statuses_with_values())[chosen]
        stands_in = self.statuses.is_among(*self._statuses_with_penalties())[chosen]

        def summed(weights: Array) -> Array:
            return np.bincount(pairs, weights=weights, minlength=math.prod(shape)).reshape(shape)

        def case_means(counts: Array) -> Statistics:
            found = summed(counts)
            return Statistics(
                totals=summed(np.where(counts, values, 0)) / np.maximum(found, 1), counts=np.sign(found)
            )

        has_failed = (summed(is_failure) > 0) | (summed(np.ones(len(values))) == 0)
        statistics = case_means(has_value)
        metric = METRICS.get(self.key)
        return Criterion(
            key=key,
            higher_is_better=_is_higher_better(self.key),
            statistics=replace(statistics, counts=np.maximum(statistics.counts, has_failed)),
            has_failed=has_failed,
            penalties=np.maximum(summed(stands_in) > 0, has_failed).astype(int),
            measured=case_means(has_value & ~stands_in),
            scale=recorded_scale(self.key, cases=()),
            perfect=PERFECT_SCORE if metric is None else metric.perfect or 0.0,
        )

    def _statuses_with_values(self) -> list[Status]:
        if self.key == SCORE:
            return [status for status in _STATUSES if status != "absent"]
        return [status for status in _STATUSES if applies(METRICS[self.key], status)]

    def _statuses_with_penalties(self) -> list[Status]:
        if self.key == SCORE:
            return [status for status in _STATUSES if status not in ("ok", "absent")]
        return [status for status in _STATUSES if is_penalty(METRICS[self.key], status)]


def value_columns(table: Table) -> list[str]:
    """Those that such a table has besides its teams and cases."""
    return [
        *_OTHER_COLUMNS,
        *(column for column in table.columns if column.removesuffix(f"_{SCORE}") in METRICS),
    ]


def read_quantities(table: Table, lower_is_better: bool) -> list[Quantity]:
    """The score, and each metric with a better direction. There are none in any other kind of table."""
    if not {"region", "status"} <= table.columns.keys():
        return []
    statuses = Names.of(table.cells["status"])
    values, scores = _columns_by_metric(table)
    is_known = statuses.is_among(*_STATUSES)
    if not is_known.all():
        if "value" in table.columns and len(values) <= 1:  # then it is a user's own, with such headings
            return []
        row = int(is_known.argmin())
        raise ChallengeEvalError(
            f"{table.name}, line {table.lines[row]}: the status {statuses[row]!r:.40} is none of "
            f"{', '.join(_STATUSES)}. Correct or remove that row."
        )
    regions = Names.of(table.cells["region"])
    counts = ~statuses.is_among("excluded")
    has_thirds = set(regions.distinct) == {WHOLE, APEX, BASE}
    is_structure = regions.is_among(WHOLE) if has_thirds else np.ones(len(counts), bool)

    quantities = []
    if scores:
        quantities.append(_score(scores, counts, statuses))
    for key, (is_its_row, column) in values.items():
        rows = np.flatnonzero(is_its_row & counts & is_structure)
        quantities.append(
            Quantity(
                key=key,
                rows=rows,
                values=column[rows],
                statuses=statuses.of_rows(rows),
                scored_metrics=np.zeros_like(rows),
            )
        )
    quantities = [quantity for quantity in quantities if quantity.rows.size]
    for quantity in quantities if lower_is_better else ():
        if _is_higher_better(quantity.key):
            raise ChallengeEvalError(
                f"{table.name}: a higher {quantity.key} is better. Leave out --lower-is-better, as each "
                "metric's direction is known."
            )
    return quantities


_ByMetric = dict[str, tuple[Array, Array]]  # which rows are about it, and the numbers of all rows


def _columns_by_metric(table: Table) -> tuple[_ByMetric, _ByMetric]:
    """The values, and any scores."""
    values = {}
    scores = {}
    if {"metric", "value"} <= table.columns.keys():
        metrics = Names.of(table.cells["metric"])
        all_values = read_numbers(table, "value")
        all_scores = (
            read_numbers(table, SCORE) if SCORE in table.columns else np.full(len(table.lines), np.nan)
        )
        for key in filter(_can_be_ranked, dict.fromkeys(table.cells["metric"])):
            is_its_row = metrics.is_among(key)
            values[key] = is_its_row, all_values
            if not np.isnan(all_scores[is_its_row]).all():
                scores[key] = is_its_row, all_scores
    elif "value" not in table.columns:
        every_row = np.ones(len(table.lines), bool)
        for key in filter(_can_be_ranked, table.columns):
            values[key] = every_row, read_numbers(table, key)
            if f"{key}_{SCORE}" in table.columns:
                scores[key] = every_row, read_numbers(table, f"{key}_{SCORE}")
    # With a single metric, it is the value that was asked for.
    return values, scores if len(values) > 1 else {}


def _score(scores: _ByMetric, counts: Array, statuses: Names) -> Quantity:
    """A case scores the mean over all its regions and metrics."""
    rows_by_metric = [np.flatnonzero(is_its_row & counts) for is_its_row, _ in scores.values()]
    values = [column[rows] for (_, column), rows in zip(scores.values(), rows_by_metric, strict=True)]
    rows = np.concatenate(rows_by_metric)
    return Quantity(
        key=SCORE,
        rows=rows,
        values=np.concatenate(values),
        statuses=statuses.of_rows(rows),
        scored_metrics=np.repeat(np.arange(len(scores)), list(map(len, rows_by_metric))),
    )


def _can_be_ranked(key: str) -> bool:
    return key in METRICS and METRICS[key].higher_is_better is not None


def _is_higher_better(key: str) -> bool:
    return key == SCORE or bool(METRICS[key].higher_is_better)
