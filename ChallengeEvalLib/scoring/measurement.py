"""Measures each region of a divided case."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

import numpy as np

from ..geometry.grid import Grid
from ..geometry.volume import Volume
from ..metrics.backend import choose_backend
from ..metrics.comparison import Comparison, compare
from ..metrics.formulas import dice, prediction_ml, reference_ml
from ..metrics.frame import Frame
from ..metrics.measured_mask import MeasuredMask
from ..metrics.run_lengths import RunLengthMask, box_around
from ..metrics.values import Status, measured_values, status_of
from ..protocols.protocol import FailureRules, Protocol, Region
from ..results.record import RegionResult
from .area_weighting import is_area_weighted
from .lesions import lesion_results, lesion_rules, unlisted_false_count, with_lesions
from .missed_pieces import find_missed_pieces
from .reference import Reference
from .regions.split import LabelPair, Split, Splitter
from .rules import ScoringRules
from .worst_error import find_worst_error


@dataclass(frozen=True, eq=False, kw_only=True)
class MeasuredRegion:
    region: Region
    result: RegionResult
    comparison: Comparison
    label_pair: LabelPair  # the arrays that were compared
    label: int  # its value in them

    def masks(self) -> tuple[Volume, Volume]:
        """The reference and the prediction, on the smallest box that holds both. One must have voxels."""
        runs = self.comparison.reference.runs, self.comparison.prediction.runs
        around = box_around(runs, margin=np.zeros(3, int))
        first = around.start
        after = first + around.shape
        box = tuple(map(slice, first, after))
        grid = self.label_pair.grid.part(first, after - first)
        reference = Volume(self.label_pair.reference[box] == self.label, grid)
        prediction = Volume(self.label_pair.prediction[box] == self.label, grid)
        return reference, prediction

    def run_lengths(self, mask: MeasuredMask, lattice: Grid) -> RunLengthMask:
        """One of its two masks, in a form that can be compared with any other on that lattice."""
        labels = Volume(self.label_pair.reference, self.label_pair.grid)
        return mask.runs.moved(labels.start_in(lattice))


@dataclass(frozen=True, eq=False, kw_only=True)
class Measurement:
    """The source of every number, outline and colour of one pair."""

    splitter: Splitter  # with which a diagnosis tries out its remedy
    split: Split
    regions: dict[str, MeasuredRegion]  # in the table's order
    boundary_axes: tuple[int, ...]
    has_ignored_voxels: bool

    @property
    def extent(self) -> Grid:
        """The reference's whole grid, in the standard axis order."""
        return self.split.reference.extent

    @property
    def results(self) -> tuple[RegionResult, ...]:
        return tuple(region.result for region in self.regions.values())

    @property
    def backends(self) -> tuple[str, ...]:
        return tuple(sorted({region.comparison.backend for region in self.regions.values()}))

    @cached_property
    def structures(self) -> dict[str, MeasuredRegion]:
        """The regions that are no part of another, and that at least one mask has."""
        structures = {}
        for name, measured in self.regions.items():
            if not measured.region.part_of and measured.result.status != "absent":
                structures[name] = measured
        return structures

    @cached_property
    def dice(self) -> float | None:
        """The mean over the structures. None if both masks are empty."""
        if not self.structures:
            return None
        return fmean(dice(structure.comparison) for structure in self.structures.values())

    @cached_property
    def predicted_masks(self) -> dict[str, RunLengthMask]:
        """The structures that the prediction has, on the lattice of `extent`."""
        masks = {}
        for name, structure in self.structures.items():
            predicted = structure.comparison.prediction
            if predicted.voxel_count:
                masks[name] = structure.run_lengths(predicted, self.extent)
        return masks

    def names_with_status(self, status: Status) -> list[str]:
        return [result.region for result in self.results if result.status == status]


def measure_regions(split: Split, reference: Reference, rules: ScoringRules) -> Measurement:
    measured: dict[str, MeasuredRegion] = {}
    for label_pair in split.scored:
        measured |= _measure_label_pair(label_pair, split, reference, rules)
    in_table_order = {name: _agreeing_with_its_whole(measured[name], measured) for name in split.names}
    return Measurement(
        splitter=reference.splitter,
        split=split,
        regions=in_table_order,
        has_ignored_voxels=reference.ignored is not None,
        boundary_axes=reference.boundary_axes,
    )


def _agreeing_with_its_whole(part: MeasuredRegion, measured: dict[str, MeasuredRegion]) -> MeasuredRegion:
    """A voxel that is the worst of both lies on one side, although the cut may hide its nearest neighbour."""
    if not part.region.part_of:
        return part
    error = part.result.worst_error
    whole_error = measured[part.region.part_of].result.worst_error
    if error is None or whole_error is None or error.lps_mm != whole_error.lps_mm:
        return part
    if not (error.side and whole_error.side):
        return part
    result = replace(part.result, worst_error=replace(error, side=whole_error.side))
    return replace(part, result=result)


def _measure_label_pair(
    label_pair: LabelPair, split: Split, reference: Reference, rules: ScoringRules
) -> dict[str, MeasuredRegion]:
    """All regions of one pair of label arrays are measured in one pass."""
    protocol = rules.protocol
    comparisons = compare(
        label_pair.reference,
        label_pair.prediction,
        label_pair.grid.steps_mm,
        boundary_axes=reference.boundary_axes,
        labels=list(label_pair.names),
        backend=choose_backend(rules.backend),
        frame=Frame.of(reference.stored_grid, label_pair.grid, is_2d=reference.segmentation.is_2d),
    )
    for label, name in label_pair.names.items():
        tolerance_mm = protocol.region(name).tolerance_mm
        comparisons[label] = comparisons[label].with_tolerance(tolerance_mm, protocol.added_path_tolerance_mm)
    if of_lesions := lesion_rules(protocol):
        comparisons = with_lesions(comparisons, label_pair, split, of_lesions)
    measured = {}
    for label, name in label_pair.names.items():
        region = protocol.region(name)
        comparison = comparisons[label]
        status = _status(comparison, protocol.failure)
        values = measured_values(
            comparison,
            status,
            protocol.recorded_metrics,
            reference.penalty_mm,
            both_empty_is_perfect=protocol.failure.both_empty_is_perfect,
        )
        result = RegionResult(
            region=name,
            status=status,
            values=values,
            worst_error=find_worst_error(comparison, status, label_pair, label, is_area_weighted(protocol)),
            reference_ml=reference_ml(comparison),
            prediction_ml=prediction_ml(comparison),
        )
        result = _with_pieces(result, comparison, label_pair.grid, protocol, region_count=len(split.names))
        measured[name] = MeasuredRegion(
            region=region, result=result, comparison=comparison, label_pair=label_pair, label=label
        )
    return measured


def _with_pieces(
    result: RegionResult, comparison: Comparison, grid: Grid, protocol: Protocol, region_count: int
) -> RegionResult:
    """Adds the region's lesions, or else its missed pieces. A disc or a gland is one piece by nature."""
    if lesion_rules(protocol):
        unlisted = unlisted_false_count(comparison, region_count)
        lesions = lesion_results(comparison, grid, protocol, unlisted)
        return replace(result, lesions=lesions, unlisted_false_lesions=unlisted)
    if result.status == "ok" and not protocol.regions.is_one_anatomy:
        return replace(result, missed_pieces=find_missed_pieces(comparison, grid))
    return result


def _status(comparison: Comparison, failure: FailureRules) -> Status:
    """A protocol can count a region as missed although the prediction has a few voxels of it."""
    status = status_of(comparison)
    if status != "ok" or dice(comparison) >= failure.missed_below_dice:
        return status
    fewest_voxels = failure.missed_below_volume * comparison.reference.voxel_count
    return "missed" if comparison.prediction.voxel_count < fewest_voxels else "ok"
