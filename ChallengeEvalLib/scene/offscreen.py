"""Slicer's own views without a window, arranged as a layout describes."""

from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import numpy as np
import slicer
import vtk
from PIL import Image, ImageDraw, ImageFont
from vtk.util import numpy_support

from .layout import Layout

_SHARED_MANAGERS = ("MarkupsDisplayableManager", "ColorLegendDisplayableManager")
_SLICE_MANAGERS = ("SegmentationsDisplayableManager2D", *_SHARED_MANAGERS)
_THREE_D_MANAGERS = ("CameraDisplayableManager", "ViewDisplayableManager", "ModelDisplayableManager", *_SHARED_MANAGERS)
_GAP = 2

Box = tuple[int, int, int, int]  # left, top, width and height


class OffscreenViews:
    def __init__(self, application: Any, size: tuple[int, int] = (1400, 780)) -> None:
        self._application, self._size = application, size
        self._views: dict[str, _View] = {}
        self._boxes: dict[str, Box] = {}

    def arrange(self, layout: Layout) -> None:
        layout_node = self._application.GetMRMLScene().GetFirstNodeByClass("vtkMRMLLayoutNode")
        select_layout(layout_node or self._application.GetMRMLScene().AddNewNodeByClass("vtkMRMLLayoutNode"), layout)
        self._boxes = {}
        for element, box in _placed(ElementTree.fromstring(layout.description), (0, 0, *self._size)):
            kind, name = element.attrib["class"], element.attrib["singletontag"]
            if kind in _VIEW_KINDS:  # plots are drawn by Qt
                if name not in self._views:
                    self._views[name] = _VIEW_KINDS[kind](self._application, name)
                self._views[name].resize(box[2] - _GAP, box[3] - _GAP)
                self._boxes[name] = box

    def can_render(self) -> bool:
        return all(view.window.SupportsOpenGL() for view in list(self._views.values())[:1])

    def picture(self) -> Image.Image:
        canvas = Image.new("RGB", self._size, "#39424c")
        for name, (left, top, _, height) in self._boxes.items():
            view = self._views[name]
            canvas.paste(view.picture(), (left + _GAP // 2, top + _GAP // 2))
            font = ImageFont.load_default(14)
            ImageDraw.Draw(canvas).text((left + 8, top + height - 24), view.caption(), "white", font, stroke_width=1, stroke_fill="black")
        return canvas


def select_layout(node: Any, layout: Layout) -> None:
    if not node.IsLayoutDescription(layout.id):
        node.AddLayoutDescription(layout.id, layout.description)
    node.SetViewArrangement(layout.id)


class _View:
    def __init__(self, application: Any, node: Any, factory: Any, managers: tuple[str, ...]) -> None:
        self.renderer, self.window = vtk.vtkRenderer(), vtk.vtkRenderWindow()
        self.window.SetOffScreenRendering(True)
        self.window.SetMultiSamples(0)
        self.window.AddRenderer(self.renderer)
        self._interactor = vtk.vtkGenericRenderWindowInteractor()
        self._interactor.SetRenderWindow(self.window)
        factory.SetMRMLApplicationLogic(application)
        for manager in managers:
            if not factory.IsDisplayableManagerRegistered(f"vtkMRML{manager}"):
                factory.RegisterDisplayableManager(f"vtkMRML{manager}")
        self._managers = slicer.vtkMRMLDisplayableManagerGroup()
        self._managers.Initialize(factory, self.renderer)
        self._managers.SetMRMLDisplayableNode(node)

    def resize(self, width: int, height: int) -> None:
        self.window.SetSize(width, height)

    def caption(self) -> str:
        return ""

    def picture(self) -> Image.Image:
        self.window.Render()
        grab = vtk.vtkWindowToImageFilter()
        grab.SetInput(self.window)
        grab.ReadFrontBufferOff()
        grab.Update()
        width, height, _ = grab.GetOutput().GetDimensions()
        pixels = numpy_support.vtk_to_numpy(grab.GetOutput().GetPointData().GetScalars())
        return Image.fromarray(np.flipud(pixels.reshape(height, width, 3)))


class _SliceView(_View):
    def __init__(self, application: Any, name: str) -> None:
        self._logic = _attached(slicer.vtkMRMLSliceLogic(), application)
        node = application.GetMRMLScene().GetSingletonNode(name, "vtkMRMLSliceNode")
        self._logic.SetSliceNode(node or self._logic.AddSliceNode(name))
        factory = slicer.vtkMRMLSliceViewDisplayableManagerFactory.GetInstance()
        super().__init__(application, self._logic.GetSliceNode(), factory, _SLICE_MANAGERS)
        self._mapper, self._image = vtk.vtkImageMapper(), vtk.vtkActor2D()
        self._mapper.SetColorWindow(255)
        self._mapper.SetColorLevel(127.5)
        self._image.SetMapper(self._mapper)
        self._image.GetProperty().SetDisplayLocationToBackground()
        self.renderer.AddViewProp(self._image)

    def resize(self, width: int, height: int) -> None:
        super().resize(width, height)
        self._logic.ResizeSliceNode(width, height)

    def caption(self) -> str:
        volume = self._logic.GetBackgroundLayer().GetVolumeNode()
        return volume.GetName() if volume else ""

    def picture(self) -> Image.Image:
        self._mapper.SetInputConnection(self._logic.GetImageDataConnection())
        self._image.SetVisibility(self._logic.GetImageDataConnection() is not None)
        return super().picture()


class _ThreeDView(_View):
    def __init__(self, application: Any, name: str) -> None:
        self._logic = _attached(slicer.vtkMRMLViewLogic(), application)
        node = application.GetMRMLScene().GetSingletonNode(name, "vtkMRMLViewNode") or self._logic.AddViewNode(name)
        factory = slicer.vtkMRMLThreeDViewDisplayableManagerFactory.GetInstance()
        super().__init__(application, node, factory, _THREE_D_MANAGERS)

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
        part = (left + start, top, stop - start, height) if is_row else (left, top + start, width, stop - start)
        yield from _placed(item[0], part)
