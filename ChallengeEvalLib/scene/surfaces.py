"""A case's surfaces, coloured by error. They are slow to make, so they come one structure at a time."""

from collections.abc import Collection
from typing import Any

import numpy as np
import slicer
import vtk

from ..base.palette import ERROR_HEXES, rgb
from ..results.wording import worst_first
from ..scoring.measurement import Measurement
from .folder import NodeFolder
from .mesh import ERROR_ARRAY, joined, structure_surface

ROLES = ("reference", "prediction")
_SEE_THROUGH_OPACITY = 0.08
_LEGEND_PX = 32


class Meshes:
    """Both sides of each structure that has been made so far. They outlast the nodes that show them."""

    def __init__(self, measured: Measurement, scale_mm: float, made_last: Collection[str] = ()) -> None:
        self._measured, self.scale_mm = measured, scale_mm
        names = [
            one.region for one in worst_first([region.result for region in measured.structures.values()])
        ]
        self.waiting = sorted(names, key=lambda name: name in made_last)
        self._made: dict[str, dict[str, Any]] = {}

    def make(self, name: str) -> None:
        if name in self.waiting:
            self._made[name] = {
                side: structure_surface(self._measured, name, side, self.scale_mm) for side in ROLES
            }
            self.waiting.remove(name)

    def make_all(self) -> None:
        for name in list(self.waiting):
            self.make(name)

    def joined(self, side: str, names: Collection[str]) -> Any:
        """Those of the named structures that are ready, in the table's order."""
        ready = [name for name in self._measured.structures if name in names and name in self._made]
        return joined(self._made[name][side] for name in ready)


class SurfaceNodes:
    """The outer surface shows: the prediction's where that is too large, and otherwise the reference's."""

    def __init__(self, folder: NodeFolder, meshes: Meshes) -> None:
        self._folder, self._meshes = folder, meshes
        self._colours = self._add_colours()
        self.models = {side: self._add_model(f"{side} surface") for side in ROLES}
        self.see_through: dict[str, Any] = {}
        self.legend = self._add_legend()

    def show(self, solid: Collection[str], see_through: Collection[str]) -> None:
        """The named structures, as far as their meshes are ready."""
        if see_through and not self.see_through:
            for side in ROLES:
                self.see_through[side] = self._add_model(f"{side} outer surface")
                self.see_through[side].GetDisplayNode().SetOpacity(_SEE_THROUGH_OPACITY)
        for models, names in ((self.models, solid), (self.see_through, see_through)):
            for side, model in models.items():
                model.SetAndObservePolyData(self._meshes.joined(side, names))
                model.GetDisplayNode().SetActiveScalar(ERROR_ARRAY, vtk.vtkAssignAttribute.POINT_DATA)

    def fit_legend(self, view_height_px: int) -> None:
        """Slicer sizes it, and its text, as a share of the view."""
        self.legend.SetSize(_LEGEND_PX / view_height_px, 0.8)

    def _add_colours(self) -> Any:
        node = self._folder.add("vtkMRMLProceduralColorNode", "colours", is_listed=False)
        node.SetType(slicer.vtkMRMLColorTableNode.User)
        values = np.linspace(-self._meshes.scale_mm, self._meshes.scale_mm, len(ERROR_HEXES))
        for value, colour in zip(values, ERROR_HEXES, strict=True):
            node.GetColorTransferFunction().AddRGBPoint(value, *rgb(colour))
        return node

    def _add_model(self, name: str) -> Any:
        model = self._folder.add("vtkMRMLModelNode", name)
        display = self._folder.add_display(model)
        display.SetScalarRangeFlag(display.UseManualScalarRange)
        display.SetScalarRange(-self._meshes.scale_mm, self._meshes.scale_mm)
        display.SetAndObserveColorNodeID(self._colours.GetID())
        display.SetScalarVisibility(True)
        display.SetAmbient(0.25)
        display.SetDiffuse(0.75)
        return model

    def _add_legend(self) -> Any:
        legend = slicer.vtkSlicerColorLogic.AddDefaultColorLegendDisplayNode(self.models["reference"])
        self._folder.adopt(legend)
        legend.SetTitleText("too small  (mm)  too large")
        legend.SetLabelFormat("%.3g")
        legend.SetVisibility2D(False)
        legend.SetNumberOfLabels(5)
        legend.SetOrientation(legend.Horizontal)
        legend.SetPosition(0.5, 0.02)
        for text in (legend.GetTitleTextProperty(), legend.GetLabelTextProperty()):
            text.SetFontFamilyToArial()
        return legend
