"""The values as table nodes, for a scene that is read without the panel."""

from collections.abc import Sequence
from typing import Any

from ..protocols.protocol import Protocol
from ..report.numbers import column
from ..results.acceptance import OUTCOMES, check_region
from ..results.record import RegionResult
from ..results.wording import error_in_words
from .folder import NodeFolder, add_column
from .lesions import CaseLesion


def add_region_table(folder: NodeFolder, regions: Sequence[RegionResult], protocol: Protocol) -> Any:
    metrics = protocol.recorded_metrics
    table = _add_table(folder, "results")
    add_column(table, "Region", [region.region for region in regions])
    add_column(table, "Status", [region.status for region in regions])
    for metric in metrics:
        values = [region.values[metric] for region in regions]
        add_column(table, column(metric).heading, values)
    for metric in metrics:
        if any(metric in region.scores for region in regions):
            scores = [region.scores.get(metric) for region in regions]
            add_column(table, f"{column(metric).title} score", scores)
    add_column(table, "Worst error", [error_in_words(region) for region in regions])
    if protocol.limits:
        acceptances = [check_region(region, protocol) for region in regions]
        add_column(table, "Limits", [OUTCOMES[acceptance.passes] or "" for acceptance in acceptances])
        add_column(table, "Failed limits", [acceptance.failures for acceptance in acceptances])
    return table


def add_lesion_table(folder: NodeFolder, lesions: Sequence[CaseLesion]) -> Any:
    results = [lesion.result for lesion in lesions]
    table = _add_table(folder, "lesions")
    add_column(table, "Region", [lesion.region for lesion in lesions])
    add_column(table, "Lesion", [result.number for result in results])
    add_column(table, "Status", [result.status for result in results])
    add_column(table, "Reference (mm³)", [result.reference_mm3 for result in results])
    add_column(table, "Prediction (mm³)", [result.prediction_mm3 for result in results])
    add_column(table, "Dice", [result.dice for result in results])
    if any(result.hd95_mm is not None for result in results):
        add_column(table, "HD95 (mm)", [result.hd95_mm for result in results])
    return table


def _add_table(folder: NodeFolder, name: str) -> Any:
    table = folder.add("vtkMRMLTableNode", name)
    table.SetUseColumnTitleAsColumnHeader(True)
    table.SetLocked(True)
    return table
