"""One case, from files or from nodes in the scene."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import qt

from ChallengeEvalLib.base.errors import ChallengeEvalError
from ChallengeEvalLib.cases.layouts.reference import has_images_named_for
from ChallengeEvalLib.report.file_names import REPORT
from ChallengeEvalLib.report.outputs import has_current_report, missing_html_packages
from ChallengeEvalLib.review.single_case import CaseOfFiles, SingleCase
from ChallengeEvalLib.scene.chosen_nodes import case_of_nodes, images_of
from ChallengeEvalLib.scene.exhibit import Exhibit
from ChallengeEvalLib.scene.reading import edit_stamp

from . import desktop
from .case_view import CaseView
from .context import PanelContext
from .path_fields import PathField, ask_export_folder
from .protocol_box import ProtocolBox

_NODE_CHECK_MS = 400
_IMAGES_EMPTIED = "Images was emptied: it was chosen for another reference. Choose it again if it fits."


@dataclass(frozen=True, eq=False)
class _EvaluatedCase:
    single: SingleCase
    exhibit: Exhibit


@dataclass(frozen=True, eq=False, kw_only=True)
class _WatchedNodes:
    """The nodes that were evaluated, their stamps at that time, and the way to read them again."""

    nodes: list[Any]
    stamps: list[object]
    read: Callable[[], SingleCase]


class CaseTab:
    def __init__(self, context: PanelContext, protocol_box: ProtocolBox, view: CaseView) -> None:
        self._context = context
        self._ui = context.ui
        self._protocol_box = protocol_box
        self._view = view
        self._evaluated: _EvaluatedCase | None = None
        self._watched: _WatchedNodes | None = None
        self._watching = context.timer(_NODE_CHECK_MS, self._follow_nodes)
        self._reference = PathField(context, "reference")
        self._prediction = PathField(context, "prediction")
        self._images = PathField(context, "images")
        self._connect_selectors()
        self._connect_buttons()
        self._show_inputs()

    def enter(self) -> None:
        """The tab has come to the front. Shows the case that was evaluated last, if any."""
        self._protocol_box.move_to(self._ui.caseProtocolSlot)
        if self._evaluated:
            self._view.show(self._evaluated.exhibit)

    def forget(self) -> None:
        """Drops the evaluated case, and unfolds the inputs for another."""
        self._watching.stop()
        self._evaluated = None
        self._watched = None
        self._ui.exportButton.setEnabled(False)
        self._ui.caseInputs.collapsed = False

    def _connect_selectors(self) -> None:
        ui = self._ui
        for selector in (ui.referenceSelector, ui.predictionSelector, ui.imageSelector):
            selector.setMRMLScene(self._context.scene)
        for selector in (ui.referenceSelector, ui.predictionSelector):
            self._context.on(selector, "currentNodeChanged(vtkMRMLNode*)", self._tick_images)

    def _connect_buttons(self) -> None:
        context = self._context
        ui = self._ui
        context.on_click(ui.filesRadio, self._show_inputs)
        context.on_click(ui.nodesRadio, self._show_inputs)
        context.on_click(ui.evaluateButton, self._evaluate)
        context.on_click(ui.exportButton, self._export)

    def _show_inputs(self) -> None:
        self._ui.filesBox.setVisible(self._ui.filesRadio.checked)
        self._ui.nodesBox.setVisible(self._ui.nodesRadio.checked)

    def _tick_images(self) -> None:
        """Ticks the volumes that are the reference's images, and no others."""
        reference = self._ui.referenceSelector.currentNode()
        prediction = self._ui.predictionSelector.currentNode()
        if reference is None or self._context.scene.IsBatchProcessing():
            return
        selector = self._ui.imageSelector
        volumes = [selector.nodeFromIndex(index) for index in range(selector.nodeCount())]
        candidates = [volume for volume in volumes if volume not in (reference, prediction)]
        images = images_of(reference, candidates)
        for volume in volumes:
            state = qt.Qt.Checked if volume in images else qt.Qt.Unchecked
            selector.setCheckState(volume, state)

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
        exhibit = Exhibit(case, case.inputs.title)
        self._evaluated = _EvaluatedCase(single, exhibit)
        self._view.show(exhibit)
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
            self._context.alert(_IMAGES_EMPTIED)

    def _are_images_stale(self, reference: Path) -> bool:
        """Those of an earlier reference serve only its neighbours, and only if they are named for them."""
        if not self._images.is_left_over(since=self._reference):
            return False
        images = Path(self._images.text)
        earlier_folder = Path(self._reference.last_used).parent
        folder = Path(self._reference.text).parent
        if folder != earlier_folder or not images.exists():
            return True
        return not has_images_named_for(reference, images)

    def _evaluate_nodes(self) -> None:
        ui = self._ui
        reference = ui.referenceSelector.currentNode()
        prediction = ui.predictionSelector.currentNode()
        if reference is None or prediction is None:
            raise ChallengeEvalError("Choose a reference and a prediction first.")
        images = list(ui.imageSelector.checkedNodes())
        read_nodes = functools.partial(
            case_of_nodes,
            reference,
            prediction,
            images=images,
            rules=self._protocol_box.rules(),
        )
        self._show_nodes([reference, prediction, *images], read_nodes)

    def _show_nodes(self, nodes: list[Any], read_nodes: Callable[[], SingleCase]) -> None:
        self._show(read_nodes())
        self._watched = _WatchedNodes(nodes=nodes, stamps=_edit_stamps(nodes), read=read_nodes)
        self._watching.start()

    def _follow_nodes(self) -> None:
        """Evaluates them again once they have been edited, as soon as their case is in view."""
        if self._evaluated and self._view.is_showing(self._evaluated.exhibit):
            self._evaluate_edited_nodes()

    def _evaluate_edited_nodes(self) -> None:
        watched = self._watched
        if watched is None or not self._are_edited(watched):
            return
        self._view.leave()
        self.forget()
        if not all(self._context.scene.IsNodePresent(node) for node in watched.nodes):
            raise ChallengeEvalError("One of the nodes has changed, and another is gone. Choose them again.")
        with desktop.busy():
            self._show_nodes(watched.nodes, watched.read)
        if self._evaluated and self._evaluated.exhibit.case.pair:
            self._context.say("The nodes had changed, and were evaluated again.")

    def _are_edited(self, watched: _WatchedNodes) -> bool:
        """A deleted node does not count: the values still hold for it as it was."""
        for node, stamp in zip(watched.nodes, watched.stamps, strict=True):
            if self._context.scene.IsNodePresent(node) and edit_stamp(node) != stamp:
                return True
        return False

    def _export(self) -> None:
        self._evaluate_edited_nodes()  # they may have changed while another layout hid the case
        if not self._evaluated:
            return
        out = ask_export_folder(self._context.widget, "Export to")
        if not out:
            return
        desktop.offer_install(missing_html_packages(), "Without them, you get the CSV and JSON files.")
        with desktop.busy():
            self._evaluated.single.export(out)
        written = "the tables"
        if has_current_report(out):
            written += f" and {REPORT}"
        self._context.say(f"Exported {written} to {out}")


def _edit_stamps(nodes: list[Any]) -> list[object]:
    return [edit_stamp(node) for node in nodes]
