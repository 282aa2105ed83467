"""Scores every team on one case. This is the unit of work that goes to a process or a cluster."""

import hashlib
import itertools
from dataclasses import dataclass, field, replace
from statistics import fmean

from ..diagnosis import GOOD_DICE
from ..errors import ChallengeEvalError, InputError
from ..files import digest
from ..findings import Code, Finding
from ..io.cases import some_names
from ..io.sources import Source
from ..metrics.values import Status
from ..protocols.protocol import Protocol
from ..regions.measurement import Measurement
from ..results import OBSERVER, Agreement, CaseRecord, InputRecord, Options, PairResult, RegionResult
from .format_rules import breaches
from .picture import worst_slice
from .reading import CaseReader, Input
from .reference import Reference
from .store import Finished, Store, packed, program_hash, unpacked


@dataclass(frozen=True)
class Settings:
    protocol: Protocol
    options: Options = field(default_factory=Options)
    backend: str = "cpu"
    store: Store | None = None
    pictures: bool = False
    pairs: int = 1  # in the whole run


@dataclass(frozen=True)
class CaseJob:
    case: str
    references: tuple[Input, ...]  # more than one is a fault
    images: dict[str, Source]
    predictions: dict[str, Input | Finding]  # by team; a finding says why there is no file
    settings: Settings

    @property
    def sources(self) -> list[Source]:
        files = (*self.references, *self.predictions.values())
        return [*self.images.values(), *(file.source for file in files if isinstance(file, Input))]


@dataclass(frozen=True)
class CaseOutcome:
    record: CaseRecord
    pairs: tuple[PairResult, ...]
    backends: frozenset[str] = frozenset()
    titles: frozenset[str] = frozenset()  # every structure that the reference names
    reused: int = 0


def run_case(job: CaseJob) -> CaseOutcome:
    """A fault in the reference or in this program excludes the case, and is never charged to a team."""
    scorer = _CaseScorer(job)
    try:
        return scorer.run()
    except InputError as error:
        cause = error.finding
    except (ChallengeEvalError, OSError):
        raise  # the results cannot be stored, so no case would fare better
    except Exception as error:
        cause = Code.INTERNAL_ERROR.finding(
            f"{scorer.file_in_hand}: scoring failed with {type(error).__name__}: {error}. The case is left "
            "out for every team. If memory ran out, lower --jobs; otherwise please report this."
        )
    record = CaseRecord(job.case, scorer.reference_record, scorer.images, findings=(*scorer.findings, cause))
    return CaseOutcome(
        record, tuple(excluded_pair(t, job.case, job.settings.protocol) for t in job.predictions)
    )


def excluded_pair(team: str, case: str, protocol: Protocol) -> PairResult:
    names, keys = protocol.fixed_regions or ("all",), protocol.recorded_metrics
    return PairResult(
        team, case, "excluded", tuple(RegionResult(n, "excluded", dict.fromkeys(keys)) for n in names)
    )


def measured_pair(team: str, case: str, measured: Measurement, prediction: InputRecord | None) -> PairResult:
    voxels = hashlib.sha256()
    for name, runs in measured.predicted_runs.items():
        voxels.update(ascii(name).encode() + runs.starts.tobytes() + runs.stops.tobytes())
    regions = tuple(region.result for region in measured.regions.values())
    fingerprint = voxels.hexdigest() if measured.predicted_runs else ""
    return PairResult(
        team, case, "ok", regions, None, prediction, tuple(measured.findings), measured.dice, fingerprint
    )


class _CaseScorer:
    def __init__(self, job: CaseJob) -> None:
        self._job = job
        self._settings = job.settings
        self._reused = 0
        self.findings: list[Finding] = []
        self.file_in_hand = job.references[0].source.name
        self.reference_record: InputRecord | None = None
        self.images: dict[str, InputRecord] = {}
        self._reader = CaseReader(job.images, self.findings)
        # Reading an image only to draw it must not add findings, or the record would depend on the report.
        self._backdrop = CaseReader(job.images, [])

    def run(self) -> CaseOutcome:
        job, settings = self._job, self._settings
        self.images = self._reader.image_records()
        if len(job.references) > 1:
            files = some_names([file.source for file in job.references])
            raise InputError(
                Code.TWO_CANDIDATES, f"{files}: all are references for {job.case}. Keep only one."
            )
        self.reference_record = job.references[0].record()
        stored = self._reader.segmentation(job.references[0])
        threshold = settings.options.threshold
        reference = Reference(stored, settings.protocol, threshold, self._reader.image_grid, self.findings)
        del stored
        inputs = [(r.name, r.sha256, r.labels) for r in (self.reference_record, *self.images.values())]
        key = digest(program_hash(), settings.protocol, settings.options, settings.backend, inputs)
        done = [self._finish(team, file, reference, key) for team, file in job.predictions.items()]
        record = CaseRecord(
            job.case,
            self.reference_record,
            self.images,
            reference.penalty_mm,
            not reference.splitter.reference.segments,
            findings=tuple(self.findings),
            agreements=_agreements(done),
        )
        backends = frozenset(name for one in done for name in one.backends)
        pairs = tuple(one.pair for one in done)
        return CaseOutcome(record, pairs, backends, frozenset(reference.titles), self._reused)

    def _finish(self, team: str, file: Input | Finding, reference: Reference, case_key: str) -> Finished:
        if isinstance(file, Finding):
            status: Status = "missing" if file.code == Code.PREDICTION_MISSING.key else "invalid"
            return self._failed(team, reference, status, None, [file])
        self.file_in_hand = f"{file.source.name} of {team}"
        store, record = self._settings.store, None
        findings: list[Finding] = []
        try:
            record = file.record()
            key = digest(case_key, record.name, record.sha256, file.dataset, type(file.source.container))
            known = store.load(team, self._job.case) if store else None
            if known and known.key == key and (known.is_drawn or not self._settings.pictures):
                self._reused += 1
                return replace(known, pair=replace(known.pair, prediction=record))
            finished = replace(self._score(team, file, record, reference, findings), key=key)
        except InputError as error:
            return self._failed(team, reference, "invalid", record, [*findings, error.finding])
        if store:
            store.save(finished)
        return finished

    def _score(
        self, team: str, file: Input, record: InputRecord, reference: Reference, findings: list[Finding]
    ) -> Finished:
        settings = self._settings
        stored = self._backdrop.segmentation(file, reference.stored_grid)
        is_strict = settings.options.strict and team != OBSERVER
        rules = settings.protocol.submission
        if is_strict and (broken := breaches(file.source, stored, reference.stored_grid, rules)):
            return self._failed(team, reference, "invalid", record, broken)
        measured = reference.measure(stored, findings, settings.backend, settings.pairs)
        pair = measured_pair(team, self._job.case, measured, record)
        is_poor = pair.dice is not None and pair.dice < GOOD_DICE and team != OBSERVER
        runs = {name: packed(runs) for name, runs in measured.predicted_runs.items()} if is_poor else {}
        picture = None
        if settings.pictures:
            picture = worst_slice(measured, self._backdrop.first_image, settings.protocol.display.plane)
        return Finished("", pair, measured.backends, runs, picture, settings.pictures)

    def _failed(
        self,
        team: str,
        reference: Reference,
        status: Status,
        record: InputRecord | None,
        findings: list[Finding],
    ) -> Finished:
        regions = reference.failed_regions(status)
        return Finished("", PairResult(team, self._job.case, status, regions, None, record, tuple(findings)))


def _agreements(done: list[Finished]) -> tuple[Agreement, ...]:
    """Keeps the teams that are closer to each other than either is to the reference."""
    poor = [(one.pair, {name: unpacked(text) for name, text in one.runs.items()}) for one in done if one.runs]
    found = []
    for (first, ours), (second, theirs) in itertools.combinations(poor, 2):
        shared = sorted(ours.keys() & theirs.keys())
        unshared = [0.0] * len(ours.keys() ^ theirs.keys())
        dice = fmean([ours[name].dice(theirs[name]) for name in shared] + unshared)
        if dice > max(first.dice or 0, second.dice or 0):
            found.append(Agreement((first.team, second.team), dice))
    return tuple(found)
