"""Choosing what to review, and scoring it in the background."""

from collections.abc import Callable

import qt

from ChallengeEvalLib.protocols.loading import preset_names
from ChallengeEvalLib.review.scoring import BackgroundScoring
from ChallengeEvalLib.review.sitting import Sitting
from ChallengeEvalLib.review.sources import Sources, propose
from ChallengeEvalLib.review.worklist import Order, Worklist, load_worklist

from . import desktop
from .rules import Rules
from .station import Station


class WorklistBox:
    def __init__(
        self, station: Station, rules: Rules, begin: Callable[[Sitting], None], scored: Callable[[], None]
    ) -> None:
        self._station, self._ui, self._rules, self._begin = station, station.ui, rules, begin
        self._scored = scored
        self._worklist: Worklist | None = None
        self._arguments: list[str] = []
        self._scoring: BackgroundScoring | None = None
        self._timer = qt.QTimer()
        self._timer.setInterval(200)
        ui = self._ui
        ui.orderCombo.addItems([order.value for order in Order])
        ui.scoringBox.setVisible(False)
        ui.scoreButton.setEnabled(False)
        station.add_browser("worklist", self.propose)
        station.add_browser("worklistReference")
        station.add_browser("worklistImages")
        station.on_click(ui.openWorklistButton, self.open)
        station.on_click(ui.scoreButton, self._score)
        station.on_click(ui.stopButton, self.stop)
        station.on(self._timer, "timeout()", self._follow)

    def propose(self) -> None:
        """Fills in all three paths from the first."""
        sources = propose(self._station.required_path("worklist", "the predictions"))
        self._ui.worklistEdit.setText(str(sources.predictions))
        self._ui.worklistReferenceEdit.setText(str(sources.reference or ""))
        self._ui.worklistImagesEdit.setText(str(sources.images or ""))

    def open(self) -> None:
        station = self._station
        if not (station.path("worklistReference") or station.path("worklistImages")):
            self.propose()
        paths = (
            station.required_path("worklist", "the predictions"),
            station.path("worklistReference"),
            station.path("worklistImages"),
        )
        with desktop.busy():
            self._worklist = load_worklist(Sources(*paths), self._rules.protocol(), self._rules.threshold())
            self._arguments = self._rules.as_arguments()
            self._begin(Sitting(self._worklist, self._ui.reviewerEdit.text, self._order))
        sources = self._worklist.sources
        if sources.is_results and self._worklist.protocol.name in preset_names():
            self._rules.choose(self._worklist.protocol.name)
        self._ui.scoreButton.setEnabled(bool(sources.reference) and not (sources.is_results or self._scoring))
        if self._order is Order.WORST_FIRST and not self._worklist.dice and self._ui.scoreButton.enabled:
            self._score()

    def stop(self) -> None:
        if self._scoring:
            self._scoring.stop()

    def close(self) -> None:
        self.stop()
        self._timer.stop()

    @property
    def _order(self) -> Order:
        return Order(self._ui.orderCombo.currentText)

    def _score(self) -> None:
        if self._worklist:
            self._scoring = BackgroundScoring(self._worklist.sources, self._arguments)
            self._ui.scoreButton.setEnabled(False)
            self._ui.scoringBar.setRange(0, 0)
            self._ui.scoringBox.setVisible(True)
            self._timer.start()

    def _follow(self) -> None:
        if not (self._scoring and self._worklist):
            return
        done, total = self._scoring.progress()
        self._ui.scoringBar.setRange(0, total)
        self._ui.scoringBar.setValue(done)
        if self._scoring.is_running:
            return
        scoring, self._scoring = self._scoring, None
        self._timer.stop()
        self._ui.scoringBox.setVisible(False)
        self._ui.scoreButton.setEnabled(True)
        if scoring.finish():
            self._worklist.read_scores()
            self._scored()
            self._station.say("Every pair is scored.")
        else:
            self._station.say("Stopped. 'Score all' goes on from here.")
