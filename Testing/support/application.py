"""The parts of the desktop application that slicer-core lacks, around its real scene and views."""

import contextlib
import importlib
import sys
import tempfile
import types
import unittest
from pathlib import Path
from unittest import mock

import slicer
import slicer.util
from PySide6 import QtCore, QtTest, QtWidgets

from . import strict_qt
from .data import ROOT


class _Module:
    def __init__(self, parent):
        self.parent = parent


class _Widget:
    def __init__(self, parent):
        self.parent, self.layout = parent, parent.layout()

    def setup(self):
        pass


class _Test(unittest.TestCase):
    def delayDisplay(self, text):
        print(text)


class _Editor:
    """Segment Editor is Qt code, so the tests paint through slicer.util."""

    node = volume = None

    def setSegmentationNode(self, node):
        self.node = node

    def setSourceVolumeNode(self, node):
        self.volume = node

    def segmentationNode(self):
        return self.node


class Application:
    """Loads the module as Slicer does, with only its folder on the path, and works it as a user would."""

    qt = strict_qt

    def __init__(self, module_folder=ROOT / "ChallengeEval"):
        self._patches = contextlib.ExitStack()
        self.editor, self.questions, self.installed, self.samples = _Editor(), [], [], {}
        self.window = QtWidgets.QWidget()
        self.window.setLayout(QtWidgets.QVBoxLayout())
        self.window.layout().setContentsMargins(0, 0, 0, 0)
        self._started = []
        self._imitate_desktop(module_folder)
        self.source = importlib.import_module("ChallengeEval")
        self._start_views()
        with mock.patch.object(slicer.util, "mainWindow", lambda: None):
            self.module = self.source.ChallengeEval(types.SimpleNamespace())
        for callback in self._started:
            callback()
        parent = types.SimpleNamespace(layout=strict_qt.wrapped(self.window).layout, isEntered=False)
        self.widget = self.source.ChallengeEvalWidget(parent)
        self.widget.setup()
        self.panel, self.ui = self.widget.panel, self.widget.panel.ui
        self.viewer = self.panel.station.viewer
        self.window.resize(480, 900)
        self.window.show()
        self.window.activateWindow()
        QtTest.QTest.qWaitForWindowActive(self.window)
        self._select_module("ChallengeEval")

    def close(self):
        self.widget.cleanup()
        self.window.close()
        self._patches.close()
        self.scene.Clear(False)

    def click(self, name):
        button = strict_qt.real(getattr(self.ui, name))
        assert button.isVisible() and button.isEnabled(), f"{name} cannot be clicked"
        button.click()
        self.settle()

    def click_row(self, name, row):
        table = strict_qt.real(getattr(self.ui, name))
        assert table.isVisible()
        table.scrollToItem(table.item(row, 0))
        place = table.visualItemRect(table.item(row, 0)).center()
        QtTest.QTest.mouseClick(table.viewport(), QtCore.Qt.LeftButton, pos=place)
        self.settle()

    def press(self, keys):
        """Real key events, to whichever widget has the focus. A new line is the Enter key."""
        for key in keys:
            target = QtWidgets.QApplication.focusWidget() or self.window
            QtTest.QTest.keyClick(target, QtCore.Qt.Key_Return if key == "\n" else key)
            self.settle()

    def choose(self, name, text):
        combo = getattr(self.ui, name)
        assert combo.findText(text) >= 0, f"{name} does not offer {text}"
        combo.setCurrentText(text)
        combo.activated(combo.currentIndex)
        self.settle()

    def fill(self, **texts):
        for name, text in texts.items():
            getattr(self.ui, f"{name}Edit").setText(str(text))

    def open_tab(self, name):
        self.ui.tabs.setCurrentWidget(getattr(self.ui, f"{name}Tab"))
        self.settle()

    def click_and_pick_folder(self, name, folder):
        with mock.patch.object(QtWidgets.QFileDialog, "getExistingDirectory", lambda *_: str(folder)):
            self.click(name)

    def drop(self, path, reviewer="Ada"):
        self.fill(reviewer=reviewer)
        answers = []
        data = types.SimpleNamespace(urls=lambda: [strict_qt.QUrl.fromLocalFile(str(path))])
        handler = self.source.ChallengeEvalFileDialog(
            types.SimpleNamespace(mimeData=lambda: data, acceptMimeData=answers.append)
        )
        handler.isMimeDataAccepted()
        if answers == [True]:
            handler.dropEvent()
        self.settle()
        return answers == [True]

    def rows(self, name):
        table = getattr(self.ui, name)
        return [
            [table.item(row, column).text() for column in range(table.columnCount)]
            for row in range(table.rowCount)
        ]

    @property
    def message(self):
        return self.ui.messageLabel.text

    def settle(self):
        strict_qt.application.processEvents()
        errors, strict_qt.slot_errors[:] = strict_qt.slot_errors[:], []
        assert not errors, "\n".join(errors)

    def wait_until(self, condition, seconds=120):
        deadline = QtCore.QDeadlineTimer(seconds * 1000)
        while not condition():
            assert not deadline.hasExpired(), self.message
            QtTest.QTest.qWait(30)
            self.settle()

    def _start_views(self):
        from ChallengeEvalLib.scene.export import shared_views
        from ChallengeEvalLib.scene.offscreen import can_draw
        from ChallengeEvalLib.scene.standalone import own_logic

        self._logic = own_logic()
        self.scene = self._logic.GetMRMLScene()
        self._set(slicer, mrmlScene=self.scene)
        self.views = shared_views(can_draw())
        self.layout_node = _LayoutNode(self)

    def _imitate_desktop(self, module_folder):
        bases = types.ModuleType("slicer.ScriptedLoadableModule")
        vars(bases).update(
            ScriptedLoadableModule=_Module,
            ScriptedLoadableModuleWidget=_Widget,
            ScriptedLoadableModuleTest=_Test,
        )
        register = types.SimpleNamespace(registerCustomSampleDataSource=self._register_sample)
        sys.modules.update(
            {
                "qt": strict_qt,
                bases.__name__: bases,
                "SampleData": types.SimpleNamespace(SampleDataLogic=register),
            }
        )
        if str(module_folder) not in sys.path:
            sys.path.append(str(module_folder))
        modules = types.SimpleNamespace(
            sampledata=True,
            volumes=types.SimpleNamespace(logic=lambda: self._logic.GetModuleLogic("Volumes")),
            segmentations=types.SimpleNamespace(logic=lambda: self._logic.GetModuleLogic("Segmentations")),
        )
        layout_logic = types.SimpleNamespace(GetLayoutNode=lambda: self.layout_node)
        app = types.SimpleNamespace(
            applicationLogic=lambda: self._logic,
            cachePath=self._patches.enter_context(tempfile.TemporaryDirectory()),
            connect=lambda _, callback: self._started.append(callback),
            layoutManager=lambda: types.SimpleNamespace(layoutLogic=lambda: layout_logic),
            processEvents=lambda *_: strict_qt.application.processEvents(),
        )
        self._set(
            slicer,
            app=app,
            modules=modules,
            qSlicerFileDialog=types.SimpleNamespace(Read=0),
        )
        self._set(
            slicer.util,
            mainWindow=lambda: strict_qt.wrapped(self.window),
            selectModule=self._select_module,
            getModuleWidget=lambda name: (
                self.widget if name == "ChallengeEval" else types.SimpleNamespace(editor=self.editor)
            ),
            confirmOkCancelDisplay=lambda text: self.questions.append(text) or True,
            pip_install=self.installed.append,
        )

    def _set(self, target, **values):
        self._patches.enter_context(mock.patch.multiple(target, create=True, **values))

    def _select_module(self, name):
        (self.widget.enter if name == "ChallengeEval" else self.widget.exit)()

    def _register_sample(self, sampleName, uris, fileNames, thumbnailFileName, customDownloader, category):
        assert len(uris) == len(fileNames) and Path(thumbnailFileName).is_file()
        self.samples[sampleName] = lambda: customDownloader(None)


class _LayoutNode:
    """Makes the views that a description names, as the layout manager does."""

    def __init__(self, application):
        self._views, self._node = application.views, slicer.vtkMRMLLayoutNode()

    def __getattr__(self, name):
        return getattr(self._node, name)

    def SetViewArrangement(self, number):
        self._node.SetViewArrangement(number)
        self._views.lay_out(self._node.GetLayoutDescription(number))
