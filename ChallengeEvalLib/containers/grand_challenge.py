"""The evaluation step on grand-challenge.org. Participants see all of the file that it writes."""

import contextlib
import json
import posixpath
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..analysis.evaluation import Evaluation
from ..analysis.samples import OVERALL
from ..base.errors import ChallengeEvalError, InputError
from ..base.files import write_text
from ..base.findings import Code
from ..batch.running import run_study
from ..batch.workers import local_workers
from ..cases.case import Study
from ..cases.file_names import stem_of
from ..cases.inputs import FileInput, Input, NoInput
from ..cases.references import CaseFiles, CaseIndex
from ..cases.study import find_study
from ..formats.nnunet import Dataset
from ..formats.reading import extension_of
from ..formats.sources import Folder, Source
from ..protocols.protocol import MEAN_THEN_RANK, SCORE
from ..report.private import private_columns
from ..results.record import Results
from ..scoring.rules import ScoringRules

_TEAM = "submission"


def evaluate_submission(submitted: Path, truth: Path, out: Path, rules: ScoringRules, jobs: int) -> Results:
    study = find_study(truth, {_TEAM: submitted}, rules.protocol.modalities)
    if (listed := _algorithm_jobs(submitted)) is not None:
        study = _paired_by_job(study, listed, Folder(submitted, confined=True))
    # The platform does the ranking, and needs this submission's means for it.
    results = run_study(study, rules, local_workers(jobs)).ranked_by(MEAN_THEN_RANK)
    # Every submission must be scored on the same cases, so none may be left out here.
    if faults := [f.message for case in results.cases for f in case.findings if f.severity == "error"]:
        raise ChallengeEvalError(f"The ground truth cannot be scored against. {faults[0]}")
    write_text(out / "metrics.json", json.dumps(_metrics(Evaluation.of(results)), allow_nan=False, indent=1))
    return results


def _algorithm_jobs(submitted: Path) -> list[Any] | None:
    source = Source(Folder(submitted, confined=True), "predictions.json")
    if not source.location.is_file():
        return None
    try:
        with source.open() as stream:
            jobs = json.load(stream)
    except ValueError as error:
        raise ChallengeEvalError(f"predictions.json: it is not JSON ({error}).") from None
    return jobs if isinstance(jobs, list) else None


def _paired_by_job(study: Study, jobs: list[Any], folder: Folder) -> Study:
    """Jobs that failed are not listed, so the reference's cases decide what is missing."""
    index = CaseIndex(CaseFiles(case.id, []) for case in study.cases)
    outputs: dict[str, list[Source]] = defaultdict(list)
    try:
        for job in jobs:
            names = [value["image"]["name"] for value in job["inputs"] if value.get("image")]
            cases = {found[0].case for name in names if (found := index.find(stem_of(name), []))}
            if len(cases) != 1:
                raise ChallengeEvalError("A job's input images name no case of the ground truth, or several.")
            outputs[cases.pop()] += _segmentations(job, folder)
    except (KeyError, TypeError, AttributeError) as error:
        raise ChallengeEvalError(
            f"predictions.json: it is not the platform's list of jobs ({error!r})."
        ) from None

    paired = []
    for case in study.cases:
        dataset = case.reference.dataset if case.reference else Dataset()
        paired.append(replace(case, predictions={_TEAM: _only_output(case.id, outputs[case.id], dataset)}))
    return replace(study, cases=tuple(paired))


def _only_output(case: str, outputs: list[Source], dataset: Dataset) -> Input:
    if not outputs:
        return NoInput(Code.PREDICTION_MISSING.finding(f"No output for {case}."))
    if len(outputs) > 1:
        return NoInput(Code.TWO_CANDIDATES.finding(f"Several outputs fit case {case}."))
    return FileInput(outputs[0], dataset=dataset)


def _segmentations(job: Any, folder: Folder) -> list[Source]:
    """An image socket's path is a folder with one file in it. Heat maps may lie beside the segmentation."""
    sockets = [value.get("socket") or value["interface"] for value in job["outputs"]]
    found = []
    for socket in [s for s in sockets if s.get("kind") == "Segmentation"] or sockets:
        path = posixpath.normpath(f"{job['pk']}/output/{socket['relative_path']}")
        with contextlib.suppress(InputError):  # a path that leads outside is no output
            found += [Source(folder, path)] if folder.path(path).is_file() else folder.files_in(path)
    return [source for source in found if extension_of(source.name)]


def _metrics(evaluation: Evaluation) -> dict[str, Any]:
    """The platform reads a dot in a key as a step into the next object."""
    results, protocol = evaluation.results, evaluation.results.protocol
    keys = [column.key for column in private_columns(protocol)]
    rows = []
    for pair in results.pairs:
        regions = {
            _undotted(region.region): {
                "status": region.status,
                **{key: region.values[key] for key in keys},
                **{f"{key}_score": score for key, score in region.scores.items()},
            }
            for region in pair.regions
            if region.status != "absent"
        }
        score = {SCORE: pair.score} if protocol.score else {}
        rows.append({"case": pair.case, "status": pair.status, **score, "regions": regions})

    # A mean that leaves out failures would reward withholding a file, so it is not given.
    aggregates: dict[str, Any] = {}
    for (_, region, key), mean in evaluation.means.items():
        if key in (SCORE, *keys) and mean.value is not None and not mean.failures:
            target = (
                aggregates
                if region == OVERALL
                else aggregates.setdefault("regions", {}).setdefault(_undotted(region), {})
            )
            target[key] = mean.value
    aggregates |= evaluation.analysis.standings[0].aggregates
    counts = {status: results.counts[status] for status in ("missing", "invalid")}
    return {"results": rows, "aggregates": {**aggregates, "cases": len(results.cases), **counts}}


def _undotted(name: str) -> str:
    return name.replace(".", "·")
