"""Runs each entrant on each case, and resumes where an earlier command stopped."""

import math
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..base.files import fingerprint
from ..cases.case import Case
from ..formats.reading import sha256_of
from ..protocols.protocol import Protocol
from .confinement import Confinement, ContainerJob
from .engine import Engine
from .run_folder import Run, RunFolder
from .staging import CaseInput, choose_input, collect_prediction, stage_input
from .supervision import RunOutcome

_OVERRUN_SECONDS = 1  # the clock is looked at only now and then, so a good run can end a little late


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """What holds for every entrant and case."""

    protocol: Protocol
    command: list[str]  # in place of the image's own, unless it is empty
    confinement: Confinement
    case_seconds: float
    total_seconds: float | None  # for all of a team's cases; the protocol's, if None
    retry: bool  # whether to run failed cases again, though nothing has changed


@dataclass(frozen=True, kw_only=True)
class _Entrant:
    team: str
    image_id: str


@dataclass(frozen=True, kw_only=True)
class Runner:
    engine: Engine
    options: RunOptions
    folder: RunFolder

    def run(
        self, images: Mapping[str, str], cases: Sequence[Case], report: Callable[[Run], None]
    ) -> list[Run]:
        """Runs each team's image on each case, and tells `report` of each run as it ends.

        `images` is by team. The teams' names, their images and the cases' modalities are checked first.
        """
        for team in images:
            self.folder.check_team(team)
        entrants = []
        for team, image in images.items():
            entrants.append(_Entrant(team=team, image_id=self.engine.image_id(image)))
        inputs = [choose_input(case, self.options.protocol) for case in cases]

        self.folder.create()
        runs = []
        try:
            for entrant in entrants:
                self.folder.add_team(entrant.team)
                seconds_left = _total_seconds(self.options, len(cases))
                for case_input in inputs:
                    run = self._resume_or_run(entrant, case_input, seconds_left)
                    seconds_left -= run.seconds
                    runs.append(run)
                    report(run)
        finally:
            self.folder.write_table()
        return runs

    def _resume_or_run(self, entrant: _Entrant, case_input: CaseInput, seconds_left: float) -> Run:
        allowed_seconds = max(min(self.options.case_seconds, seconds_left), 0)
        key = _key(entrant, case_input, self.options)
        earlier = self.folder.load(entrant.team, case_input.case)
        if earlier and earlier.key == key and self._still_holds(earlier, allowed_seconds):
            return earlier

        self.folder.forget(entrant.team, case_input.case)
        if allowed_seconds > 0:
            outcome = self._run_container(entrant, case_input, allowed_seconds)
        else:
            outcome = RunOutcome(
                status="timeout", seconds=0.0, cause="the time for the whole set had run out"
            )
        run = Run(
            team=entrant.team,
            case=case_input.case,
            status=outcome.status,
            seconds=outcome.seconds,
            cause=outcome.cause,
            key=key,
            allowed_seconds=allowed_seconds,
        )
        self.folder.save(run, outcome.log)
        return run

    def _still_holds(self, earlier: Run, allowed_seconds: float) -> bool:
        """Whether a run with the same key stands under the present time limit."""
        if earlier.status == "ok":
            was_in_time = earlier.seconds <= allowed_seconds + _OVERRUN_SECONDS
            return was_in_time and self.folder.find_prediction(earlier.team, earlier.case) is not None
        if self.options.retry:
            return False
        if earlier.status == "timeout":
            return allowed_seconds <= earlier.allowed_seconds
        return True

    def _run_container(self, entrant: _Entrant, case_input: CaseInput, allowed_seconds: float) -> RunOutcome:
        # The outer folder is private to this user. The inner ones are open to whichever user the image has.
        with tempfile.TemporaryDirectory(prefix="challenge-eval-", ignore_cleanup_errors=True) as name:
            private = Path(name).resolve()
            job = ContainerJob(
                image_id=entrant.image_id,
                command=self.options.command,
                input_folder=_new_folder(private / "input", mode=0o755),
                output_folder=_new_folder(private / "output", mode=0o777),
                confinement=self.options.confinement,
                allowed_seconds=allowed_seconds,
            )
            stage_input(case_input, job.input_folder)
            outcome = self.engine.run(job)
            if outcome.status != "ok":
                return outcome
            problem = collect_prediction(
                job.output_folder,
                case=case_input.case,
                protocol=self.options.protocol,
                team_folder=self.folder.team_folder(entrant.team),
            )
        if problem:
            return replace(outcome, status="failed", cause=problem)
        return outcome


def _total_seconds(options: RunOptions, case_count: int) -> float:
    """The time for all of one team's cases."""
    if options.total_seconds is not None:
        return options.total_seconds
    seconds_per_case = options.protocol.container.seconds_per_case
    if seconds_per_case:
        return seconds_per_case * case_count
    return math.inf


def _key(entrant: _Entrant, case_input: CaseInput, options: RunOptions) -> str:
    """A hash of all that a run depends on besides its time limit. Stored runs hold it, so keep its parts."""
    hashes = {name: sha256_of(source) for name, source in case_input.sources.items()}
    output_name = options.protocol.container.output
    return fingerprint(entrant.image_id, options.command, options.confinement, output_name, hashes)


def _new_folder(path: Path, mode: int) -> Path:
    path.mkdir()
    path.chmod(mode)  # mkdir's own mode would be cut by the umask
    return path
