"""The record of a run, as `results.json` holds it. Every other output derives from it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from ..base.errors import ChallengeEvalError
from ..base.findings import Finding
from ..base.version import __version__
from ..metrics.values import Status, Values
from ..protocols.protocol import Protocol, SchemeName

FORMAT_VERSION = 2
OBSERVER = "second observer"  # the name of the further reference that --second-observer gives

Action = Literal["exclude", "keep"]


@dataclass(frozen=True, kw_only=True)
class InputRecord:
    """Where an input was, and the SHA-256 of its header and data."""

    root: str  # a folder or a ZIP; empty for a scene node, and for a mask of several files
    name: str
    sha256: str
    labels: dict[str, tuple[int, ...]] = field(default_factory=dict)  # names from a dataset.json
    parts: dict[str, "InputRecord"] = field(default_factory=dict)  # by structure, for a mask of several files


@dataclass(frozen=True, kw_only=True)
class WorstError:
    """The boundary voxel furthest from the other boundary; a central one of a missed or spurious region."""

    lps_mm: tuple[float, ...]
    signed_mm: float | None  # positive where the prediction is too large; none without distances
    side: str = ""  # where on the structure it lies, such as "anterior"


@dataclass(frozen=True, kw_only=True)
class RegionResult:
    region: str
    status: Status
    values: Values
    scores: dict[str, float] = field(default_factory=dict)
    worst_error: WorstError | None = None


@dataclass(frozen=True, kw_only=True)
class PairResult:
    """One team on one case. Its status is `ok`, `missing`, `invalid` or `excluded`."""

    team: str
    case: str
    status: Status
    regions: tuple[RegionResult, ...]
    score: float | None = None
    prediction: InputRecord | None = None
    findings: tuple[Finding, ...] = ()
    dice: float | None = None  # the mean over the structures, which the audit goes by under any protocol
    voxels_sha256: str = ""  # of the scored voxels, however they were stored; empty if there are none

    @property
    def listed_dice(self) -> float | None:
        """The Dice by which lists and plots order pairs. A missing or invalid prediction has 0."""
        return 0.0 if self.status in ("missing", "invalid") else self.dice


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """The Dice between two teams that both differ from the reference."""

    teams: tuple[str, ...]
    dice: float


@dataclass(frozen=True, kw_only=True)
class CaseRecord:
    case: str
    reference: InputRecord | None = None
    images: dict[str, InputRecord] = field(default_factory=dict)  # by modality
    penalty_mm: float | None = None  # what a failure's distances count as
    reference_is_empty: bool = False
    details: dict[str, str] = field(default_factory=dict)  # subject and subgroups
    findings: tuple[Finding, ...] = ()
    agreements: tuple[Agreement, ...] = ()


@dataclass(frozen=True, kw_only=True)
class TeamRecord:
    team: str
    details: dict[str, str] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Decision:
    """An organiser's ruling on a case. The latest one holds, for as long as the reference is the same."""

    case: str
    action: Action
    reason: str
    time: str
    reference_sha256: str


@dataclass(frozen=True, kw_only=True)
class Options:
    threshold: float | None = None
    strict: bool = False


@dataclass(frozen=True, kw_only=True)
class Results:
    format_version: int = FORMAT_VERSION
    program_version: str = __version__
    backend: str = "cpu"
    synthetic: bool = False
    protocol: Protocol
    options: Options
    teams: tuple[TeamRecord, ...]
    cases: tuple[CaseRecord, ...]
    pairs: tuple[PairResult, ...]
    observer: tuple[PairResult, ...] = ()  # further references against the first; `team` names the reader
    findings: tuple[Finding, ...] = ()
    decisions: tuple[Decision, ...] = ()
    set_aside: tuple[PairResult, ...] = ()  # as measured, for the cases that a decision excludes

    @property
    def is_complete(self) -> bool:
        """Whether every team was scored on every case that the organiser has not dropped."""
        dropped = {pair.case for pair in self.set_aside}
        return all(pair.status == "ok" or pair.case in dropped for pair in self.pairs)

    @property
    def counts(self) -> Counter[Status]:
        return Counter(pair.status for pair in self.pairs)

    def counted_cases(self) -> list[CaseRecord]:
        """The cases that means and ranks go by: all that are not excluded."""
        excluded = {pair.case for pair in self.pairs if pair.status == "excluded"}
        return [case for case in self.cases if case.case not in excluded]

    def ranked_by(self, scheme: SchemeName) -> "Results":
        """The same record, with that scheme in its protocol."""
        ranking = replace(self.protocol.ranking, scheme=scheme)
        return replace(self, protocol=replace(self.protocol, ranking=ranking))

    def pairs_by_team(self) -> dict[str, list[PairResult]]:
        grouped: dict[str, list[PairResult]] = {team.team: [] for team in self.teams}
        for pair in self.pairs:
            grouped[pair.team].append(pair)
        return grouped

    def all_findings(self) -> Iterator[tuple[str, str, Finding]]:
        """Team, case and finding. Team or case is empty where the finding is about all of them."""
        yield from (("", "", finding) for finding in self.findings)
        yield from (("", case.case, finding) for case in self.cases for finding in case.findings)
        yield from ((team.team, "", finding) for team in self.teams for finding in team.findings)
        for pair in (*self.pairs, *self.observer):
            yield from ((pair.team, pair.case, finding) for finding in pair.findings)

    def case(self, name: str) -> CaseRecord:
        for case in self.cases:
            if case.case.casefold() == name.casefold():
                return case
        raise _unknown("case", name, [case.case for case in self.cases])

    def pair(self, team: str, case: str) -> PairResult:
        """The pair as it was measured, also if a decision has excluded its case."""
        case = self.case(case).case
        for pair in (*self.set_aside, *self.pairs, *self.observer):
            if pair.case == case and pair.team.casefold() == team.casefold():
                return pair
        raise _unknown("team", team, [team.team for team in self.teams])


def _unknown(kind: str, name: str, known: list[str]) -> ChallengeEvalError:
    return ChallengeEvalError(f"These results have no {kind} {name!r}. They have {', '.join(known):.600}.")
