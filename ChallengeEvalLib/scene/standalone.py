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
    return slicer.app.applicationLogic() if hasattr(slicer, "app") else own_logic()


@functools.cache
def own_logic() -> Any:
    folder = tempfile.mkdtemp(prefix="challenge-eval-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    Path(folder, "share", "ColorFiles").mkdir(parents=True)  # Slicer warns if it is not there
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ.setdefault("VTK_DEFAULT_OPENGL_WINDOW", "vtkEGLRenderWindow")
    scene, logic = slicer.vtkMRMLScene(), slicer.vtkSlicerApplicationLogic()
    logic.SetMRMLScene(scene)
    logic.SetTemporaryPath(folder)
    logic.SetHomeDirectory(folder)
    logic.SetShareDirectory("share")
    logic.SetSliceLogics(vtk.vtkCollection())
    logic.SetViewLogics(vtk.vtkCollection())
    cache, transfers = slicer.vtkCacheManager(), slicer.vtkDataIOManager()  # to read and write a bundle
    cache.SetRemoteCacheDirectory(str(Path(folder, "cache")))
    transfers.SetCacheManager(cache)
    scene.SetCacheManager(cache)
    scene.SetDataIOManager(transfers)
    scene.GetSubjectHierarchyNode()
    slicer.vtkMRMLSliceNode.AddDefaultSliceOrientationPresets(scene, True)
    for name, kind in _LOGICS.items():
        module = getattr(slicer, kind)()
        module.SetMRMLApplicationLogic(logic)
        module.SetMRMLScene(scene)
        logic.SetModuleLogic(name, module)
        _module_logics.append(module)
    logic.SetColorLogic(logic.GetModuleLogic("Colors"))
    return logic
