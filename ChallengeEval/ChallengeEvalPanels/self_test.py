"""What "Reload and Test" runs: the main paths through the real panel, on generated data."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import slicer

from ChallengeEvalLib.demo import make_demo
from ChallengeEvalLib.results.record import Results
from ChallengeEvalLib.results.storage import load_results
from ChallengeEvalLib.review.verdicts import VerdictLog

from . import desktop, settings

_CONTRASTS = 4  # of a synthetic spine
_LONGEST_SCORING_SECONDS = 180
_PAUSE_SECONDS = 0.05


def run_self_test(announce: Callable[[str], None]) -> None:
    """Raises AssertionError at the first step that fails. What the panel remembers stays as it was."""
    panel = desktop.open_panel()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name, settings.kept():
        announce("Generating two synthetic cases")
        expected = make_demo("spine", Path(name), cases=2).results
        folder = Path(name).resolve() / "spine"
        try:
            announce("Views and keys")
            _review(panel, folder)
            announce("Segment Editor")
            _correct(panel)
            announce("Scoring in a child process")
            _score(panel, folder, expected)
            announce("Audit")
            _audit(panel)
        finally:
            panel.view.leave()
            panel.stage.withdraw()
    announce("Passed")


def _review(panel: Any, folder: Path) -> None:
    panel.protocol_box.choose("ivdm3seg")
    panel.ui.orderCombo.setCurrentIndex(0)
    panel.review(folder, stand_in_name="self-test")
    viewer = panel.stage.viewer
    is_measured = viewer.exhibit and viewer.exhibit.case.pair
    _check(is_measured, f"no case opened: {panel.ui.messageLabel.text}")
    backgrounds = set()
    for name in viewer.views.layout.slice_views:
        composite = viewer.scene.GetSingletonNode(name, "vtkMRMLSliceCompositeNode")
        backgrounds.add(composite.GetBackgroundVolumeID())
    _check(len(backgrounds) == _CONTRASTS, "the four contrasts are not shown")
    accept = panel.context.keys.shortcuts["1"]
    _check(accept.enabled, "the keys are off")
    accept.activated()
    verdicts = VerdictLog(folder / "submissions-review").latest()
    ratings = [verdict.rating for verdict in verdicts.values()]
    _check(ratings == ["accept"], "the key 1 stored no verdict")


def _correct(panel: Any) -> None:
    panel.ui.correctButton.click()
    box = panel.review_tab.correction_box
    _check(box.editor.segmentationNode() is box.copy.node, "Segment Editor did not get the copy")
    _check(not panel.context.keys.shortcuts["1"].enabled, "the keys stay on in Segment Editor")
    box.copy.node.GetSegmentation().RemoveSegment(box.copy.segment_id("L4-L5"))
    panel.ui.doneButton.click()
    _check(panel.ui.headlineLabel.text.endswith("corrected: L4-L5 missed"), "the correction is not shown")


def _score(panel: Any, folder: Path, expected: Results) -> None:
    panel.ui.scoreButton.click()
    deadline = time.monotonic() + _LONGEST_SCORING_SECONDS
    while not panel.review_tab.scoring_box.can_start and time.monotonic() < deadline:
        slicer.app.processEvents()
        time.sleep(_PAUSE_SECONDS)
    _check(panel.review_tab.session.worklist.dice, f"nothing was scored: {panel.ui.messageLabel.text}")
    scored = load_results(folder / "submissions-review")
    scored_values = [pair.regions for pair in scored.pairs]
    expected_values = [pair.regions for pair in expected.pairs]
    _check(scored_values == expected_values, "the child's values differ")


def _audit(panel: Any) -> None:
    panel.ui.toAuditButton.click()
    _check(panel.audit_tab.team == "Elder", "the flipped team is not the first outlier")
    _check(panel.audit_tab.plot.plot, "the plot is not shown")


def _check(condition: object, failure: str) -> None:
    if not condition:
        raise AssertionError(f"ChallengeEval's self-test failed: {failure}.")
