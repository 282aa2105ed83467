"""What an entrant's container may use, and the engine's options that hold it to that."""

from dataclasses import dataclass
from pathlib import Path

_BACKSTOP_SECONDS = 30  # how long after the time limit Podman's own timer ends a container


@dataclass(frozen=True, kw_only=True)
class Confinement:
    """The resources of one container.

    Its repr is part of each stored run's key, so renaming the class or a field makes every case run again.
    """

    memory_mb: int
    processes: int  # threads count too
    output_mb: int
    gpu: bool


@dataclass(frozen=True, kw_only=True)
class ContainerJob:
    """One run of an image on one case."""

    image_id: str
    command: list[str]  # in place of the image's own, unless it is empty
    input_folder: Path  # mounted as /input
    output_folder: Path  # mounted as /output
    confinement: Confinement
    allowed_seconds: float


def confining_options(engine_name: str, job: ContainerJob) -> list[str]:
    """The options of `create` that leave a container no network, no privileges and little to write to."""
    confinement = job.confinement
    options = [
        "--pull=never",
        "--network=none",
        "--cap-drop=ALL",
        "--security-opt=no-new-privileges",
        "--read-only",
        "--tmpfs=/tmp:rw,exec,mode=1777",  # it counts as memory
        "--log-driver=none",
        f"--memory={confinement.memory_mb}m",
        f"--memory-swap={confinement.memory_mb}m",  # memory and swap together, so there is no swap
        f"--shm-size={confinement.memory_mb}m",
        f"--pids-limit={confinement.processes}",
        f"--volume={job.input_folder}:/input:ro,Z",
        f"--volume={job.output_folder}:/output:Z",
    ]
    if engine_name == "podman":
        options += [
            "--http-proxy=false",
            "--image-volume=tmpfs",
            f"--timeout={int(job.allowed_seconds) + _BACKSTOP_SECONDS}",  # holds if this program is killed
        ]
    if confinement.gpu:
        if engine_name == "docker":
            options.append("--gpus=all")
        else:
            options.append("--device=nvidia.com/gpu=all")
    return options
