"""Compares several readers from their paths, and keeps the outcome in a folder."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..agreement.case_job import Comparing
from ..agreement.outputs import check_folder, write_agreement
from ..agreement.pairing import find_cases_of_readers, name_readers
from ..agreement.record import AgreementRecord
from ..agreement.running import Progress, ReaderAgreement, compare_readers
from ..base.errors import ChallengeEvalError
from ..base.files import PathLike, existing_path, output_folder
from ..batch.workers import check_job_count
from ..cases.details import add_details
from ..protocols.loading import protocol_for_run
from ..protocols.protocol import Protocol
from ..results.readers import ConsensusMethod, check_consensus_method
from ..scoring.rules import ScoringRules

# A path for each reader, or one folder that has a folder or ZIP for each.
Readers = PathLike | Mapping[str, PathLike] | Sequence[PathLike | tuple[str, PathLike]]


def agree(
    readers: Readers,
    *,
    out: PathLike | None = None,
    protocol: PathLike | Protocol = "labels",
    metrics: Sequence[str] = (),
    structures: Sequence[str] = (),
    label_map: Mapping[str, str | int] | None = None,
    regions: Mapping[str, Sequence[str | int]] | None = None,
    binary: bool = False,
    threshold: float | None = None,
    images: PathLike | None = None,
    only: str | Sequence[str] = (),
    cases: PathLike | None = None,
    consensus: ConsensusMethod = "vote",
    jobs: int = 1,
    report: bool = True,
    synthetic: bool = False,
    progress: Progress | None = None,
) -> ReaderAgreement:
    """Compares each two readers on every case. The keywords are the options of `challenge-eval agree`."""
    check_consensus_method(consensus)
    check_job_count(jobs)
    protocol = protocol_for_run(
        protocol, metrics=metrics, structures=structures, label_map=label_map, regions=regions, binary=binary
    )
    rules = ScoringRules(
        protocol=protocol,
        threshold=None if threshold is None else float(threshold),
    )
    folder = None if out is None else output_folder(out)
    images_path = None if images is None else existing_path(images)
    paths = _paths_of(readers, other_inputs=[path for path in (folder, images_path) if path])
    chosen = [only] if isinstance(only, str) else list(map(str, only))
    study = find_cases_of_readers(paths, images_path, rules.protocol.modalities, chosen)
    study = add_details(study, case_table=cases, team_table=None)
    if folder:
        check_folder(folder, study, consensus, with_html=report)

    with tempfile.TemporaryDirectory() as drafts:
        with_pictures = report and folder is not None
        job = Comparing(rules=rules, method=consensus, drafts=Path(drafts), with_pictures=with_pictures)
        agreement = compare_readers(study, list(paths), job, jobs, progress)
        agreement = replace(agreement, record=replace(agreement.record, synthetic=synthetic))
        _require_a_comparison(agreement.record)
        if folder:
            write_agreement(agreement, job.drafts, folder, with_html=report)
    return agreement


def _paths_of(readers: Readers, other_inputs: Sequence[Path]) -> dict[str, Path]:
    if isinstance(readers, str | Path):
        return name_readers([], readers, other_inputs)
    given = readers.items() if isinstance(readers, Mapping) else readers
    named = [reader if isinstance(reader, tuple) else ("", reader) for reader in given]
    return name_readers(named, None, other_inputs)


def _require_a_comparison(record: AgreementRecord) -> None:
    """An earlier run's files then stay, as when a drive is not mounted."""
    if record.compared_cases:
        return
    for finding in record.findings:
        if finding.severity == "error":
            raise ChallengeEvalError(f"No two readers could be compared. {finding.message}")
    for case in record.cases:
        for reader, _, finding in case.all_findings():
            if finding.severity == "error" and reader not in case.readers_with("missing"):
                raise ChallengeEvalError(f"No two readers could be compared. {reader}: {finding.message}")
    raise ChallengeEvalError("No two readers have a case in common. Name each file after its case.")
