"""Scores a study from its paths, and keeps the results in a folder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..analysis.evaluation import Evaluation
from ..base.errors import ChallengeEvalError
from ..base.files import PathLike, output_folder
from ..base.findings import Code, Finding
from ..base.locking import at_rest, locked
from ..batch.cluster import cluster_workers
from ..batch.pictures import Pictures
from ..batch.resume import ResumeCache
from ..batch.running import Progress, run_study
from ..batch.workers import local_workers
from ..cases.details import add_details
from ..cases.study_paths import Predictions, StudyPaths
from ..metrics.backend import check_backend
from ..protocols.loading import protocol_for_run
from ..protocols.protocol import Protocol
from ..report.outputs import check_outputs, write_outputs
from ..results.decisions import apply_decisions
from ..results.readers import ConsensusMethod, check_consensus_method
from ..results.record import Results
from ..results.storage import results_if_any
from ..scoring.rules import ScoringRules
from .consensus_files import check_consensus_files, write_consensus_files


def evaluate(
    reference: Predictions | None = None,
    predictions: Predictions = (),
    *,
    out: PathLike | None = None,
    protocol: PathLike | Protocol = "labels",
    metrics: Sequence[str] = (),
    structures: Sequence[str] = (),
    label_map: Mapping[str, str | int] | None = None,
    regions: Mapping[str, Sequence[str | int]] | None = None,
    binary: bool = False,
    threshold: float | None = None,
    strict: bool = False,
    submissions: PathLike | None = None,
    second_observer: PathLike | None = None,
    consensus: ConsensusMethod | None = None,
    images: PathLike | None = None,
    files: PathLike | None = None,
    only: str | Sequence[str] = (),
    cases: PathLike | None = None,
    teams: PathLike | None = None,
    feedback: str | None = None,
    jobs: int = 1,
    backend: str = "auto",
    scheduler: str | None = None,
    report: bool = True,
    synthetic: bool = False,
    progress: Progress | None = None,
) -> Evaluation:
    """Scores one path, or a path for each team. The keywords are the options of `challenge-eval evaluate`.

    `reference` is one path, or a path for each reader, whose `consensus` is then scored against.
    With `out`, it writes the results there and resumes from what that folder holds.
    """
    named_files = _existing_files(protocol, files, cases, teams)
    protocol = protocol_for_run(
        protocol,
        metrics=metrics,
        structures=structures,
        label_map=label_map,
        regions=regions,
        binary=binary,
        feedback=feedback,
    )
    rules = ScoringRules(
        protocol=protocol,
        threshold=None if threshold is None else float(threshold),
        strict=strict,
        backend=backend,
    )
    folder = None if out is None else output_folder(out)
    if not (scheduler and backend == "cupy"):  # there, it is the workers that need a GPU
        check_backend(backend)
    workers = cluster_workers(scheduler) if scheduler else local_workers(jobs)

    paths = StudyPaths(
        reference=reference,
        predictions=predictions,
        submissions=submissions,
        second_observer=second_observer,
        images=images,
        files=files,
        only=only,
        out=folder,
    )
    study = paths.find_unambiguous(rules.protocol)
    study = add_details(study, case_table=cases, team_table=teams)
    _check_consensus(consensus, study.readers)

    earlier = None
    if folder:
        with at_rest(folder):
            earlier = _results_to_continue(folder, [*(case.id for case in study.cases), *study.left_out])
            team_names = [team.team for team in study.teams]
            has_readers = any(case.readers or case.other_references for case in study.cases)
            check_outputs(
                folder,
                rules.protocol,
                team_names,
                with_html=report,
                has_readers=has_readers,
                inputs=named_files,
            )
            if study.readers:
                check_consensus_files(folder, [case.id for case in study.cases])
    cache = ResumeCache(folder) if folder else None
    results = run_study(
        study,
        rules,
        workers,
        cache=cache,
        with_thumbnails=cache is not None and report,
        consensus=consensus or "vote",
        decisions=earlier.decisions if earlier else (),
        progress=progress,
    )
    results = replace(results, synthetic=synthetic, left_out=study.left_out)
    if folder is None:
        return Evaluation.of(results)
    return _save_run(results, folder, report)


def _check_consensus(consensus: str | None, readers: Sequence[str]) -> None:
    if consensus is None:
        return
    check_consensus_method(consensus)
    if not readers:
        raise ChallengeEvalError("--consensus needs several readers. Give --reference NAME=PATH for each.")


def _existing_files(*arguments: object) -> list[Path]:
    """Those of the arguments that name a file."""
    paths = [Path(argument).expanduser() for argument in arguments if isinstance(argument, str | Path)]
    return [path for path in paths if path.is_file()]


def _results_to_continue(folder: Path, cases: Sequence[str]) -> Results | None:
    """The folder's record, if it has one. Raises if that holds decisions on another study."""
    earlier = results_if_any(folder)
    if earlier and earlier.decisions and {case.case for case in earlier.cases}.isdisjoint(cases):
        raise ChallengeEvalError(
            f"{folder}: it holds another study's results and decisions. Choose another --out."
        )
    return earlier


def _save_run(results: Results, folder: Path, report: bool) -> Evaluation:
    """Reads the folder's record again, for the decisions that were made during the run."""
    with locked(folder):
        earlier = _results_to_continue(folder, [*(case.case for case in results.cases), *results.left_out])
        if earlier and earlier.has_values and not results.has_values:  # as when a drive is not mounted
            raise ChallengeEvalError(
                f"Nothing could be measured, so the results in {folder} stay as they were. Check the paths."
            )
        if earlier:
            findings = (*results.findings, *_change_of_scheme(earlier.protocol, results.protocol))
            results = apply_decisions(replace(results, decisions=earlier.decisions, findings=findings))
        check_outputs_of(results, folder, with_html=report)
        evaluation = Evaluation.of(results)
        write_consensus_files(results, folder)
        write_outputs(evaluation, folder, Pictures(results, ResumeCache(folder)) if report else None)
    return evaluation


def check_outputs_of(results: Results, folder: Path, *, with_html: bool) -> None:
    teams = [team.team for team in results.teams]
    check_outputs(folder, results.protocol, teams, with_html=with_html, has_readers=results.has_readers)


def _change_of_scheme(earlier: Protocol, protocol: Protocol) -> list[Finding]:
    """A folder that `rank` gave another scheme goes back to the protocol's, which can change the winner."""
    if earlier.ranking.scheme == protocol.ranking.scheme:
        return []
    message = (
        f"This folder was ranked by {earlier.ranking.scheme}, and is now ranked by the protocol's "
        f"{protocol.ranking.scheme}. To keep a scheme, state it as ranking.scheme in the protocol."
    )
    return [Code.SCHEME_CHANGED.finding(message)]
