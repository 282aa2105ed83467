"""What to evaluate, and the jobs that it comes to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from .. import limits
from ..errors import ChallengeEvalError
from ..findings import Finding
from ..io.cases import CaseFiles, find_cases
from ..io.details import read_details
from ..io.listing import existing_path
from ..io.names import natural_order
from ..io.submissions import Submission, find_teams, pair_submission, team_name
from ..labelling.matching import folded
from ..protocols.protocol import Protocol
from ..results import OBSERVER, Options, TeamRecord
from .case_job import CaseJob, Settings
from .reading import Input

PathLike = str | Path


@dataclass(frozen=True)
class Request:
    reference: PathLike
    predictions: Sequence[tuple[str, PathLike]]  # team and path; an empty name is taken from the path
    protocol: Protocol
    options: Options = field(default_factory=Options)
    submissions: PathLike | None = None
    second_observer: PathLike | None = None
    images: PathLike | None = None
    cases: PathLike | None = None
    teams: PathLike | None = None


@dataclass(frozen=True)
class Plan:
    """The pairing of files, made without reading any voxels."""

    teams: tuple[TeamRecord, ...]
    jobs: tuple[CaseJob, ...]
    case_details: dict[str, dict[str, str]]
    findings: tuple[Finding, ...]


def plan(request: Request, settings: Settings, out: Path | None = None) -> Plan:
    threshold = request.options.threshold
    if threshold is not None and not math.isfinite(threshold):
        raise ChallengeEvalError(f"--threshold must be a number, not {threshold}.")
    findings: list[Finding] = []
    reference = existing_path(request.reference)
    images, observer = (
        None if p is None else existing_path(p) for p in (request.images, request.second_observer)
    )
    paths = _team_paths(request, [path for path in (reference, images, observer, out) if path])
    entrants = {**paths, OBSERVER: observer} if observer else paths
    modalities = request.protocol.display.modalities
    index = find_cases(reference, images, modalities, list(entrants.values()), findings)
    submissions = {team: pair_submission(team, path, index, modalities) for team, path in entrants.items()}
    case_details = read_details(request.cases, "case", [case.case for case in index.cases], findings)
    team_details = read_details(request.teams, "team", list(paths), findings)
    teams = tuple(TeamRecord(t, team_details.get(t, {}), tuple(submissions[t].findings)) for t in paths)
    settings = replace(settings, pairs=len(index.cases) * len(entrants))
    jobs = tuple(_job(case, submissions, settings) for case in index.cases)
    return Plan(teams, jobs, case_details, tuple(findings))


def _team_paths(request: Request, other_inputs: list[Path]) -> dict[str, Path]:
    named = [(team.strip(), existing_path(path)) for team, path in request.predictions]
    named = [(team or team_name(path), path) for team, path in named]
    if request.submissions is not None:
        named += find_teams(existing_path(request.submissions), other_inputs)
    if not named:
        raise ChallengeEvalError("There is nothing to score. Give --prediction or --submissions.")
    limits.check_count("The submissions", len(named), limits.MAX_TEAMS, "teams")
    seen: dict[str, object] = {OBSERVER: "--second-observer"}
    for team, path in named:
        if folded(team) in seen:
            raise ChallengeEvalError(
                f"{seen[folded(team)]} and {path} would both be the team {team!r}. Rename or remove one, or "
                "name them as in --prediction TEAM=PATH."
            )
        seen[folded(team)] = path
    return dict(sorted(named, key=lambda item: natural_order(item[0])))


def _job(case: CaseFiles, submissions: dict[str, Submission], settings: Settings) -> CaseJob:
    predictions: dict[str, Input | Finding] = {}
    for team, submission in submissions.items():
        file = submission.files[case.case]
        predictions[team] = (
            file if isinstance(file, Finding) else Input(file, submission.dataset or case.dataset)
        )
    references = tuple(Input(mask.source, case.dataset) for mask in case.masks)
    images = {modality: entry.source for modality, entry in case.images.items()}
    return CaseJob(case.case, references, images, predictions, settings)
