"""What a slice view says about itself: the patient's sides at its edges, and the name of its contrast."""

from typing import Any

import numpy as np
import vtk

from ..geometry.grid import Array

_RAS_LETTERS = ("LR", "PA", "IS")  # at the low and the high end of each axis
_OBLIQUE_COSINE = 0.35  # from about 20 degrees on, a second letter is added
_ABOVE_THE_RULER_PX = 6, 26


class SliceLabels:
    """They follow the view, however it is turned. The lower edge is left to the ruler."""

    def __init__(self, renderer: Any, slice_logic: Any) -> None:
        self._renderer, self._logic = renderer, slice_logic
        self.left = _letter((0.015, 0.5), vtk.VTK_TEXT_LEFT, vtk.VTK_TEXT_CENTERED)
        self.right = _letter((0.985, 0.5), vtk.VTK_TEXT_RIGHT, vtk.VTK_TEXT_CENTERED)
        self.top = _letter((0.5, 0.99), vtk.VTK_TEXT_CENTERED, vtk.VTK_TEXT_TOP)
        self.shows_offset = False  # for a view whose bar has no room for it
        self.contrast = _text()
        self.contrast.GetTextProperty().SetFontSize(13)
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
        if (node := self._logic.GetSliceNode()) is None:
            return
        matrix = np.reshape(node.GetSliceToRAS().GetData(), (4, 4))
        rightwards, upwards = matrix[:3, 0], matrix[:3, 1]
        self.left.SetInput(side_letters(-rightwards))
        self.right.SetInput(side_letters(rightwards))
        self.top.SetInput(side_letters(upwards))
        volume = self._logic.GetBackgroundLayer().GetVolumeNode()
        caption = volume.GetName() if volume else ""
        if self.shows_offset:
            caption += f"\n{side_letters(matrix[:3, 2])}: {node.GetSliceOffset():z.1f} mm"
        self.contrast.SetInput(caption)


def side_letters(direction_ras: Array) -> str:
    """The side that a unit vector points to, such as "A", or "AS" if it is clearly oblique."""
    letters = ""
    for axis in np.argsort(-np.abs(direction_ras)):
        if abs(direction_ras[axis]) > _OBLIQUE_COSINE:
            letters += _RAS_LETTERS[axis][int(direction_ras[axis] > 0)]
    return letters


def _text() -> Any:
    actor = vtk.vtkTextActor()
    actor.GetTextProperty().SetFontSize(14)
    actor.GetTextProperty().SetBold(True)
    actor.GetTextProperty().SetBackgroundColor(0, 0, 0)  # or it would vanish on a bright image
    actor.GetTextProperty().SetBackgroundOpacity(0.55)
    return actor


def _letter(place: tuple[float, float], justification: int, vertical_justification: int) -> Any:
    actor = _text()
    actor.GetPositionCoordinate().SetCoordinateSystemToNormalizedViewport()
    actor.SetPosition(place)
    actor.GetTextProperty().SetJustification(justification)
    actor.GetTextProperty().SetVerticalJustification(vertical_justification)
    return actor
