"""The pairs to review, and the files that fit none."""

from dataclasses import dataclass, field, replace
from enum import Enum

from ..base.errors import ChallengeEvalError
from ..base.files import fingerprint
from ..base.names import fold_name, natural_order
from ..cases.case import Case, PairInputs
from ..cases.inputs import FileInput, Input, NoInput
from ..cases.recorded import RecordedPair
from ..cases.references import CaseFiles, CaseIndex, find_cases, some_names
from ..cases.study import find_study
from ..cases.submissions import UNPAIRED, find_teams, team_name
from ..cases.teams import name_teams
from ..formats.sources import Source, open_tree
from ..protocols.protocol import Protocol
from ..results.record import Results
from ..results.storage import load_results
from ..scoring.rules import ScoringRules
from .sources import Sources


class Order(Enum):
    NAME = "By name"
    WORST_FIRST = "Worst first"
    BLINDED = "Shuffled and blinded"


@dataclass
class Worklist:
    sources: Sources
    protocol: Protocol
    threshold: float | None
    items: list[PairInputs] = field(default_factory=list)
    exceptions: list[str] = field(default_factory=list)
    dice: dict[tuple[str, str], float] = field(default_factory=dict)  # by team and case, once scored
    is_scored: bool = False  # to the end, under this protocol

    @property
    def rules(self) -> ScoringRules:
        return ScoringRules(protocol=self.protocol, threshold=self.threshold)

    def read_scores(self) -> None:
        """Those of an earlier "Score all", unless it went by other rules."""
        if self.sources.results_folder:
            results = load_results(self.sources.results_folder)
            if (results.protocol, results.options.threshold) == (self.protocol, self.threshold):
                self.take_scores(results)

    def ordered(self, order: Order, reviewer: str) -> list[PairInputs]:
        """A reviewer's shuffle stays the same from day to day, and new cases do not disturb it."""
        if order is Order.BLINDED:
            return sorted(self.items, key=lambda item: fingerprint(fold_name(reviewer), item.team, item.case))
        by_name = sorted(self.items, key=lambda item: (natural_order(item.case), natural_order(item.team)))
        if order is Order.NAME:
            return by_name
        return sorted(by_name, key=lambda item: self.dice.get((item.team, item.case), 2.0))

    def take_scores(self, results: Results) -> None:
        self.is_scored = True
        for pair in (*results.pairs, *results.set_aside):
            if pair.listed_dice is not None:
                self.dice[pair.team, pair.case] = pair.listed_dice


def load_worklist(sources: Sources, protocol: Protocol, threshold: float | None) -> Worklist:
    """Saved results bring their own protocol and threshold."""
    if sources.is_results:
        return _of_results(sources, load_results(sources.predictions))
    worklist = Worklist(sources, protocol, threshold)
    path = sources.predictions
    teams = find_teams(path, sources.other_inputs) if sources.has_teams() else [(team_name(path), path)]
    cases: tuple[Case, ...] = ()
    if sources.reference:
        named = name_teams(teams, submissions=None, other_inputs=())
        study = find_study(sources.reference, named, protocol.modalities, images=sources.images)
        cases = study.cases
        findings = [*study.findings, *(finding for team in study.teams for finding in team.findings)]
        worklist.exceptions += [
            f.message.replace(UNPAIRED, "no reference for") for f in findings if f.severity != "note"
        ]
    for case in cases:
        _add_case(worklist, case)
    for team, folder in teams:
        try:
            found = find_cases(folder, sources.images or sources.reference, protocol.modalities, (), [])
            worklist.items += _without_reference(team, found, cases, worklist)
        except ChallengeEvalError as error:
            worklist.exceptions.append(str(error))
    worklist.exceptions = list(dict.fromkeys(worklist.exceptions))
    worklist.read_scores()
    return worklist


def _of_results(sources: Sources, results: Results) -> Worklist:
    worklist = Worklist(sources, results.protocol, results.options.threshold)
    cases, teams = {case.case: case for case in results.cases}, {team.team for team in results.teams}
    for pair in {(p.team, p.case): p for p in (*results.pairs, *results.set_aside)}.values():
        files = RecordedPair.of(cases[pair.case], pair)
        worklist.exceptions += [f"{pair.case}: {finding.message}" for finding in files.errors]
        if files.prediction and pair.team in teams:
            worklist.items.append(files)
    worklist.exceptions = list(dict.fromkeys(worklist.exceptions))
    worklist.take_scores(results)
    return worklist


def _add_case(worklist: Worklist, case: Case) -> None:
    if isinstance(case.reference, NoInput):
        worklist.exceptions.append(f"{case.id}: several files could be its reference, so none is used.")
        case = replace(case, references={})
    for team, prediction in case.predictions.items():
        if isinstance(prediction, NoInput):
            worklist.exceptions.append(prediction.cause.message)
        else:
            worklist.items.append(case.pair(team))


def _without_reference(
    team: str, found: CaseIndex, cases: tuple[Case, ...], worklist: Worklist
) -> list[PairInputs]:
    """The team's masks that belong to no case of the reference."""
    referenced = CaseIndex(CaseFiles(case.id, []) for case in cases)
    used = {source.location for case in cases for source in case.sources}
    items = []
    for case in found.cases:
        mask = case.masks[0]
        if mask.source.location in used or referenced.find(mask.stem, mask.folders):
            continue
        if len(case.masks) > 1:
            worklist.exceptions.append(
                f"{some_names([m.source for m in case.masks])}: all fit case {case.case}."
            )
        else:
            images: dict[str, Input] = {
                modality: FileInput(entry.source) for modality, entry in case.images.items()
            }
            # A submission stays confined to itself, as it is when scored.
            source = Source(open_tree(mask.source.tree.root, True), mask.source.name)
            items.append(
                PairInputs(
                    team=team,
                    case=case.case,
                    images=images,
                    reference=None,
                    prediction=FileInput(source, dataset=case.dataset),
                )
            )
    return items
