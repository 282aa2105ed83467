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
    """Switches to this module, and returns its panel."""
    slicer.util.selectModule(MODULE)
    return slicer.util.getModuleWidget(MODULE).panel


def active_panel() -> Any:
    """The panel if this module is the open one, and otherwise None."""
    widget = getattr(slicer.modules, f"{MODULE}Widget", None)
    if widget and widget.parent.isEntered:
        return widget.panel
    return None


def layout_node() -> Any:
    return slicer.app.layoutManager().layoutLogic().GetLayoutNode()


def settle_views() -> None:
    """Lets new views take their sizes, which they need before a case can be fitted into them."""
    slicer.app.processEvents(qt.QEventLoop.ExcludeUserInputEvents)


def slice_widget(name: str) -> Any:
    return slicer.app.layoutManager().sliceWidget(name)


def view_widget(name: str, kind: str) -> Any:
    """The widget of the view with that name and MRML class. None until a layout has had that view."""
    node = slicer.mrmlScene.GetSingletonNode(name, kind)
    if not node:
        return None
    return slicer.app.layoutManager().viewWidget(node)


def three_d_size() -> tuple[int, int]:
    """The 3D view's width and height in pixels, each at least 1."""
    view = view_widget(THREE_D_VIEW, "vtkMRMLViewNode").threeDView()
    return max(view.width, 1), max(view.height, 1)


def plot_view() -> Any:
    return view_widget(PLOT_VIEW, "vtkMRMLPlotViewNode").plotView()


def is_in_three_d_view() -> bool:
    """Whether the pointer or the keyboard's focus is in the module's 3D view."""
    widget = view_widget(THREE_D_VIEW, "vtkMRMLViewNode")
    if not widget:
        return False
    if widget.underMouse():
        return True
    return bool(widget.isAncestorOf(qt.QApplication.focusWidget()))


@contextlib.contextmanager
def room_in_the_panel() -> Iterator[None]:
    """Folds the Data Probe and, in a low window, hides the logo and the help."""
    window = slicer.util.mainWindow()
    is_low = window.height < _LOW_WINDOW_PX
    with contextlib.ExitStack() as undoing:

        def change(widget_name: str, setting: str, *, to: bool) -> None:
            for widget in slicer.util.findChildren(window, widget_name):  # a customised Slicer may lack it
                undoing.callback(setattr, widget, setting, getattr(widget, setting))
                setattr(widget, setting, to)

        change("DataProbeCollapsibleWidget", "collapsed", to=True)
        if is_low:
            change("LogoLabel", "visible", to=False)
            change("ModulePanel", "helpAndAcknowledgmentVisible", to=False)
        yield


@contextlib.contextmanager
def keeping_panel_width() -> Iterator[None]:
    """Restores the width afterwards. Segment Editor's tools widen the panel, and Qt would leave it so."""
    window = slicer.util.mainWindow()
    docks = slicer.util.findChildren(window, "PanelDockWidget")
    widths = [dock.width for dock in docks]
    yield
    if docks:
        settle_views()  # until then, the panel still claims the width
        window.resizeDocks(docks, widths, qt.Qt.Horizontal)


def tick_scene_in_save_dialog() -> None:
    """Ticks the scene's row. The dialog judges whether it has changed just before the case is added."""
    dialog = qt.QApplication.activeModalWidget()
    if not dialog:
        return
    for table in slicer.util.findChildren(dialog, "FileWidget"):
        table.item(0, 0).setCheckState(qt.Qt.Checked)


def open_in_browser(page: Path) -> None:
    qt.QDesktopServices.openUrl(qt.QUrl.fromLocalFile(str(page)))


def offer_install(packages: list[str], if_declined: str) -> None:
    """Asks whether to install the report's packages, and does so. With no packages, it asks nothing."""
    if not packages:
        return
    question = f"The HTML report needs {' and '.join(packages)}. Install now?\n\n{if_declined}"
    if slicer.util.confirmYesNoDisplay(question):
        with busy():
            slicer.util.pip_install(" ".join(packages))
        importlib.invalidate_caches()


@contextlib.contextmanager
def busy() -> Iterator[None]:
    """Shows the waiting cursor."""
    qt.QApplication.setOverrideCursor(qt.QCursor(qt.Qt.WaitCursor))
    try:
        yield
    finally:
        qt.QApplication.restoreOverrideCursor()
