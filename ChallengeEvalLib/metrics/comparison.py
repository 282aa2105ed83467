"""The one measurement of a region, from which every metric and every colour derives."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.grid import Array
from .backend import CPU, Backend
from .boundaries import Side


@dataclass(frozen=True, eq=False)
class Comparison:
    reference: Side
    prediction: Side
    steps_mm: Array
    backend: str  # the one that really measured it

    @cached_property
    def overlap(self) -> int:
        """A shared run starts where a run of one mask starts inside the other, and ends likewise."""
        ours, theirs = self.reference, self.prediction

        def shared(of_ours: Array, of_theirs: Array) -> Array:
            chosen = (
                ours.positions[of_ours & ours.inside_other],
                theirs.positions[of_theirs & theirs.inside_other],
            )
            both = np.sort(np.concatenate(chosen), kind="stable")
            return np.concatenate([both[:1], both[1:][both[1:] != both[:-1]]])

        return ours.run_total(
            shared(ours.starts_run, theirs.starts_run), shared(ours.ends_run, theirs.ends_run)
        )

    @property
    def voxel_ml(self) -> float:
        return abs(float(np.linalg.det(self.steps_mm))) / 1000

    @cached_property
    def pooled_mm(self) -> Array:
        return np.concatenate([self.prediction.distances_mm, self.reference.distances_mm])

    def signed_mm(self, side: Side) -> Array:
        """One side's distances: positive where the prediction is too large, negative where too small."""
        too_large = side.inside_other if side is self.reference else ~side.inside_other
        return np.where(too_large, side.distances_mm, -side.distances_mm) + 0.0


def compare(
    reference: Array,
    prediction: Array,
    steps_mm: Array,
    boundary_axes: Sequence[int] = (0, 1, 2),
    labels: Sequence[int] | None = None,
    distances: bool = True,
    backend: Backend = CPU,
) -> dict[int, Comparison]:
    """Measure every label of two 3D unsigned arrays of one shape.

    A boundary voxel has a face neighbour of another value along one of `boundary_axes`.
    Given `labels`, the result holds those too, and only they get distances.
    """
    wanted = labels if distances else ()
    try:
        sides = backend.sides((reference, prediction), steps_mm, boundary_axes, wanted)
    except (MemoryError, RuntimeError) as error:
        # CUDA's own errors tell of memory only in their text.
        if backend is CPU or not (isinstance(error, MemoryError) or "memory" in str(error).lower()):
            raise
        return compare(reference, prediction, steps_mm, boundary_axes, labels, distances)
    return {
        label: Comparison(*(sides.get(label) or (Side.empty(), Side.empty())), steps_mm, backend.name)
        for label in sorted({*sides, *(labels or ())})
    }
