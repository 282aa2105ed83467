"""The evaluation step on grand-challenge.org. Participants see all of the file that it writes."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..analysis.evaluation import Evaluation
from ..analysis.samples import OVERALL
from ..base.errors import ChallengeEvalError
from ..base.files import write_text
from ..batch.running import run_study
from ..batch.workers import local_workers
from ..cases.case import Study
from ..cases.layouts.job_list import pair_job_outputs
from ..cases.study import find_study
from ..protocols.protocol import MEAN_THEN_RANK, SCORE
from ..report.private import private_columns
from ..results.record import PairResult, RegionResult, Results
from ..scoring.rules import ScoringRules

_TEAM = "submission"


def evaluate_submission(submitted: Path, truth: Path, out: Path, rules: ScoringRules, jobs: int) -> Results:
    """Scores uploaded masks or an algorithm's outputs, and writes `metrics.json` in `out`.

    It raises, and writes nothing, if any reference is unusable.
    """
    study = _find_study(submitted, truth, rules)
    results = run_study(study, rules, local_workers(jobs))
    # The platform does the ranking, and needs this submission's means for it.
    results = results.ranked_by(MEAN_THEN_RANK)
    _check_no_case_is_left_out(results)
    metrics = _metrics(Evaluation.of(results))
    write_text(out / "metrics.json", json.dumps(metrics, allow_nan=False, indent=1))
    return results


def _find_study(submitted: Path, truth: Path, rules: ScoringRules) -> Study:
    """Pairs by the list of jobs if there is one, and otherwise by the files' names."""
    study = find_study(truth, {_TEAM: submitted}, rules.protocol.modalities)
    outputs = pair_job_outputs(submitted, study.cases)
    if outputs is None:
        return study
    cases = []
    for case in study.cases:
        cases.append(replace(case, predictions={_TEAM: outputs.masks[case.id]}))
    return replace(study, cases=tuple(cases))


def _check_no_case_is_left_out(results: Results) -> None:
    """Every submission must be scored on the same cases."""
    for case in results.cases:
        for finding in case.findings:
            if finding.severity == "error":
                raise ChallengeEvalError(f"The ground truth cannot be scored against. {finding.message}")


def _metrics(evaluation: Evaluation) -> dict[str, Any]:
    """Holds only the metrics that a team may be told."""
    results = evaluation.results
    metrics = [column.key for column in private_columns(results.protocol)]
    has_score = bool(results.protocol.score)
    rows = [_row(pair, metrics, with_score=has_score) for pair in results.pairs]

    aggregates = _means(evaluation, [SCORE, *metrics])
    aggregates |= evaluation.analysis.standings[0].aggregates
    aggregates["cases"] = len(results.cases)
    aggregates["missing"] = results.counts["missing"]
    aggregates["invalid"] = results.counts["invalid"]
    return {"results": rows, "aggregates": aggregates}


def _row(pair: PairResult, metrics: Sequence[str], *, with_score: bool) -> dict[str, Any]:
    row: dict[str, Any] = {"case": pair.case, "status": pair.status}
    if with_score:
        row[SCORE] = pair.score
    row["regions"] = {}
    for region in pair.regions:
        if region.status != "absent":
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
