"""The pairs to review, and the files that fit none."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import Path

from ..analysis.cautions import unused_limits
from ..analysis.presence import reference_regions
from ..base.errors import ChallengeEvalError
from ..base.files import fingerprint
from ..base.findings import Code
from ..base.names import fold_name, natural_order
from ..cases.case import Case, PairInputs, Study
from ..cases.details import cases_left_out
from ..cases.inputs import FileInput, Input, NoInput, sha256_if_readable
from ..cases.layouts.submission import UNPAIRED
from ..cases.layouts.unreferenced import find_unreferenced_cases
from ..cases.recorded import RecordedPair
from ..cases.relocation import relocated
from ..cases.study import find_study
from ..cases.teams import find_teams, name_teams, team_name
from ..protocols.protocol import Protocol
from ..results.acceptance import pair_passes
from ..results.record import InputRecord, Results, TeamRecord
from ..results.storage import load_results
from ..scoring.rules import ScoringRules
from .paths import ReviewPaths


class Order(Enum):
    NAME = "By name"
    WORST_FIRST = "Worst first"
    BLINDED = "Shuffled and blinded"


@dataclass(kw_only=True)
class Worklist:
    """The pairs of one review, with their Dice once they have been scored."""

    paths: ReviewPaths
    protocol: Protocol
    threshold: float | None
    items: list[PairInputs] = field(default_factory=list)
    exceptions: list[str] = field(default_factory=list)  # why files or cases are not among the items
    study: Study | None = None  # which paired the items, unless they are of results or have no references
    scored_teams: Sequence[TeamRecord] = ()  # with the findings that only a whole run gives
    dice: dict[tuple[str, str], float] = field(default_factory=dict)  # by team and case, once scored
    passes: dict[tuple[str, str], bool | None] = field(default_factory=dict)  # the limits; likewise
    unused_limits: Sequence[str] = ()  # a warning, if a whole run has shown that some fit no region
    is_scored: bool = False  # to the end, under this protocol, and as the files are now
    scored_hashes: dict[tuple[str, str], str] = field(default_factory=dict)  # of the predictions with a Dice

    @property
    def rules(self) -> ScoringRules:
        return ScoringRules(protocol=self.protocol, threshold=self.threshold)

    @property
    def is_ambiguous(self) -> bool:
        """Whether it is unclear which cases some team's files are of."""
        return bool(self.study and self.study.ambiguities)

    def ordered(self, order: Order, reviewer: str) -> list[PairInputs]:
        """The items in this order. Under WORST_FIRST, those without a Dice come last.

        A reviewer's shuffle stays the same from day to day, and new cases do not disturb it.
        """
        if order is Order.BLINDED:
            seed = fold_name(reviewer)
            return sorted(self.items, key=lambda pair: fingerprint(seed, pair.team, pair.case))
        by_name = sorted(self.items, key=lambda pair: (natural_order(pair.case), natural_order(pair.team)))
        if order is Order.NAME:
            return by_name
        return sorted(by_name, key=lambda pair: self.dice.get((pair.team, pair.case), math.inf))

    def read_scores(self) -> None:
        """Takes the scores of an earlier "Score all", as far as it went by these rules and files."""
        folder = self.paths.results_folder
        if folder is None:
            return
        results = load_results(folder)
        if results.protocol != self.protocol or results.options.threshold != self.threshold:
            return
        self.take_scores(results)
        can_be_scored = [item for item in self.items if item.reference]
        left_out = self.study.left_out if self.study else ()
        has_same_cases = set(results.left_out) == set(left_out)
        self.is_scored = has_same_cases and 0 < len(can_be_scored) == len(self.scored_hashes)

    def take_scores(self, results: Results) -> None:
        """Notes the Dice of each pair whose files are as they were scored, also in an excluded case."""
        self.is_scored = True
        self.dice = {}
        self.passes = {}
        self.unused_limits = unused_limits(results, reference_regions(results))
        self.scored_hashes = {}
        self.scored_teams = results.teams
        pairs = results.measured_pairs()
        for key in _still_as_scored(self.items, results):
            pair = pairs[key]
            self.scored_hashes[key] = pair.prediction.sha256 if pair.prediction else ""
            self.passes[key] = pair_passes(pair, results.protocol)
            if pair.listed_dice is not None:
                self.dice[key] = pair.listed_dice

    def forget_outdated_score(self, item: PairInputs, sha256: str) -> None:
        """Drops the pair's Dice if it is of another prediction than the one with this hash."""
        key = item.team, item.case
        if self.scored_hashes.get(key, sha256) != sha256:
            del self.scored_hashes[key]
            self.dice.pop(key, None)
            self.passes.pop(key, None)


def _still_as_scored(items: list[PairInputs], results: Results) -> set[tuple[str, str]]:
    """Team and case of the items whose reference and prediction are the ones in the record."""
    recorded_references = {case.case: case.reference for case in results.cases}
    recorded_predictions = {key: pair.prediction for key, pair in results.measured_pairs().items()}
    has_same_reference: dict[str, bool] = {}
    current = set()
    for item in items:
        key = item.team, item.case
        if item.reference is None or key not in recorded_predictions:
            continue
        if item.case not in has_same_reference:
            has_same_reference[item.case] = _is_as_recorded(item.reference, recorded_references[item.case])
        if has_same_reference[item.case] and _is_as_recorded(item.prediction, recorded_predictions[key]):
            current.add(key)
    return current


def _is_as_recorded(mask: Input | None, record: InputRecord | None) -> bool:
    """The same bytes, and the same meaning of its labels."""
    if sha256_if_readable(mask) != (record.sha256 if record else ""):
        return False
    if not isinstance(mask, FileInput) or record is None:
        return True
    return (mask.dataset.labels, mask.dataset.ignore_label) == (record.labels, record.ignore_label)


@dataclass
class _Entries:
    """A part of a worklist."""

    items: list[PairInputs] = field(default_factory=list)
    exceptions: list[str] = field(default_factory=list)
    study: Study | None = None

    def add(self, other: "_Entries") -> None:
        self.items += other.items
        self.exceptions += other.exceptions

    def keep_only(self, cases: Sequence[str]) -> None:
        """Drops the items of other cases, if any are named."""
        listed = list(dict.fromkeys(item.case for item in self.items))
        left_out = set(cases_left_out(listed, cases))
        self.items = [item for item in self.items if item.case not in left_out]


def load_worklist(paths: ReviewPaths, protocol: Protocol, threshold: float | None) -> Worklist:
    """Finds the pairs to review. Saved results bring their own protocol and threshold."""
    if paths.is_results:
        results = load_results(paths.predictions)
        return worklist_of_results(paths, relocated(results, paths.predictions))
    worklist = _worklist(paths, protocol, threshold, _entries_of_files(paths, protocol))
    worklist.read_scores()
    return worklist


def worklist_of_results(paths: ReviewPaths, results: Results) -> Worklist:
    """The pairs of saved results, which already point to where their inputs are now."""
    entries = _recorded_entries(results)
    entries.keep_only(paths.only)
    worklist = _worklist(paths, results.protocol, results.options.threshold, entries)
    worklist.take_scores(results)
    return worklist


def _worklist(paths: ReviewPaths, protocol: Protocol, threshold: float | None, entries: _Entries) -> Worklist:
    """Says each exception once, though a damaged ZIP, for one, gives the same for every case."""
    return Worklist(
        paths=paths,
        protocol=protocol,
        threshold=threshold,
        items=entries.items,
        study=entries.study,
        exceptions=list(dict.fromkeys(entries.exceptions)),
    )


def _recorded_entries(results: Results) -> _Entries:
    pairs = results.measured_pairs()  # so that an excluded case can still be looked at
    cases = {case.case: case for case in results.cases}
    teams = {team.team for team in results.teams}
    entries = _Entries()
    for pair in pairs.values():
        inputs = RecordedPair.of(cases[pair.case], pair)
        for error in inputs.errors:
            entries.exceptions.append(f"{pair.case}: {error.message}")
        is_of_team = pair.team in teams  # and not another reader's
        if inputs.prediction and is_of_team:
            entries.items.append(inputs)
    return entries


def _entries_of_files(paths: ReviewPaths, protocol: Protocol) -> _Entries:
    """First the pairs that have a reference, then each team's other masks."""
    if paths.files or (paths.reference and paths.only):  # the user has said which files count
        return _entries_of_study(paths.study_paths().find(protocol))
    has_teams = paths.has_teams()
    if has_teams:
        teams = find_teams(paths.predictions, leave_out=paths.other_inputs)
    else:
        teams = [(team_name(paths.predictions), paths.predictions)]
    entries = _Entries()
    referenced: Sequence[Case] = ()
    if paths.reference:
        team_paths = name_teams(teams, submissions=None, other_inputs=())
        study = find_study(
            paths.reference,
            team_paths,
            protocol.modalities,
            images=paths.images,
            is_challenge=has_teams,
            has_label_map=bool(protocol.regions.label_map),
        )
        entries = _entries_of_study(study)
        referenced = study.cases
    images = paths.images or paths.reference  # images often lie among the references
    for team, path in teams:
        if entries.study and not entries.study.unpaired[team]:
            continue
        entries.add(_unreferenced_entries(team, path, referenced, images=images, protocol=protocol))
    entries.keep_only(paths.only)
    return entries


def _entries_of_study(study: Study) -> _Entries:
    findings = list(study.findings)
    for team in study.teams:
        findings += team.findings
    entries = _Entries(study=study)
    for finding in findings:
        if finding.severity != "note" or finding.code == Code.PAIRED_BY_PATTERN.key:
            # A review does not leave such files aside, but shows them alone.
            entries.exceptions.append(finding.message.replace(UNPAIRED, "no reference for"))
    for case in study.cases:
        entries.add(_entries_of_case(case))
    return entries


def _entries_of_case(case: Case) -> _Entries:
    entries = _Entries()
    if isinstance(case.reference, NoInput):
        entries.exceptions.append(f"{case.id}: several files could be its reference, so none is used.")
        case = replace(case, references={})
    for team, prediction in case.predictions.items():
        if isinstance(prediction, NoInput):
            entries.exceptions.append(prediction.cause.message)
        else:
            entries.items.append(case.pair(team))
    return entries


def _unreferenced_entries(
    team: str, path: Path, referenced: Sequence[Case], *, images: Path | None, protocol: Protocol
) -> _Entries:
    try:
        found = find_unreferenced_cases(path, referenced, images=images, modalities=protocol.modalities)
    except ChallengeEvalError as error:
        return _Entries(exceptions=[str(error)])
    entries = _Entries(exceptions=[finding.message for finding in found.findings])
    for case in found.index.cases:
        pair = PairInputs(team=team, case=case.id, images=case.images, reference=None, prediction=case.mask)
        entries.items.append(pair)
    return entries
