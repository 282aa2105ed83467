"""One reference, prepared once, against which any number of predictions are measured."""

from collections.abc import Callable

import numpy as np

from ..diagnosis import diagnose
from ..findings import Code, Finding
from ..geometry.alignment import align, is_bare, restore_header, standardised
from ..geometry.grid import Grid
from ..geometry.orientation import Reorientation
from ..geometry.stored import StoredImage
from ..labelling.matching import mapped
from ..labelling.values import Expectation, interpret
from ..metrics.values import Status, worst_values
from ..protocols.protocol import Protocol
from ..regions import SPLITTERS
from ..regions.measurement import Measurement, measure_regions
from ..results import RegionResult


class Reference:
    """Raises InputError for a fault in the reference; `measure` raises it for one in the prediction."""

    def __init__(
        self,
        stored: StoredImage,
        protocol: Protocol,
        threshold: float | None,
        image_grid: Callable[[], Grid | None],
        findings: list[Finding],
    ) -> None:
        self.protocol = protocol
        splitter = SPLITTERS[protocol.regions.split]
        segmentation = interpret(stored, Expectation(threshold, None, splitter.one_structure), findings)
        if is_bare(segmentation.extent):
            segmentation = restore_header(segmentation, image_grid(), findings)
        self.stored_grid = grid = segmentation.extent
        self.splitter = splitter(standardised(segmentation), protocol.regions, findings)
        self.titles = {segment.title for segment in (*segmentation.segments, *segmentation.legend)}
        known = {segment.value for segment in (*segmentation.segments, *segmentation.legend)}
        self.expected = Expectation(threshold, known | protocol.regions.mapped_values, splitter.one_structure)
        # A 2D image's own plane is its only slice, wherever that lies in the patient.
        slice_axis = Reorientation.to_standard(grid).order.index(0) if segmentation.is_2d else 0
        is_in_slice = segmentation.is_2d or protocol.boundary == "in-slice"
        self._axes = tuple(axis for axis in range(3) if not (is_in_slice and axis == slice_axis))
        sides_mm = (grid.spacing_mm * grid.shape)[1 if segmentation.is_2d else 0 :]
        self.penalty_mm = protocol.penalty_mm(float(np.linalg.norm(sides_mm)))

    def measure(
        self, stored: StoredImage, findings: list[Finding], backend: str = "cpu", pairs: int = 1
    ) -> Measurement:
        """`pairs` is the size of the whole run, which tells whether a GPU is worth starting."""
        as_stored = interpret(stored, self.expected, findings)
        as_stored = mapped(as_stored, self.protocol.regions.label_map, findings)
        split = self.splitter.split(align(as_stored, self.stored_grid, findings), findings)
        regions = measure_regions(split, self.protocol, self._axes, self.penalty_mm, backend, pairs)
        measured = Measurement(split, regions, self._axes, findings)
        findings += diagnose(measured, as_stored, self.stored_grid, self.protocol)
        for status, code, words in (
            ("missed", Code.STRUCTURE_MISSED, "missed"),
            ("spurious", Code.STRUCTURE_SPURIOUS, "the reference has no"),
        ):
            if names := [name for name, region in regions.items() if region.result.status == status]:
                findings.append(code.finding(f"{stored.name}: {words} {', '.join(names):.400}."))
        return measured

    def failed_regions(self, status: Status) -> tuple[RegionResult, ...]:
        values = worst_values(self.protocol.recorded_metrics, self.penalty_mm)
        return tuple(RegionResult(name, status, dict(values)) for name in self.splitter.names)
