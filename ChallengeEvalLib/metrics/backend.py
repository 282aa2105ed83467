"""A backend supplies boundaries and nearest distances. Everything else is shared."""

import functools
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from ..base.errors import ChallengeEvalError, MissingPackageError
from ..geometry.grid import Array
from .cpu import CpuBackend
from .measured_mask import MeasuredMask
from .padded_box import PaddedBox

_NAMES = ("auto", "cpu", "cupy")
# A fused multiply-add rounds otherwise than the CPU does, and could move a distance across a tolerance.
_COMPILER_OPTIONS = ("--fmad=false",)


class Backend(Protocol):
    """What `compare` needs. Every backend must give the same boundaries and distances."""

    name: str

    def measure(
        self, arrays: Sequence[Array], steps_mm: Array, axes: Sequence[int], wanted: Collection[int] | None
    ) -> dict[int, tuple[MeasuredMask, MeasuredMask]]:
        """Measures the reference's and the prediction's mask, for each label that either array has.

        `arrays` are the reference and the prediction; for a GPU, they may lie there already. Neighbours count
        along `axes`. Only the `wanted` labels get distances; all do for None.
        Raises MemoryError if it has no room.
        """

    def nearest(self, sources: Array, targets: Array, box: PaddedBox, steps_mm: Array) -> Array:
        """The distance in mm from each source to the nearest target.

        Both are sorted positions, and neither is empty. The box has the margin that `margin_needed` gives.
        """


CPU: Backend = CpuBackend()


def choose_backend(name: str) -> Backend:
    """The backend for arrays on the host, where "auto" is the CPU. Raises as `check_backend` does."""
    check_backend_name(name)
    return gpu_backend() if name == "cupy" else CPU


def check_backend(name: str) -> None:
    """Raises ChallengeEvalError for an unknown name, and for "cupy" where that cannot run."""
    choose_backend(name)


def check_backend_name(name: str) -> None:
    if name not in _NAMES:
        raise ChallengeEvalError(f"Unknown backend {name!r}. The backends are {', '.join(_NAMES)}.")


def gpu_backend(device: int | None = None) -> Backend:
    """Starts that GPU, or else the current one. Raises MissingPackageError if it cannot."""
    gpu = _start_gpu(device)
    if isinstance(gpu, _NoGpu):
        message = f"The cupy backend cannot run: {gpu.cause}. Use the cpu backend, or mend that."
        raise MissingPackageError(message)
    return gpu


@dataclass(frozen=True)
class _NoGpu:
    cause: str


@functools.cache
def _start_gpu(device: int | None) -> Backend | _NoGpu:
    """Imports CuPy and compiles the kernels. A failure is returned, so that it is cached too."""
    try:
        import cupy
    except ImportError as error:
        explanation = str(error.__cause__ or error).strip()
        last_line = explanation.splitlines()[-1]
        return _NoGpu(f"CuPy, which the 'cuda12' and 'cuda13' extras bring, cannot be imported ({last_line})")
    from .gpu import KERNELS_PATH, GpuBackend

    try:
        kernels = cupy.RawModule(code=KERNELS_PATH.read_text(encoding="utf-8"), options=_COMPILER_OPTIONS)
        with cupy.cuda.Device(device):
            kernels.compile()
    except Exception as error:  # CuPy has no common base for a missing driver, device or compiler
        return _NoGpu(f"CuPy finds no usable NVIDIA GPU ({str(error).strip():.200})")
    return GpuBackend(array_module=cupy, get_kernel=kernels.get_function)
