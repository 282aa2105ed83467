"""Scores every mask of one case, and decides who pays for a fault."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ..base.crashes import crash_of_reference, describe_crash
from ..base.errors import ChallengeEvalError, InputError
from ..cases.case_images import CaseImages
from ..cases.inputs import Input, ReadInput
from ..results.decisions import excluded_pair
from ..results.record import CaseRecord
from ..scoring.reference import prepare_reference
from ..scoring.rules import ScoringRules
from .agreements import find_agreements
from .in_hand import marking_in_hand
from .jobs import CaseJob, CaseOutcome
from .pair_job import PreparedCase, run_pair
from .reader_job import OnTurn, compare_readers, read_consensus, read_observer
from .resume import PairOutcome
from .unchanged import remember_case, unchanged_case

_KEPT_MEMORY_BYTES = 30 * 2**20


def run_case(job: CaseJob, on_pair: OnTurn | None = None) -> CaseOutcome:
    """Scores a case that has a reference or readers. `on_pair` is told each team or reader whose turn it is.

    Only the reference can exclude the case: whatever a prediction does costs its own pair alone.
    """
    _keep_freed_memory()
    with marking_in_hand(job):
        return _run_case(job, on_pair or (lambda _name: None))


def _keep_freed_memory() -> None:
    """Spares a tenth of the time on Linux, where each pair would otherwise get new pages from the system.

    Once glibc has freed a block of up to 32 MiB, it keeps twice that much for reuse. See mallopt(3).
    """
    np.empty(_KEPT_MEMORY_BYTES, np.uint8)


def _run_case(job: CaseJob, on_pair: OnTurn) -> CaseOutcome:
    reference_input = job.case.reference
    images = CaseImages(job.case.images)
    record = CaseRecord(case=job.case.id, details=job.case.details)
    try:
        with _reporting_crashes(reference_input.name if reference_input else job.case.id):
            record = replace(record, images=images.records())
            if unchanged := unchanged_case(job, record.images, on_pair):
                return unchanged
            case, record, others = _prepare(job, record, images, on_pair)
    except InputError as error:
        with contextlib.suppress(InputError):
            record = replace(record, reference=reference_input.record() if reference_input else None)
        return _excluded(job, replace(record, findings=(*images.findings, *error.findings)))
    teams = _run_masks(case, job.case.predictions, job.rules, on_pair)
    # Format rules are for submissions.
    readers = _run_masks(replace(case, readers=None), others, replace(job.rules, strict=False), on_pair)
    outcome = _gather(case, record, teams, readers)
    remember_case(case, outcome)
    return outcome


def _prepare(
    job: CaseJob, record: CaseRecord, images: CaseImages, on_pair: OnTurn
) -> tuple[PreparedCase, CaseRecord, dict[str, Input]]:
    """Does all that needs no team. It also returns the further references."""
    of_readers = None
    others: dict[str, Input] = {}
    if job.case.reference:
        mask = ReadInput.of(job.case.reference, images.grid)
    else:
        mask, of_readers = read_consensus(job, images, on_pair)
    reference = prepare_reference(mask.stored, job.rules, images.grid)
    # Taken now, or an image that is read only for a thumbnail would make the record depend on the report.
    findings = (*images.findings, *reference.findings)
    if of_readers is None:
        others, of_readers = read_observer(job, mask, reference.stored_grid, images, on_pair)
    records = [mask.record(), *record.images.values(), *of_readers.records.values()]
    readers = of_readers.readers
    record = replace(
        record,
        reference=mask.record(),
        findings=(*findings, *of_readers.findings),
        readers={reader: file.sha256 for reader, file in of_readers.records.items()},
        ratings=of_readers.ratings,
        between_readers=tuple(compare_readers(job, readers, records)) if readers else (),
    )
    return (
        PreparedCase(
            job=job,
            reference=reference,
            images=images,
            records=records,
            reader_records=of_readers.records,
            readers=readers,
            numbering=of_readers.numbering,
        ),
        record,
        others,
    )


def _gather(
    case: PreparedCase, record: CaseRecord, teams: list[PairOutcome], readers: list[PairOutcome]
) -> CaseOutcome:
    backends: set[str] = set()
    reused = 0
    for outcome in (*teams, *readers):
        backends.update(outcome.backends)
        if outcome.is_reused:
            reused += 1
    record = replace(
        record,
        penalty_mm=case.reference.penalty_mm,
        reference_is_empty=not case.reference.segmentation.segments,
        lacking_regions=case.reference.splitter.lacking_names,
        reference_voxels_sha256=case.reference.voxels_sha256,
        agreements=find_agreements(teams),
        against_readers=tuple(compared for outcome in teams for compared in outcome.against_readers),
    )
    return CaseOutcome(
        record=record,
        pairs=tuple(outcome.pair for outcome in teams),
        reader_pairs=tuple(outcome.pair for outcome in readers),
        backends=frozenset(backends),
        titles=case.reference.titles_and_labels,
        numbering=case.numbering,
        reused=reused,
    )


def _run_masks(
    case: PreparedCase,
    masks: Mapping[str, Input],
    rules: ScoringRules,
    on_pair: OnTurn,
) -> list[PairOutcome]:
    outcomes = []
    for name, mask in masks.items():
        on_pair(name)
        outcomes.append(run_pair(case, name, mask, rules))
    return outcomes


def _excluded(job: CaseJob, record: CaseRecord) -> CaseOutcome:
    case = job.case
    protocol = job.rules.protocol
    return CaseOutcome(
        record=record,
        pairs=tuple(excluded_pair(team, case.id, protocol) for team in case.predictions),
        reader_pairs=tuple(excluded_pair(reader, case.id, protocol) for reader in case.other_references),
    )


@contextlib.contextmanager
def _reporting_crashes(file_name: str) -> Iterator[None]:
    """Turns an unexpected exception into an InputError that names the file in hand."""
    try:
        yield
    except ChallengeEvalError:
        raise
    except Exception as error:
        raise InputError.of(crash_of_reference(file_name, describe_crash(error))) from error
