"""One case, from files or from nodes in the scene."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt

from ChallengeEvalLib.base.errors import ChallengeEvalError
from ChallengeEvalLib.cases.layouts.reference import has_images_named_for
from ChallengeEvalLib.report.outputs import has_current_report, missing_html_packages
from ChallengeEvalLib.review.single_case import CaseOfFiles, SingleCase
from ChallengeEvalLib.scene.chosen_nodes import case_of_nodes, images_of
from ChallengeEvalLib.scene.exhibit import Exhibit
from ChallengeEvalLib.scene.reading import edit_stamp

from . import desktop
from .case_view import CaseView
from .context import PanelContext
from .paths import IMAGES_EMPTIED, PathField, ask_export_folder
from .protocol_box import ProtocolBox

_NODE_CHECK_MS = 400


class CaseTab:
    def __init__(self, context: PanelContext, protocol_box: ProtocolBox, view: CaseView) -> None:
        self._context, self._ui, self._protocol_box, self._view = context, context.ui, protocol_box, view
        self._evaluated: tuple[SingleCase, Exhibit] | None = None
        self._nodes: list[Any] = []  # that were evaluated
        self._stamps: list[object] = []
        self._read_nodes: Callable[[], SingleCase] | None = None
        self._watching = context.timer(_NODE_CHECK_MS, self._follow_nodes)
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
        self._watching.stop()
        self._evaluated, self._nodes, self._read_nodes = None, [], None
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
            if self._ui.filesRadio.checked:
                self._evaluate_files()
            else:
                self._evaluate_nodes()
        self._protocol_box.remember()

    def _show(self, single: SingleCase) -> None:
        case = single.open()
        self._evaluated = single, Exhibit(case, case.inputs.title)
        self._view.show(self._evaluated[1])
        self._ui.exportButton.setEnabled(True)
        self._ui.caseInputs.collapsed = case.pair is not None
        if case.pair is None:
            self._context.alert(case.errors)

    def _evaluate_files(self) -> None:
        reference = self._reference.required("a reference")
        are_images_stale = self._are_images_stale(reference)
        if are_images_stale:
            self._images.set(None)
        single = CaseOfFiles(
            reference=reference,
            prediction=self._prediction.required("a prediction"),
            images=self._images.optional(),
            rules=self._protocol_box.rules(),
        )
        for field in (self._reference, self._prediction, self._images):
            field.remember()
        self._show(single)
        if are_images_stale:
            self._context.alert(IMAGES_EMPTIED)

    def _are_images_stale(self, reference: Path) -> bool:
        """Those of an earlier reference serve only its neighbours, and only if they are named for them."""
        if not self._images.is_left_over(since=self._reference):
            return False
        images = Path(self._images.text)
        is_neighbour = Path(self._reference.last_used).parent == Path(self._reference.text).parent
        return not (is_neighbour and images.exists() and has_images_named_for(reference, images))

    def _evaluate_nodes(self) -> None:
        ui = self._ui
        reference, prediction = ui.referenceSelector.currentNode(), ui.predictionSelector.currentNode()
        if reference is None or prediction is None:
            raise ChallengeEvalError("Choose a reference and a prediction first.")
        read_nodes = functools.partial(
            case_of_nodes,
            reference,
            prediction,
            images=list(ui.imageSelector.checkedNodes()),
            rules=self._protocol_box.rules(),
        )
        self._show_nodes([reference, prediction], read_nodes)

    def _show_nodes(self, nodes: list[Any], read_nodes: Callable[[], SingleCase]) -> None:
        self._show(read_nodes())
        self._nodes, self._read_nodes = nodes, read_nodes
        self._stamps = [edit_stamp(node) for node in nodes]
        self._watching.start()

    def _follow_nodes(self) -> None:
        """Evaluates them again once they have been edited, as soon as their case is in view."""
        nodes, read_nodes = self._nodes, self._read_nodes
        if not (read_nodes and self._evaluated and self._view.is_showing(self._evaluated[1])):
            return
        are_present = all(self._context.scene.IsNodePresent(node) for node in nodes)
        if are_present and [edit_stamp(node) for node in nodes] != self._stamps:
            self._view.leave()
            self.forget()
            with desktop.busy():
                self._show_nodes(nodes, read_nodes)
            if self._evaluated[1].case.pair:
                self._context.say("The nodes had changed, and were evaluated again.")

    def _export(self) -> None:
        if self._evaluated and (out := ask_export_folder(self._context.widget, "Export to")):
            desktop.offer_install(missing_html_packages(), "Without them, you get the CSV and JSON files.")
            with desktop.busy():
                self._evaluated[0].export(out)
            written = "the tables and report.html" if has_current_report(out) else "the tables"
            self._context.say(f"Exported {written} to {out}")
