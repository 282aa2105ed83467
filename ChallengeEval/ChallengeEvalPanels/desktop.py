"""Every call that exists only in the desktop application. Each is the same in Slicer 5.10 and 5.12."""

import contextlib
import importlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import qt
import slicer

from ChallengeEvalLib.scene.layout import ALL_LAYOUTS, Layout

MODULE = "ChallengeEval"
_SAMPLES = {"spine": "Synthetic discs", "prostate": "Synthetic prostates"}


def panel() -> Any:
    """Switches to this module."""
    slicer.util.selectModule(MODULE)
    return slicer.util.getModuleWidget(MODULE).panel


def arrange(layout: Layout) -> None:
    """The layout manager makes the views. They must have their size before a case is fitted into them."""
    layout.select(_layout_node())
    slicer.app.processEvents(qt.QEventLoop.ExcludeUserInputEvents)


def _layout_node() -> Any:
    return slicer.app.layoutManager().layoutLogic().GetLayoutNode()


def shortcut(key: str, action: Callable[[], None]) -> Any:
    """It works wherever the focus is, except that a text field keeps what is typed into it."""
    created = qt.QShortcut(slicer.util.mainWindow())
    created.setKey(qt.QKeySequence(key))
    created.setAutoRepeat(False)
    created.setEnabled(False)
    created.connect("activated()", action)
    return created


def edit_segments(segmentation: Any, volume: Any) -> None:
    # Chosen before the editor opens, which would otherwise take the first segmentation that it finds.
    editor = slicer.util.getModuleWidget("SegmentEditor").editor
    editor.setSegmentationNode(segmentation)
    if volume:
        editor.setSourceVolumeNode(volume)
    slicer.util.selectModule("SegmentEditor")


def offer_install(packages: list[str]) -> None:
    question = f"The HTML report needs {' and '.join(packages)}. Install now? Everything else works without."
    if packages and slicer.util.confirmOkCancelDisplay(question):
        slicer.util.pip_install(" ".join(packages))
        importlib.invalidate_caches()


@contextlib.contextmanager
def busy() -> Iterator[None]:
    qt.QApplication.setOverrideCursor(qt.QCursor(qt.Qt.WaitCursor))
    try:
        yield
    finally:
        qt.QApplication.restoreOverrideCursor()


def register_at_startup(thumbnail: Path) -> None:
    """The sample data; and the layouts, which a scene that was saved in this module asks for."""

    def register() -> None:
        for layout in ALL_LAYOUTS if slicer.app.layoutManager() else ():
            layout.register(_layout_node())
        if hasattr(slicer.modules, "sampledata"):
            for name, title in _SAMPLES.items():
                importlib.import_module("SampleData").SampleDataLogic.registerCustomSampleDataSource(
                    category=MODULE,
                    sampleName=title,
                    thumbnailFileName=str(thumbnail),
                    uris=[],  # None is refused
                    fileNames=[],
                    customDownloader=lambda _, name=name: panel().open_demo(
                        name, Path(slicer.app.cachePath, MODULE)
                    ),
                )

    if slicer.util.mainWindow():  # the module was dropped on a running Slicer
        register()
    else:
        slicer.app.connect("startupCompleted()", register)


class DropHandler:
    """Offers to review a folder or ZIP that is dropped on the window."""

    def __init__(self, dialog: Any) -> None:
        self._dialog = dialog
        self._path = ""
        dialog.fileType = "ChallengeEval worklist"
        dialog.description = "Review segmentations in ChallengeEval"
        dialog.action = slicer.qSlicerFileDialog.Read

    def execDialog(self) -> bool:
        return False

    def isMimeDataAccepted(self) -> None:
        paths = [url.toLocalFile() for url in self._dialog.mimeData().urls()]
        self._path = paths[0] if len(paths) == 1 else ""
        self._dialog.acceptMimeData(
            bool(self._path) and (Path(self._path).is_dir() or self._path.lower().endswith(".zip"))
        )

    def dropEvent(self) -> None:
        panel().open_dropped(self._path)
