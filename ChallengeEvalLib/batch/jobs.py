"""The unit of work that goes to a process or a cluster, and what comes back."""

from dataclasses import dataclass

from ..cases.case import Case
from ..results.record import CaseRecord, PairResult
from ..scoring.rules import ScoringRules
from .resume import ResumeCache


@dataclass(frozen=True, kw_only=True)
class CaseJob:
    case: Case
    rules: ScoringRules
    cache: ResumeCache | None = None
    with_thumbnails: bool = False  # which go into the cache


@dataclass(frozen=True, kw_only=True)
class CaseOutcome:
    record: CaseRecord
    pairs: tuple[PairResult, ...]  # one for each team
    reader_pairs: tuple[PairResult, ...]  # one for each further reference
    backends: frozenset[str] = frozenset()
    titles: frozenset[str] = frozenset()  # every structure that the reference names
    reused: int = 0  # how many pairs came from the cache
