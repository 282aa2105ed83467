"""The nodes that show one case."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import numpy as np
import vtk

from ..base.palette import MARK_HEX, TOO_LARGE_HEX, TOO_SMALL_HEX, rgb
from ..geometry.grid import Grid, lps_to_ras
from ..geometry.volume import Volume, enclosing_grid
from ..report.numbers import column
from ..results.record import RegionResult
from ..results.wording import error_in_words, remark
from ..review.opening import LabelLayer, OpenCase
from ..scoring.measurement import Measurement
from ..scoring.windows import Window
from .folder import LABELMAP, NodeFolder, add_column, as_labelmap, segments_of
from .guest import keeping_active_markup
from .surfaces import ROLES, Meshes, SurfaceNodes

NO_IMAGE = "No image"
_ERROR_COLOURS = {"too large": TOO_LARGE_HEX, "too small": TOO_SMALL_HEX}


class CaseNodes:
    """With `is_blind`, no node holds a score."""

    def __init__(self, folder: NodeFolder, case: OpenCase, meshes: Meshes | None, is_blind: bool) -> None:
        self.folder, self._case, self._is_blind = folder, case, is_blind
        self.volumes: dict[str, Any] = {}
        self.outlines: dict[str, Any] = {}
        self.errors = (
            self._add_errors(case.measured) if case.measured else None
        )  # first, to lie under the outlines
        self._regions_filled: tuple[str, ...] | None = None
        self.surfaces = SurfaceNodes(folder, meshes) if meshes else None
        self.mark = self._add_mark() if case.pair else None
        for side in ROLES:
            if case.anchor and (layers := case.outlines(side)):
                self.outlines[side] = self.add_outlines(side, case.anchor.extent, layers)

    def add_images(self, images: Mapping[str, Volume], windows: Mapping[str, Window]) -> None:
        """Without any, a blank one: Slicer's sliders and its editor go by a volume's grid."""
        for title, image in images.items():
            self.volumes[title] = self.folder.add_volume(title, image, windows[title])
        if not images and (anchor := self._case.anchor):
            blank = Volume(np.zeros(anchor.extent.shape, np.uint8), anchor.extent)
            self.volumes[NO_IMAGE] = self.folder.add_volume(NO_IMAGE, blank, (0, 1))

    def add_outlines(self, name: str, extent: Grid, layers: Iterable[LabelLayer]) -> Any:
        node = self.folder.add_segmentation(name, extent, layers)
        display = node.GetDisplayNode()
        display.SetVisibility2DFill(False)
        display.SetSliceIntersectionThickness(2)
        return node

    def fill_errors(self, regions: Collection[str]) -> None:
        """Fills the voxels that only one side has in these regions."""
        measured = self._case.measured
        if measured is None or self.errors is None or tuple(regions) == self._regions_filled:
            return
        self._regions_filled = tuple(regions)
        for segment, mask in zip(
            segments_of(self.errors).values(), _differences(measured, regions), strict=True
        ):
            labelmap = segment.GetRepresentation(LABELMAP)
            labelmap.ShallowCopy(as_labelmap(mask, measured.extent, self.folder.copies_voxels))
        self.errors.GetDisplayNode().Modified()

    def move_mark(self, region: RegionResult) -> None:
        if self.mark is None:
            return
        self.mark.RemoveAllControlPoints()
        if region.worst_error and region.worst_error.signed_mm != 0:
            position = vtk.vtkVector3d(lps_to_ras(region.worst_error.lps_mm).tolist())
            self.mark.AddControlPoint(position, "worst error" if self._is_blind else remark(region))

    def add_table(self) -> Any:
        """The values, for a scene that is read without the panel. None if there are none to show."""
        if self._is_blind or self._case.pair is None:
            return None
        node = self.folder.add("vtkMRMLTableNode", "results")
        regions, keys = self._case.pair.regions, self._case.protocol.recorded_metrics
        add_column(node, "Region", [region.region for region in regions])
        add_column(node, "Status", [region.status for region in regions])
        for key in keys:
            add_column(node, column(key).heading, [region.values[key] for region in regions])
        for key in keys:
            if any(key in region.scores for region in regions):
                add_column(node, f"{column(key).title} score", [region.scores.get(key) for region in regions])
        add_column(node, "Worst error", [error_in_words(region) for region in regions])
        node.SetUseColumnTitleAsColumnHeader(True)
        node.SetLocked(True)
        return node

    def _add_errors(self, measured: Measurement) -> Any:
        layers = [LabelLayer(Volume.empty(measured.extent), {1: name}) for name in _ERROR_COLOURS]
        node = self.folder.add_segmentation("error", measured.extent, layers)
        colour_segments(node, _ERROR_COLOURS)
        node.GetDisplayNode().SetVisibility2DOutline(False)
        node.GetDisplayNode().SetOpacity2DFill(0.45)
        return node

    def _add_mark(self) -> Any:
        with keeping_active_markup(self.folder.scene):
            node = self.folder.add("vtkMRMLMarkupsFiducialNode", "worst error")
        display = self.folder.add_display(node)
        node.SetLocked(True)
        display.SetGlyphType(display.StarBurst2D)
        display.SetGlyphScale(7)
        display.SetSelectedColor(*rgb(MARK_HEX))
        display.SetPointLabelsVisibility(False)  # a label would cover the very error that it names
        display.SetOccludedVisibility(True)
        display.SetOccludedOpacity(0.8)
        return node


def colour_segments(node: Any, colours: Mapping[str, str], otherwise: str = "#ffffff") -> None:
    """`colours` go by the segments' names."""
    was_modifying = node.StartModify()
    for segment in segments_of(node).values():
        segment.SetColor(*rgb(colours.get(segment.GetName(), otherwise)))
    node.EndModify(was_modifying)


def show_segments(node: Any, is_shown: Callable[[str], bool]) -> None:
    """`is_shown` goes by the segments' names."""
    display = node.GetDisplayNode()
    was_modifying = display.StartModify()
    for segment_id, segment in segments_of(node).items():
        display.SetSegmentVisibility(segment_id, is_shown(segment.GetName()))
    display.EndModify(was_modifying)


def _differences(measured: Measurement, names: Collection[str]) -> tuple[Volume, Volume]:
    """The voxels that only the prediction has in these regions, and those that only the reference has."""
    regions = [measured.regions[name] for name in names if measured.regions[name].result.status != "absent"]
    label_pairs = {region.label_pair for region in regions}
    grid = enclosing_grid(
        "The errors", measured.extent, [Volume(one.reference, one.grid) for one in label_pairs]
    )
    extra, lacking = np.zeros((2, *grid.shape), np.uint8)
    for region in regions:
        reference, prediction = region.masks()
        start = reference.start_in(grid)
        box = tuple(map(slice, start, start + reference.grid.shape))
        extra[box] |= prediction.voxels > reference.voxels
        lacking[box] |= reference.voxels > prediction.voxels
    return Volume(extra, grid), Volume(lacking, grid)
