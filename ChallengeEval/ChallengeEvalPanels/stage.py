"""The module's views. They stand in for the user's only while the module is open and has a case to show."""

import contextlib
import time
from collections.abc import Callable
from typing import Any

import qt
import vtk

from ChallengeEvalLib.scene.exhibit import Exhibit
from ChallengeEvalLib.scene.guest import BorrowedLayout, ForeignNodes, set_own_views_apart
from ChallengeEvalLib.scene.layout import Layout
from ChallengeEvalLib.scene.slice_labels import SliceLabels
from ChallengeEvalLib.scene.stock_scene import CopyForSaving
from ChallengeEvalLib.scene.viewer import Viewer
from ChallengeEvalLib.scene.views import Views

from . import desktop
from .context import ALERT_STYLE, PanelContext

_NARROWEST_VIEW_PX = 80
_WHOLE_BAR_PX = 300  # about what a slice view's bar asks for
_MESHING_SECONDS = 0.1  # at a stretch, so that keys and the mouse get their turn
_MESHING_PAUSE_MS = 30
_SAVING_CHECK_MS = 200


class Stage:
    def __init__(self, context: PanelContext) -> None:
        self._scene = context.scene
        self._ui = context.ui
        self.viewer = Viewer(self._scene)
        self.exhibit: Exhibit | None = None  # it stays while the user is in another module
        self.after_showing: list[Callable[[], None]] = []  # for those that add nodes of their own
        self.before_withdrawing: list[Callable[[], None]] = []
        self._layout = Layout()
        self._zooms: list[float] = []
        self._borrowed: BorrowedLayout | None = None
        self._while_borrowed = contextlib.ExitStack()
        self._foreign = ForeignNodes(self._scene)
        self._new_displays: list[Any] = []
        self.labels: dict[str, SliceLabels] = {}
        self._being_saved: CopyForSaving | None = None
        self._shows_first_meshes = False
        self._make_timers(context)
        self._observer = self._scene.AddObserver(self._scene.NodeAddedEvent, self._on_node_added)
        self._ui.hiddenCaseBox.setVisible(False)
        self._ui.hiddenCaseLabel.setStyleSheet(ALERT_STYLE)
        context.on_click(self._ui.showCaseButton, self.resume, key="W")

    @property
    def is_meshing(self) -> bool:
        return bool(self._meshing.active)

    def show(self, exhibit: Exhibit, *, with_plot: bool = False) -> None:
        """Frames a new case in the views. Its slices come at once, and its surfaces as they are made."""
        self._layout = exhibit.layout(with_plot)
        self.exchange(exhibit)
        self.viewer.aim()

    def exchange(self, exhibit: Exhibit) -> None:
        """Shows another state of the same case. The views stay where the reviewer has put them."""
        self.viewer.clear()
        self._take_views()
        self._ui.hiddenCaseBox.setVisible(False)
        self.exhibit = exhibit
        views = Views(self._scene, self._layout, desktop.three_d_size())
        self.viewer.show(exhibit, views)
        self.viewer.views.apply_style()
        self._shows_first_meshes = False
        self._meshing.start()
        for add_nodes in self.after_showing:
            add_nodes()

    def clear(self) -> None:
        """Removes the case, and keeps the views for the next one."""
        self._meshing.stop()
        self.viewer.clear()
        self.exhibit = None
        self._foreign.drawn_on_the_case.clear()
        self._ui.hiddenCaseBox.setVisible(False)

    def withdraw(self) -> None:
        """Leaves the scene and the views as if the module had never been there, until `resume`."""
        self._meshing.stop()
        self._end_saving()
        for remove_nodes in self.before_withdrawing:
            remove_nodes()
        if self.viewer.exhibit:
            self._zooms = self.viewer.views.zooms()
        self.viewer.clear()
        self._give_views_back()

    def resume(self) -> None:
        """Shows a withdrawn case again, as it was left."""
        if self.exhibit and not self.viewer.exhibit:
            self.exchange(self.exhibit)
            self.viewer.views.set_zooms(self._zooms)  # Slicer zooms a view whenever it is resized

    def step_aside_for_saving(self) -> None:
        """A saved scene gets the user's nodes and views as they were, and the case as ordinary nodes."""
        if self.exhibit and self.viewer.exhibit:
            self.withdraw()
            self._being_saved = CopyForSaving(self._scene, self.exhibit, like=self.viewer)
            self._saving.start()
            qt.QTimer.singleShot(0, desktop.tick_scene_in_save_dialog)

    def close(self) -> None:
        self.withdraw()
        self._scene.RemoveObserver(self._observer)
        for labels in self.labels.values():
            labels.remove()

    def _make_timers(self, context: PanelContext) -> None:
        self._meshing = context.timer(_MESHING_PAUSE_MS, self._make_meshes)
        self._admitting = context.timer(0, self._admit_new_displays)
        self._saving = context.timer(_SAVING_CHECK_MS, self._return_from_saving)
        self._checking_layout = context.timer(0, self._yield_to_chosen_layout)

    def _take_views(self) -> None:
        self._end_saving()
        if self._borrowed and not self._borrowed.is_on_show:
            self._give_views_back()
        if self._borrowed:
            self._borrowed.show(self._layout.description)
        else:
            self._borrow_layout()
        set_own_views_apart(self._scene)
        self._foreign.keep_out()
        new_views = [name for name in self._layout.slice_views if name not in self.labels]
        for name in new_views:
            self._prepare_slice_view(name)
        if new_views:  # they were given their shares of the window while they still asked for more
            self._give_views_back()
            self._take_views()
            return
        desktop.settle_views()
        for name in self._layout.slice_views:
            self._fit_slice_bar(name)

    def _borrow_layout(self) -> None:
        self._while_borrowed.enter_context(desktop.room_in_the_panel())
        layout_node = desktop.layout_node()
        self._borrowed = BorrowedLayout(layout_node, self._layout.description)
        observer = layout_node.AddObserver("ModifiedEvent", lambda *_: self._checking_layout.start())
        self._while_borrowed.callback(layout_node.RemoveObserver, observer)

    def _give_views_back(self) -> None:
        if self._borrowed:
            borrowed = self._borrowed
            self._borrowed = None
            self._foreign.release()
            borrowed.give_back()
            self._while_borrowed.close()

    def _yield_to_chosen_layout(self) -> None:
        """Another layout shows the user's own patient, which must not be taken for the case."""
        self._checking_layout.stop()
        if self._borrowed and not self._borrowed.is_on_show:
            self.withdraw()
            self._ui.hiddenCaseBox.setVisible(self.exhibit is not None)

    def _prepare_slice_view(self, name: str) -> None:
        widget = desktop.slice_widget(name)
        widget.setMinimumWidth(_NARROWEST_VIEW_PX)
        view = widget.sliceView()
        view.cornerAnnotation().SetVisibility(False)  # in a narrow view it cuts the name short
        renderer = view.renderWindow().GetRenderers().GetFirstRenderer()
        self.labels[name] = SliceLabels(renderer, widget.sliceLogic())

    def _fit_slice_bar(self, name: str) -> None:
        """A narrow bar keeps its slider, and the offset moves into the view."""
        widget = desktop.slice_widget(name)
        is_narrow = widget.width < _WHOLE_BAR_PX
        widget.sliceController().sliceOffsetSlider().spinBoxVisible = not is_narrow
        widget.sliceController().viewLabel().setVisible(not is_narrow)
        repeats_the_first = self._layout.is_side_by_side and name != self._layout.slice_views[0]
        self.labels[name].shows_offset = is_narrow and not repeats_the_first

    def _make_meshes(self) -> None:
        """Draws the first structures, which are the worst, and then all. Each drawing costs time too."""
        meshes = self.exhibit.meshes if self.exhibit else None
        deadline = time.monotonic() + _MESHING_SECONDS
        while meshes and meshes.waiting and time.monotonic() < deadline:
            meshes.make(meshes.waiting[0])
        is_done = not (meshes and meshes.waiting)
        if is_done:
            self._meshing.stop()
        if is_done or not self._shows_first_meshes:
            self._shows_first_meshes = True
            self.viewer.show_surfaces()

    @vtk.calldata_type(vtk.VTK_OBJECT)  # type: ignore[untyped-decorator]
    def _on_node_added(self, _scene: Any, _event: str, node: Any) -> None:
        if not self._borrowed:
            return
        if node.IsA("vtkMRMLAbstractViewNode"):  # the user's nodes must show in a new view of theirs
            self._foreign.keep_out()
        elif node.IsA("vtkMRMLDisplayNode"):
            self._foreign.keep_out_one(node)
            self._new_displays.append(node)
            self._admitting.start()  # once it is known what it displays

    def _admit_new_displays(self) -> None:
        """What is drawn on the open case belongs to it: a new ruler, or the preview of an editor's tool."""
        self._admitting.stop()
        displays = self._new_displays
        self._new_displays = []
        for display in displays:
            if not display.GetScene():
                continue
            node = display.GetDisplayableNode()
            if node is None or _is_from_a_file(node):
                continue
            is_being_placed = node.IsA("vtkMRMLMarkupsNode") and not node.GetNumberOfDefinedControlPoints()
            if is_being_placed or self.viewer.is_correcting:
                self._foreign.admit(display)

    def _return_from_saving(self) -> None:
        if not qt.QApplication.activeModalWidget():
            self._end_saving()
            self.resume()

    def _end_saving(self) -> None:
        self._saving.stop()
        if self._being_saved:
            self._being_saved.remove()
            self._being_saved = None


def _is_from_a_file(node: Any) -> bool:
    return bool(node.GetStorageNode() and node.GetStorageNode().GetFileName())
