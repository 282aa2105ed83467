"""Moves to the CPU when the GPU fails, so that no case is lost."""

from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

from ..base.errors import ChallengeEvalError
from ..geometry.grid import Array
from .backend import CPU, Backend
from .measured_mask import MeasuredMask
from .padded_box import PaddedBox

_Result = TypeVar("_Result")


class FallbackBackend:
    """One pair's backend. After a failure it stays on the CPU, also for what is measured later."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self.name = backend.name
        self.gpu_failure = ""  # why the CPU took over, other than for lack of memory

    def measure(
        self, arrays: Sequence[Array], steps_mm: Array, axes: Sequence[int], wanted: Collection[int] | None
    ) -> dict[int, tuple[MeasuredMask, MeasuredMask]]:
        """See `Backend.measure`."""
        return self._run(lambda backend: backend.measure(arrays, steps_mm, axes, wanted))

    def nearest(self, sources: Array, targets: Array, box: PaddedBox, steps_mm: Array) -> Array:
        """See `Backend.nearest`."""
        return self._run(lambda backend: backend.nearest(sources, targets, box, steps_mm))

    def _run(self, work: Callable[[Backend], _Result]) -> _Result:
        try:
            return work(self._backend)
        except ChallengeEvalError:
            raise
        except Exception as error:  # CuPy's errors have no common base
            if self._backend is CPU:
                raise
            if not _is_out_of_memory(error):
                self.gpu_failure = f"{type(error).__name__}: {error}"
        self._backend = CPU
        self.name = CPU.name
        return work(CPU)


def _is_out_of_memory(error: Exception) -> bool:
    """CUDA's own errors tell of memory only in their text."""
    return isinstance(error, MemoryError) or "memory" in str(error).lower()
