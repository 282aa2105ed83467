"""Slicer's own views without a window, arranged as a layout describes."""

import functools
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any
from xml.etree import ElementTree

from PIL import Image

from .offscreen_view import OffscreenView, SliceView, ThreeDView, singleton

_VIEW_CLASSES = {"vtkMRMLSliceNode": SliceView, "vtkMRMLViewNode": ThreeDView}
_GAP_PX = 2
_GAP_HEX = "#39424c"


@dataclass(frozen=True, kw_only=True)
class _Rectangle:
    """In pixels, from the picture's upper left corner."""

    left: int
    top: int
    width: int
    height: int


_CANVAS = _Rectangle(left=0, top=0, width=1400, height=780)


class OffscreenViews:
    """Stands in for the layout manager. Without `draws`, the nodes exist but OpenGL is never touched."""

    def __init__(self, application: Any, draws: bool) -> None:
        self._application = application
        self._draws = draws
        self.views: dict[str, OffscreenView] = {}  # all that were ever laid out, by name
        self._rectangles: dict[str, _Rectangle] = {}  # of those in the current layout

    def lay_out(self, description: str) -> None:
        """Makes and sizes the views that a layout's XML names."""
        scene = self._application.GetMRMLScene()
        self._rectangles = {}
        layout = ElementTree.fromstring(description)
        for element, rectangle in _place_views(layout, _CANVAS):
            kind = element.attrib["class"]
            name = element.attrib["singletontag"]
            if kind not in _VIEW_CLASSES:  # a plot, which only Qt can draw
                singleton(scene, kind, name)
                continue
            if name not in self.views:
                self._add_view(kind, name)
            self.views[name].resize(rectangle.width - _GAP_PX, rectangle.height - _GAP_PX)
            self._rectangles[name] = rectangle

    def size_of(self, name: str) -> tuple[int, int]:
        """A view's width and height in pixels, with the gap around it."""
        rectangle = self._rectangles[name]
        return rectangle.width, rectangle.height

    def picture(self) -> Image.Image:
        """Draws the current layout's views into one picture."""
        canvas = Image.new("RGB", (_CANVAS.width, _CANVAS.height), _GAP_HEX)
        inset_px = _GAP_PX // 2
        for name, rectangle in self._rectangles.items():
            corner = (rectangle.left + inset_px, rectangle.top + inset_px)
            canvas.paste(self.views[name].picture(), corner)
        return canvas

    def _add_view(self, kind: str, name: str) -> None:
        view = _VIEW_CLASSES[kind](self._application, name)
        self.views[name] = view
        if self._draws:
            view.open(self._application)


@functools.cache
def can_draw() -> bool:
    """Whether OpenGL works here. It is tried in another process, since VTK crashes where there is none."""
    probe = "import vtk; window = vtk.vtkRenderWindow(); window.SetOffScreenRendering(1); window.Render()"
    finished = subprocess.run([sys.executable, "-c", probe], capture_output=True, check=False)
    return finished.returncode == 0


def _place_views(
    element: ElementTree.Element, rectangle: _Rectangle
) -> Iterator[tuple[ElementTree.Element, _Rectangle]]:
    """Each view in a layout's element, with its part of the rectangle."""
    if element.tag == "view":
        yield element, rectangle
        return
    is_row = element.attrib["type"] == "horizontal"
    length_px = rectangle.width if is_row else rectangle.height
    shares = [int(item.attrib["splitSize"]) for item in element]
    shares_so_far = 0
    start_px = 0
    for item, share in zip(element, shares, strict=True):
        shares_so_far += share
        stop_px = length_px * shares_so_far // sum(shares)
        if is_row:
            part = replace(rectangle, left=rectangle.left + start_px, width=stop_px - start_px)
        else:
            part = replace(rectangle, top=rectangle.top + start_px, height=stop_px - start_px)
        yield from _place_views(item[0], part)
        start_px = stop_px
