"""The protocol and the options beside it."""

import contextlib
import math

import qt

from ChallengeEvalLib.cli.options import comma_list
from ChallengeEvalLib.errors import ChallengeEvalError
from ChallengeEvalLib.labelling.matching import parse_label_map
from ChallengeEvalLib.protocols.loading import adjusted, load_protocol, preset_names
from ChallengeEvalLib.protocols.protocol import Protocol

from .station import Station


class Rules:
    def __init__(self, station: Station) -> None:
        self._station, self._ui = station, station.ui
        for name in preset_names():
            self._ui.protocolCombo.addItem(load_protocol(name).title, name)
        self.choose("labels")
        self._ui.optionsBox.setVisible(False)
        station.on_click(self._ui.protocolFileButton, self._browse)
        station.on_click(
            self._ui.optionsButton, lambda: self._ui.optionsBox.setVisible(self._ui.optionsButton.checked)
        )

    def choose(self, name_or_path: str) -> None:
        combo = self._ui.protocolCombo
        if combo.findData(name_or_path) < 0:
            protocol = load_protocol(name_or_path)
            combo.addItem(protocol.title or protocol.name, name_or_path)
        combo.setCurrentIndex(combo.findData(name_or_path))

    def protocol(self) -> Protocol:
        ui = self._ui
        lists = comma_list(ui.metricsEdit.text), comma_list(ui.structuresEdit.text)
        return adjusted(
            load_protocol(ui.protocolCombo.currentData), *lists, parse_label_map(ui.labelMapEdit.text)
        )

    def threshold(self) -> float | None:
        text = self._ui.thresholdEdit.text.strip()
        if not text:
            return None
        with contextlib.suppress(ValueError):
            if math.isfinite(value := float(text.replace(",", "."))):
                return value
        raise ChallengeEvalError(f"The threshold must be a number, not {text!r}.")

    def as_arguments(self) -> list[str]:
        ui = self._ui
        values = {
            "protocol": ui.protocolCombo.currentData,
            "threshold": self.threshold(),
            "metrics": ui.metricsEdit.text,
            "structures": ui.structuresEdit.text,
            "label-map": ui.labelMapEdit.text,
        }
        return [f"--{name}={value}" for name, value in values.items() if value not in (None, "")]

    def _browse(self) -> None:
        if path := qt.QFileDialog.getOpenFileName(self._station.widget, "Protocol", "", "Protocols (*.toml)"):
            self.choose(path)
