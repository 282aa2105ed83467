"""Mechanical causes of a poor score, each with its evidence. A diagnosis never changes a score."""

from ...base.findings import Code, Finding
from ...geometry.grid import Grid
from ...geometry.segmentation import Segmentation
from ...protocols.protocol import Protocol
from ..measurement import Measurement
from .islands import islands
from .labels import mislabelled
from .placement import misplaced

GOOD_DICE = 0.9


def diagnose(
    measured: Measurement, as_stored: Segmentation, stored_grid: Grid, protocol: Protocol
) -> list[Finding]:
    """`as_stored` is the prediction before alignment, and `stored_grid` the reference's grid in its file."""
    name = as_stored.name
    if measured.dice is None:
        return []
    if measured.dice == 1:
        return [Code.COPY_OF_REFERENCE.finding(f"{name}: every scored voxel equals the reference's.")]
    levels = protocol.regions.disc_levels
    causes = misplaced(measured, as_stored, stored_grid) if measured.dice < GOOD_DICE else []
    return causes or mislabelled(measured, name, levels) or islands(measured, name, are_discs=bool(levels))
