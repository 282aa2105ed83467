"""Detached pieces that drive the Hausdorff distance."""

from dataclasses import dataclass

import numpy as np

from ...base.findings import Code, Finding
from ...geometry.grid import Array
from ...metrics.comparison import Comparison
from ...metrics.components import pieces_of_runs
from ...metrics.formulas import hausdorff_mm
from ...metrics.nearest.afar import search_afar
from ...metrics.run_lengths import keys_of
from ...results.wording import region_in_words
from ..measurement import MeasuredRegion, Measurement

_HARMLESS_MM = 5.0
_ALWAYS_SUSPECT_MM = 20.0
_SUSPECT_JUMP_VOXELS = 1.01
_DRIVES_BELOW = 0.6  # the share of the distance that is left without the islands
_DISC_SHARE = 0.3  # of the reference's disc, from which an island is a disc itself
_ROUNDING_MM = 1e-6


@dataclass(frozen=True, eq=False, kw_only=True)
class _Islands:
    """The pieces of a predicted structure that share no voxel with the reference."""

    count: int
    voxel_count: int
    hausdorff_without_mm: float


def find_islands(measurement: Measurement, file_name: str, are_discs: bool) -> list[Finding]:
    """One finding for each structure whose Hausdorff distance is mostly due to islands, the worst first."""
    suspects = list(filter(_is_suspect, measurement.structures.values()))
    suspects.sort(key=lambda structure: hausdorff_mm(structure.comparison), reverse=True)
    findings = []
    for structure in suspects:
        islands = _measure_islands(structure.comparison)
        if islands is None:
            continue
        if islands.hausdorff_without_mm <= _DRIVES_BELOW * hausdorff_mm(structure.comparison):
            findings.append(_describe(islands, structure, file_name, are_discs=are_discs))
    return findings


def _is_suspect(structure: MeasuredRegion) -> bool:
    """Along a connected boundary the distances rise by small steps, so a jump betrays an island."""
    if structure.result.status != "ok":
        return False
    distances_mm = structure.comparison.prediction.boundary.distances_mm
    furthest_mm = distances_mm.max()
    if furthest_mm < _HARMLESS_MM:
        return False
    if furthest_mm > _ALWAYS_SUSPECT_MM:
        return True
    largest_jump_mm = np.diff(np.sort(distances_mm)).max(initial=0)
    voxel_mm = structure.label_pair.grid.spacing_mm.max()
    return bool(largest_jump_mm > _SUSPECT_JUMP_VOXELS * voxel_mm)


def _measure_islands(comparison: Comparison) -> _Islands | None:
    """None if there are no islands, or nothing but islands."""
    prediction = comparison.prediction
    runs = prediction.runs
    overlaps = runs.overlap_by_run(comparison.reference.runs)
    pieces = pieces_of_runs(runs)
    is_island = np.bincount(pieces, weights=overlaps) == 0
    if is_island.all() or not is_island.any():
        return None
    run_is_island = is_island[pieces]
    boundary_keys = keys_of(prediction.boundary.indices)
    return _Islands(
        count=int(is_island.sum()),
        voxel_count=int((runs.stops - runs.starts)[run_is_island].sum()),
        hausdorff_without_mm=_hausdorff_without(comparison, run_is_island[runs.runs_holding(boundary_keys)]),
    )


def _hausdorff_without(comparison: Comparison, is_left_out: Array) -> float:
    """The distance if those of the prediction's boundary voxels were not there."""
    predicted = comparison.prediction.boundary
    reference = comparison.reference.boundary
    reference_mm = reference.distances_mm.copy()
    # A voxel that is nearer to the prediction than any island is to the reference keeps its distance.
    may_change = reference_mm >= predicted.distances_mm[is_left_out].min() - _ROUNDING_MM
    if may_change.any():
        kept = predicted.indices[~is_left_out]
        reference_mm[may_change] = search_afar(reference.indices[may_change], kept, comparison.steps_mm)
    return float(max(predicted.distances_mm[~is_left_out].max(), reference_mm.max()))


def _describe(islands: _Islands, structure: MeasuredRegion, file_name: str, are_discs: bool) -> Finding:
    comparison = structure.comparison
    mean_size = islands.voxel_count / islands.count
    code = Code.STRAY_ISLANDS
    if are_discs and mean_size >= _DISC_SHARE * comparison.reference.voxel_count:
        code = Code.EXTRA_DISC
        what = "an extra disc"
    elif islands.count == 1:
        what = "a stray island"
    else:
        what = f"{islands.count} stray islands"
    volume_ml = islands.voxel_count * comparison.voxel_ml
    name = structure.region.name
    message = (
        f"{file_name}: {region_in_words(name)} includes {what} of {volume_ml:.2g} mL, without which its "
        f"Hausdorff distance would be {islands.hausdorff_without_mm:.1f} mm "
        f"instead of {hausdorff_mm(comparison):.1f} mm."
    )
    return code.finding(message, region=name)
