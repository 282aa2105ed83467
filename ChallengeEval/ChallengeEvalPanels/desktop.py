"""Calls on the application's own window, which slicer-core lacks."""

import contextlib
import importlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import qt
import slicer

from ChallengeEvalLib.scene.layout import PLOT_VIEW, THREE_D_VIEW

MODULE = "ChallengeEval"
_LOW_WINDOW_PX = 900


def open_panel() -> Any:
    """Switches to this module."""
    slicer.util.selectModule(MODULE)
    return slicer.util.getModuleWidget(MODULE).panel


def active_panel() -> Any:
    """The panel if this module is the open one, and otherwise None."""
    widget = getattr(slicer.modules, f"{MODULE}Widget", None)
    return widget.panel if widget and widget.parent.isEntered else None


def layout_node() -> Any:
    return slicer.app.layoutManager().layoutLogic().GetLayoutNode()


def settle_views() -> None:
    """Lets new views take their sizes, which they need before a case can be fitted into them."""
    slicer.app.processEvents(qt.QEventLoop.ExcludeUserInputEvents)


def slice_widget(name: str) -> Any:
    return slicer.app.layoutManager().sliceWidget(name)


def view_widget(name: str, kind: str) -> Any:
    """None until a layout has had that view."""
    node = slicer.mrmlScene.GetSingletonNode(name, kind)
    return slicer.app.layoutManager().viewWidget(node) if node else None


def three_d_size() -> tuple[int, int]:
    view = view_widget(THREE_D_VIEW, "vtkMRMLViewNode").threeDView()
    return max(view.width, 1), max(view.height, 1)


def plot_view() -> Any:
    return view_widget(PLOT_VIEW, "vtkMRMLPlotViewNode").plotView()


def is_in_three_d_view() -> bool:
    """Whether the pointer or the keyboard's focus is in the module's 3D view."""
    widget = view_widget(THREE_D_VIEW, "vtkMRMLViewNode")
    return bool(widget and (widget.underMouse() or widget.isAncestorOf(qt.QApplication.focusWidget())))


@contextlib.contextmanager
def room_in_the_panel() -> Iterator[None]:
    """Folds the Data Probe and, in a low window, hides the logo and the help."""
    window = slicer.util.mainWindow()
    changes = [("DataProbeCollapsibleWidget", "collapsed", True)]
    if window.height < _LOW_WINDOW_PX:
        changes += [("LogoLabel", "visible", False), ("ModulePanel", "helpAndAcknowledgmentVisible", False)]
    with contextlib.ExitStack() as undoing:
        for name, setting, value in changes:
            for widget in slicer.util.findChildren(window, name):  # a customised Slicer may lack it
                undoing.callback(setattr, widget, setting, getattr(widget, setting))
                setattr(widget, setting, value)
        yield


@contextlib.contextmanager
def keeping_panel_width() -> Iterator[None]:
    """Segment Editor's tools widen the panel, and Qt would leave it so."""
    window = slicer.util.mainWindow()
    docks = slicer.util.findChildren(window, "PanelDockWidget")
    widths = [dock.width for dock in docks]
    yield
    if docks:
        settle_views()  # until then, the panel still claims the width
        window.resizeDocks(docks, widths, qt.Qt.Horizontal)


def tick_scene_in_save_dialog() -> None:
    """The dialog judges whether the scene has changed just before the case is added to it."""
    dialog = qt.QApplication.activeModalWidget()
    for table in slicer.util.findChildren(dialog, "FileWidget") if dialog else ():
        table.item(0, 0).setCheckState(qt.Qt.Checked)


def open_in_browser(page: Path) -> None:
    qt.QDesktopServices.openUrl(qt.QUrl.fromLocalFile(str(page)))


def offer_install(packages: list[str], if_declined: str) -> None:
    question = f"The HTML report needs {' and '.join(packages)}. Install now?\n\n{if_declined}"
    if packages and slicer.util.confirmYesNoDisplay(question):
        with busy():
            slicer.util.pip_install(" ".join(packages))
        importlib.invalidate_caches()


@contextlib.contextmanager
def busy() -> Iterator[None]:
    qt.QApplication.setOverrideCursor(qt.QCursor(qt.Qt.WaitCursor))
    try:
        yield
    finally:
        qt.QApplication.restoreOverrideCursor()
