"""Detached pieces that drive the Hausdorff distance."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ...base.findings import Code, Finding
from ...metrics.comparison import compare
from ...metrics.formulas import hausdorff_mm
from ..measurement import MeasuredRegion, Measurement

_HARMLESS_MM = 5.0
_ALWAYS_SUSPECT_MM = 20.0
_SUSPECT_JUMP_VOXELS = 1.01
_DRIVES_BELOW = 0.6  # the share of the distance that is left without the islands
_DISC_SHARE = 0.3  # of the reference's disc, from which an island is a disc itself
_ALL_26_NEIGHBOURS = np.ones((3, 3, 3))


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
        islands = _measure_islands(structure, measurement.boundary_axes)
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


def _measure_islands(structure: MeasuredRegion, boundary_axes: tuple[int, ...]) -> _Islands | None:
    """None if there are no islands, or nothing but islands."""
    reference, prediction = structure.masks()
    pieces, piece_count = ndimage.label(prediction.voxels, _ALL_26_NEIGHBOURS)
    meets_reference = np.bincount(pieces[reference.voxels], minlength=piece_count + 1) > 0
    meets_reference[0] = False  # the background
    island_count = piece_count - int(meets_reference.sum())
    if island_count in (0, piece_count):
        return None
    with_islands = structure.comparison
    comparisons = compare(
        reference.voxels.view(np.uint8),
        meets_reference[pieces].view(np.uint8),
        with_islands.steps_mm,
        boundary_axes=boundary_axes,
    )
    without_islands = comparisons[1]
    return _Islands(
        count=island_count,
        voxel_count=with_islands.prediction.voxel_count - without_islands.prediction.voxel_count,
        hausdorff_without_mm=hausdorff_mm(without_islands),
    )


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
    return code.finding(
        f"{file_name}: {structure.region.name} includes {what} of {volume_ml:.2g} mL, without which its "
        f"Hausdorff distance would be {islands.hausdorff_without_mm:.1f} mm "
        f"instead of {hausdorff_mm(comparison):.1f} mm."
    )
