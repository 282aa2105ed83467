"""What a slice view says about itself: the patient's sides at its edges, and the name of its contrast."""

from typing import Any

import numpy as np
import vtk

from ..geometry.grid import Array
from .folder import numpy_matrix

_RAS_LETTERS = (("L", "R"), ("P", "A"), ("I", "S"))  # at the low and the high end of each axis
_OBLIQUE_COSINE = 0.35  # from about 20 degrees on, a second letter is added
_ABOVE_THE_RULER_PX = (6, 26)
_LETTER_FONT_SIZE = 14
_CAPTION_FONT_SIZE = 13
_BACKGROUND_OPACITY = 0.55
# As shares of the view's width and height, from its lower left corner.
_LEFT_EDGE = (0.015, 0.5)
_RIGHT_EDGE = (0.985, 0.5)
_TOP_EDGE = (0.5, 0.99)


class SliceLabels:
    """One view's labels, which follow it however it is turned. The lower edge is left to the ruler."""

    def __init__(self, renderer: Any, slice_logic: Any) -> None:
        self._renderer = renderer
        self._logic = slice_logic
        self.left = _letter(_LEFT_EDGE, vtk.VTK_TEXT_LEFT, vtk.VTK_TEXT_CENTERED)
        self.right = _letter(_RIGHT_EDGE, vtk.VTK_TEXT_RIGHT, vtk.VTK_TEXT_CENTERED)
        self.top = _letter(_TOP_EDGE, vtk.VTK_TEXT_CENTERED, vtk.VTK_TEXT_TOP)
        self.shows_offset = False  # for a view whose bar has no room for it
        self.contrast = _text()
        self.contrast.GetTextProperty().SetFontSize(_CAPTION_FONT_SIZE)
        self.contrast.SetPosition(_ABOVE_THE_RULER_PX)
        self._actors = self.left, self.right, self.top, self.contrast
        for actor in self._actors:
            renderer.AddViewProp(actor)
        self._observer = renderer.AddObserver(vtk.vtkCommand.StartEvent, self._update)

    def remove(self) -> None:
        self._renderer.RemoveObserver(self._observer)
        for actor in self._actors:
            self._renderer.RemoveViewProp(actor)

    def _update(self, *_: object) -> None:
        node = self._logic.GetSliceNode()
        if node is None:
            return
        slice_to_ras = numpy_matrix(node.GetSliceToRAS())
        rightwards, upwards, normal = slice_to_ras[:3, :3].T
        self.left.SetInput(side_letters(-rightwards))
        self.right.SetInput(side_letters(rightwards))
        self.top.SetInput(side_letters(upwards))
        volume = self._logic.GetBackgroundLayer().GetVolumeNode()
        caption = volume.GetName() if volume else ""
        if self.shows_offset:
            caption += f"\n{side_letters(normal)}: {node.GetSliceOffset():z.1f} mm"
        self.contrast.SetInput(caption)


def side_letters(direction_ras: Array) -> str:
    """The side that a unit vector points to, such as "A", or "AS" if it is clearly oblique."""
    letters = ""
    longest_first = np.argsort(-np.abs(direction_ras))
    for axis in longest_first:
        low_letter, high_letter = _RAS_LETTERS[axis]
        cosine = direction_ras[axis]
        if cosine > _OBLIQUE_COSINE:
            letters += high_letter
        elif cosine < -_OBLIQUE_COSINE:
            letters += low_letter
    return letters


def _text() -> Any:
    actor = vtk.vtkTextActor()
    style = actor.GetTextProperty()
    style.SetFontSize(_LETTER_FONT_SIZE)
    style.SetBold(True)
    style.SetBackgroundColor(0, 0, 0)  # or it would vanish on a bright image
    style.SetBackgroundOpacity(_BACKGROUND_OPACITY)
    return actor


def _letter(place: tuple[float, float], justification: int, vertical_justification: int) -> Any:
    actor = _text()
    actor.GetPositionCoordinate().SetCoordinateSystemToNormalizedViewport()
    actor.SetPosition(place)
    actor.GetTextProperty().SetJustification(justification)
    actor.GetTextProperty().SetVerticalJustification(vertical_justification)
    return actor
