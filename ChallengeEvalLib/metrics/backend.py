"""A backend supplies boundaries and nearest distances. Everything else is shared."""

import functools
from collections.abc import Collection, Sequence
from typing import Protocol

from ..base.errors import ChallengeEvalError, MissingPackageError
from ..geometry.grid import Array
from .cpu import CpuBackend
from .measured_mask import MeasuredMask

NAMES = ("auto", "cpu", "cupy")
# Estimates: CuPy takes seconds to start, in which the CPU scores some twenty large CT pairs.
_LARGE_PAIR_VOXELS = 2**24
_LARGE_RUN_VOXELS = 2**31


class Backend(Protocol):
    name: str

    def measure(
        self, arrays: Sequence[Array], steps_mm: Array, axes: Sequence[int], wanted: Collection[int] | None
    ) -> dict[int, tuple[MeasuredMask, MeasuredMask]]:
        """The reference's and the prediction's mask, for each label that either array has.

        Only the `wanted` labels get distances; all do for None. Raises MemoryError if it has no room.
        """


CPU: Backend = CpuBackend()


def choose_backend(name: str, voxels: int, pairs: int = 1) -> Backend:
    """`voxels` is the size of one compared array, and `pairs` how many such pairs the run has."""
    check_backend(name)
    is_large = voxels >= _LARGE_PAIR_VOXELS and voxels * pairs >= _LARGE_RUN_VOXELS
    gpu = _gpu() if name == "cupy" or (name == "auto" and is_large) else CPU
    return CPU if isinstance(gpu, str) else gpu


def check_backend(name: str) -> None:
    if name not in NAMES:
        raise ChallengeEvalError(f"Unknown backend {name!r}. The backends are {', '.join(NAMES)}.")
    if name == "cupy" and isinstance(cause := _gpu(), str):
        raise MissingPackageError(f"The cupy backend cannot run: {cause}. Use the cpu backend, or mend that.")


@functools.cache
def _gpu() -> Backend | str:
    """The GPU backend, or why there is none."""
    try:
        import cupy
    except ImportError as error:
        cause = str(error.__cause__ or error).strip().splitlines()[-1]
        return f"CuPy, which the 'cuda12' and 'cuda13' extras bring, cannot be imported ({cause})"
    from .gpu import SOURCE, GpuBackend

    try:
        module = cupy.RawModule(code=SOURCE.read_text(encoding="utf-8"))
        module.compile()
    except Exception as error:  # CuPy has no common base for a missing driver, device or compiler
        return f"CuPy finds no usable NVIDIA GPU ({str(error).strip():.200})"
    return GpuBackend(cupy, module.get_function, cupy.asnumpy)
