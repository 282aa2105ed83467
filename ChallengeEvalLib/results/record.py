"""The record of a run, as `results.json` holds it. Every other output derives from it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from ..base.errors import ChallengeEvalError
from ..base.findings import Code, Finding
from ..base.version import __version__
from ..metrics.metric import PENALTY, Metric
from ..metrics.values import Status, Values
from ..protocols.protocol import Protocol, SchemeName
from .pairs import ComparedRegion
from .readers import ConsensusMethod, ReaderRating

FORMAT_VERSION = 2
OBSERVER = "second observer"  # the name of the further reference that --second-observer gives
_MOST_LISTED_CHARACTERS = 600  # of the known names, in a message about an unknown one

Action = Literal["exclude", "keep"]


@dataclass(frozen=True, kw_only=True)
class InputRecord:
    """Where an input was, and the SHA-256 of its header and data."""

    root: str  # a folder or a ZIP; empty for a scene node, and for a mask of several files
    name: str
    sha256: str
    labels: dict[str, tuple[int, ...]] = field(default_factory=dict)  # names from a dataset.json
    ignore_label: int | None = None  # from the same
    parts: dict[str, "InputRecord"] = field(default_factory=dict)  # by structure, for a mask of several files

    def with_roots(self, roots: Mapping[str, str]) -> "InputRecord":
        """The same input in another place. `roots` has the new ones, by the old."""
        parts = {structure: part.with_roots(roots) for structure, part in self.parts.items()}
        return replace(self, root=roots.get(self.root, self.root), parts=parts)


@dataclass(frozen=True, kw_only=True)
class WorstError:
    """The boundary voxel furthest from the other boundary; a central one of a missed or spurious region."""

    lps_mm: tuple[float, ...]
    signed_mm: float | None  # positive where the prediction is too large; none without distances
    side: str = ""  # where on the structure it lies, such as "anterior"


@dataclass(frozen=True, kw_only=True)
class LesionResult:
    """A lesion of the reference with its match, or a predicted one that matches none."""

    number: int  # from 1. The reference's come first, and have the same number for every team
    status: Literal["found", "missed", "false", "dropped"]  # the last is too small to count
    lps_mm: tuple[float, ...]  # a voxel inside it
    reference_mm3: float
    prediction_mm3: float  # of its whole match, which other lesions may share
    dice: float
    iou: float
    hd95_mm: float | None = None  # of a found lesion, if the protocol has that metric

    @property
    def volume_mm3(self) -> float:
        """The reference's, or that of a false lesion."""
        return self.reference_mm3 or self.prediction_mm3


@dataclass(frozen=True, kw_only=True)
class PiecesMissed:
    """The separate pieces of a reference's region, other than specks, that the prediction does not touch."""

    count: int
    total_mm3: float
    lps_mm: tuple[float, ...]  # a voxel inside the largest


@dataclass(frozen=True, kw_only=True)
class RegionResult:
    """What was measured in one region of a pair."""

    region: str
    status: Status
    values: Values
    scores: dict[str, float] = field(default_factory=dict)  # by metric, if the protocol has a score scale
    worst_error: WorstError | None = None
    lesions: tuple[LesionResult, ...] = ()
    unlisted_false_lesions: int = 0  # the smallest of very many, which are only counted
    missed_pieces: PiecesMissed | None = None  # looked for only where the protocol has no lesions
    reference_ml: float | None = None  # both are none without a usable file, and in earlier records
    prediction_ml: float | None = None

    def holds_lesion_penalty(self, metric: Metric) -> bool:
        """Whether the metric is a mean of lesions' distances, and a lesion is missed or false."""
        if not (metric.needs_lesions and metric.failure == PENALTY):
            return False
        return any(lesion.status in ("missed", "false") for lesion in self.lesions)

    @property
    def is_too_small_to_count(self) -> bool:
        """Whether it has lesions, and all are dropped for their size."""
        return bool(self.lesions) and all(lesion.status == "dropped" for lesion in self.lesions)

    @property
    def has_values(self) -> bool:
        """A region that neither mask has gets some only where the protocol calls that perfect."""
        if self.status == "absent":
            return any(value is not None for value in self.values.values())
        return self.status not in ("excluded", "missing")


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
    def needs_a_look(self) -> bool:
        """Whether it is invalid only because this program failed on it, which may be no fault of the team."""
        return any(finding.code == Code.INTERNAL_ERROR.key for finding in self.findings)

    @property
    def listed_dice(self) -> float | None:
        """The Dice by which lists and plots order pairs. A missing or invalid prediction has 0."""
        if self.status in ("missing", "invalid"):
            return 0.0
        return self.dice


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """The Dice between two teams that both differ from the reference."""

    teams: tuple[str, ...]
    dice: float


@dataclass(frozen=True, kw_only=True)
class CaseRecord:
    """What is known of a case, apart from any one team's result."""

    case: str
    reference: InputRecord | None = None
    images: dict[str, InputRecord] = field(default_factory=dict)  # by modality
    penalty_mm: float | None = None  # what a failure's distances count as
    reference_is_empty: bool = False
    lacking_regions: tuple[str, ...] = ()  # the named ones in which the reference has no voxel
    reference_voxels_sha256: str = ""  # however they were stored; empty if the reference is unusable
    details: dict[str, str] = field(default_factory=dict)  # subject and subgroups
    findings: tuple[Finding, ...] = ()
    agreements: tuple[Agreement, ...] = ()
    readers: dict[str, str] = field(default_factory=dict)  # the SHA-256 of each usable mask of several
    ratings: tuple[ReaderRating, ...] = ()
    between_readers: tuple[ComparedRegion, ...] = ()  # each two, in both orders
    against_readers: tuple[ComparedRegion, ...] = ()  # each team, as the second, with each reader


@dataclass(frozen=True, kw_only=True)
class TeamRecord:
    """What is known of a team, apart from its result on any one case."""

    team: str
    details: dict[str, str] = field(default_factory=dict)  # its row in the table of teams
    ran_in_container: bool = False  # then its program has seen the hidden images
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Decision:
    """An organiser's ruling on a case. The latest one holds, for as long as the reference is the same."""

    case: str
    action: Action
    reason: str
    time: str  # ISO 8601, in UTC
    reference_sha256: str
    # Format 1 lacks it. It is filled in once that file is scored again, and the decision is still the same.
    reference_voxels_sha256: str = field(default="", compare=False)


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of a run that change its values, and are no part of the protocol."""

    threshold: float | None = None
    strict: bool = False
    consensus: ConsensusMethod | None = None  # if the reference is made of several readers' masks


@dataclass(frozen=True, kw_only=True)
class Results:
    """The record of a run. `pairs` runs through the teams, and through all cases for each."""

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
    left_out: tuple[str, ...] = ()  # the cases that the run was told not to score
    readers: tuple[str, ...] = ()  # whose consensus the reference is

    @property
    def is_complete(self) -> bool:
        """Whether every team was scored on every case that the organiser has not dropped, by its labels."""
        if any(finding.code == Code.LABELS_NEVER_MEET.key for _, _, finding in self.all_findings()):
            return False
        dropped = self.dropped_cases()
        return all(pair.status == "ok" or pair.case in dropped for pair in self.pairs)

    @property
    def has_readers(self) -> bool:
        """Whether there are several, of whom the second observer may be one."""
        return bool(self.readers or any(case.readers for case in self.cases))

    @property
    def has_values(self) -> bool:
        """Whether any file was measured, or was given the worst values for being unusable."""
        return any(region.has_values for pair in self.pairs for region in pair.regions)

    @property
    def counts(self) -> Counter[Status]:
        """How many of the teams' pairs have each status."""
        return Counter(pair.status for pair in self.pairs)

    def dropped_cases(self) -> set[str]:
        """The names of the cases that a decision excludes."""
        return {pair.case for pair in self.set_aside}

    def measured_pairs(self) -> dict[tuple[str, str], PairResult]:
        """By team and case. A pair that was set aside, also a reader's, replaces its excluded stand-in."""
        return {(pair.team, pair.case): pair for pair in (*self.pairs, *self.set_aside)}

    def counted_cases(self) -> list[CaseRecord]:
        """The cases that means and ranks go by: all that are not excluded."""
        excluded = {pair.case for pair in self.pairs if pair.status == "excluded"}
        return [case for case in self.cases if case.case not in excluded]

    def ranked_by(self, scheme: SchemeName) -> "Results":
        """The same record, with that scheme in its protocol and no word of an earlier one."""
        ranking = replace(self.protocol.ranking, scheme=scheme)
        findings = tuple(finding for finding in self.findings if finding.code != Code.SCHEME_CHANGED.key)
        return replace(self, protocol=replace(self.protocol, ranking=ranking), findings=findings)

    def input_files(self) -> Iterator[InputRecord]:
        """Every file that was scored or shown."""
        records: list[InputRecord | None] = []
        for case in self.cases:
            records += [case.reference, *case.images.values()]
        records += [pair.prediction for pair in (*self.pairs, *self.observer, *self.set_aside)]
        for record in filter(None, records):
            yield from (file for file in (record, *record.parts.values()) if file.root)

    def with_roots(self, roots: Mapping[str, str]) -> "Results":
        """The same record, with its inputs in other places. `roots` has the new ones, by the old."""
        return replace(
            self,
            cases=tuple(_case_with_roots(case, roots) for case in self.cases),
            pairs=tuple(_pair_with_roots(pair, roots) for pair in self.pairs),
            observer=tuple(_pair_with_roots(pair, roots) for pair in self.observer),
            set_aside=tuple(_pair_with_roots(pair, roots) for pair in self.set_aside),
        )

    def pairs_by_team(self) -> dict[str, list[PairResult]]:
        """Each team's pairs in the order of the cases, with the excluded ones."""
        grouped: dict[str, list[PairResult]] = {team.team: [] for team in self.teams}
        for pair in self.pairs:
            grouped[pair.team].append(pair)
        return grouped

    def all_findings(self) -> Iterator[tuple[str, str, Finding]]:
        """Yields team, case and finding. Team or case is empty where the finding is about all of them."""
        for finding in self.findings:
            yield "", "", finding
        for case in self.cases:
            for finding in case.findings:
                yield "", case.case, finding
        for team in self.teams:
            for finding in team.findings:
                yield team.team, "", finding
        for pair in (*self.pairs, *self.observer):
            for finding in pair.findings:
                yield pair.team, pair.case, finding

    def case(self, name: str) -> CaseRecord:
        """The case of that name, in any letter case. Raises ChallengeEvalError if there is none."""
        for case in self.cases:
            if case.case.casefold() == name.casefold():
                return case
        raise _unknown("case", name, known=[case.case for case in self.cases])

    def pair(self, team: str, case: str) -> PairResult:
        """A team's or a reader's pair as it was measured, also if a decision has excluded its case.

        Letter case does not matter. Raises ChallengeEvalError for an unknown team or case.
        """
        case_name = self.case(case).case
        for pair in (*self.set_aside, *self.pairs, *self.observer):
            if pair.case == case_name and pair.team.casefold() == team.casefold():
                return pair
        raise _unknown("team", team, known=[record.team for record in self.teams])


def _case_with_roots(case: CaseRecord, roots: Mapping[str, str]) -> CaseRecord:
    reference = case.reference.with_roots(roots) if case.reference else None
    images = {modality: image.with_roots(roots) for modality, image in case.images.items()}
    return replace(case, reference=reference, images=images)


def _pair_with_roots(pair: PairResult, roots: Mapping[str, str]) -> PairResult:
    if pair.prediction is None:
        return pair
    return replace(pair, prediction=pair.prediction.with_roots(roots))


def _unknown(kind: str, name: str, known: list[str]) -> ChallengeEvalError:
    listed = ", ".join(known)[:_MOST_LISTED_CHARACTERS]
    return ChallengeEvalError(f"These results have no {kind} {name!r}. They have {listed}.")
