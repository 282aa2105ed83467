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
_LETTERS_BETWEEN_LABELS = 2
_MARGINS_PX = 70  # the part of the view's width that is not the axis of cases


class AuditPlot:
    def __init__(self, context: PanelContext, open_pair: Callable[[str, str], None]) -> None:
        self._context = context
        self._open_pair = open_pair
        self.plot: DicePlot | None = None
        self._clicked_team = ""
        self._clicked_case = ""
        # Later, since the chart must not change while it handles the click.
        self._opening = context.timer(0, self._open_clicked)

    def show(self, results: Results, team: str, case: str) -> None:
        """Draws the plot unless it is there already, and points out that pair."""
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
            pair = self.plot.pair_at(series_ids.GetValue(index), point)
            if pair:
                self._clicked_team = pair.team
                self._clicked_case = pair.case
                self._opening.start()
                return

    def _open_clicked(self) -> None:
        self._opening.stop()
        desktop.plot_view().RemovePlotSelections()
        self._open_pair(self._clicked_team, self._clicked_case)


def _name_the_cases(view: Any, cases: list[str]) -> None:
    """Names as many as fit, in place of numbers. MRML has no setting for this, so it goes to the chart."""
    longest_name = max(len(case) for case in cases)
    label_px = _LETTER_PX * (longest_name + _LETTERS_BETWEEN_LABELS)
    axis_px = max(view.width - _MARGINS_PX, label_px)
    step = math.ceil(len(cases) * label_px / axis_px)
    positions = vtk.vtkDoubleArray()
    labels = vtk.vtkStringArray()
    for number in range(0, len(cases), step):
        positions.InsertNextValue(number)
        labels.InsertNextValue(cases[number])
    chart = view.chart()
    chart.GetAxis(vtk.vtkAxis.BOTTOM).SetCustomTickPositions(positions, labels)
    for index in range(chart.GetNumberOfPlots()):
        chart.GetPlot(index).SetTooltipLabelFormat("%l, %i: %y")
