"""Takes a case of which no byte has changed from the cache, without unpacking even its reference."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..base.files import fingerprint, write_text
from ..base.findings import Code
from ..base.limits import SizeLimit
from ..base.parsing import load_if_intact
from ..cases.case import Case
from ..cases.inputs import Input, NoInput
from ..results.record import CaseRecord, InputRecord, PairResult
from .jobs import CaseJob, CaseOutcome
from .pair_job import PreparedCase
from .reader_job import OnTurn
from .resume import ResumeCache, resume_key

_Place = tuple[str, str]  # of an input in its case: its role, and its modality, reader or team
_Records = Mapping[_Place, InputRecord | None]


@dataclass(frozen=True, kw_only=True)
class _CachedCase:
    setting_key: str  # a hash of all that it depends on but the files' bytes
    files_key: str
    reference_shape: tuple[int, ...]  # which limits the masks that are hashed
    record: CaseRecord
    pairs: tuple[PairResult, ...]
    reader_pairs: tuple[PairResult, ...]
    backends: tuple[str, ...]
    titles: tuple[str, ...]
    numbering: tuple[tuple[str | int, ...], ...]


def remember_case(case: PreparedCase, outcome: CaseOutcome) -> None:
    """Its key is of the very bytes that were scored. Where a file has failed, the next run tries it again."""
    job = case.job
    records = _records_of(outcome, case.reader_records)
    has_failed_mask = any(place not in records for place, _ in _files(job.case))
    has_failed_image = any(finding.code == Code.IMAGE_UNUSABLE.key for finding in outcome.record.findings)
    if job.cache is None or has_failed_mask or has_failed_image:
        return
    cached = _CachedCase(
        setting_key=_setting_key(job, job.cache),
        files_key=_files_key(job.case, records),
        reference_shape=case.reference.stored_grid.shape,
        record=outcome.record,
        pairs=outcome.pairs,
        reader_pairs=outcome.reader_pairs,
        backends=tuple(sorted(outcome.backends)),
        titles=tuple(sorted(outcome.titles)),
        numbering=tuple(sorted(outcome.numbering)),
    )
    write_text(job.cache.case_path(job.case.id), json.dumps(cached, default=vars))


def unchanged_case(job: CaseJob, images: Mapping[str, InputRecord], on_turn: OnTurn) -> CaseOutcome | None:
    """The earlier outcome, if it still holds. Every file is hashed, since size and date prove nothing."""
    if job.cache is None:
        return None
    path = job.cache.case_path(job.case.id)
    cached = load_if_intact(_CachedCase, path)
    if cached is None:
        return None
    if job.given_up or not _is_current(cached, job, job.cache, images, on_turn):
        path.unlink(missing_ok=True)  # now, since its pairs' pictures are about to be replaced
        return None
    numbering: Any = cached.numbering
    return CaseOutcome(
        record=cached.record,
        pairs=cached.pairs,
        reader_pairs=cached.reader_pairs,
        backends=frozenset(cached.backends),
        titles=frozenset(cached.titles),
        numbering=frozenset(numbering),
        reused=len(_scored_pairs(cached)),
    )


def _is_current(
    cached: _CachedCase, job: CaseJob, cache: ResumeCache, images: Mapping[str, InputRecord], on_turn: OnTurn
) -> bool:
    if cached.setting_key != _setting_key(job, cache):
        return False
    if job.with_thumbnails and not all(map(cache.was_drawn, _scored_pairs(cached))):
        return False
    if job.case.readers and not cache.has_consensus(cached.record.reference):
        return False
    limit = SizeLimit.for_prediction(cached.reference_shape)
    records: dict[_Place, InputRecord | None] = {}
    try:
        for (role, name), file in _files(job.case):
            if role == "image":
                records[role, name] = images.get(name)
            else:
                on_turn(name)
                limited = file.limited_to(limit) if role in ("observer", "team") else file
                records[role, name] = limited.record()
    except Exception:  # scoring meets the same fault, and decides who pays for it
        return False
    finally:
        on_turn("")
    return cached.files_key == _files_key(job.case, records)


def _scored_pairs(case: _CachedCase) -> list[PairResult]:
    return [pair for pair in (*case.pairs, *case.reader_pairs) if pair.status == "ok"]


def _records_of(outcome: CaseOutcome, readers: Mapping[str, InputRecord]) -> _Records:
    """Of the files that were usable."""
    records = {("reference", ""): outcome.record.reference}
    for role, by_name in (("image", outcome.record.images), ("reader", readers)):
        for name, record in by_name.items():
            records[role, name] = record
    for role, pairs in (("observer", outcome.reader_pairs), ("team", outcome.pairs)):
        for pair in pairs:
            if pair.status == "ok":
                records[role, pair.team] = pair.prediction
    return records


def _inputs(case: Case) -> Iterator[tuple[_Place, Input]]:
    if case.reference:
        yield ("reference", ""), case.reference
    by_role = {
        "image": case.images,
        "reader": case.readers,
        "observer": case.other_references,
        "team": case.predictions,
    }
    for role, inputs in by_role.items():
        for name, one in inputs.items():
            yield (role, name), one


def _files(case: Case) -> list[tuple[_Place, Input]]:
    return [(place, one) for place, one in _inputs(case) if not isinstance(one, NoInput)]


def _files_key(case: Case, records: _Records) -> str:
    """Where they lie counts too, since the outcome says so."""
    return fingerprint([records[place] for place, _ in _files(case)])


def _setting_key(job: CaseJob, cache: ResumeCache) -> str:
    inputs = []
    for place, one in _inputs(job.case):
        cause = one.cause if isinstance(one, NoInput) else None
        kinds_of_tree = [type(source.tree).__name__ for source in one.sources]
        inputs.append((place, cause, one.dataset, kinds_of_tree))
    case = job.case
    return fingerprint(
        resume_key(job.rules, []), job.consensus, str(cache.folder), case.id, case.details, inputs
    )
