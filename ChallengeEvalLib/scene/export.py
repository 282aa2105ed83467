"""Writes one case as a Slicer scene, with its surfaces and pictures."""

import functools
import tempfile
from pathlib import Path
from typing import Any

import slicer

from ..errors import ChallengeEvalError
from ..evaluation.opening import OpenCase
from ..files import replacing
from .layout import FourUp
from .offscreen import OffscreenViews, can_draw, view_node
from .standalone import application_logic
from .viewer import Viewer


def export_scene(case: OpenCase, out: Path, with_pictures: bool = True) -> list[Path]:
    """The files written. Where OpenGL is lacking, there are no pictures among them."""
    if case.anchor is None:
        raise ChallengeEvalError(case.errors)
    scene = application_logic().GetMRMLScene()
    with_pictures = with_pictures and can_draw()
    views = shared_views(with_pictures)
    viewer = Viewer(scene, views.arrange)
    try:
        viewer.show(case, case.files.title, layout=FourUp(1))
        assert viewer.nodes
        if viewer.nodes.table:
            view_node(scene, "vtkMRMLTableViewNode", FourUp.table_view).SetTableNodeID(
                viewer.nodes.table.GetID()
            )
        written = [_write_surface(node, out / f"{side}.vtp") for side, node in viewer.nodes.surfaces.items()]
        written.append(_write_bundle(viewer.scene, out / "scene.mrb"))
        if with_pictures:
            viewer.show(case, case.files.title)
            written.append(_write_picture(views, out / "overview.png"))
            viewer.go_to()
            written.append(_write_picture(views, out / "worst-error.png"))
    finally:
        viewer.clear()
    return written


@functools.cache
def shared_views(draws: bool) -> OffscreenViews:
    return OffscreenViews(application_logic(), draws)


def _write_picture(views: OffscreenViews, path: Path) -> Path:
    with replacing(path) as draft:
        views.picture().save(draft)
    return path


def _write_surface(model: Any, path: Path) -> Path:
    """In LPS, as Slicer saves models."""
    storage = slicer.vtkMRMLModelStorageNode()
    with replacing(path) as draft:
        storage.SetFileName(str(draft))
        if not model.GetPolyData().GetNumberOfPoints():
            draft.write_text(_EMPTY_SURFACE, encoding="ascii")
        elif not storage.WriteData(model):
            raise ChallengeEvalError(f"{path}: it cannot be written. Check the free space.")
    return path


def _write_bundle(scene: Any, path: Path) -> Path:
    """Slicer names the bundle's inner folder after its file, so the draft keeps the name."""
    with replacing(path) as draft, tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        if not scene.WriteToMRB(str(Path(folder, path.name))):
            raise ChallengeEvalError(f"{path}: it cannot be written. Check the free space.")
        Path(folder, path.name).replace(draft)
    return path


# Slicer writes no file for a surface without points.
_EMPTY_SURFACE = '<VTKFile type="PolyData"><PolyData><Piece NumberOfPoints="0"/></PolyData></VTKFile>\n'
