"""The `metrics.json` of grand-challenge.org. Participants see all of it."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..analysis.evaluation import Evaluation
from ..analysis.samples import OVERALL, regions_with_values
from ..base.errors import ChallengeEvalError
from ..protocols.protocol import SCORE, Protocol
from ..report.numbers import column
from ..report.private import FormatProblem, format_problems
from ..report.private_means import ToldMean, overall_means, private_columns, region_means
from ..results.record import PairResult, RegionResult

_TIE_BREAKING_DECIMALS = 1  # of a ranked mean, beyond those that a report shows
# The keys by which a file of this program is told from another evaluator's.
_OWN_SECTIONS = {"aggregates", "problems", "results"}
_OWN_COUNTS = {"cases", "missing", "invalid"}


def metrics_of(evaluation: Evaluation, *, may_name_cases: bool) -> dict[str, Any]:
    """The content of the file for the evaluation's one team, as far as the protocol's feedback allows."""
    results = evaluation.results
    [team] = results.teams
    metrics = _every_case(evaluation) if results.protocol.feedback == "cases" else _summary(evaluation)
    metrics["aggregates"]["cases"] = len(results.cases)
    metrics["aggregates"]["missing"] = results.counts["missing"]
    metrics["aggregates"]["invalid"] = results.counts["invalid"]
    problems = format_problems(results, team, results.pairs, may_name_cases=may_name_cases)
    metrics["problems"] = [_problem_row(problem) for problem in problems]
    return metrics


def check_is_replaceable(path: Path) -> None:
    """Raises ChallengeEvalError if there is a file that this program did not write."""
    if path.exists() and not _is_our_own(path):
        raise ChallengeEvalError(f"{path}: this program did not write it. Move it, or give another --output.")


def _is_our_own(path: Path) -> bool:
    try:
        metrics = json.loads(path.read_bytes())
        return set(metrics) <= _OWN_SECTIONS and set(metrics["aggregates"]) >= _OWN_COUNTS
    except (ValueError, TypeError, KeyError):
        return False


def _problem_row(problem: FormatProblem) -> dict[str, str]:
    finding = problem.finding
    return {
        "case": problem.case,
        "severity": finding.severity,
        "code": finding.code,
        "message": finding.message,
    }


def _summary(evaluation: Evaluation) -> dict[str, Any]:
    pairs = evaluation.results.pairs
    [standing] = evaluation.analysis.standings
    aggregates = _values(overall_means(evaluation, standing.team, pairs))
    for key, value in _ranked_means(evaluation).items():
        decimals = column(key).decimals + _TIE_BREAKING_DECIMALS
        aggregates[key] = None if value is None else round(value, decimals)
    for region, means in region_means(evaluation, standing.team, pairs).items():
        aggregates.setdefault("regions", {})[_as_key(region)] = _values(means)
    return {"aggregates": aggregates}


def _ranked_means(evaluation: Evaluation) -> dict[str, float | None]:
    """None for a metric without a worst value if a file failed: any number could reward withholding it."""
    [standing] = evaluation.analysis.standings
    return {key: standing.aggregates[key] for key in evaluation.results.protocol.ranking.by}


def _values(means: Mapping[str, ToldMean]) -> dict[str, Any]:
    return {key: mean.value for key, mean in means.items()}


def _every_case(evaluation: Evaluation) -> dict[str, Any]:
    results = evaluation.results
    metrics = [shown.key for shown in private_columns(results.protocol)]
    rows = [_row(pair, metrics, results.protocol) for pair in results.pairs]
    aggregates = _means(evaluation, [SCORE, *metrics])
    aggregates |= _ranked_means(evaluation)
    return {"results": rows, "aggregates": aggregates}


def _row(pair: PairResult, metrics: Sequence[str], protocol: Protocol) -> dict[str, Any]:
    row: dict[str, Any] = {"case": pair.case, "status": pair.status}
    if protocol.score:
        row[SCORE] = pair.score
    row["regions"] = {}
    for region in regions_with_values(pair, protocol):
        row["regions"][_as_key(region.region)] = _region_values(region, metrics)
    return row


def _region_values(region: RegionResult, metrics: Sequence[str]) -> dict[str, Any]:
    values: dict[str, Any] = {"status": region.status}
    for metric in metrics:
        values[metric] = region.values[metric]
    for metric, score in region.scores.items():
        values[f"{metric}_score"] = score
    return values


def _means(evaluation: Evaluation, metrics: Sequence[str]) -> dict[str, Any]:
    """The overall means by metric, and each region's under "regions"."""
    means: dict[str, Any] = {}
    for name, mean in evaluation.means.items():
        if name.metric not in metrics or mean.value is None:
            continue
        if mean.failures:  # a mean that leaves out failures would reward withholding a file
            continue
        if name.region == OVERALL:
            means[name.metric] = mean.value
        else:
            by_region = means.setdefault("regions", {})
            of_region = by_region.setdefault(_as_key(name.region), {})
            of_region[name.metric] = mean.value
    return means


def _as_key(region: str) -> str:
    """The platform reads a dot in a key as a step into the next object."""
    return region.replace(".", "·")
