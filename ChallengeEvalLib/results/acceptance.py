"""Holds a region's values to the protocol's limits, and says in words what fails."""

from dataclasses import dataclass

from ..protocols.acceptance import Limit, limits_of
from ..protocols.protocol import Protocol
from .record import PairResult, RegionResult

OUTCOMES = {True: "pass", False: "fail", None: None}  # as tables word them
# Such a region fails whatever its values, which stand in for measurements or say nothing of it.
_NEVER_PASSES = {
    "missed": "missed",
    "spurious": "not in the reference",
    "missing": "no prediction",
    "invalid": "prediction unusable",
}


@dataclass(frozen=True, kw_only=True)
class LimitCheck:
    """One value against its limit."""

    limit: Limit
    value: float | None
    failure: str  # as in "HD95 3.4 mm, above 3 mm"; empty if it passes

    @property
    def passes(self) -> bool:
        return not self.failure

    @property
    def value_text(self) -> str:
        """For a table: with as many more decimals as it takes to lie on the right side of the limit."""
        return "" if self.value is None else _telling_text(self.value, self.limit)


@dataclass(frozen=True, kw_only=True)
class Acceptance:
    """One region against all its limits."""

    checks: dict[str, LimitCheck]  # by metric; empty if no limit applies

    @property
    def passes(self) -> bool | None:
        """None if no limit applies."""
        if not self.checks:
            return None
        return all(check.passes for check in self.checks.values())

    @property
    def failures(self) -> str:
        """What fails, as in "Dice 0.75, below 0.8; HD95 3.4 mm, above 3 mm", or as in "missed"."""
        return "; ".join(dict.fromkeys(check.failure for check in self.checks.values() if check.failure))


def check_region(region: RegionResult, protocol: Protocol) -> Acceptance:
    """A region that neither mask has is judged only on the values that the protocol gives it."""
    checks = {}
    for limit in limits_of(protocol.limits, region.region):
        value = region.values.get(limit.metric.key)
        if region.status == "excluded" or (region.status == "absent" and value is None):
            continue
        checks[limit.metric.key] = LimitCheck(
            limit=limit, value=value, failure=_failure(region, limit, value)
        )
    return Acceptance(checks=checks)


def pair_passes(pair: PairResult, protocol: Protocol) -> bool | None:
    """Whether every region with a limit passes. None if there is none. A missing or invalid file fails."""
    if not protocol.limits:
        return None
    if pair.status in ("missing", "invalid"):
        return False
    outcomes = {check_region(region, protocol).passes for region in pair.regions} - {None}
    return all(outcomes) if outcomes else None


def _failure(region: RegionResult, limit: Limit, value: float | None) -> str:
    metric = limit.metric
    if region.status in _NEVER_PASSES:
        return _NEVER_PASSES[region.status]
    if region.holds_lesion_penalty(metric):
        return f"{metric.title} holds the penalty of a missed or false lesion"
    if value is None:
        return f"{metric.title} has no value"
    bound = limit.broken_bound(value)
    if bound is None:
        return ""
    digits = _telling_text(value, limit).rstrip("0").rstrip(".")
    shown = f"{digits} {metric.unit}".rstrip()
    side = "below" if value < bound else "above"
    return f"{metric.title} {shown}, {side} {limit.bound_in_words(bound)}"


def _telling_text(value: float, limit: Limit) -> str:
    decimals = limit.telling_decimals(value, max(limit.metric.decimals, 1))
    return f"{value:z.{decimals}f}"
