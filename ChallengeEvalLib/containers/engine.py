"""One confined run of a stranger's image, through Docker or Podman."""

import contextlib
import os
import shutil
import subprocess
import threading
import time
import uuid
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

from ..base.errors import ChallengeEvalError

RunStatus = Literal["ok", "failed", "timeout"]
ENGINES = ("docker", "podman")
_POLL_SECONDS = 0.1
_LOG_CHUNKS, _LOG_CHUNK_BYTES = 256, 4096  # a log keeps its last MiB
_MOST_OUTPUT_FILES = 1000


@dataclass(frozen=True)
class Confinement:
    memory_mb: int
    processes: int
    output_mb: int
    gpu: bool


@dataclass(frozen=True)
class RunOutcome:
    status: RunStatus
    seconds: float
    cause: str = ""
    log: bytes = b""


class Engine:
    def __init__(self, name: str | None = None) -> None:
        """Without a name, the first engine that answers."""
        causes = []
        for self.name in [name] if name else ENGINES:
            if shutil.which(self.name) is None:
                causes.append(f"{self.name} is not installed")
            elif (answer := self._call("info")).returncode:
                causes.append(f"{self.name} does not answer ({_last_line(answer)})")
            else:
                return
        raise ChallengeEvalError(f"Containers cannot run: {'; '.join(causes)}.")

    def image_id(self, image: str) -> str:
        answer = self._call("image", "inspect", "--format", "{{.Id}}", "--", image)
        if answer.returncode:
            raise ChallengeEvalError(f"{image}: {self.name} has no such image. Load or pull it first.")
        return answer.stdout.strip()

    def run(
        self,
        image_id: str,
        command: list[str],
        folders: tuple[Path, Path],
        limits: Confinement,
        seconds: float,
    ) -> RunOutcome:
        """`folders` are mounted as /input and /output. No container is left behind, whatever happens."""
        name = f"challenge-eval-{uuid.uuid4().hex[:12]}"
        program = [f"--entrypoint={word}" for word in command[:1]]
        try:
            created = self._call(
                "create", *self.options(name, folders, limits, seconds), *program, image_id, *command[1:]
            )
            if created.returncode:
                raise ChallengeEvalError(f"{self.name} cannot create a container: {_last_line(created)}")
            return self._supervise(name, folders[1], limits, seconds)
        finally:
            self._call("kill", name)
            self._call("rm", "--force", "--volumes", name)

    def options(
        self, name: str, folders: tuple[Path, Path], limits: Confinement, seconds: float
    ) -> list[str]:
        options = [
            f"--name={name}",
            "--pull=never",
            "--network=none",
            "--cap-drop=ALL",
            "--security-opt=no-new-privileges",
            "--read-only",
            "--tmpfs=/tmp:rw,exec,mode=1777",  # it counts as memory
            "--log-driver=none",
            f"--memory={limits.memory_mb}m",
            f"--memory-swap={limits.memory_mb}m",
            f"--shm-size={limits.memory_mb}m",
            f"--pids-limit={limits.processes}",
            f"--volume={folders[0]}:/input:ro,Z",
            f"--volume={folders[1]}:/output:Z",
        ]
        if self.name == "podman":  # its own timer also holds if this program is killed
            options += ["--http-proxy=false", "--image-volume=tmpfs", f"--timeout={int(seconds) + 30}"]
        if limits.gpu:
            options.append("--gpus=all" if self.name == "docker" else "--device=nvidia.com/gpu=all")
        return options

    def _supervise(self, name: str, output: Path, limits: Confinement, seconds: float) -> RunOutcome:
        log: deque[bytes] = deque(maxlen=_LOG_CHUNKS)
        start = time.monotonic()
        with subprocess.Popen(
            [self.name, "start", "--attach", name],
            cwd=output.parent,  # where Podman leaves a marker if memory runs out
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # Ctrl-C must reach this program alone, which then cleans up
        ) as process:
            reader = threading.Thread(target=_keep_tail, args=(process.stdout, log), daemon=True)
            reader.start()
            try:
                status, cause = _wait(process, output, limits, seconds)
                elapsed = time.monotonic() - start
            finally:
                if process.poll() is None:
                    self._call("kill", name)
                    process.kill()
                reader.join(5)
        return RunOutcome(status, elapsed, cause, b"".join(log))

    def _call(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [self.name, *arguments],
            capture_output=True,
            errors="replace",
            check=False,
            start_new_session=True,
        )


def _wait(
    process: subprocess.Popen[bytes], output: Path, limits: Confinement, seconds: float
) -> tuple[RunStatus, str]:
    deadline = time.monotonic() + seconds
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
        if excess := _excess(output, limits.output_mb):
            return "failed", excess
        if process.returncode == 137:
            return "failed", f"it was killed, most likely for passing {limits.memory_mb} MB of memory"
        if process.returncode is not None:
            return (
                ("failed", f"it exited with status {process.returncode}")
                if process.returncode
                else ("ok", "")
            )
        if time.monotonic() > deadline:
            return "timeout", f"it ran past {seconds:.0f} s"


def _excess(output: Path, most_mb: int) -> str:
    count, size, hidden = 0, 0, list[OSError]()
    for folder, subfolders, files in os.walk(output, onerror=hidden.append):
        count += len(subfolders) + len(files)
        if count > _MOST_OUTPUT_FILES:
            return f"it wrote over {_MOST_OUTPUT_FILES} files"
        for name in files:
            with contextlib.suppress(FileNotFoundError):
                size += Path(folder, name).lstat().st_size
    if any(not isinstance(error, FileNotFoundError) for error in hidden):
        return "it made a folder in /output whose size cannot be checked"
    return f"it wrote over {most_mb} MB" if size > most_mb * 2**20 else ""


def _keep_tail(stream: IO[bytes], log: deque[bytes]) -> None:
    log.extend(iter(lambda: stream.read(_LOG_CHUNK_BYTES), b""))


def _last_line(answer: subprocess.CompletedProcess[str]) -> str:
    return (answer.stderr.strip().splitlines() or ["no message"])[-1][:300]
