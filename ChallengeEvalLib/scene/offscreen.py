"""Slicer's own views without a window, arranged as a layout describes."""

import functools
import subprocess
import sys
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import numpy as np
import slicer
import vtk
from PIL import Image
from vtk.util import numpy_support

from ..base.palette import rgb
from .slice_labels import SliceLabels

_SHARED_MANAGERS = ("MarkupsDisplayableManager", "ColorLegendDisplayableManager")
_SLICE_MANAGERS = ("SegmentationsDisplayableManager2D", "RulerDisplayableManager", *_SHARED_MANAGERS)
_THREE_D_MANAGERS = (
    "CameraDisplayableManager",
    "ViewDisplayableManager",
    "ModelDisplayableManager",
    *_SHARED_MANAGERS,
)
_SLICE_COLOURS = {"Red": "#F34A33", "Yellow": "#EDD54C", "Green": "#6EB04B"}  # as on the desktop
_GAP = 2

Box = tuple[int, int, int, int]  # left, top, width and height


class OffscreenViews:
    """Without `draws`, the views' nodes exist but OpenGL is never touched."""

    def __init__(self, application: Any, draws: bool, size: tuple[int, int] = (1400, 780)) -> None:
        self._application, self._draws, self._size = application, draws, size
        self.views: dict[str, _View] = {}
        self._boxes: dict[str, Box] = {}

    def lay_out(self, description: str) -> None:
        """Makes and sizes the views that a layout's XML names."""
        scene = self._application.GetMRMLScene()
        self._boxes = {}
        for element, box in _placed(ElementTree.fromstring(description), (0, 0, *self._size)):
            kind, name = element.attrib["class"], element.attrib["singletontag"]
            if kind not in _VIEW_KINDS:  # a plot, which only Qt can draw
                singleton(scene, kind, name)
            else:
                if name not in self.views:
                    self.views[name] = _VIEW_KINDS[kind](self._application, name)
                    if self._draws:
                        self.views[name].open(self._application)
                self.views[name].resize(box[2] - _GAP, box[3] - _GAP)
                self._boxes[name] = box

    def size_of(self, name: str) -> tuple[int, int]:
        return self._boxes[name][2:]

    def picture(self) -> Image.Image:
        canvas = Image.new("RGB", self._size, "#39424c")
        for name, (left, top, _, _) in self._boxes.items():
            canvas.paste(self.views[name].picture(), (left + _GAP // 2, top + _GAP // 2))
        return canvas


@functools.cache
def can_draw() -> bool:
    """Tried in another process, since VTK crashes where there is no OpenGL."""
    probe = "import vtk; window = vtk.vtkRenderWindow(); window.SetOffScreenRendering(1); window.Render()"
    return subprocess.run([sys.executable, "-c", probe], capture_output=True, check=False).returncode == 0


def singleton(scene: Any, kind: str, name: str) -> Any:
    """The scene's one node of this kind and name, which the layout manager would otherwise make."""
    node = scene.GetSingletonNode(name, kind)
    if not node:
        node = getattr(slicer, kind)()
        node.SetSingletonTag(name)
        scene.AddNode(node)
    return node


class _View:
    def __init__(self, node: Any, factory: Any, managers: tuple[str, ...]) -> None:
        self.renderer = vtk.vtkRenderer()
        self._node, self._factory, self._manager_names = node, factory, managers
        self._window: Any = None

    def open(self, application: Any) -> None:
        self._window = vtk.vtkRenderWindow()
        self._window.SetOffScreenRendering(True)
        self._window.SetMultiSamples(0)
        self._window.AddRenderer(self.renderer)
        self._interactor = vtk.vtkGenericRenderWindowInteractor()
        self._interactor.SetRenderWindow(self._window)
        self._factory.SetMRMLApplicationLogic(application)
        for name in self._manager_names:
            if not self._factory.IsDisplayableManagerRegistered(f"vtkMRML{name}"):
                self._factory.RegisterDisplayableManager(f"vtkMRML{name}")
        self._managers = slicer.vtkMRMLDisplayableManagerGroup()
        self._managers.Initialize(self._factory, self.renderer)
        self._managers.SetMRMLDisplayableNode(self._node)

    def resize(self, width: int, height: int) -> None:
        if self._window:
            self._window.SetSize(width, height)

    def picture(self) -> Image.Image:
        self._window.Render()
        grab = vtk.vtkWindowToImageFilter()
        grab.SetInput(self._window)
        grab.ReadFrontBufferOff()
        grab.Update()
        width, height, _ = grab.GetOutput().GetDimensions()
        pixels = numpy_support.vtk_to_numpy(grab.GetOutput().GetPointData().GetScalars())
        return Image.fromarray(np.flipud(pixels.reshape(height, width, 3)))


class _SliceView(_View):
    def __init__(self, application: Any, name: str) -> None:
        self.logic = _attached(slicer.vtkMRMLSliceLogic(), application)
        node = application.GetMRMLScene().GetSingletonNode(name, "vtkMRMLSliceNode")
        if not node:
            node = self.logic.AddSliceNode(name)
            node.SetLayoutLabel(name[0] if name in _SLICE_COLOURS else name[-1])
            node.SetLayoutColor(*rgb(_SLICE_COLOURS.get(name, "#8c99a6")))
        self.logic.SetSliceNode(node)
        factory = slicer.vtkMRMLSliceViewDisplayableManagerFactory.GetInstance()
        super().__init__(self.logic.GetSliceNode(), factory, _SLICE_MANAGERS)
        self._mapper, self._image = vtk.vtkImageMapper(), vtk.vtkActor2D()
        self._mapper.SetColorWindow(255)
        self._mapper.SetColorLevel(127.5)
        self._image.SetMapper(self._mapper)
        self._image.GetProperty().SetDisplayLocationToBackground()
        self.renderer.AddViewProp(self._image)
        self.labels = SliceLabels(self.renderer, self.logic)

    def resize(self, width: int, height: int) -> None:
        super().resize(width, height)
        self.logic.ResizeSliceNode(width, height)

    def picture(self) -> Image.Image:
        self._mapper.SetInputConnection(self.logic.GetImageDataConnection())
        self._image.SetVisibility(self.logic.GetImageDataConnection() is not None)
        return super().picture()


class _ThreeDView(_View):
    def __init__(self, application: Any, name: str) -> None:
        self.logic = _attached(slicer.vtkMRMLViewLogic(), application)
        node = application.GetMRMLScene().GetSingletonNode(name, "vtkMRMLViewNode") or self.logic.AddViewNode(
            name
        )
        scene = application.GetMRMLScene()
        singleton(scene, "vtkMRMLCameraNode", name)
        factory = slicer.vtkMRMLThreeDViewDisplayableManagerFactory.GetInstance()
        super().__init__(node, factory, _THREE_D_MANAGERS)

    def picture(self) -> Image.Image:
        self.renderer.ResetCameraClippingRange()
        return super().picture()


_VIEW_KINDS = {"vtkMRMLSliceNode": _SliceView, "vtkMRMLViewNode": _ThreeDView}


def _attached(logic: Any, application: Any) -> Any:
    logic.SetMRMLApplicationLogic(application)
    logic.SetMRMLScene(application.GetMRMLScene())
    return logic


def _placed(element: ElementTree.Element, box: Box) -> Iterator[tuple[ElementTree.Element, Box]]:
    if element.tag == "view":
        yield element, box
        return
    left, top, width, height = box
    is_row = element.attrib["type"] == "horizontal"
    shares = np.cumsum([0] + [int(item.attrib["splitSize"]) for item in element])
    cuts = (shares * (width if is_row else height) // shares[-1]).tolist()
    for item, start, stop in zip(element, cuts, cuts[1:], strict=False):
        part = (
            (left + start, top, stop - start, height) if is_row else (left, top + start, width, stop - start)
        )
        yield from _placed(item[0], part)
