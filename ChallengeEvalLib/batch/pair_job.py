"""Takes one mask of a case from its file to its outcome, by way of the resume cache."""

from dataclasses import dataclass, replace

from ..base.errors import InputError
from ..base.files import fingerprint
from ..cases.case_images import CaseImages
from ..cases.inputs import Input
from ..geometry.grid import Grid
from ..results.record import InputRecord
from ..scoring.diagnosis import GOOD_DICE
from ..scoring.measurement import Measurement
from ..scoring.pair import ScoredPair, score_pair
from ..scoring.pair_results import failed_pair, measured_pair
from ..scoring.reference import Reference
from ..scoring.rules import ScoringRules
from ..scoring.thumbnail import worst_slice
from .jobs import CaseJob
from .resume import CachedPair, PairOutcome, resume_key


@dataclass(frozen=True, eq=False, kw_only=True)
class PreparedCase:
    """What all pairs of a case share."""

    job: CaseJob
    reference: Reference
    images: CaseImages
    records: list[InputRecord]  # of the reference and the images

    def grid_for_contours(self) -> Grid:
        return self.images.grid() or self.reference.stored_grid


def run_pair(case: PreparedCase, name: str, mask: Input, rules: ScoringRules) -> PairOutcome:
    """Scores the mask of the team or reader `name`, unless the cache has its outcome.

    A missing or bad file gives a failed pair, which is never cached, and raises nothing.
    """
    job = case.job
    record = None
    try:
        record = mask.record()
        key = _key(case, mask, record, rules)
        reused = _cached_outcome(job, name, key)
        if reused:
            return _with_record(reused, record)  # its folder may have moved
        scored = score_pair(case.reference, mask.read(case.grid_for_contours), rules)
    except InputError as error:
        scored = ScoredPair(findings=error.findings)
    if scored.measurement is None:
        pair = failed_pair(name, job.case.id, case.reference, rules.protocol, scored.findings)
        return _with_record(PairOutcome(pair=pair), record)
    outcome = PairOutcome(
        pair=measured_pair(name, job.case.id, scored.measurement, scored.findings),
        backends=scored.measurement.backends,
    )
    if name in job.case.predictions:  # readers are not compared with each other
        outcome = replace(outcome, packed_masks=_masks_to_compare(scored.measurement))
    if job.with_thumbnails:
        thumbnail = worst_slice(scored.measurement, case.images.first(), rules.protocol.display.plane)
        outcome = replace(outcome, thumbnail=thumbnail)
    outcome = _with_record(outcome, record)
    if job.cache:
        job.cache.save(CachedPair(key=key, outcome=outcome, was_drawn=job.with_thumbnails))
    return outcome


def _key(case: PreparedCase, mask: Input, record: InputRecord, rules: ScoringRules) -> str:
    """Whether a file is in a folder or in a ZIP counts too, since a format rule can go by that."""
    kinds_of_tree = [type(source.tree).__name__ for source in mask.sources]
    return fingerprint(resume_key(rules, [*case.records, record]), mask.dataset, kinds_of_tree)


def _cached_outcome(job: CaseJob, name: str, key: str) -> PairOutcome | None:
    cached = job.cache.load(name, job.case.id) if job.cache else None
    if cached is None or cached.key != key:
        return None
    if job.with_thumbnails and not cached.was_drawn:
        return None
    return replace(cached.outcome, is_reused=True)


def _with_record(outcome: PairOutcome, record: InputRecord | None) -> PairOutcome:
    return replace(outcome, pair=replace(outcome.pair, prediction=record))


def _masks_to_compare(measurement: Measurement) -> dict[str, str]:
    """Only poor predictions are compared with each other, to find a reference that is itself at fault."""
    if measurement.dice is None or measurement.dice >= GOOD_DICE:
        return {}
    return {name: mask.packed() for name, mask in measurement.predicted_masks.items()}
