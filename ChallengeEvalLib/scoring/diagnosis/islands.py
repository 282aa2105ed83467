"""Detached pieces that drive the Hausdorff distance."""

import numpy as np
from scipy import ndimage

from ...base.findings import Code, Finding
from ...metrics.comparison import compare
from ..measurement import MeasuredRegion, Measurement

_HARMLESS_MM = 5.0
_ALWAYS_SUSPECT_MM = 20.0
_DRIVES_BELOW = 0.6  # the share of the distance that is left without the islands
_DISC_SHARE = 0.3


def islands(measured: Measurement, name: str, are_discs: bool) -> list[Finding]:
    findings = []
    suspects = [r for r in measured.structures.values() if r.result.status == "ok" and _is_suspect(r)]
    for region in sorted(suspects, key=lambda region: -region.comparison.pooled_mm.max()):
        title = region.result.region
        reference, prediction = (mask.voxels for mask in region.masks())
        pieces, count = ndimage.label(prediction, np.ones((3, 3, 3)))
        touches = np.bincount(pieces[reference], minlength=count + 1) > 0
        touches[0] = False
        if not 0 < touches.sum() < count:
            continue
        whole = region.comparison
        masks = reference.view(np.uint8), touches[pieces].view(np.uint8)
        kept = compare(*masks, whole.steps_mm, measured.boundary_axes)[1]
        before_mm, after_mm = whole.pooled_mm.max(), kept.pooled_mm.max()
        if after_mm > _DRIVES_BELOW * before_mm:
            continue
        stray, strays = whole.prediction.voxel_count - kept.prediction.voxel_count, count - int(touches.sum())
        is_disc = are_discs and stray / strays >= _DISC_SHARE * whole.reference.voxel_count
        what = "an extra disc" if is_disc else "a stray island" if strays == 1 else f"{strays} stray islands"
        message = (
            f"{name}: {title} includes {what} of {stray * whole.voxel_ml:.2g} mL, without which its "
            f"Hausdorff distance would be {after_mm:.1f} mm instead of {before_mm:.1f} mm."
        )
        findings.append((Code.EXTRA_DISC if is_disc else Code.STRAY_ISLANDS).finding(message))
    return findings


def _is_suspect(region: MeasuredRegion) -> bool:
    """Along a connected boundary the distances rise by small steps, so a jump betrays an island."""
    distances = region.comparison.prediction.boundary.distances_mm
    if distances.max() < _HARMLESS_MM:
        return False
    largest_jump = np.diff(np.sort(distances)).max(initial=0)
    return bool(
        distances.max() > _ALWAYS_SUSPECT_MM or largest_jump > region.label_pair.grid.spacing_mm.max() * 1.01
    )
