"""A chart of every team's Dice on every case."""

from typing import Any

from ..palette import TEAM_HEXES, rgb
from ..results import Results
from .folder import NodeFolder, add_column
from .layout import PLOT_VIEW


class DicePlot:
    def __init__(self, scene: Any, results: Results) -> None:
        self.folder = NodeFolder(scene, "Challenge plot")
        self.chart = self.folder.add("vtkMRMLPlotChartNode", "Dice by case")
        self.chart.SetXAxisTitle("Case (point at a mark for its name)")
        self.chart.SetYAxisTitle("Dice")
        self.chart.SetTitleVisibility(False)
        for index, (team, pairs) in enumerate(results.pairs_by_team().items()):
            shown = [(number, pair) for number, pair in enumerate(pairs, 1) if pair.status != "excluded"]
            table = self.folder.add("vtkMRMLTableNode", f"Dice of {team}")
            add_column(table, "Number", [float(number) for number, _ in shown])
            add_column(table, "Case", [pair.case for _, pair in shown])
            add_column(table, "Dice", [pair.dice if pair.status == "ok" else 0.0 for _, pair in shown])
            series = self.folder.add("vtkMRMLPlotSeriesNode", team, is_listed=False)
            series.SetAndObserveTableNodeID(table.GetID())
            series.SetPlotType(series.PlotTypeScatter)
            series.SetXColumnName("Number")
            series.SetYColumnName("Dice")
            series.SetLabelColumnName("Case")
            series.SetLineStyle(series.LineStyleNone)
            styles = (
                series.MarkerStyleCircle,
                series.MarkerStyleSquare,
                series.MarkerStyleDiamond,
                series.MarkerStyleCross,
            )
            series.SetMarkerStyle(styles[index % len(styles)])
            series.SetColor(*rgb(TEAM_HEXES[index % len(TEAM_HEXES)]))
            self.chart.AddAndObservePlotSeriesNodeID(series.GetID())

    def show(self) -> None:
        if view := self.folder.scene.GetSingletonNode(PLOT_VIEW, "vtkMRMLPlotViewNode"):
            view.SetPlotChartNodeID(self.chart.GetID())
