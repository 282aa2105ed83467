"""A chart of every team's Dice on every case."""

from typing import Any

import numpy as np

from ..base.palette import rgb, team_hex
from ..results.record import PairResult, Results
from .folder import PrivateFolder, add_column
from .layout import PLOT_VIEW

_SPREAD = 0.6  # of a case's column, over which the teams stand side by side
_MARGIN = 0.06  # of the range of Dice, so that no mark is cut by the frame


class DicePlot:
    """Case n stands at x = n. The panel's list of teams is the legend, so none covers the marks."""

    def __init__(self, scene: Any, results: Results) -> None:
        self._folder = PrivateFolder(scene, view_ids=[])
        self.cases = [case.case for case in results.cases]
        self._places: dict[tuple[str, str], tuple[float, float]] = {}
        self._pairs_by_series: dict[str, list[PairResult]] = {}
        self.chart = self._folder.add("vtkMRMLPlotChartNode", "Dice by case")
        teams = results.pairs_by_team()
        for position, (team, pairs) in enumerate(teams.items()):
            offset = _SPREAD * ((position + 0.5) / len(teams) - 0.5)
            self._add_team(team, position, offset, pairs)
        self._pointer: Any = None
        self._set_axes()
        view = scene.GetSingletonNode(PLOT_VIEW, "vtkMRMLPlotViewNode")
        view.SetPlotChartNodeID(self.chart.GetID())

    def pair_at(self, series_id: str, index: int) -> PairResult | None:
        """The pair behind a mark that was clicked."""
        pairs = self._pairs_by_series.get(series_id)
        return pairs[min(index, len(pairs) - 1)] if pairs else None

    def point_out(self, team: str, case: str) -> None:
        """Puts a cross through that pair's mark."""
        if self._pointer:
            self.chart.RemovePlotSeriesNodeID(self._pointer.GetID())
            table = self._pointer.GetTableNode()
            self._folder.discard(self._pointer)
            self._folder.discard(table)
            self._pointer = None
        if (team, case) in self._places:
            self._pointer = self._add_series(team, [self._places[team, case]], [case])
            self._pointer.SetMarkerStyle(self._pointer.MarkerStylePlus)
            self._pointer.SetMarkerSize(26)
            self._pointer.SetColor(0, 0, 0)

    def remove(self) -> None:
        self._folder.remove()

    def _add_team(self, team: str, position: int, offset: float, pairs: list[PairResult]) -> None:
        shown = []
        for number, pair in enumerate(pairs):
            if pair.listed_dice is not None:
                self._places[team, pair.case] = number + offset, pair.listed_dice
                shown.append(pair)
        if not shown:
            return
        places = [self._places[team, pair.case] for pair in shown]
        series = self._add_series(team, places, [pair.case for pair in shown])
        styles = series.MarkerStyleCircle, series.MarkerStyleSquare, series.MarkerStyleDiamond
        series.SetMarkerStyle(styles[position % len(styles)])
        series.SetMarkerSize(9)
        series.SetColor(*rgb(team_hex(position)))
        self._pairs_by_series[series.GetID()] = shown

    def _add_series(self, team: str, places: list[tuple[float, float]], cases: list[str]) -> Any:
        if len(places) == 1:  # VTK warns of a series with one point
            places, cases = places * 2, cases * 2
        table = self._folder.add("vtkMRMLTableNode", f"Dice of {team}")
        add_column(table, "Place", [x for x, _ in places])
        add_column(table, "Dice", [y for _, y in places])
        add_column(table, "Case", cases)
        series = self._folder.add("vtkMRMLPlotSeriesNode", team)
        series.SetAndObserveTableNodeID(table.GetID())
        series.SetPlotType(series.PlotTypeScatter)
        series.SetXColumnName("Place")
        series.SetYColumnName("Dice")
        series.SetLabelColumnName("Case")
        series.SetLineStyle(series.LineStyleNone)
        self.chart.AddAndObservePlotSeriesNodeID(series.GetID())
        return series

    def _set_axes(self) -> None:
        chart = self.chart
        lowest = np.floor(10 * min((dice for _, dice in self._places.values()), default=0)) / 10
        lowest = min(lowest, 0.9)
        margin = _MARGIN * (1 - lowest)
        chart.SetTitleVisibility(False)
        chart.SetLegendVisibility(False)
        chart.SetXAxisTitleVisibility(False)
        chart.SetYAxisTitle("Dice")
        chart.SetAxisTitleFontSize(13)
        chart.SetAxisLabelFontSize(11)
        chart.SetEnablePointMoveAlongX(False)
        chart.SetEnablePointMoveAlongY(False)
        chart.SetXAxisRangeAuto(False)
        chart.SetXAxisRange(-0.6, len(self.cases) - 0.4)
        chart.SetYAxisRangeAuto(False)
        chart.SetYAxisRange(lowest - margin, 1 + margin)
