"""Makes the criteria that a protocol ranks by from a record, such that withholding a file never pays."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..geometry.grid import Array
from ..metrics.catalogue import METRICS, Metric
from ..protocols.protocol import MEAN_RANK, PERFECT_SCORE, SCORE, TIE_BREAK
from ..results.record import CaseRecord, Results
from .aggregation import Statistics
from .criterion import Criterion
from .samples import OVERALL, Sample, SampleName, Samples
from .scales import recorded_scale


def overall_criterion(key: str, results: Results, samples: Samples) -> Criterion:
    """A metric or the score, over all regions."""
    protocol = results.protocol
    overall = _criterion(key, OVERALL, results, samples)
    if protocol.ranking.region_decimals is None:
        return overall
    regions = tuple(_rounded(key, region, results, samples) for region in protocol.whole_regions)
    # Each region is capped by itself, and the intervals must be those of the same values.
    case_means = np.mean([region.statistics.case_values for region in regions], axis=0)
    statistics = replace(overall.statistics, totals=case_means * overall.statistics.counts)
    return replace(overall, statistics=statistics, regions=regions)


def mean_rank_criterion(results: Results, samples: Samples) -> Criterion:
    """Ranks the teams in each case, region and metric, and averages each case's ranks.

    A case has one such value, and so at most one penalty, however many lesions or regions it misses.
    """
    protocol = results.protocol
    ranks = []
    penalties = []
    for region in protocol.whole_regions or [OVERALL]:
        criteria = [_criterion(key, region, results, samples) for key in protocol.ranking.by]
        ranks += [criterion.case_ranks for criterion in criteria]
        penalties += [criterion.penalties for criterion in criteria]
    mean_ranks = Criterion.of_ranks(MEAN_RANK, np.mean(ranks, axis=0))
    return replace(mean_ranks, penalties=np.any(penalties, axis=0).astype(int))


def tie_break_criterion(results: Results, samples: Samples) -> Criterion | None:
    tie_break = results.protocol.ranking.tie_break
    if tie_break is None:
        return None
    return replace(_rounded(tie_break.metric, tie_break.region or OVERALL, results, samples), key=TIE_BREAK)


def _rounded(key: str, region: str, results: Results, samples: Samples) -> Criterion:
    criterion = _criterion(key, region, results, samples)
    return replace(criterion, decimals=results.protocol.ranking.region_decimals)


def _criterion(key: str, region: str, results: Results, samples: Samples) -> Criterion:
    cases = results.counted_cases()
    if key == SCORE:  # which is that of a whole case
        return _as_sampled(key, OVERALL, results, samples)
    metric = METRICS[key]
    assert metric.higher_is_better is not None and metric.perfect is not None
    criterion = replace(
        _as_sampled(key, region, results, samples),
        higher_is_better=metric.higher_is_better,
        perfect=metric.perfect,
    )
    if not cases:
        return criterion
    is_withheld = withheld_files(results)
    if metric.failure_ranks_last:
        return _with_failures_last(criterion, is_withheld)
    by_region = region != OVERALL or results.protocol.ranking.mean_over == "regions"
    return _with_failures_worst(criterion, metric, cases, is_withheld, by_region=by_region)


def _as_sampled(key: str, region: str, results: Results, samples: Samples) -> Criterion:
    """With the direction and the perfect value of the score."""
    cases = results.counted_cases()
    of_teams = [samples.get(SampleName(team.team, region, key), Sample()) for team in results.teams]
    case_count = len(cases)
    return Criterion(
        key=key,
        higher_is_better=True,
        statistics=Statistics.stack([sample.statistics(case_count) for sample in of_teams]),
        has_failed=np.zeros((len(of_teams), case_count), bool),
        penalties=np.array([sample.penalties(case_count) for sample in of_teams]),
        measured=Statistics.stack(
            [sample.statistics(case_count, with_penalties=False) for sample in of_teams]
        ),
        scale=recorded_scale(key, cases),
        perfect=PERFECT_SCORE,
    )


def withheld_files(results: Results) -> Array:
    """(teams, cases): true where a file is missing or invalid."""
    statuses = {(pair.team, pair.case): pair.status for pair in results.pairs}
    cases = results.counted_cases()
    rows = []
    for team in results.teams:
        rows.append([statuses[team.team, case.case] != "ok" for case in cases])
    return np.array(rows)


def _with_failures_last(criterion: Criterion, is_withheld: Array) -> Criterion:
    """For a metric without a worst value. The case keeps its weight, or a median would pass over it."""
    counts = np.maximum(criterion.statistics.counts, is_withheld)
    return replace(
        criterion,
        statistics=replace(criterion.statistics, counts=counts),
        has_failed=is_withheld,
        penalties=np.maximum(criterion.penalties, is_withheld),
    )


def _with_failures_worst(
    criterion: Criterion, metric: Metric, cases: Sequence[CaseRecord], is_withheld: Array, *, by_region: bool
) -> Criterion:
    """Closes the two ways in which a team could gain by sending no file.

    A very bad prediction can measure worse than the failure value, so it is capped there. And where the
    reference is empty, a right answer has no weight; a withheld file then counts as the worst failure value
    of any case, or a small image's penalty could improve a poor mean.
    """
    sign = criterion.sign
    statistics = criterion.statistics
    failure_values = np.array([metric.failure_value(case.penalty_mm) for case in cases], float)
    is_worse_than_failing = sign * statistics.case_values < sign * failure_values
    totals = np.where(is_worse_than_failing, failure_values * statistics.counts, statistics.totals)

    worst_failure = sign * np.min(sign * failure_values)
    is_empty = np.array([case.reference_is_empty for case in cases])
    if by_region:  # then the same holds for each region that the reference lacks
        is_empty |= np.array([bool(case.lacking_regions) for case in cases])
    totals = np.where(is_withheld & is_empty, worst_failure * statistics.counts, totals)
    return replace(
        criterion,
        statistics=replace(statistics, totals=totals),
        penalties=np.maximum(criterion.penalties, is_worse_than_failing),  # a cap is a penalty too
        measured=criterion.measured.without(is_worse_than_failing),
    )
