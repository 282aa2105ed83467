"""What "Reload and Test" runs: the main paths through the real panel, on generated data."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import slicer

from ChallengeEvalLib.demo import make_demo
from ChallengeEvalLib.results import load_results
from ChallengeEvalLib.review.verdicts import VerdictLog

from . import desktop


def run_self_test(announce: Callable[[str], None]) -> None:
    panel = desktop.panel()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        announce("Generating two synthetic cases")
        expected = make_demo("spine", Path(name), cases=2).results
        folder = Path(name).resolve() / "spine"
        try:
            announce("Views and keys")
            _review(panel, folder)
            announce("Segment Editor")
            _correct(panel)
            announce("Scoring in a child process")
            _score(panel)
            scored = load_results(folder / "submissions-review")
            _check(
                [p.regions for p in scored.pairs] == [p.regions for p in expected.pairs],
                "the child's values differ",
            )
            announce("Audit")
            _audit(panel, folder)
        finally:
            panel.clear()
    announce("Passed")


def _review(panel: Any, folder: Path) -> None:
    panel.rules.choose("ivdm3seg")
    panel.ui.orderCombo.setCurrentIndex(0)
    panel.open_synthetic(folder)
    viewer = panel.station.viewer
    _check(viewer.case and viewer.case.pair, f"no case opened: {panel.ui.messageLabel.text}")
    composites = [
        viewer.scene.GetSingletonNode(n, "vtkMRMLSliceCompositeNode") for n in viewer.layout.slice_views
    ]
    _check(all(composites), "the layout made no views")
    _check(
        len({node.GetBackgroundVolumeID() for node in composites}) == 4, "the four contrasts are not shown"
    )
    _check(panel.station.shortcuts["1"].enabled, "the keys are off")
    panel.station.shortcuts["1"].activated()
    ratings = [verdict.rating for verdict in VerdictLog(folder / "submissions-review").latest().values()]
    _check(ratings == ["accept"], "the key 1 stored no verdict")


def _correct(panel: Any) -> None:
    panel.ui.correctButton.click()
    editor = slicer.util.getModuleWidget("SegmentEditor").editor
    _check(editor.segmentationNode() is panel.review_tab.copy.node, "Segment Editor did not get the copy")
    _check(not panel.station.shortcuts["1"].enabled, "the keys stay on in Segment Editor")
    desktop.panel()
    panel.ui.rescoreButton.click()
    before, after = panel.ui.regionTable.item(0, 1).text().split(" → ")
    _check(before == after, "an unedited copy scores differently")


def _score(panel: Any) -> None:
    panel.ui.scoreButton.click()
    deadline = time.monotonic() + 180
    while not panel.ui.scoreButton.enabled and time.monotonic() < deadline:
        slicer.app.processEvents()
        time.sleep(0.05)
    _check(panel.review_tab.sitting.worklist.dice, f"nothing was scored: {panel.ui.messageLabel.text}")


def _audit(panel: Any, folder: Path) -> None:
    panel.ui.tabs.setCurrentWidget(panel.ui.auditTab)
    panel.ui.resultsEdit.setText(str(folder / "results"))
    panel.ui.openResultsButton.click()
    _check(panel.ui.outlierTable.item(0, 0).text() == "Elder", "the flipped team is not the first outlier")
    views = slicer.util.getNodesByClass("vtkMRMLPlotViewNode")
    _check(
        any(v.GetPlotChartNodeID() == panel.audit_tab.plot.chart.GetID() for v in views),
        "the plot is not shown",
    )


def _check(condition: object, failure: str) -> None:
    if not condition:
        raise AssertionError(f"ChallengeEval's self-test failed: {failure}.")
