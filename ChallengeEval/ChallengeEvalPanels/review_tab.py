"""Going through a worklist: verdicts, comments and corrections."""

import functools

from ChallengeEvalLib.report.numbers import counted
from ChallengeEvalLib.review.sitting import Sitting
from ChallengeEvalLib.review.verdicts import RATINGS
from ChallengeEvalLib.scene.editable import EditableCopy

from . import desktop
from .display import Display
from .rules import Rules
from .station import Station, fill_table
from .worklist_box import WorklistBox


class ReviewTab:
    def __init__(self, station: Station, rules: Rules, display: Display) -> None:
        self._station, self._ui, self._display = station, station.ui, display
        self.sitting: Sitting | None = None
        self.copy: EditableCopy | None = None
        self._is_open = False  # whether the case on show is this tab's
        self._region = ""
        self.worklist_box = WorklistBox(station, rules, self._begin, self._rescored)
        ui = self._ui
        self._buttons = {
            rating: getattr(ui, f"verdict{number}Button") for number, rating in enumerate(RATINGS, 1)
        }
        for number, (rating, button) in enumerate(self._buttons.items(), 1):
            button.setText(f"{number}  {RATINGS[rating]}")
            station.on_click(button, functools.partial(self._rate, rating), str(number))
        station.on_click(ui.nextButton, lambda: self._step(1), "N")
        station.on_click(ui.previousButton, lambda: self._step(-1), "P")
        station.on_click(ui.commentButton, ui.commentEdit.setFocus, "C")
        station.on_click(ui.sourcesButton, lambda: ui.sourcesBox.setVisible(ui.sourcesButton.checked))
        station.on_click(ui.correctButton, self._correct)
        station.on_click(ui.rescoreButton, self._save_correction)
        station.on_click(ui.exportVerdictsButton, self._export)
        station.on(ui.commentEdit, "editingFinished()", self._record)
        station.on(ui.commentEdit, "returnPressed()", ui.commentEdit.clearFocus)
        station.on(ui.regionCombo, "activated(int)", self._change_region)
        station.on_row(ui.worklistTable, self._open)
        display.before_leaving.append(self._leave)
        ui.sittingBox.setVisible(False)

    def _begin(self, sitting: Sitting) -> None:
        ui = self._ui
        self._display.leave()
        self.sitting = sitting
        ui.sourcesButton.setChecked(False)
        ui.sourcesBox.setVisible(False)
        ui.sittingBox.setVisible(True)
        ui.exceptionsList.clear()
        ui.exceptionsList.addItems(sitting.worklist.exceptions)
        ui.exceptionsList.setVisible(bool(sitting.worklist.exceptions) and not sitting.is_blind)
        self._list(sitting)
        self._open(sitting.position)

    def _rescored(self) -> None:
        if self.sitting:
            self.sitting.reorder()
            self._list(self.sitting)

    def _list(self, sitting: Sitting) -> None:
        rows = []
        for position, item in enumerate(sitting.items):
            dice = sitting.worklist.dice.get((item.team, item.case))
            state = f"{dice:.3f}" if dice is not None else "" if item.reference else "no reference"
            cells = [sitting.title_at(position)] if sitting.is_blind else [item.case, item.team, state]
            rows.append([*cells, RATINGS.get(sitting.verdict(item).rating, "")])
        headings = ["Case", "Verdict"] if sitting.is_blind else ["Case", "Team", "Dice", "Verdict"]
        fill_table(self._ui.worklistTable, headings, rows, 5)
        self._ui.worklistTable.selectRow(sitting.position)

    def _open(self, position: int) -> None:
        ui, sitting = self._ui, self.sitting
        assert sitting
        self._display.leave()
        with desktop.busy():
            case = sitting.open(position)
            self._display.show(case, sitting.title, sitting.is_blind)
        self._is_open, self._region = True, ""
        ui.verdictBox.setEnabled(True)
        ui.regionCombo.clear()
        ui.regionCombo.addItem("Whole case", "")
        for name in case.measured.regions if case.measured else dict(case.outlines("prediction")):
            ui.regionCombo.addItem(name, name)
        ui.worklistTable.selectRow(sitting.position)
        ui.rescoreButton.setEnabled(False)
        self._show_verdict()

    def _step(self, step: int) -> None:
        assert self.sitting
        if 0 <= self.sitting.position + step < len(self.sitting.items):
            self._open(self.sitting.position + step)
        else:
            self._station.say(f"This is the {'last' if step > 0 else 'first'} case.")

    def _rate(self, rating: str) -> None:
        """The buttons show what is on the disk, also if the writing fails."""
        try:
            self._record(rating)
        finally:
            self._show_verdict()

    def _record(self, rating: str | None = None) -> None:
        if self.sitting and self._is_open:
            self.sitting.record(self._region, rating, self._ui.commentEdit.text.strip())

    def _change_region(self) -> None:
        self._record()
        self._region = self._ui.regionCombo.currentData
        if self._region:
            self._station.viewer.go_to(self._region)
        self._show_verdict()

    def _show_verdict(self) -> None:
        ui, sitting = self._ui, self.sitting
        assert sitting
        verdict = sitting.verdict(sitting.item, self._region)
        for rating, button in self._buttons.items():
            button.setChecked(rating == verdict.rating)
        ui.commentEdit.setText(verdict.comment)
        cell = ui.worklistTable.item(sitting.position, ui.worklistTable.columnCount - 1)
        cell.setText(RATINGS.get(sitting.verdict(sitting.item).rating, ""))
        done = sum(bool(sitting.verdict(item).rating) for item in sitting.items)
        exceptions = counted(len(sitting.worklist.exceptions), "exception")
        ui.progressLabel.setText(f"{done} of {len(sitting.items)} reviewed; {exceptions}")

    def _correct(self) -> None:
        viewer = self._station.viewer
        assert self.sitting and viewer.case and viewer.nodes
        if not (self.copy and viewer.scene.IsNodePresent(self.copy.node)):
            self.copy = EditableCopy(
                viewer.nodes.folder, self.sitting.title, viewer.case, self.sitting.correction_folder
            )
        self._ui.rescoreButton.setEnabled(True)
        self._station.say(
            "Edit the copy, then come back here. It is saved when you rescore or leave the case."
        )
        desktop.edit_segments(self.copy.node, viewer.nodes.volumes.get(viewer.modality))

    def _save_correction(self) -> None:
        assert self.sitting and self.copy
        with desktop.busy():
            self._display.show_values(self.copy.save_and_rescore())
        self._station.say(
            "Saved the copy" + ("." if self.sitting.is_blind else f" in {self.sitting.correction_folder}")
        )

    def _leave(self) -> None:
        self._record()
        if self.copy:
            self.copy.save_edits()
        self.copy, self._is_open = None, False
        self._ui.verdictBox.setEnabled(False)

    def _export(self) -> None:
        self._record()
        if self.sitting and (out := self._station.ask_folder("Export the verdicts to")):
            self.sitting.export(out)
            self._station.say("Exported verdicts.csv, acceptance.csv and agreement.csv.")
