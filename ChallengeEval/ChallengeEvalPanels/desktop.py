"""Calls on the application's own window, which slicer-core lacks."""

import contextlib
import importlib
from collections.abc import Iterator
from typing import Any

import qt
import slicer

from ChallengeEvalLib.scene.layout import PLOT_VIEW, THREE_D_VIEW

MODULE = "ChallengeEval"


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


def plot_view() -> Any:
    return view_widget(PLOT_VIEW, "vtkMRMLPlotViewNode").plotView()


def is_in_three_d_view() -> bool:
    """Whether the pointer or the keyboard's focus is in the module's 3D view."""
    widget = view_widget(THREE_D_VIEW, "vtkMRMLViewNode")
    return bool(widget and (widget.underMouse() or widget.isAncestorOf(qt.QApplication.focusWidget())))


def collapse_data_probe(is_collapsed: bool) -> bool:
    """Returns whether it was collapsed before. Open, it takes a third of a laptop's panel."""
    probe = slicer.util.findChild(slicer.util.mainWindow(), "DataProbeCollapsibleWidget")
    was_collapsed = bool(probe.collapsed)
    probe.collapsed = is_collapsed
    return was_collapsed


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
