"""A case as ordinary nodes in Slicer's own views, which needs nothing of this extension to open."""

from typing import Any

import slicer

from .case_nodes import CaseNodes
from .exhibit import Exhibit
from .folder import NodeFolder
from .guest import has_users_data
from .layout import StockViews
from .result_tables import add_lesion_table, add_region_table
from .viewer import Viewer
from .views import Views

_VIEW_KINDS = "vtkMRMLSliceNode", "vtkMRMLSliceCompositeNode", "vtkMRMLViewNode", "vtkMRMLCameraNode"


def add_to_scene(scene: Any, exhibit: Exhibit, like: Viewer | None = None) -> tuple[CaseNodes, Any]:
    """Shows the case in the stock views, as `like` shows it. Returns its nodes, and its table if any."""
    if exhibit.meshes:
        exhibit.meshes.make_all()
    viewer = Viewer(scene)
    if like:
        like.note_windows()
        viewer.windows = like.windows
        viewer.choices.contrast = like.choices.contrast
        viewer.choices.own_colours = like.choices.own_colours
    viewer.show(exhibit, Views(scene, StockViews()), NodeFolder(scene, exhibit.title))
    viewer.aim()
    assert viewer.nodes
    return viewer.nodes, _add_tables(viewer.nodes.folder, exhibit)


def _add_tables(folder: NodeFolder, exhibit: Exhibit) -> Any:
    """Returns the regions' table, or None if there are no values to show."""
    case = exhibit.case
    if exhibit.is_blind or case.pair is None:
        return None
    if exhibit.lesions:
        add_lesion_table(folder, exhibit.lesions_in())
    return add_region_table(folder, case.pair.regions, case.protocol)


class CopyForSaving:
    """The open case, in the scene for as long as that is being saved.

    If the scene has data of the user's, the views stay theirs, and the case is there but hidden.
    """

    def __init__(self, scene: Any, exhibit: Exhibit, like: Viewer) -> None:
        is_shown = not has_users_data(scene)
        self._views_before = _copies_of_stock_views(scene)
        self._nodes, _ = add_to_scene(scene, exhibit, like)
        if not is_shown:
            self._restore_views()
            self._nodes.folder.hide()

    def remove(self) -> None:
        """Takes the copy out of the scene, and puts the views back as they were."""
        self._nodes.folder.remove()
        self._restore_views()

    def _restore_views(self) -> None:
        for node, before in self._views_before:
            node.Copy(before)


def _copies_of_stock_views(scene: Any) -> list[tuple[Any, Any]]:
    """Each node of the stock views, with a copy of it as it is now."""
    views = StockViews()
    copies = []
    for name in (*views.slice_views, views.three_d_view):
        for kind in _VIEW_KINDS:
            node = scene.GetSingletonNode(name, kind)
            if node:
                copy = getattr(slicer, kind)()
                copy.Copy(node)
                copies.append((node, copy))
    return copies
