"""A chart of every team's Dice on every case."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.palette import rgb, team_hex
from ..results.record import PairResult, Results
from .folder import PrivateFolder, add_column
from .layout import PLOT_VIEW

_SPREAD = 0.6  # of a case's column, over which the teams stand side by side
_MARGIN = 0.06  # of the range of Dice, so that no mark is cut by the frame
_CASE_MARGIN = 0.6  # of a column, beyond the first and the last case
_HIGHEST_AXIS_START = 0.9  # or the smallest differences of Dice would fill the chart
_MARK_PX = 9
_POINTER_PX = 26
_TITLE_FONT_SIZE = 13
_LABEL_FONT_SIZE = 11


@dataclass(frozen=True, kw_only=True)
class _Mark:
    """One pair's point on the chart."""

    case: str
    place: float  # along the x axis
    dice: float


class DicePlot:
    """The chart in the module's plot view, with one series for each team.

    Case n stands at x = n. The panel's list of teams is the legend, so none covers the marks.
    """

    def __init__(self, scene: Any, results: Results) -> None:
        self._folder = PrivateFolder(scene, view_ids=[])
        self.cases = [case.case for case in results.cases]
        self._marks: dict[tuple[str, str], _Mark] = {}  # by team and case
        self._pairs_by_series: dict[str, list[PairResult]] = {}
        self._pointer: Any = None
        self.chart = self._folder.add("vtkMRMLPlotChartNode", "Dice by case")
        teams = results.pairs_by_team()
        for position, (team, pairs) in enumerate(teams.items()):
            share_of_spread = (position + 0.5) / len(teams)
            offset = _SPREAD * (share_of_spread - 0.5)
            self._add_team(team, pairs, position=position, offset=offset)
        self._set_axes()
        view = scene.GetSingletonNode(PLOT_VIEW, "vtkMRMLPlotViewNode")
        view.SetPlotChartNodeID(self.chart.GetID())

    def pair_at(self, series_id: str, index: int) -> PairResult | None:
        """The pair behind a mark that was clicked. None for a series that is no team's."""
        pairs = self._pairs_by_series.get(series_id)
        if not pairs:
            return None
        last_index = len(pairs) - 1  # a lone mark is in its series twice
        return pairs[min(index, last_index)]

    def point_out(self, team: str, case: str) -> None:
        """Puts a cross through that pair's mark, if it has one, in place of the earlier cross."""
        self._remove_pointer()
        mark = self._marks.get((team, case))
        if mark is None:
            return
        self._pointer = self._add_series(team, [mark])
        self._pointer.SetMarkerStyle(self._pointer.MarkerStylePlus)
        self._pointer.SetMarkerSize(_POINTER_PX)
        self._pointer.SetColor(0, 0, 0)

    def remove(self) -> None:
        self._folder.remove()

    def _remove_pointer(self) -> None:
        if not self._pointer:
            return
        self.chart.RemovePlotSeriesNodeID(self._pointer.GetID())
        table = self._pointer.GetTableNode()
        self._folder.discard(self._pointer)
        self._folder.discard(table)
        self._pointer = None

    def _add_team(self, team: str, pairs: list[PairResult], *, position: int, offset: float) -> None:
        """`position` is the team's among the teams, and `offset` its marks' from their columns' middles."""
        shown_pairs = []
        marks = []
        for number, pair in enumerate(pairs):
            if pair.listed_dice is None:
                continue
            mark = _Mark(case=pair.case, place=number + offset, dice=pair.listed_dice)
            self._marks[team, pair.case] = mark
            marks.append(mark)
            shown_pairs.append(pair)
        if not marks:
            return
        series = self._add_series(team, marks)
        styles = (series.MarkerStyleCircle, series.MarkerStyleSquare, series.MarkerStyleDiamond)
        series.SetMarkerStyle(styles[position % len(styles)])
        series.SetMarkerSize(_MARK_PX)
        series.SetColor(*rgb(team_hex(position)))
        self._pairs_by_series[series.GetID()] = shown_pairs

    def _add_series(self, team: str, marks: list[_Mark]) -> Any:
        if len(marks) == 1:  # VTK warns of a series with one point
            marks = marks * 2
        table = self._folder.add("vtkMRMLTableNode", f"Dice of {team}")
        add_column(table, "Place", [mark.place for mark in marks])
        add_column(table, "Dice", [mark.dice for mark in marks])
        add_column(table, "Case", [mark.case for mark in marks])
        series = self._folder.add("vtkMRMLPlotSeriesNode", team)
        series.SetAndObserveTableNodeID(table.GetID())
        series.SetPlotType(series.PlotTypeScatter)
        series.SetXColumnName("Place")
        series.SetYColumnName("Dice")
        series.SetLabelColumnName("Case")
        series.SetLineStyle(series.LineStyleNone)
        self.chart.AddAndObservePlotSeriesNodeID(series.GetID())
        return series

    def _dice_axis_start(self) -> float:
        """The lowest Dice, rounded down to a tenth."""
        lowest = min((mark.dice for mark in self._marks.values()), default=0)
        rounded = np.floor(10 * lowest) / 10
        return min(rounded, _HIGHEST_AXIS_START)

    def _set_axes(self) -> None:
        chart = self.chart
        last_place = len(self.cases) - 1
        lowest = self._dice_axis_start()
        margin = _MARGIN * (1 - lowest)
        chart.SetTitleVisibility(False)
        chart.SetLegendVisibility(False)
        chart.SetXAxisTitleVisibility(False)
        chart.SetYAxisTitle("Dice")
        chart.SetAxisTitleFontSize(_TITLE_FONT_SIZE)
        chart.SetAxisLabelFontSize(_LABEL_FONT_SIZE)
        chart.SetEnablePointMoveAlongX(False)
        chart.SetEnablePointMoveAlongY(False)
        chart.SetXAxisRangeAuto(False)
        chart.SetXAxisRange(-_CASE_MARGIN, last_place + _CASE_MARGIN)
        chart.SetYAxisRangeAuto(False)
        chart.SetYAxisRange(lowest - margin, 1 + margin)
