"""Runs each entrant on each case, into a folder that `evaluate --submissions` takes as it is."""

import json
import math
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import ChallengeEvalError
from ..base.files import fingerprint, replacing, safe_name, write_text
from ..base.parsing import load_if_intact
from ..batch.resume import FOLDER_NAME, record_name
from ..cases.case import Case
from ..cases.study import find_study_of_images
from ..formats.reading import sha256_of
from ..formats.sources import OWN_FOLDERS, Source
from ..protocols.protocol import Protocol
from ..report.spreadsheets import write_csv
from .engine import Confinement, Engine, RunOutcome, RunStatus
from .staging import collect, input_files, stage

LOGS = "logs"
_RECORDS = Path(LOGS, FOLDER_NAME)  # this name also keeps the logs from being taken for a team


@dataclass(frozen=True)
class RunOptions:
    protocol: Protocol
    command: list[str]
    confinement: Confinement
    case_seconds: float
    total_seconds: float | None  # the protocol's, if None
    retry: bool


@dataclass(frozen=True)
class Run:
    team: str
    case: str
    status: RunStatus
    seconds: float
    cause: str
    key: str  # a hash of everything that the run depends on
    allowed_seconds: float


def cases_to_run(images: Path, protocol: Protocol) -> list[Case]:
    return list(find_study_of_images(images, {}, protocol.modalities).cases)


def run_entrants(
    entrants: dict[str, str],
    cases: list[Case],
    terms: RunOptions,
    engine: Engine,
    out: Path,
    report: Callable[[Run], None],
) -> list[Run]:
    """`entrants` gives each team's image."""
    for team in entrants:
        if safe_name(team) != team or team.casefold() in (LOGS, *OWN_FOLDERS):
            raise ChallengeEvalError(
                f"The team name {team!r} cannot be a folder's here. Use letters, digits and hyphens."
            )
        if any((out / team).glob("*")) and not (out / LOGS / team).is_dir():
            raise ChallengeEvalError(f"{out / team}: it holds files that no run wrote. Choose another --out.")
    image_ids = {team: engine.image_id(image) for team, image in entrants.items()}
    inputs = {case.id: input_files(case, terms.protocol) for case in cases}
    (out / _RECORDS).mkdir(parents=True, exist_ok=True)
    runs = []
    try:
        for team, image_id in image_ids.items():
            (out / LOGS / team).mkdir(exist_ok=True)
            (out / team).mkdir(exist_ok=True)  # a team that fails every case is still ranked
            for run in _run_team(team, image_id, inputs, terms, engine, out):
                runs.append(run)
                report(run)
    finally:
        stored = (load_if_intact(Run, path) for path in (out / _RECORDS).glob("[!.]*.json"))
        every = sorted(filter(None, stored), key=lambda run: (run.team, run.case))
        rows = [(run.team, run.case, run.status, round(run.seconds, 2), run.cause) for run in every]
        write_csv(out / "runs.csv", [("team", "case", "status", "seconds", "cause"), *rows])
    return runs


def prediction_of(team: str, case: str, out: Path) -> Path | None:
    """A result on a sheared grid, or with named segments, is kept as NRRD."""
    paths = (out / team / f"{case}{extension}" for extension in (".nii.gz", ".nrrd", ".seg.nrrd"))
    return next(filter(Path.is_file, paths), None)


def log_of(run: Run, out: Path) -> Path:
    return out / LOGS / run.team / f"{run.case}.log"


def _run_team(
    team: str,
    image_id: str,
    inputs: dict[str, dict[str, Source]],
    terms: RunOptions,
    engine: Engine,
    out: Path,
) -> Iterator[Run]:
    left = terms.total_seconds or terms.protocol.container.seconds_per_case * len(inputs) or math.inf
    for case, files in inputs.items():
        hashes = {name: sha256_of(source) for name, source in files.items()}
        key = fingerprint(image_id, terms.command, terms.confinement, terms.protocol.container.output, hashes)
        allowed = max(min(terms.case_seconds, left), 0)
        record = out / _RECORDS / record_name(team, case)
        run = load_if_intact(Run, record)
        if not (run and run.key == key and _still_holds(run, allowed, terms.retry, out)):
            record.unlink(missing_ok=True)
            if earlier := prediction_of(team, case, out):
                earlier.unlink()
            ending = RunOutcome("timeout", 0.0, "the time for the whole set had run out")
            if allowed:
                ending = _run_case(case, files, image_id, terms, engine, allowed, out / team)
            run = Run(team, case, ending.status, ending.seconds, ending.cause, key, allowed)
            with replacing(log_of(run, out)) as draft:
                draft.write_bytes(
                    ending.log + f"\n[{run.status} after {run.seconds:.1f} s] {run.cause}\n".encode()
                )
            write_text(record, json.dumps(vars(run)))
        left -= run.seconds
        yield run


def _still_holds(run: Run, allowed_seconds: float, retry: bool, out: Path) -> bool:
    if run.status == "ok":
        return run.seconds <= allowed_seconds + 1 and prediction_of(run.team, run.case, out) is not None
    return not retry and (run.status == "failed" or allowed_seconds <= run.allowed_seconds)


def _run_case(
    case: str,
    files: dict[str, Source],
    image_id: str,
    terms: RunOptions,
    engine: Engine,
    seconds: float,
    team_folder: Path,
) -> RunOutcome:
    # The outer folder is private to this user. The inner ones are open to whichever user the image has.
    with tempfile.TemporaryDirectory(prefix="challenge-eval-", ignore_cleanup_errors=True) as name:
        folders = Path(name).resolve() / "input", Path(name).resolve() / "output"
        for folder, mode in zip(folders, (0o755, 0o777), strict=True):
            folder.mkdir()
            folder.chmod(mode)
        stage(files, folders[0])
        ending = engine.run(image_id, terms.command, folders, terms.confinement, seconds)
        if ending.status == "ok" and (cause := collect(folders[1], case, terms.protocol, team_folder)):
            return RunOutcome("failed", ending.seconds, cause, ending.log)
        return ending
