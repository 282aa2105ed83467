"""The pairs to review, and the files that fit none."""

from dataclasses import dataclass, field
from enum import Enum

from ..errors import ChallengeEvalError
from ..evaluation.case_job import CaseJob, Settings
from ..evaluation.opening import PairFiles
from ..evaluation.reading import Input
from ..evaluation.request import Request, plan
from ..files import digest
from ..findings import Finding
from ..io.cases import CaseFiles, CaseIndex, find_cases, some_names
from ..io.names import natural_order
from ..io.sources import Source, open_container
from ..io.submissions import UNPAIRED, find_teams, team_name
from ..labelling.matching import folded
from ..protocols.protocol import Protocol
from ..results import Results, load_results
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
    items: list[PairFiles] = field(default_factory=list)
    exceptions: list[str] = field(default_factory=list)
    dice: dict[tuple[str, str], float] = field(default_factory=dict)  # by team and case, once scored
    is_scored: bool = False  # to the end, under this protocol

    def read_scores(self) -> None:
        """Those of an earlier "Score all", unless it went by other rules."""
        if self.sources.results_folder:
            results = load_results(self.sources.results_folder)
            if (results.protocol, results.options.threshold) == (self.protocol, self.threshold):
                self.take_scores(results)

    def ordered(self, order: Order, reviewer: str) -> list[PairFiles]:
        """A reviewer's shuffle stays the same from day to day, and new cases do not disturb it."""
        if order is Order.BLINDED:
            return sorted(self.items, key=lambda item: digest(folded(reviewer), item.team, item.case))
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
    jobs: tuple[CaseJob, ...] = ()
    if sources.reference:
        planned = plan(Request(sources.reference, teams, protocol, images=sources.images), Settings(protocol))
        jobs = planned.jobs
        findings = [*planned.findings, *(finding for team in planned.teams for finding in team.findings)]
        worklist.exceptions += [
            f.message.replace(UNPAIRED, "no reference for") for f in findings if f.severity != "note"
        ]
    for job in jobs:
        _add_job(worklist, job)
    for team, folder in teams:
        try:
            found = find_cases(
                folder, sources.images or sources.reference, protocol.display.modalities, (), []
            )
            worklist.items += _without_reference(team, found, jobs, worklist)
        except ChallengeEvalError as error:
            worklist.exceptions.append(str(error))
    worklist.exceptions = list(dict.fromkeys(worklist.exceptions))
    worklist.read_scores()
    return worklist


def _of_results(sources: Sources, results: Results) -> Worklist:
    worklist = Worklist(sources, results.protocol, results.options.threshold)
    cases, teams = {case.case: case for case in results.cases}, {team.team for team in results.teams}
    for pair in {(p.team, p.case): p for p in (*results.pairs, *results.set_aside)}.values():
        files = PairFiles.of_results(cases[pair.case], pair)
        worklist.exceptions += [f"{pair.case}: {finding.message}" for finding in files.problems]
        if files.prediction and pair.team in teams:
            worklist.items.append(files)
    worklist.exceptions = list(dict.fromkeys(worklist.exceptions))
    worklist.take_scores(results)
    return worklist


def _add_job(worklist: Worklist, job: CaseJob) -> None:
    images = {modality: Input(source) for modality, source in job.images.items()}
    reference = job.references[0] if len(job.references) == 1 else None
    if reference is None:
        worklist.exceptions.append(f"{job.case}: several files could be its reference, so none is used.")
    for team, file in job.predictions.items():
        if isinstance(file, Finding):
            worklist.exceptions.append(file.message)
        else:
            worklist.items.append(PairFiles(team, job.case, images, reference, file))


def _without_reference(
    team: str, found: CaseIndex, jobs: tuple[CaseJob, ...], worklist: Worklist
) -> list[PairFiles]:
    """The team's masks that belong to no case of the reference."""
    referenced = CaseIndex(CaseFiles(job.case, []) for job in jobs)
    used = {source.location for job in jobs for source in job.sources}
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
            images = {modality: Input(entry.source) for modality, entry in case.images.items()}
            # A submission stays confined to itself, as it is when scored.
            source = Source(open_container(mask.source.container.root, True), mask.source.name)
            items.append(PairFiles(team, case.case, images, None, Input(source, case.dataset)))
    return items
