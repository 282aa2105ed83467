"""Correcting a copy of the prediction, in a Segment Editor of the panel's own.

The Segment Editor module keeps what the user has chosen there, and the way back is one button.
"""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import slicer

from ChallengeEvalLib.scene.editable import EditableCopy
from ChallengeEvalLib.scene.exhibit import Exhibit
from ChallengeEvalLib.scene.folder import OWN_ATTRIBUTE, PrivateFolder

from . import desktop
from .context import PanelContext
from .stage import Stage

_UNDO_STEPS = 10
_TOOLS_WITH_A_PREVIEW = "Grow from seeds", "Fill between slices"


class CorrectionBox:
    def __init__(self, context: PanelContext, stage: Stage, ended: Callable[[bool], None]) -> None:
        """`ended` is called when the reviewer is back, with whether a correction was saved."""
        self._context, self._ui, self._stage, self._ended = context, context.ui, stage, ended
        self.editor: Any = None  # made when first needed, since its tools take a second to load
        self.copy: EditableCopy | None = None
        self._state = PrivateFolder(context.scene, view_ids=[])
        self._while_editing = contextlib.ExitStack()
        self._ui.correctionBox.setVisible(False)
        context.on_click(self._ui.doneButton, self.finish)
        context.on_click(self._ui.discardButton, self._discard)
        context.on_click(self._ui.referenceCheck, self._show_reference)
        stage.after_showing.append(self._follow_case)

    def start(self, exhibit: Exhibit, folder: Path, region: str) -> None:
        """Opens the editor on that region's segment."""
        viewer = self._stage.viewer
        with desktop.busy():
            self.copy = EditableCopy(viewer.views.private_folder(), exhibit, folder)
            self.editor = self.editor or self._new_editor()
            self.editor.setMRMLSegmentEditorNode(self._state.add("vtkMRMLSegmentEditorNode", "Editor"))
            self.editor.setSegmentationNode(self.copy.node)
            self.editor.setCurrentSegmentID(self.copy.segment_id(region))
        self._ui.correctionLabel.setText(f"Correcting {exhibit.title}")
        self._ui.referenceCheck.setVisible(exhibit.case.reference is not None)
        self._ui.referenceCheck.setChecked(viewer.choices.outlines)
        self._set_editing(True)
        self._follow_case()

    def finish(self) -> None:
        """Saves any edits and goes back. If they cannot be written, the editor stays open with them."""
        if self.copy is None:
            return
        is_saved = False
        try:
            with desktop.busy():
                is_saved = self.copy.save()
        finally:
            if self.copy.is_deleted:
                self._end()
        self._end()
        self._ended(is_saved)

    def close(self) -> None:
        self._end()
        if self.editor:
            self.editor.setMRMLScene(None)

    def _discard(self) -> None:
        assert self.copy
        if not self.copy.is_edited or slicer.util.confirmYesNoDisplay("Discard these edits?"):
            self._end()
            self._ended(False)

    def _new_editor(self) -> Any:
        editor = slicer.qMRMLSegmentEditorWidget()
        editor.setMaximumNumberOfUndoStates(_UNDO_STEPS)
        editor.autoShowSourceVolumeNode = False  # or it would put one contrast into every view
        editor.segmentationNodeSelectorVisible = False
        editor.switchToSegmentationsButtonVisible = False
        editor.specifyGeometryButtonVisible = False  # a correction keeps the prediction's grid
        editor.setMRMLSegmentEditorNode(self._state.add("vtkMRMLSegmentEditorNode", "Editor"))
        editor.setMRMLScene(self._context.scene)
        for name in ("SegmentationNodeComboBox", "SourceVolumeNodeComboBox"):
            selector = slicer.util.findChild(editor, name)
            selector.showHidden = True
            for kind in selector.nodeTypes:
                selector.addAttribute(kind, OWN_ATTRIBUTE)
        self._ui.editorSlot.layout().addWidget(editor)
        return editor

    def _follow_case(self) -> None:
        viewer = self._stage.viewer
        if self.copy and viewer.nodes:
            self.editor.setSourceVolumeNode(viewer.nodes.volumes[viewer.contrast])

    def _show_reference(self) -> None:
        self._stage.viewer.choices.outlines = self._ui.referenceCheck.checked
        self._stage.viewer.apply_choices()

    def _end(self) -> None:
        if self.copy is None:
            return
        copy, self.copy = self.copy, None
        for name in _TOOLS_WITH_A_PREVIEW:  # one that was never applied would stay in the user's scene
            if (tool := self.editor.effectByName(name)) and tool.self().getPreviewNode():
                tool.self().onCancel()
        self.editor.setActiveEffect(None)
        self.editor.removeViewObservations()
        self.editor.setSourceVolumeNode(None)
        self.editor.setSegmentationNode(None)
        self.editor.setMRMLSegmentEditorNode(None)
        self._state.remove()
        copy.remove()
        self._stage.viewer.choices.outlines = self._ui.outlinesCheck.checked
        self._set_editing(False)

    def _set_editing(self, is_editing: bool) -> None:
        """The editor's keys are the same digits and letters as the panel's."""
        self._ui.mainBox.setVisible(not is_editing)
        self._ui.correctionBox.setVisible(is_editing)
        self._context.keys.set_enabled(not is_editing and desktop.active_panel() is not None)
        if is_editing:
            self.editor.installKeyboardShortcuts()
            self._while_editing.enter_context(desktop.keeping_panel_width())
        else:
            self.editor.uninstallKeyboardShortcuts()
            self._while_editing.close()
        self._stage.viewer.is_correcting = is_editing
        self._stage.viewer.apply_choices()
