"""The open case: its values, its findings, and the view choices."""

from collections.abc import Callable
from typing import Any

from ChallengeEvalLib.evaluation.opening import OpenCase
from ChallengeEvalLib.findings import Code
from ChallengeEvalLib.palette import PREDICTION_HEX, REFERENCE_HEX, TOO_LARGE_HEX, TOO_SMALL_HEX
from ChallengeEvalLib.remarks import error_in_words, headline
from ChallengeEvalLib.report.numbers import column
from ChallengeEvalLib.results import PairResult

from .station import Station, fill_table

_KEY = {
    "reference": REFERENCE_HEX,
    "prediction": PREDICTION_HEX,
    "too large": TOO_LARGE_HEX,
    "too small": TOO_SMALL_HEX,
}


class Display:
    def __init__(self, station: Station) -> None:
        self._station, self._ui, self._viewer = station, station.ui, station.viewer
        self._is_blind = False
        self.before_leaving: list[Callable[[], None]] = []
        ui = self._ui
        ui.keyLabel.setText(
            " &nbsp; ".join(f'<span style="color:{c}">■</span> {name}' for name, c in _KEY.items())
        )
        ui.displayBox.setVisible(False)
        station.on_click(ui.worstButton, self._viewer.go_to, "W")
        station.on_click(ui.outlinesCheck, self._apply_overlays, "O")
        station.on_click(ui.errorsCheck, self._apply_overlays, "E")
        station.on_click(ui.modalityButton, self._next_modality, "M")
        station.on(
            ui.modalityCombo,
            "activated(int)",
            lambda: self._viewer.set_modality(ui.modalityCombo.currentText),
        )
        station.on_row(ui.regionTable, lambda row: self._viewer.go_to(ui.regionTable.item(row, 0).text()))

    def show(self, case: OpenCase, title: str, is_blind: bool = False, **viewing: Any) -> None:
        ui = self._ui
        self.leave()
        self._is_blind = is_blind
        self._viewer.show(case, title, is_blind, **viewing)
        ui.modalityCombo.clear()
        ui.modalityCombo.addItems(self._viewer.modalities)
        ui.modalityCombo.setCurrentText(self._viewer.modality)
        ui.modalityBox.setVisible(len(self._viewer.modalities) > 1)
        ui.worstButton.setEnabled(case.pair is not None)
        ui.headlineLabel.setText(f"{title}: {_summary(case)}" if not (is_blind and case.pair) else title)
        shown = [f.message for f in sorted(case.findings, key=lambda f: f.severity == "note") if not is_blind]
        ui.findingsLabel.setText("\n".join(f"• {message}" for message in shown))
        self.show_values()
        ui.displayBox.setVisible(True)
        if any(finding.code == Code.FILE_CHANGED.key for finding in case.findings):
            self._station.say("This case's files have changed since they were scored.", is_alert=True)
        else:
            self._station.say("")

    def leave(self) -> None:
        """If something cannot be saved, the error stops this, and the case stays open."""
        for save in self.before_leaving:
            save()
        self._viewer.clear()
        self._ui.displayBox.setVisible(False)

    def show_values(self, corrected: PairResult | None = None) -> None:
        case = self._viewer.case
        if not (case and case.pair) or self._is_blind:
            fill_table(self._ui.regionTable, [], [])
            return
        columns = [
            column(key) for key in dict.fromkeys([*case.protocol.metrics, *case.protocol.extra_metrics])
        ]
        after = {region.region: region for region in corrected.regions} if corrected else {}
        rows = []
        for old in case.pair.regions:
            sides = [old, *filter(None, [after.get(old.region)])]
            values = (" → ".join(c.text(side.values[c.key]) for side in sides) for c in columns)
            rows.append([old.region, *values, error_in_words(sides[-1])])
        headings = [
            "Region",
            *(
                c.heading.replace(" (", "\n(").replace(" distance", "").replace(" error\n(", "\nerror (")
                for c in columns
            ),
            "Worst error",
        ]
        fill_table(self._ui.regionTable, headings, rows)

    def _apply_overlays(self) -> None:
        self._viewer.set_overlays(self._ui.outlinesCheck.checked, self._ui.errorsCheck.checked)

    def _next_modality(self) -> None:
        self._viewer.next_modality()
        self._ui.modalityCombo.setCurrentText(self._viewer.modality)


def _summary(case: OpenCase) -> str:
    if case.pair is None:
        return "no reference" if case.prediction else "it cannot be scored"
    score = "" if case.pair.score is None else f" (score {case.pair.score:.1f})"
    return headline(case.pair) + score
