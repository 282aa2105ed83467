"""The nodes that show one case."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import slicer
import vtk

from ..evaluation.opening import OpenCase, Outline
from ..evaluation.picture import grey_window
from ..geometry.grid import Array, Grid, lps_to_ras
from ..geometry.volume import Volume
from ..mesh import ERROR_ARRAY, error_surface
from ..palette import ERROR_HEXES, MARK_HEX, PREDICTION_HEX, REFERENCE_HEX, TOO_LARGE_HEX, TOO_SMALL_HEX, rgb
from ..regions.measurement import Measurement
from ..regions.split import box_around
from ..remarks import error_in_words, remark
from ..report.numbers import column
from ..results import PairResult, RegionResult
from .folder import NodeFolder, add_column

SIDES = ("reference", "prediction")
_WINDOW_MARGIN_MM = 25.0


class CaseNodes:
    """With `is_blind`, no node holds a score. The caller keeps names out of `title`."""

    def __init__(self, scene: Any, case: OpenCase, title: str, is_blind: bool = False) -> None:
        self.folder = NodeFolder(scene, title)
        self._title, self._is_blind = title, is_blind
        anchor = case.anchor
        focus = box_around(anchor) if anchor and anchor.segments else None
        titles = case.protocol.display.modalities
        self.volumes = {
            titles.get(key, key): self.folder.add_volume(
                f"{title} {titles.get(key, key)}", image, _window(image, focus)
            )
            for key, image in case.images.items()
        }
        self.errors: Any = None
        self.table: Any = None
        self.mark: Any = None
        self.legend: Any = None
        self.surfaces: dict[str, Any] = {}
        self.outlines: dict[str, Any] = {}
        if case.measured and case.pair:
            self.errors = self._add_errors(case.measured)
            self._add_surfaces(case.measured, case.protocol.display.error_scale_mm)
            self.table = None if is_blind else self._add_table(case.pair, case.protocol.recorded_metrics)
            self.mark = self._add_mark()
        for side, colour in zip(SIDES, (REFERENCE_HEX, PREDICTION_HEX), strict=True):
            if anchor and (outlines := case.outlines(side)):
                self.outlines[side] = self.add_outlines(side, anchor.extent, outlines, colour)

    def add_outlines(self, name: str, extent: Grid, outlines: Iterable[Outline], colour: str) -> Any:
        segments = ((title, mask, rgb(colour)) for title, mask in outlines)
        node = self.folder.add_segmentation(f"{self._title} {name}", extent, segments)
        display = node.GetDisplayNode()
        display.SetVisibility2DFill(False)
        display.SetSliceIntersectionThickness(2)
        return node

    def move_mark(self, region: RegionResult) -> None:
        if self.mark and region.worst_error:
            self.mark.RemoveAllControlPoints()
            position = vtk.vtkVector3d(lps_to_ras(region.worst_error.lps_mm).tolist())
            self.mark.AddControlPoint(position, "worst error" if self._is_blind else remark(region))

    def _add_errors(self, measured: Measurement) -> Any:
        node = self.folder.add_segmentation(f"{self._title} error", measured.extent, _differences(measured))
        node.GetDisplayNode().SetVisibility2DOutline(False)
        node.GetDisplayNode().SetOpacity2DFill(0.45)
        return node

    def _add_surfaces(self, measured: Measurement, scale_mm: float) -> None:
        """The outer one shows: the prediction where that is too large, and otherwise the reference."""
        colours = self.folder.add("vtkMRMLProceduralColorNode", f"{self._title} colours", is_listed=False)
        colours.SetType(slicer.vtkMRMLColorTableNode.User)
        for value, colour in zip(
            np.linspace(-scale_mm, scale_mm, len(ERROR_HEXES)), ERROR_HEXES, strict=True
        ):
            colours.GetColorTransferFunction().AddRGBPoint(value, *rgb(colour))
        for side in SIDES:
            model = self.surfaces[side] = self.folder.add("vtkMRMLModelNode", f"{self._title} {side} surface")
            model.SetAndObservePolyData(error_surface(measured, side, scale_mm))
            model.CreateDefaultDisplayNodes()
            display = model.GetDisplayNode()
            display.SetActiveScalar(ERROR_ARRAY, vtk.vtkAssignAttribute.POINT_DATA)
            display.SetAndObserveColorNodeID(colours.GetID())
            display.SetScalarRangeFlag(display.UseManualScalarRange)
            display.SetScalarRange(-scale_mm, scale_mm)
            display.SetScalarVisibility(True)
            display.SetAmbient(0.25)
            display.SetDiffuse(0.75)
        legend = slicer.vtkSlicerColorLogic.AddDefaultColorLegendDisplayNode(self.surfaces["reference"])
        self.legend = legend
        legend.SetTitleText("Prediction (mm)\norange: too large\nblue: too small")
        legend.SetLabelFormat("%.3g")
        legend.SetVisibility2D(False)
        legend.SetNumberOfLabels(9 if scale_mm % 4 == 0 else 11)
        legend.SetPosition(0.97, 0.08)
        for text in (legend.GetTitleTextProperty(), legend.GetLabelTextProperty()):
            text.SetFontFamilyToArial()

    def _add_table(self, pair: PairResult, keys: tuple[str, ...]) -> Any:
        node = self.folder.add("vtkMRMLTableNode", f"{self._title} results")
        regions = pair.regions
        columns: dict[str, list[Any]] = {
            "Region": [r.region for r in regions],
            "Status": [r.status for r in regions],
        }
        columns |= {column(key).heading: [r.values[key] for r in regions] for key in keys}
        scored = [key for key in keys if any(key in region.scores for region in regions)]
        columns |= {f"{column(key).title} score": [r.scores.get(key) for r in regions] for key in scored}
        columns["Worst error"] = [error_in_words(region) for region in regions]
        for heading, cells in columns.items():
            add_column(node, heading, cells)
        node.SetUseColumnTitleAsColumnHeader(True)
        node.SetLocked(True)
        return node

    def _add_mark(self) -> Any:
        node = self.folder.add("vtkMRMLMarkupsFiducialNode", f"{self._title} worst error")
        node.CreateDefaultDisplayNodes()
        node.SetLocked(True)
        display = node.GetDisplayNode()
        display.SetGlyphType(display.StarBurst2D)
        display.SetGlyphScale(7)
        display.SetSelectedColor(*rgb(MARK_HEX))
        display.SetPointLabelsVisibility(False)  # a label would cover the very error that it names
        display.SetOccludedVisibility(True)
        display.SetOccludedOpacity(0.8)
        return node


def _differences(measured: Measurement) -> Iterator[tuple[str, Volume, tuple[float, ...]]]:
    """The voxels that only one side has in a region."""
    grid = box_around(measured.split.reference, measured.split.prediction)
    extra, lacking = np.zeros((2, *grid.shape), np.uint8)
    for region in measured.structures.values():
        reference, prediction = region.masks()
        start = reference.start_in(grid)
        box = tuple(map(slice, start, start + reference.grid.shape))
        extra[box] |= prediction.voxels & ~reference.voxels
        lacking[box] |= reference.voxels & ~prediction.voxels
    yield "too large", Volume(extra, grid).cropped(), rgb(TOO_LARGE_HEX)
    yield "too small", Volume(lacking, grid).cropped(), rgb(TOO_SMALL_HEX)


def _window(image: Volume, focus: Grid | None) -> tuple[float, float]:
    """From the anatomy around the structures, since air and coil flare would spoil the whole image's."""
    voxels: Array = image.voxels
    if focus is not None:
        corners = image.grid.to_index(focus.to_lps(focus.corners()))
        margin = _WINDOW_MARGIN_MM / image.grid.spacing_mm
        low, high = (
            np.maximum(end, 0).astype(int) for end in (corners.min(0) - margin, corners.max(0) + margin + 1)
        )
        near = voxels[tuple(map(slice, low, high))]
        voxels = near if near.size else voxels
    step = max(round((voxels.size / 2**18) ** (1 / 3)), 1)
    return grey_window(voxels[::step, ::step, ::step], image)
