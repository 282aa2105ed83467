"""Each team's mean of each metric in each region, with its confidence interval."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from ..geometry.grid import Array
from ..protocols.protocol import SCORE
from ..results import PairResult, RegionResult, Results
from .bootstrap import Interval, bootstrap_draws, interval
from .scoreboard import Scoreboard

OVERALL = ""  # in place of a region: all of them, averaged as the protocol says


@dataclass(frozen=True)
class Mean:
    value: float | None
    interval: Interval | None
    sd: float | None
    median: float | None
    count: int
    failures: int  # observations without a value, which the mean leaves out


def means_of(results: Results, board: Scoreboard) -> dict[tuple[str, str, str], Mean]:
    """By team, region and metric. The second observer counts as a team here."""
    columns = {case: index for index, case in enumerate(board.cases)}
    observer = [pair for pair in results.observer if pair.status == "ok"]
    samples: dict[tuple[str, str, str], list[tuple[int, float | None]]] = defaultdict(list)
    for pair in (pair for pair in (*results.pairs, *observer) if pair.case in columns):
        for region, key, value in _observations(pair, results):
            samples[pair.team, region, key].append((columns[pair.case], value))
    draws = bootstrap_draws(board.subjects) if board.subjects.any() else None
    subjects = board.subjects
    return {name: _mean(found, draws, subjects) for name, found in samples.items()}


def _observations(pair: PairResult, results: Results) -> list[tuple[str, str, float | None]]:
    protocol = results.protocol
    regions = [region for region in pair.regions if region.status != "absent"]
    found = [(r.region, key, r.values[key]) for r in regions for key in protocol.recorded_metrics]
    if protocol.score and regions:
        found += [(region.region, SCORE, fmean(region.scores.values())) for region in regions]
        found.append((OVERALL, SCORE, pair.score))
    for key in protocol.recorded_metrics:
        values = [region.values[key] for region in whole_structures(pair, results)]
        numbers = [value for value in values if value is not None]
        if protocol.ranking.mean_over == "cases" and numbers:
            values = [fmean(numbers), *[None] * (len(values) - len(numbers))]
        found += [(OVERALL, key, value) for value in values]
    return found


def whole_structures(pair: PairResult, results: Results) -> list[RegionResult]:
    """The regions that either side has, without those that are parts of another."""
    parts = results.protocol.part_regions
    return [r for r in pair.regions if r.status not in ("absent", "excluded") and r.region not in parts]


def _mean(found: list[tuple[int, float | None]], draws: Array | None, subjects: Array) -> Mean:
    cases = np.array([case for case, value in found if value is not None], int)
    values = np.array([value for _, value in found if value is not None])
    failures = len(found) - len(values)
    if not values.size:
        return Mean(None, None, None, None, 0, failures)
    bounds = None
    if draws is not None and np.ptp(subjects[cases]):
        totals, counts = (
            draws @ np.bincount(cases, w, len(subjects)) for w in (values, np.ones(len(values)))
        )
        bounds = interval(totals[counts > 0] / counts[counts > 0])
    sd = float(values.std(ddof=1)) if values.size > 1 else None
    return Mean(fmean(values), bounds, sd, float(np.median(values)), len(values), failures)
