"""Puts the parts of the panel together, and follows the scene."""

from pathlib import Path

from ChallengeEvalLib.demo import make_demo

from . import desktop
from .audit_tab import AuditTab
from .case_tab import CaseTab
from .display import Display
from .review_tab import ReviewTab
from .rules import Rules
from .station import Station


class Panel:
    def __init__(self, ui_file: Path) -> None:
        self.station = station = Station(ui_file)
        self.ui = station.ui
        self.rules, self.display = Rules(station), Display(station)
        self.case_tab = CaseTab(station, self.rules, self.display)
        self.review_tab = ReviewTab(station, self.rules, self.display)
        self.audit_tab = AuditTab(station, self.display)
        station.on(self.ui.tabs, "currentChanged(int)", self._fit_tab)
        self._fit_tab()
        scene, leave = station.scene, station.guarded(self.clear)
        self._observers = [
            scene.AddObserver(scene.StartCloseEvent, lambda *_: leave()),
            scene.AddObserver(scene.NodeAddedEvent, lambda *_: self.case_tab.list_nodes()),
            scene.AddObserver(scene.NodeRemovedEvent, lambda *_: self.case_tab.list_nodes()),
        ]

    def set_active(self, is_active: bool) -> None:
        """In other modules the keys are theirs; Segment Editor uses the same ones."""
        for shortcut in self.station.shortcuts.values():
            shortcut.setEnabled(is_active)
        self.case_tab.list_nodes()

    def open_dropped(self, path: str) -> None:
        self.ui.sourcesButton.setChecked(True)
        self.ui.sourcesBox.setVisible(True)
        self.ui.tabs.setCurrentWidget(self.ui.reviewTab)
        self.ui.worklistEdit.setText(path)
        self.ui.worklistReferenceEdit.setText("")
        self.ui.worklistImagesEdit.setText("")
        self.station.guarded(self.review_tab.worklist_box.open)()
        if self.review_tab.sitting and self.review_tab.sitting.worklist.sources.is_results:
            self.ui.resultsEdit.setText(self.ui.worklistEdit.text)

    def open_demo(self, name: str, folder: Path) -> None:
        def generate() -> None:
            with desktop.busy():
                make_demo(name, folder)
            self.open_synthetic(folder / name / "results")

        self.station.guarded(generate)()

    def open_synthetic(self, folder: Path) -> None:
        """Under a passing name, so that no real review starts under it."""
        reviewer = self.ui.reviewerEdit.text
        self.ui.reviewerEdit.setText(reviewer or "demo")
        self.open_dropped(str(folder))
        self.ui.reviewerEdit.setText(reviewer)

    def close(self) -> None:
        self.set_active(False)
        self.review_tab.worklist_box.close()
        for tag in self._observers:
            self.station.scene.RemoveObserver(tag)
        self.station.guarded(self.clear)()

    def clear(self) -> None:
        self.display.leave()
        self.audit_tab.remove_plot()

    def _fit_tab(self) -> None:
        """Qt makes every tab as high as the highest, unless the others' contents are hidden."""
        tabs = self.ui.tabs
        self.ui.rulesBox.setVisible(tabs.currentWidget().objectName != "auditTab")
        for index, content in enumerate((self.ui.caseContent, self.ui.reviewContent, self.ui.auditContent)):
            content.setVisible(index == tabs.currentIndex)
