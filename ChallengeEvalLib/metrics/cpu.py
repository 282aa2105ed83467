"""The backend that needs only NumPy and SciPy."""

from collections.abc import Collection, Sequence

from ..geometry.grid import Array
from .boundaries import Boundary, boundary_positions
from .devices import on_host
from .measured_mask import MeasuredMask, labels_with_distances, measured_pairs
from .nearest import nearest_distances
from .nearest.neighbours import margin_needed
from .padded_box import PaddedBox
from .run_lengths import RunLengthMask, box_around
from .scanning import runs_by_label


class CpuBackend:
    name = "cpu"

    def measure(
        self, arrays: Sequence[Array], steps_mm: Array, axes: Sequence[int], wanted: Collection[int] | None
    ) -> dict[int, tuple[MeasuredMask, MeasuredMask]]:
        """See `Backend.measure`."""
        reference, prediction = (runs_by_label(on_host(voxels)) for voxels in arrays)
        boundaries = {}
        for label in labels_with_distances(reference, prediction, wanted):
            boundaries[label] = _measure_boundaries(reference[label], prediction[label], steps_mm, axes)
        return measured_pairs(reference, prediction, boundaries, axes)

    def nearest(self, sources: Array, targets: Array, box: PaddedBox, steps_mm: Array) -> Array:
        """See `Backend.nearest`."""
        return nearest_distances(sources, targets, box, steps_mm)


def _measure_boundaries(
    reference: RunLengthMask, prediction: RunLengthMask, steps_mm: Array, axes: Sequence[int]
) -> tuple[Boundary, Boundary]:
    """Each label has a box of its own, which mostly fits the processor's cache."""
    box = box_around([reference, prediction], margin_needed(steps_mm))
    on_reference = boundary_positions(reference, box, axes)
    on_prediction = boundary_positions(prediction, box, axes)
    from_reference_mm = nearest_distances(on_reference, on_prediction, box, steps_mm)
    from_prediction_mm = nearest_distances(on_prediction, on_reference, box, steps_mm)
    return (
        Boundary(box=box, positions=on_reference, distances_mm=from_reference_mm, other=prediction),
        Boundary(box=box, positions=on_prediction, distances_mm=from_prediction_mm, other=reference),
    )
