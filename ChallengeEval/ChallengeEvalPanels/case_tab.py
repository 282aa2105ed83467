"""One case, from files or from nodes in the scene."""

import qt

from ChallengeEvalLib.errors import ChallengeEvalError
from ChallengeEvalLib.report.outputs import has_current_report, missing_html_packages
from ChallengeEvalLib.scene.exhibit import Exhibit
from ChallengeEvalLib.scene.single_case import SingleCase, images_of

from . import desktop
from .case_view import CaseView
from .context import PanelContext
from .paths import PathField, ask_export_folder
from .protocol_box import ProtocolBox


class CaseTab:
    def __init__(self, context: PanelContext, protocol_box: ProtocolBox, view: CaseView) -> None:
        self._context, self._ui, self._protocol_box, self._view = context, context.ui, protocol_box, view
        self._evaluated: tuple[SingleCase, Exhibit] | None = None
        self._reference = PathField(context, "reference")
        self._prediction = PathField(context, "prediction")
        self._images = PathField(context, "images")
        ui = self._ui
        for selector in (ui.referenceSelector, ui.predictionSelector, ui.imageSelector):
            selector.setMRMLScene(context.scene)
        for selector in (ui.referenceSelector, ui.predictionSelector):
            context.on(selector, "currentNodeChanged(vtkMRMLNode*)", self._tick_images)
        context.on_click(ui.filesRadio, self._show_inputs)
        context.on_click(ui.nodesRadio, self._show_inputs)
        context.on_click(ui.evaluateButton, self._evaluate)
        context.on_click(ui.exportButton, self._export)
        self._show_inputs()

    def enter(self) -> None:
        self._protocol_box.move_to(self._ui.caseProtocolSlot)
        if self._evaluated:
            self._view.show(self._evaluated[1])

    def forget(self) -> None:
        self._evaluated = None
        self._ui.exportButton.setEnabled(False)
        self._ui.caseInputs.collapsed = False

    def _show_inputs(self) -> None:
        self._ui.filesBox.setVisible(self._ui.filesRadio.checked)
        self._ui.nodesBox.setVisible(self._ui.nodesRadio.checked)

    def _tick_images(self) -> None:
        ui = self._ui
        reference, prediction = ui.referenceSelector.currentNode(), ui.predictionSelector.currentNode()
        if reference is None or self._context.scene.IsBatchProcessing():
            return
        volumes = [ui.imageSelector.nodeFromIndex(index) for index in range(ui.imageSelector.nodeCount())]
        images = images_of(reference, [volume for volume in volumes if volume not in (reference, prediction)])
        for volume in volumes:
            ui.imageSelector.setCheckState(volume, qt.Qt.Checked if volume in images else qt.Qt.Unchecked)

    def _evaluate(self) -> None:
        self._view.leave()
        self.forget()
        with desktop.busy():
            single = self._of_files() if self._ui.filesRadio.checked else self._of_nodes()
            case = single.open()
            self._evaluated = single, Exhibit(case, case.files.title)
            self._view.show(self._evaluated[1])
        self._protocol_box.remember()
        self._ui.exportButton.setEnabled(True)
        self._ui.caseInputs.collapsed = case.pair is not None
        if case.pair is None:
            self._context.alert(case.errors)

    def _of_files(self) -> SingleCase:
        single = SingleCase(
            reference=self._reference.required("a reference"),
            prediction=self._prediction.required("a prediction"),
            images=self._images.optional(),
            protocol=self._protocol_box.protocol(),
            threshold=self._protocol_box.threshold(),
        )
        for field in (self._reference, self._prediction, self._images):
            field.remember()
        return single

    def _of_nodes(self) -> SingleCase:
        ui = self._ui
        reference, prediction = ui.referenceSelector.currentNode(), ui.predictionSelector.currentNode()
        if reference is None or prediction is None:
            raise ChallengeEvalError("Choose a reference and a prediction first.")
        return SingleCase.of_nodes(
            reference,
            prediction,
            images=list(ui.imageSelector.checkedNodes()),
            protocol=self._protocol_box.protocol(),
            threshold=self._protocol_box.threshold(),
        )

    def _export(self) -> None:
        if self._evaluated and (out := ask_export_folder(self._context.widget, "Export to")):
            desktop.offer_install(missing_html_packages(), "Without them, you get the CSV and JSON files.")
            with desktop.busy():
                self._evaluated[0].export(out)
            written = "the tables and report.html" if has_current_report(out) else "the tables"
            self._context.say(f"Exported {written} to {out}")
