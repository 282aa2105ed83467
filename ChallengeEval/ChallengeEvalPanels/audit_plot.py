"""The plot of Dice by case, in Slicer's plot view, where a click on a mark opens that pair."""

import math
from collections.abc import Callable
from typing import Any

import vtk

from ChallengeEvalLib.results.record import Results
from ChallengeEvalLib.scene.plot import DicePlot

from . import desktop
from .context import PanelContext

_SELECTED = "dataSelected(vtkStringArray*,vtkCollection*)"
_LETTER_PX = 7


class AuditPlot:
    def __init__(self, context: PanelContext, open_pair: Callable[[str, str], None]) -> None:
        self._context, self._open_pair = context, open_pair
        self.plot: DicePlot | None = None
        self._clicked = "", ""
        # Later, since the chart must not change while it handles the click.
        self._opening = context.timer(0, self._open_clicked)

    def show(self, results: Results, team: str, case: str) -> None:
        view = desktop.plot_view()
        if self.plot is None:
            self.plot = DicePlot(self._context.scene, results)
            view.connect(_SELECTED, self._on_selected)
        self.plot.point_out(team, case)
        _name_the_cases(view, self.plot.cases)

    def remove(self) -> None:
        if self.plot:
            desktop.plot_view().disconnect(_SELECTED, self._on_selected)
            self.plot.remove()
            self.plot = None

    def _on_selected(self, series_ids: Any, selections: Any) -> None:
        assert self.plot
        for index in range(series_ids.GetNumberOfValues()):
            point = selections.GetItemAsObject(index).GetValue(0)
            if pair := self.plot.pair_at(series_ids.GetValue(index), point):
                self._clicked = pair.team, pair.case
                self._opening.start()
                return

    def _open_clicked(self) -> None:
        self._opening.stop()
        desktop.plot_view().RemovePlotSelections()
        self._open_pair(*self._clicked)


def _name_the_cases(view: Any, cases: list[str]) -> None:
    """As many as fit, in place of numbers. MRML has no setting for this, so it goes to the chart itself."""
    label_px = _LETTER_PX * (max(map(len, cases)) + 2)
    step = math.ceil(len(cases) * label_px / max(view.width - 70, label_px))
    positions, labels = vtk.vtkDoubleArray(), vtk.vtkStringArray()
    for number in range(0, len(cases), step):
        positions.InsertNextValue(number)
        labels.InsertNextValue(cases[number])
    chart = view.chart()
    chart.GetAxis(vtk.vtkAxis.BOTTOM).SetCustomTickPositions(positions, labels)
    for index in range(chart.GetNumberOfPlots()):
        chart.GetPlot(index).SetTooltipLabelFormat("%l, %i: %y")
