"""Takes one mask of a case from its file to its outcome, by way of the resume cache."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..base.crashes import crash_of_pair, describe_crash
from ..base.errors import ChallengeEvalError, HostError, InputError
from ..base.files import fingerprint
from ..base.findings import Finding
from ..base.limits import SizeLimit
from ..cases.case_images import CaseImages
from ..cases.inputs import Input
from ..geometry.alignment import grid_for_contours
from ..geometry.grid import Grid
from ..results.pairs import ComparedRegion
from ..results.record import InputRecord
from ..scoring.diagnosis import GOOD_DICE
from ..scoring.measurement import Measurement
from ..scoring.numbering import Numbering
from ..scoring.pair import ScoredPair, score_pair
from ..scoring.pair_results import failed_pair, measured_pair
from ..scoring.pictures.close_ups import close_ups
from ..scoring.pictures.errors import worst_slice
from ..scoring.pictures.thumbnail import Thumbnail
from ..scoring.readers import Readers
from ..scoring.reference import Reference
from ..scoring.rules import ScoringRules
from .jobs import CaseJob
from .resume import CachedPair, PairOutcome, content_of, resume_key

_LOG = logging.getLogger(__name__)
_MOST_RUNS_TO_COMPARE = 2**20  # a mask with more is noise, and would be held for the whole case


@dataclass(frozen=True, eq=False, kw_only=True)
class PreparedCase:
    """What all pairs of a case share."""

    job: CaseJob
    reference: Reference
    images: CaseImages
    records: list[InputRecord]  # of the reference, the images and any readers
    reader_records: dict[str, InputRecord]
    readers: Readers | None = None  # with each of whom a team is compared too
    numbering: Numbering = frozenset()  # of the readers

    def grid_for_contours(self) -> Grid | None:
        return grid_for_contours(self.images.grid(), self.reference.stored_grid)

    @cached_property
    def key(self) -> str:
        """A hash of all that every pair's outcome depends on."""
        return resume_key(self.job.rules, self.records, list(self.readers.masks) if self.readers else [])


def run_pair(case: PreparedCase, name: str, mask: Input, rules: ScoringRules) -> PairOutcome:
    """Scores the mask of the team or reader `name`, unless the cache has its outcome.

    A missing or bad file, or one on which this program fails, gives a failed pair, which is never cached.
    Only a fault of the host is raised.
    """
    job = case.job
    mask = mask.limited_to(SizeLimit.for_prediction(case.reference.stored_grid.shape))
    if name in job.given_up:
        return _failed(case, name, mask, [job.given_up[name]])
    try:
        reused = _cached_outcome(case, name, mask, rules)
        if reused:
            return reused
        scored, record, against_readers = _score(case, name, mask, rules)
        if scored.measurement is None:
            return _failed(case, name, mask, scored.findings)
        outcome = _measured(case, name, scored.measurement, scored.findings)
    except InputError as error:
        return _failed(case, name, mask, error.findings)
    except ChallengeEvalError:
        raise
    except Exception as error:
        return _failed(case, name, mask, [crash_of_pair(mask.name, describe_crash(error))])

    outcome = _with_record(replace(outcome, against_readers=against_readers), record)
    if job.with_thumbnails:
        outcome = replace(outcome, thumbnail=_thumbnail(case, scored.measurement))
    if job.cache:
        key = _key(case, mask, record, rules)
        job.cache.save(CachedPair(key=key, outcome=outcome, was_drawn=job.with_thumbnails))
    return outcome


def _score(
    case: PreparedCase, name: str, mask: Input, rules: ScoringRules
) -> tuple[ScoredPair, InputRecord, tuple[ComparedRegion, ...]]:
    stored, record = mask.read_and_record(case.grid_for_contours)
    scored = score_pair(case.reference, stored, rules)
    if case.readers is None or scored.measurement is None:
        return scored, record, ()
    return scored, record, tuple(case.readers.with_prediction(name, stored))


def _measured(
    case: PreparedCase, name: str, measurement: Measurement, findings: Sequence[Finding]
) -> PairOutcome:
    pair = measured_pair(name, case.job.case.id, measurement, findings)
    outcome = PairOutcome(pair=pair, backends=measurement.backends)
    if name in case.job.case.predictions:  # readers are not compared with each other
        return replace(outcome, packed_masks=_masks_to_compare(measurement))
    return outcome


def _failed(case: PreparedCase, name: str, mask: Input, findings: Sequence[Finding]) -> PairOutcome:
    job = case.job
    pair = failed_pair(name, job.case.id, case.reference, job.rules.protocol, findings)
    try:
        record = mask.record()  # so that a reviewer can still open it
    except HostError:
        raise
    except Exception:  # the findings say what is wrong with it
        record = None
    against_readers = case.readers.with_failure(name, pair.status) if case.readers else []
    return _with_record(PairOutcome(pair=pair, against_readers=tuple(against_readers)), record)


def _thumbnail(case: PreparedCase, measurement: Measurement) -> Thumbnail | None:
    """A picture that cannot be drawn is left out, since no value may depend on whether there is a report."""
    plane = case.job.rules.protocol.display.plane
    try:
        image = case.images.first()
        thumbnail = worst_slice(measurement, image, plane)
        return replace(thumbnail, close_ups=close_ups(measurement, image, plane)) if thumbnail else None
    except ChallengeEvalError:
        raise
    except Exception as error:
        _LOG.warning("A picture of %s is left out: %s", case.job.case.id, describe_crash(error))
        return None


def _key(case: PreparedCase, mask: Input, record: InputRecord, rules: ScoringRules) -> str:
    """Whether a file is in a folder or in a ZIP counts too, since a format rule can go by that."""
    kinds_of_tree = [type(source.tree).__name__ for source in mask.sources]
    return fingerprint(case.key, rules.strict, content_of(record), mask.dataset, kinds_of_tree)


def _cached_outcome(case: PreparedCase, name: str, mask: Input, rules: ScoringRules) -> PairOutcome | None:
    job = case.job
    cached = job.cache.load(name, job.case.id) if job.cache else None
    if cached is None or (job.with_thumbnails and not cached.was_drawn):
        return None
    record = mask.record()
    if cached.key != _key(case, mask, record, rules):
        return None
    return _with_record(replace(cached.outcome, is_reused=True), record)  # its folder may have moved


def _with_record(outcome: PairOutcome, record: InputRecord | None) -> PairOutcome:
    return replace(outcome, pair=replace(outcome.pair, prediction=record))


def _masks_to_compare(measurement: Measurement) -> dict[str, str]:
    """Only poor predictions are compared with each other, to find a reference that is itself at fault."""
    if measurement.dice is None or measurement.dice >= GOOD_DICE:
        return {}
    masks = measurement.predicted_masks
    if sum(mask.starts.size for mask in masks.values()) > _MOST_RUNS_TO_COMPARE:
        return {}
    return {name: mask.packed() for name, mask in masks.items()}
