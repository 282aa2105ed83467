"""The limits within which a region's values pass, as a protocol states them."""

import difflib
import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ..base.names import fold_name
from ..base.parsing import RecordError
from ..metrics.catalogue import METRICS, Metric
from .protocol import Bounds, StatedLimit, StatedLimits

ALL_REGIONS = "all"

# Headers hold spacing in single precision, in which five steps of 0.6 mm come to just over 3 mm.
_SPACING_PRECISION = 1e-6
_UNITS_FROM_SPACING = ("mm", "mL")
_ROUNDING_ERROR = 1e-12
_MOST_DECIMALS = 15


@dataclass(frozen=True)
class Limit:
    """The values of one metric that pass."""

    metric: Metric
    at_least: float | None
    at_most: float | None

    def broken_bound(self, value: float) -> float | None:
        """The bound that the value lies beyond. None if it passes, as one on a bound does."""
        if self.at_least is not None and value < self.at_least and not self._is_on(self.at_least, value):
            return self.at_least
        if self.at_most is not None and value > self.at_most and not self._is_on(self.at_most, value):
            return self.at_most
        return None

    def telling_decimals(self, value: float, fewest: int) -> int:
        """As many as show the value's side. A Dice of 0.7996 must not read 0.800 beside a limit of 0.8."""
        broken = self.broken_bound(value)
        decimals = fewest
        while decimals < _MOST_DECIMALS and self.broken_bound(round(value, decimals)) != broken:
            decimals += 1
        return decimals

    @property
    def words(self) -> str:
        """As in "HD95 at most 3 mm"."""
        parts = []
        if self.at_least is not None:
            parts.append(f"at least {self.bound_in_words(self.at_least)}")
        if self.at_most is not None:
            parts.append(f"at most {self.bound_in_words(self.at_most)}")
        return f"{self.metric.title} {' and '.join(parts)}"

    def bound_in_words(self, bound: float) -> str:
        return f"{bound:.15g} {self.metric.unit}".rstrip()

    def _is_on(self, bound: float, value: float) -> bool:
        precision = _SPACING_PRECISION if self.metric.unit in _UNITS_FROM_SPACING else _ROUNDING_ERROR
        return math.isclose(value, bound, rel_tol=precision, abs_tol=_ROUNDING_ERROR)


def limits_of(stated: StatedLimits, region: str) -> list[Limit]:
    """Those of all regions, with the region's own in their place. Letter case does not matter."""
    by_metric: dict[str, StatedLimit] = {}
    for wanted in (ALL_REGIONS, fold_name(region)):
        for name, of_region in stated.items():
            if fold_name(name) == wanted:
                by_metric |= of_region
    return [_limit(METRICS[key], limit) for key, limit in by_metric.items() if limit != "none"]


def limited_metrics(stated: StatedLimits) -> list[str]:
    """The keys of the metrics that any limit names, each once."""
    return list(dict.fromkeys(key for of_region in stated.values() for key in of_region))


def unmatched_names(stated: StatedLimits, regions: Collection[str]) -> list[str]:
    """The names that have limits, and are none of these regions."""
    known = {ALL_REGIONS, *map(fold_name, regions)}
    return [name for name in stated if fold_name(name) not in known]


def limit_problems(stated: StatedLimits) -> Iterator[str]:
    if len(set(map(fold_name, stated))) < len(stated):
        yield "'limits' names a region twice, in different letter case."
    for name, of_region in stated.items():
        for key, limit in of_region.items():
            for problem in _problems(METRICS[key], limit):
                yield f"'limits.{name}.{key}' {problem}"


def region_name_problems(stated: StatedLimits, regions: Collection[str]) -> Iterator[str]:
    """For a protocol that states its regions."""
    for name in unmatched_names(stated, regions):
        close = difflib.get_close_matches(name, [*regions, ALL_REGIONS], n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        yield f"'limits' names {name!r}, but the regions are {', '.join(regions)}, or {ALL_REGIONS}.{hint}"
    if len(regions) > 1 and ALL_REGIONS in set(map(fold_name, regions)) & set(map(fold_name, stated)):
        yield f"'limits.{ALL_REGIONS}' is for every region, but one has that name too. Rename that region."


def check_regions_come_first(parsed: object) -> None:
    """Raises RecordError if a file's `[limits]` has a metric where a region belongs."""
    for key in parsed if isinstance(parsed, dict) else ():
        if key in METRICS:
            raise RecordError(
                f"'limits.{key}' needs a region. Put {key} under [limits.{ALL_REGIONS}] or [limits.REGION]."
            )


def _limit(metric: Metric, stated: Bounds | float) -> Limit:
    if isinstance(stated, Bounds):
        return Limit(metric, at_least=stated.at_least, at_most=stated.at_most)
    if metric.higher_is_better:
        return Limit(metric, at_least=stated, at_most=None)
    return Limit(metric, at_least=None, at_most=stated)


def _problems(metric: Metric, stated: StatedLimit) -> Iterator[str]:
    if stated == "none":
        return
    if metric.higher_is_better is None and not isinstance(stated, Bounds):
        yield "has no better direction. Write { at_least = ... }, { at_most = ... } or both."
    limit = _limit(metric, stated)
    bounds = [bound for bound in (limit.at_least, limit.at_most) if bound is not None]
    if not bounds:
        yield "needs 'at_least' or 'at_most'."
    if metric.higher_is_better is True and limit.at_most is not None:
        yield "would fail the best results, since higher is better. Write 'at_least'."
    if metric.higher_is_better is False and limit.at_least is not None:
        yield "would fail the best results, since lower is better. Write 'at_most'."
    if bounds != sorted(bounds):
        yield "has 'at_least' above 'at_most', so nothing could pass."
    for bound in bounds:
        if metric.higher_is_better and metric.perfect is not None and bound > metric.perfect:
            yield f"cannot be {bound:g}, since {metric.perfect:g} is perfect. Write 80 % as 0.8."
        if bound < metric.lowest:
            yield f"cannot be {bound:g}, since no value is below {metric.lowest:g}."
