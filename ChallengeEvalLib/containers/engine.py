"""One confined run of a stranger's image, through Docker or Podman."""

import shutil
import subprocess
import uuid
from dataclasses import dataclass, replace

from ..base.errors import ChallengeEvalError
from .confinement import ContainerJob, confining_options
from .supervision import LogTail, RunOutcome, watch

_ENGINE_NAMES = ("docker", "podman")
_LONGEST_MESSAGE = 300  # characters


@dataclass(frozen=True)
class Engine:
    """Docker or Podman, driven through its command."""

    name: str

    def problem(self) -> str:
        """Why it cannot run containers. Empty if it can."""
        if shutil.which(self.name) is None:
            return f"{self.name} is not installed"
        answer = self._call("info")
        if answer.returncode != 0:
            return f"{self.name} does not answer ({_last_line(answer)})"
        return ""

    def image_id(self, image: str) -> str:
        """The id of a loaded image. Unlike its name, that changes whenever its content does."""
        answer = self._call("image", "inspect", "--format", "{{.Id}}", "--", image)
        if answer.returncode != 0:
            raise ChallengeEvalError(f"{image}: {self.name} has no such image. Load or pull it first.")
        return answer.stdout.strip()

    def run(self, job: ContainerJob) -> RunOutcome:
        """Runs a container until it ends or passes a limit. None is left behind, whatever happens."""
        container = f"challenge-eval-{uuid.uuid4().hex[:12]}"
        try:
            self._create(container, job)
            return self._start(container, job)
        finally:
            self._call("kill", container)
            self._call("rm", "--force", "--volumes", container)

    def _create(self, container: str, job: ContainerJob) -> None:
        arguments = [f"--name={container}", *confining_options(self.name, job)]
        if job.command:
            program, *program_arguments = job.command
            arguments += [f"--entrypoint={program}", job.image_id, *program_arguments]
        else:
            arguments.append(job.image_id)
        answer = self._call("create", *arguments)
        if answer.returncode != 0:
            raise ChallengeEvalError(f"{self.name} cannot create a container: {_last_line(answer)}")

    def _start(self, container: str, job: ContainerJob) -> RunOutcome:
        with subprocess.Popen(
            [self.name, "start", "--attach", container],
            cwd=job.output_folder.parent,  # where Podman leaves a marker if memory runs out
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # Ctrl-C must reach this program alone, which then cleans up
        ) as process:
            assert process.stdout is not None
            tail = LogTail(process.stdout)
            try:
                outcome = watch(process, job)
            finally:
                if process.poll() is None:
                    self._call("kill", container)
                    process.kill()
                log = tail.finish()
        return replace(outcome, log=log)

    def _call(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [self.name, *arguments],
            capture_output=True,
            errors="replace",
            check=False,
            start_new_session=True,
        )


def find_engine(wanted: str | None) -> Engine:
    """The engine of that name, or else the first that answers. Raises if it cannot run containers."""
    names = (wanted,) if wanted else _ENGINE_NAMES
    problems = []
    for name in names:
        engine = Engine(name)
        problem = engine.problem()
        if not problem:
            return engine
        problems.append(problem)
    raise ChallengeEvalError(f"Containers cannot run: {'; '.join(problems)}.")


def _last_line(answer: subprocess.CompletedProcess[str]) -> str:
    lines = answer.stderr.strip().splitlines()
    if not lines:
        return "no message"
    return lines[-1][:_LONGEST_MESSAGE]
