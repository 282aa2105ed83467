"""One case, from files or from nodes in the scene."""

from typing import Any

import slicer

from ChallengeEvalLib.errors import ChallengeEvalError
from ChallengeEvalLib.report.outputs import missing_html_packages
from ChallengeEvalLib.scene.folder import OWN_ATTRIBUTE
from ChallengeEvalLib.scene.single_case import SingleCase

from . import desktop
from .display import Display
from .rules import Rules
from .station import Station, checked_rows, fill_checklist


class CaseTab:
    def __init__(self, station: Station, rules: Rules, display: Display) -> None:
        self._station, self._ui, self._rules, self._display = station, station.ui, rules, display
        self._evaluated: SingleCase | None = None
        self._image_ids: list[str] = []
        for name in ("reference", "prediction", "images"):
            station.add_browser(name)
        for button in (self._ui.filesRadio, self._ui.nodesRadio):
            station.on_click(button, self.list_nodes)
        station.on_click(self._ui.evaluateButton, self._evaluate)
        station.on_click(self._ui.exportButton, self._export)
        display.before_leaving.append(self._forget)
        self.list_nodes()

    def list_nodes(self) -> None:
        ui = self._ui
        ui.filesBox.setVisible(ui.filesRadio.checked)
        ui.nodesBox.setVisible(ui.nodesRadio.checked)
        if ui.filesRadio.checked:
            return
        volumes = _users_nodes("vtkMRMLScalarVolumeNode")
        for combo in (ui.referenceCombo, ui.predictionCombo):
            chosen = combo.currentData
            combo.clear()
            for node in (*_users_nodes("vtkMRMLSegmentationNode"), *sorted(volumes, key=_is_image)):
                combo.addItem(node.GetName(), node.GetID())
            combo.setCurrentIndex(combo.findData(chosen) if chosen else -1)
        ticked = {self._image_ids[row] for row in checked_rows(ui.imageList)}
        images = list(filter(_is_image, volumes))
        self._image_ids = [node.GetID() for node in images]
        fill_checklist(
            ui.imageList, [node.GetName() for node in images], [key in ticked for key in self._image_ids]
        )

    def _evaluate(self) -> None:
        station, ui = self._station, self._ui
        self._display.leave()
        rules, nodes = (self._rules.protocol(), self._rules.threshold()), []
        with desktop.busy():
            if ui.filesRadio.checked:
                reference = station.required_path("reference", "a reference")
                single = SingleCase(
                    reference,
                    station.required_path("prediction", "a prediction"),
                    station.path("images"),
                    *rules,
                )
            else:
                nodes = [
                    station.scene.GetNodeByID(c.currentData or "")
                    for c in (ui.referenceCombo, ui.predictionCombo)
                ]
                if not all(nodes):
                    raise ChallengeEvalError("Choose a reference and a prediction first.")
                images = [
                    station.scene.GetNodeByID(self._image_ids[row]) for row in checked_rows(ui.imageList)
                ]
                single = SingleCase.of_nodes(nodes[0], nodes[1], images, *rules)
            case = single.open()
            self._display.show(case, case.files.title, covers=nodes)
        self._evaluated = single
        ui.exportButton.setEnabled(True)
        if case.pair is None:
            station.say(case.errors, is_alert=True)

    def _export(self) -> None:
        if self._evaluated and (out := self._station.ask_folder("Export to")):
            desktop.offer_install(missing_html_packages())
            with desktop.busy():
                self._evaluated.export(out)
            self._station.say(
                f"Exported the tables{'' if missing_html_packages() else ' and report.html'} to {out}"
            )

    def _forget(self) -> None:
        self._evaluated = None
        self._ui.exportButton.setEnabled(False)


def _users_nodes(kind: str) -> list[Any]:
    nodes = slicer.util.getNodesByClass(kind)
    return [node for node in nodes if not (node.GetAttribute(OWN_ATTRIBUTE) or node.GetHideFromEditors())]


def _is_image(node: Any) -> bool:
    return not node.IsA("vtkMRMLLabelMapVolumeNode")
