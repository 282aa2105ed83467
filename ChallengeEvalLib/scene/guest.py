"""Makes room for the module's views in the user's scene, and puts everything back afterwards."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import slicer

from .folder import OWN_ATTRIBUTE
from .layout import PLOT_VIEW, SLICE_VIEWS, THREE_D_VIEW

_OWN_VIEWS = (*SLICE_VIEWS, THREE_D_VIEW, PLOT_VIEW)
_LAYOUTS = slicer.vtkMRMLLayoutNode
# Slicer writes these layouts' descriptions itself, so they cannot be borrowed.
_GENERATED_LAYOUTS = (
    _LAYOUTS.SlicerLayoutCompareView,
    _LAYOUTS.SlicerLayoutCompareGridView,
    _LAYOUTS.SlicerLayoutCustomView,
    _LAYOUTS.SlicerLayoutNone,
)
_NO_VIEW = "none"  # an empty list of views would mean all of them


class BorrowedLayout:
    """Shows our views under the number of the user's layout.

    A scene and Slicer's settings store only that number, so they never name a layout that another Slicer
    lacks, however and whenever they are saved.
    """

    def __init__(self, layout_node: Any, description: str) -> None:
        self._node = layout_node
        self._users_number = layout_node.GetViewArrangement()
        self._number = self._users_number  # the one that is borrowed
        if self._number in _GENERATED_LAYOUTS or not layout_node.IsLayoutDescription(self._number):
            self._number = _LAYOUTS.SlicerLayoutFourUpView
        self._users_description = layout_node.GetLayoutDescription(self._number)
        count = layout_node.GetNumberOfMaximizedViewNodes()
        self._users_maximised = [layout_node.GetMaximizedViewNode(index) for index in range(count)]
        self._change(self._number, description, maximised=[])

    @property
    def is_on_show(self) -> bool:
        """Whether the borrowed layout is the current one. The user can pick another at any time."""
        return bool(self._node.GetViewArrangement() == self._number)

    def show(self, description: str) -> None:
        """Shows the views that this XML describes, unless the borrowed layout already has them."""
        if description != self._node.GetLayoutDescription(self._number):
            self._change(self._number, description, maximised=[])

    def give_back(self) -> None:
        """Restores the user's layout. If they have picked another since, that stays on show."""
        if self.is_on_show:
            self._change(self._users_number, self._users_description, self._users_maximised)
        else:
            self._node.SetLayoutDescription(self._number, self._users_description)

    def _change(self, arrangement: int, description: str, maximised: list[Any]) -> None:
        was_modifying = self._node.StartModify()
        self._node.RemoveAllMaximizedViewNodes()
        self._node.SetLayoutDescription(self._number, description)
        self._node.SetViewArrangement(arrangement)
        for view in maximised:
            self._node.AddMaximizedViewNode(view)
        self._node.EndModify(was_modifying)


@dataclass(frozen=True, kw_only=True)
class _Confinement:
    """A node's list of view ids as it was, and as we set it."""

    before: list[str]
    confined: list[str]


class ForeignNodes:
    """Keeps all that is not the open case out of the module's views, until `release`.

    Slicer draws a node in every view unless the node lists its views, so the user's nodes list the user's.
    """

    def __init__(self, scene: Any) -> None:
        self._scene = scene
        self._confinements: dict[Any, _Confinement] = {}  # by node
        self.drawn_on_the_case: set[Any] = set()

    def keep_out(self) -> None:
        """Keeps out everything that is in the scene now."""
        self.release()
        for display in _nodes(self._scene, "vtkMRMLDisplayNode"):
            self.keep_out_one(display)
        for view in _nodes(self._scene, "vtkMRMLSliceNode"):
            if view.GetSliceVisible() and not is_own_view(view):
                self._confine(view)

    def keep_out_one(self, display: Any) -> None:
        """Keeps out one display node, unless it is ours or was admitted."""
        # A volume shows only where it is chosen, and a slice's plane goes by its slice node.
        if display.IsA("vtkMRMLVolumeDisplayNode") or display.IsA("vtkMRMLSliceDisplayNode"):
            return
        if display.GetAttribute(OWN_ATTRIBUTE) or display in self.drawn_on_the_case:
            return
        self._confine(display)

    def admit(self, display: Any) -> None:
        """Lets one node show wherever it did before, for as long as it is in `drawn_on_the_case`."""
        self.drawn_on_the_case.add(display)
        self._release_one(display)

    def release(self) -> None:
        """Gives every node its own list of views back."""
        for node in list(self._confinements):
            self._release_one(node)

    def _release_one(self, node: Any) -> None:
        confinement = self._confinements.pop(node, None)
        if confinement is None:
            return
        if _view_ids(node) == confinement.confined:  # otherwise the user has chosen its views since
            _set_view_ids(node, confinement.before)

    def _confine(self, node: Any) -> None:
        views = _nodes(self._scene, "vtkMRMLViewNode")
        if not node.IsA("vtkMRMLSliceNode"):
            views += _nodes(self._scene, "vtkMRMLSliceNode")
        own = {view.GetID() for view in views if is_own_view(view)}
        before = _view_ids(node)
        allowed = before or [view.GetID() for view in views]
        confined = [view_id for view_id in allowed if view_id not in own]
        if not confined:
            confined = [_NO_VIEW]
        if confined != before:
            _set_view_ids(node, confined)
            self._confinements[node] = _Confinement(before=before, confined=confined)


def is_own_view(node: Any) -> bool:
    return node.GetLayoutName() in _OWN_VIEWS


def set_own_views_apart(scene: Any) -> None:
    """Keeps the module's views out of saved scenes, and what the user loads or plots out of those views."""
    for kind in ("vtkMRMLAbstractViewNode", "vtkMRMLSliceCompositeNode", "vtkMRMLCameraNode"):
        for node in _nodes(scene, kind):
            if not is_own_view(node):
                continue
            node.SetSaveWithScene(False)
            if node.IsA("vtkMRMLSliceCompositeNode"):
                node.SetDoPropagateVolumeSelection(False)
            if node.IsA("vtkMRMLPlotViewNode"):
                node.SetDoPropagatePlotChartSelection(False)


def has_users_data(scene: Any) -> bool:
    """Whether the scene has a displayable node that selectors list."""
    return any(not node.GetHideFromEditors() for node in _nodes(scene, "vtkMRMLDisplayableNode"))


@contextlib.contextmanager
def keeping_saved(scene: Any) -> Iterator[None]:
    """If the user's scene needed no saving before, then our comings and goings do not change that."""
    was_saved = has_users_data(scene) and not scene.GetModifiedSinceRead()
    try:
        yield
    finally:
        has_new_data = scene.GetStorableNodesModifiedSinceRead()
        if was_saved and scene.GetModifiedSinceRead() and not (has_new_data or scene.IsBatchProcessing()):
            _mark_as_saved(scene)


@contextlib.contextmanager
def keeping_active_markup(scene: Any) -> Iterator[None]:
    """Keeps the markup that the mouse adds points to. Slicer gives that place to each new one."""
    selection = scene.GetNodeByID("vtkMRMLSelectionNodeSingleton")
    kind = selection.GetActivePlaceNodeClassName()
    node_id = selection.GetActivePlaceNodeID()
    yield
    selection.SetReferenceActivePlaceNodeClassName(kind)
    selection.SetReferenceActivePlaceNodeID(node_id)


def _mark_as_saved(scene: Any) -> None:
    """Only writing the scene resets its clock. This writes it to memory."""
    was_to_memory = scene.GetSaveToXMLString()
    scene.SetSaveToXMLString(True)
    scene.Commit()
    scene.SetSaveToXMLString(was_to_memory)


def _nodes(scene: Any, kind: str) -> list[Any]:
    collection = scene.GetNodesByClass(kind)
    collection.UnRegister(None)
    return list(collection)


def _view_ids(node: Any) -> list[str]:
    if node.IsA("vtkMRMLSliceNode"):
        return [node.GetNthThreeDViewID(index) for index in range(node.GetNumberOfThreeDViewIDs())]
    return list(node.GetViewNodeIDs())


def _set_view_ids(node: Any, view_ids: list[str]) -> None:
    if node.IsA("vtkMRMLSliceNode"):
        node.RemoveAllThreeDViewIDs()
        for view_id in view_ids:
            node.AddThreeDViewID(view_id)
    else:
        node.SetViewNodeIDs(view_ids)
