"""Counts the cases in which each team keeps within the protocol's limits."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..results.acceptance import check_region, pair_passes
from ..results.record import PairResult, Results
from .presence import regions_with_means
from .samples import OVERALL


@dataclass(kw_only=True)
class PassCount:
    passed: int = 0
    judged: int = 0  # the cases in which a limit applies
    failed_by_metric: Counter[str] = field(default_factory=Counter)  # cases; a missed region fails each

    @property
    def failed(self) -> int:
        return self.judged - self.passed


def count_passes(results: Results, teams: Sequence[str]) -> dict[tuple[str, str], PassCount]:
    """By team and region, wherever a limit applies. `OVERALL` counts the cases in which everything passes."""
    if not results.protocol.limits:
        return {}
    pairs_by_team = results.pairs_by_team()
    regions_by_team = regions_with_means(results)
    counts = {}
    for team in teams:
        for region, count in _count(pairs_by_team[team], results).items():
            if region == OVERALL or region in regions_by_team[team]:
                counts[team, region] = count
    return counts


def _count(pairs: Sequence[PairResult], results: Results) -> dict[str, PassCount]:
    counts: dict[str, PassCount] = defaultdict(PassCount)
    for pair in pairs:
        passes = pair_passes(pair, results.protocol)
        if passes is None:
            continue
        of_cases = counts[OVERALL]
        failed_metrics = set()
        for region in pair.regions:
            acceptance = check_region(region, results.protocol)
            if acceptance.passes is not None:
                failed = [key for key, check in acceptance.checks.items() if not check.passes]
                _add(counts[region.region], acceptance.passes, failed)
                failed_metrics.update(failed)
        _add(of_cases, passes, sorted(failed_metrics))
    return counts


def _add(count: PassCount, passes: bool, failed_metrics: Sequence[str]) -> None:
    count.passed += passes
    count.judged += 1
    count.failed_by_metric.update(failed_metrics)
