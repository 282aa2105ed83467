"""The running application's scene, or one made with slicer-core alone."""

import atexit
import functools
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import slicer
import vtk

_LOGICS = {
    "Colors": "vtkSlicerColorLogic",
    "Cameras": "vtkSlicerCamerasModuleLogic",
    "Volumes": "vtkSlicerVolumesLogic",
    "Models": "vtkSlicerModelsLogic",
    "Segmentations": "vtkSlicerSegmentationsModuleLogic",
    "Markups": "vtkSlicerMarkupsLogic",
    "Tables": "vtkSlicerTablesLogic",
}
_module_logics: list[Any] = []  # the application logic holds them only weakly


def application_logic() -> Any:
    """The desktop's application logic, or outside Slicer our own. Either has a scene."""
    if hasattr(slicer, "app"):
        return slicer.app.applicationLogic()
    return own_logic()


@functools.cache
def own_logic() -> Any:
    """Sets up an application logic and its scene with slicer-core alone, once for the process."""
    folder = _make_home_folder()
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ.setdefault("VTK_DEFAULT_OPENGL_WINDOW", "vtkEGLRenderWindow")
    scene = slicer.vtkMRMLScene()
    logic = slicer.vtkSlicerApplicationLogic()
    logic.SetMRMLScene(scene)
    logic.SetTemporaryPath(folder)
    logic.SetHomeDirectory(folder)
    logic.SetShareDirectory("share")
    logic.SetSliceLogics(vtk.vtkCollection())
    logic.SetViewLogics(vtk.vtkCollection())
    _enable_bundles(scene, cache_folder=Path(folder, "cache"))
    scene.GetSubjectHierarchyNode()  # the first call makes it
    slicer.vtkMRMLSliceNode.AddDefaultSliceOrientationPresets(scene, True)
    _add_module_logics(logic, scene)
    return logic


def _make_home_folder() -> str:
    folder = tempfile.mkdtemp(prefix="challenge-eval-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    Path(folder, "share", "ColorFiles").mkdir(parents=True)  # Slicer warns if it is not there
    return folder


def _enable_bundles(scene: Any, cache_folder: Path) -> None:
    """A scene needs both of these managers to read and write a bundle."""
    cache = slicer.vtkCacheManager()
    transfers = slicer.vtkDataIOManager()
    cache.SetRemoteCacheDirectory(str(cache_folder))
    transfers.SetCacheManager(cache)
    scene.SetCacheManager(cache)
    scene.SetDataIOManager(transfers)


def _add_module_logics(logic: Any, scene: Any) -> None:
    for name, kind in _LOGICS.items():
        module = getattr(slicer, kind)()
        module.SetMRMLApplicationLogic(logic)
        module.SetMRMLScene(scene)
        logic.SetModuleLogic(name, module)
        _module_logics.append(module)
    logic.SetColorLogic(logic.GetModuleLogic("Colors"))
