"""The one measurement of a region, from which every metric and every colour derives."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..geometry.grid import Array
from .added_path import DEFAULT_TOLERANCE_MM, added_path_mm
from .backend import CPU, Backend
from .boundaries import Boundary
from .fallback import FallbackBackend
from .frame import Frame
from .lesions.matched import Lesions, find_lesions
from .lesions.rules import LesionRules
from .measured_mask import MeasuredMask
from .run_lengths import RunLengthMask
from .surfaces import measure_surfaces
from .surfaces.elements import Surfaces


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison:
    reference: MeasuredMask
    prediction: MeasuredMask
    steps_mm: Array  # turns an offset of indices into millimetres
    frame: Frame
    measurer: FallbackBackend
    tolerance_mm: float = 0.0  # how far from the other boundary still counts as on it
    added_path_tolerance_mm: float = DEFAULT_TOLERANCE_MM
    lesion_rules: LesionRules = field(default_factory=LesionRules)
    stored_values: tuple[Array, Array] | None = None  # see `with_lesion_rules`

    @property
    def backend(self) -> str:
        """The one that really measured it."""
        return self.measurer.name

    @property
    def gpu_failure(self) -> str:
        """Why the CPU had to measure it, other than for lack of memory."""
        return self.measurer.gpu_failure

    @cached_property
    def overlap(self) -> int:
        """The number of voxels that both masks have."""
        return self.reference.runs.overlap(self.prediction.runs)

    @property
    def voxel_ml(self) -> float:
        return self.voxel_mm3 / 1000

    @property
    def voxel_mm3(self) -> float:
        return abs(float(np.linalg.det(self.steps_mm)))

    @cached_property
    def pooled_mm(self) -> Array:
        """The distances of both boundaries, the prediction's first."""
        return np.concatenate([self.prediction.boundary.distances_mm, self.reference.boundary.distances_mm])

    @cached_property
    def surfaces(self) -> Surfaces:
        """The area-weighted surfaces, measured when first asked for. Both masks must have voxels."""
        return measure_surfaces(self._runs, self.frame, self.measurer)

    @cached_property
    def lesions(self) -> Lesions:
        """Found when first asked for. Either mask may be empty. Raises InputError if there are too many."""
        return find_lesions(self._runs, self.lesion_rules, self.stored_values, self.frame, self.voxel_mm3)

    @property
    def added_path_mm(self) -> float:
        """The reference must have voxels."""
        return added_path_mm(self._runs, self.frame, self.added_path_tolerance_mm, self.measurer)

    @property
    def _runs(self) -> tuple[RunLengthMask, RunLengthMask]:
        return self.reference.runs, self.prediction.runs

    def with_tolerance(
        self, tolerance_mm: float, added_path_tolerance_mm: float = DEFAULT_TOLERANCE_MM
    ) -> "Comparison":
        return replace(self, tolerance_mm=tolerance_mm, added_path_tolerance_mm=added_path_tolerance_mm)

    def with_lesion_rules(
        self, rules: LesionRules, stored_values: tuple[Array, Array] | None = None
    ) -> "Comparison":
        """Where the rules need them, `stored_values` are the reference's and the prediction's own values,
        as arrays of the compared arrays' shape. Only those inside the region matter.
        """
        return replace(self, lesion_rules=rules, stored_values=stored_values)

    def signed_mm(self, boundary: Boundary) -> Array:
        """One boundary's distances: positive where the prediction is too large, negative where too small."""
        is_too_large = boundary.inside_other
        if boundary is self.prediction.boundary:
            is_too_large = ~is_too_large
        signed = np.where(is_too_large, boundary.distances_mm, -boundary.distances_mm)
        return signed + 0.0  # turns -0.0 into 0.0


def compare(
    reference: Array,
    prediction: Array,
    steps_mm: Array,
    boundary_axes: Sequence[int] = (0, 1, 2),
    labels: Sequence[int] | None = None,
    distances: bool = True,
    backend: Backend = CPU,
    frame: Frame | None = None,
) -> dict[int, Comparison]:
    """Measures every label of two 3D unsigned arrays of one shape.

    A boundary voxel has a face neighbour of another value along one of `boundary_axes`.
    Given `labels`, the result holds those too, and only they get distances.
    Without `frame`, the arrays are a whole 3D image whose first axis counts slices.
    """
    measurer = FallbackBackend(backend)
    masks = measurer.measure((reference, prediction), steps_mm, boundary_axes, labels if distances else ())
    frame = frame or Frame(first=np.zeros(3, int), shape=reference.shape, steps_mm=steps_mm)
    comparisons = {}
    for label in sorted({*masks, *(labels or ())}):
        in_reference, in_prediction = masks.get(label) or (MeasuredMask.empty(), MeasuredMask.empty())
        comparisons[label] = Comparison(
            reference=in_reference,
            prediction=in_prediction,
            steps_mm=steps_mm,
            frame=frame,
            measurer=measurer,
        )
    return comparisons
