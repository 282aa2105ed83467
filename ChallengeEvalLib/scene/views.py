"""The nodes of a layout's views, which the caller has arranged."""

from dataclasses import dataclass
from typing import Any

import slicer

from ..geometry.grid import Array, Grid
from .folder import PrivateFolder
from .framing import aim_camera, aim_slice, jump_slice, untilted
from .layout import Layout
from .subject import Subject

_BACKGROUND = 0.07, 0.09, 0.11


@dataclass(frozen=True)
class Views:
    scene: Any
    layout: Layout
    three_d_size: tuple[int, int] = 450, 300  # in pixels, which no node knows

    @property
    def slices(self) -> list[Any]:
        return self._singletons("vtkMRMLSliceNode")

    @property
    def composites(self) -> list[Any]:
        return self._singletons("vtkMRMLSliceCompositeNode")

    @property
    def three_d(self) -> Any:
        return self.scene.GetSingletonNode(self.layout.three_d_view, "vtkMRMLViewNode")

    @property
    def camera(self) -> Any:
        return slicer.vtkMRMLViewLogic.GetCameraNode(self.scene, self.layout.three_d_view)

    def private_folder(self) -> PrivateFolder:
        """For nodes that show only in these views."""
        return PrivateFolder(self.scene, [view.GetID() for view in (*self.slices, self.three_d)])

    def dress(self) -> None:
        """A ruler in each slice view, and a plain dark 3D view."""
        for view in self.slices:
            view.SetRulerType(view.RulerTypeThin)
        self.three_d.SetBoxVisible(False)
        self.three_d.SetAxisLabelsVisible(False)
        self.three_d.SetBackgroundColor(*_BACKGROUND)
        self.three_d.SetBackgroundColor2(*_BACKGROUND)

    def aim_slices(self, subject: Subject) -> None:
        box = subject.box if self.layout.tilts_with_the_scan else untilted(subject.box)
        for view, axis in zip(self.slices, self.layout.axes(subject.axis), strict=True):
            aim_slice(view, box, axis, subject.telling_slice(axis))

    def aim_camera(self, box: Grid, axis: int) -> None:
        width, height = self.three_d_size
        aim_camera(self.camera, box, axis, aspect=width / height)

    def jump_to(self, point_lps: Array) -> None:
        for view in self.slices:
            jump_slice(view, point_lps)

    def zooms(self) -> list[float]:
        """Each slice view's millimetres per pixel."""
        return [view.GetFieldOfView()[0] / view.GetDimensions()[0] for view in self.slices]

    def set_zooms(self, zooms: list[float]) -> None:
        for view, zoom in zip(self.slices, zooms, strict=True):
            width, height, _ = view.GetDimensions()
            view.SetFieldOfView(zoom * width, zoom * height, view.GetFieldOfView()[2])

    def _singletons(self, kind: str) -> list[Any]:
        return [self.scene.GetSingletonNode(name, kind) for name in self.layout.slice_views]
