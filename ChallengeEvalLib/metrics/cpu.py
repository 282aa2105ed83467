"""The backend that needs only NumPy and SciPy."""

from collections.abc import Collection, Sequence

from ..geometry.grid import Array
from .devices import on_host
from .measured_mask import MeasuredMask, labels_with_distances, measured_pairs
from .nearest import nearest_distances
from .padded_box import PaddedBox
from .scanning import runs_by_label
from .stacks import measure_boundaries


class CpuBackend:
    name = "cpu"

    def measure(
        self, arrays: Sequence[Array], steps_mm: Array, axes: Sequence[int], wanted: Collection[int] | None
    ) -> dict[int, tuple[MeasuredMask, MeasuredMask]]:
        """See `Backend.measure`."""
        reference, prediction = (runs_by_label(on_host(voxels)) for voxels in arrays)
        measured = sorted(labels_with_distances(reference, prediction, wanted))
        pairs = {label: (reference[label], prediction[label]) for label in measured}
        return measured_pairs(reference, prediction, measure_boundaries(pairs, steps_mm, axes), axes)

    def nearest(self, sources: Array, targets: Array, box: PaddedBox, steps_mm: Array) -> Array:
        """See `Backend.nearest`."""
        return nearest_distances(sources, targets, box, steps_mm)
