"""Watches a running container: its time, what it writes to /output, and its log."""

import contextlib
import os
import subprocess
import threading
import time
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

from .confinement import ContainerJob

RunStatus = Literal["ok", "failed", "timeout"]

_POLL_SECONDS = 0.1
_MOST_OUTPUT_FILES = 1000
_BYTES_PER_MB = 2**20
_KILLED_STATUS = 137  # 128 + SIGKILL
_LOG_BYTES = 2**20
_LOG_CHUNK_BYTES = 4096
_LOG_PATIENCE_SECONDS = 5


@dataclass(frozen=True, kw_only=True)
class RunOutcome:
    status: RunStatus
    seconds: float
    cause: str = ""  # why the status is not "ok"
    log: bytes = b""


class LogTail:
    """Reads a stream in the background, and keeps its last MiB."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._chunks: deque[bytes] = deque(maxlen=_LOG_BYTES // _LOG_CHUNK_BYTES)
        self._reader = threading.Thread(target=self._read, args=(stream,), daemon=True)
        self._reader.start()

    def finish(self) -> bytes:
        """Waits a few seconds at most for the stream to end, and returns what was kept."""
        self._reader.join(_LOG_PATIENCE_SECONDS)
        return b"".join(self._chunks)

    def _read(self, stream: IO[bytes]) -> None:
        while chunk := stream.read(_LOG_CHUNK_BYTES):
            self._chunks.append(chunk)


def watch(process: subprocess.Popen[bytes], job: ContainerJob) -> RunOutcome:
    """Waits until the container that `process` is attached to ends or passes a limit. It stops nothing."""
    start = time.monotonic()
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
        failure = _excess_output(job.output_folder, job.confinement.output_mb)
        if not failure:
            failure = _bad_exit(process.returncode, job.confinement.memory_mb)
        seconds = time.monotonic() - start
        if failure:
            return RunOutcome(status="failed", seconds=seconds, cause=failure)
        if process.returncode == 0:
            return RunOutcome(status="ok", seconds=seconds)
        if seconds > job.allowed_seconds:
            cause = f"it ran past {job.allowed_seconds:.0f} s"
            return RunOutcome(status="timeout", seconds=seconds, cause=cause)


def _bad_exit(exit_status: int | None, memory_mb: int) -> str:
    """How the container failed. Empty if it succeeded or is still running."""
    if exit_status is None or exit_status == 0:
        return ""
    if exit_status == _KILLED_STATUS:
        return f"it was killed, most likely for passing {memory_mb} MB of memory"
    return f"it exited with status {exit_status}"


def _excess_output(output_folder: Path, most_mb: int) -> str:
    """Which limit on /output has been passed. Empty if none has.

    The container is still running, so any file or folder may vanish during the walk.
    """
    entry_count = 0
    total_bytes = 0
    errors: list[OSError] = []
    for folder, subfolders, files in os.walk(output_folder, onerror=errors.append):
        entry_count += len(subfolders) + len(files)
        if entry_count > _MOST_OUTPUT_FILES:
            return f"it wrote over {_MOST_OUTPUT_FILES} files"
        for name in files:
            with contextlib.suppress(FileNotFoundError):
                total_bytes += Path(folder, name).lstat().st_size
    if any(not isinstance(error, FileNotFoundError) for error in errors):
        return "it made a folder in /output whose size cannot be checked"
    if total_bytes > most_mb * _BYTES_PER_MB:
        return f"it wrote over {most_mb} MB"
    return ""
