"""Measures each region of a divided case."""

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np

from ..findings import Finding
from ..geometry.grid import Grid
from ..geometry.orientation import SIDES
from ..geometry.volume import Volume
from ..metrics.backend import choose_backend
from ..metrics.boundaries import Side
from ..metrics.catalogue import dice
from ..metrics.comparison import Comparison, compare
from ..metrics.runs import Runs
from ..metrics.values import Status, measured_values, status_of
from ..protocols.protocol import Failure, Protocol
from ..results import RegionResult, WorstError
from .split import Sheet, Split


@dataclass(frozen=True, eq=False)
class MeasuredRegion:
    result: RegionResult
    comparison: Comparison
    sheet: Sheet
    label: int

    def masks(self) -> tuple[Volume, Volume]:
        """The reference and the prediction, on the smallest box that holds both."""
        sides = self.comparison.reference, self.comparison.prediction
        indices = np.concatenate([side.indices for side in sides])
        box = tuple(map(slice, indices.min(axis=0), indices.max(axis=0) + 1))
        grid = Volume(self.sheet.reference, self.sheet.grid).within(box).grid
        reference, prediction = self.sheet.reference[box], self.sheet.prediction[box]
        return Volume(reference == self.label, grid), Volume(prediction == self.label, grid)

    def runs(self, side: Side, lattice: Grid) -> Runs:
        return Runs.of(side, Volume(self.sheet.reference, self.sheet.grid).start_in(lattice))


@dataclass(frozen=True, eq=False)
class Measurement:
    split: Split
    regions: dict[str, MeasuredRegion]  # in the table's order
    boundary_axes: tuple[int, ...]
    findings: list[Finding]

    @property
    def extent(self) -> Grid:
        return self.split.reference.extent

    @property
    def backends(self) -> tuple[str, ...]:
        return tuple(sorted({region.comparison.backend for region in self.regions.values()}))

    @cached_property
    def structures(self) -> dict[str, MeasuredRegion]:
        """The regions that are whole structures, and that at least one side has."""
        return {n: self.regions[n] for n in self.split.surfaces if self.regions[n].result.status != "absent"}

    @cached_property
    def dice(self) -> float | None:
        return fmean(dice(r.comparison) for r in self.structures.values()) if self.structures else None

    @cached_property
    def predicted_runs(self) -> dict[str, Runs]:
        found = self.structures.items()
        return {
            n: r.runs(r.comparison.prediction, self.extent) for n, r in found if r.comparison.prediction.count
        }


def measure_regions(
    split: Split,
    protocol: Protocol,
    axes: tuple[int, ...],
    penalty_mm: float | None,
    backend: str,
    pairs: int,
) -> dict[str, MeasuredRegion]:
    regions = {}
    for sheet in split.scored:
        steps_mm, labels = sheet.grid.steps_mm, list(sheet.names)
        chosen = choose_backend(backend, sheet.reference.size, pairs)
        comparisons = compare(sheet.reference, sheet.prediction, steps_mm, axes, labels, backend=chosen)
        for label, name in sheet.names.items():
            comparison = comparisons[label]
            status = _status(comparison, protocol.failure)
            keys, tolerance_mm = protocol.recorded_metrics, protocol.nsd_tolerance_mm
            values = measured_values(comparison, status, keys, penalty_mm, tolerance_mm)
            result = RegionResult(name, status, values, {}, _worst_error(comparison, status, sheet.grid))
            regions[name] = MeasuredRegion(result, comparison, sheet, label)
    return {name: regions[name] for name in split.names}


def _status(comparison: Comparison, failure: Failure) -> Status:
    status = status_of(comparison)
    if status == "ok" and dice(comparison) < failure.missed_below_dice:
        is_small = comparison.prediction.count < failure.missed_below_volume * comparison.reference.count
        return "missed" if is_small else "ok"
    return status


def _worst_error(comparison: Comparison, status: Status, grid: Grid) -> WorstError | None:
    if status == "absent":
        return None
    if status != "ok":
        side = comparison.reference if status == "missed" else comparison.prediction
        central = np.linalg.norm((side.indices - side.centroid) * grid.spacing_mm, axis=1).argmin()
        return WorstError(_point(grid, side, int(central)), None)
    side = max(comparison.prediction, comparison.reference, key=lambda side: side.distances_mm.max())
    furthest = int(side.distances_mm.argmax())
    signed_mm = float(comparison.signed_mm(side)[furthest])
    outwards = (side.index(furthest) - comparison.reference.centroid) * grid.spacing_mm
    axis = int(np.abs(outwards).argmax())
    return WorstError(_point(grid, side, furthest), signed_mm, SIDES[axis][int(outwards[axis] > 0)])


def _point(grid: Grid, side: Side, position: int) -> tuple[float, ...]:
    return tuple(np.round(grid.to_lps(side.index(position)), 4).tolist())
