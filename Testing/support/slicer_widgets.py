"""The CTK and MRML widgets that the panel uses, with the behaviour that it depends on in desktop Slicer."""

import slicer
from PySide6 import QtCore, QtUiTools, QtWidgets


def _stored(kind, name, changed=None):
    """A Qt property that is kept in the attribute `_NAME`."""

    def write(self, value):
        setattr(self, f"_{name}", value)
        if changed:
            changed(self)

    return QtCore.Property(kind, lambda self: getattr(self, f"_{name}"), write)


def _fold(section):
    for child in section.findChildren(QtWidgets.QWidget, options=QtCore.Qt.FindDirectChildrenOnly):
        child.setVisible(not section._collapsed)


class ctkCollapsibleButton(QtWidgets.QWidget):
    _collapsed, _text = False, ""
    collapsed = _stored(bool, "collapsed", _fold)
    text = _stored(str, "text")


class ctkCollapsibleGroupBox(QtWidgets.QGroupBox):
    _collapsed = False
    collapsed = _stored(bool, "collapsed", _fold)

    def showEvent(self, _event):
        _fold(self)


class ctkPathLineEdit(QtWidgets.QWidget):
    _currentPath = _settingKey = ""
    currentPath = _stored(str, "currentPath")

    def history(self):
        return QtCore.QSettings().value(f"ctkPathLineEdit/{self._settingKey}", [], list)

    def addCurrentPathToHistory(self):
        if self._currentPath:
            others = [path for path in self.history() if path != self._currentPath]
            QtCore.QSettings().setValue(f"ctkPathLineEdit/{self._settingKey}", [self._currentPath, *others])

    def _take_up_history(self):
        """CTK fills an empty field with the latest entry."""
        self._currentPath = self._currentPath or next(iter(self.history()), "")

    settingKey = _stored(str, "settingKey", _take_up_history)


class qMRMLNodeComboBox(QtWidgets.QWidget):
    _nodeTypes = ()
    nodeTypes = _stored("QStringList", "nodeTypes")

    def __init__(self, parent):
        super().__init__(parent)
        self._current = None
        self.vtk_slots = {"currentNodeChanged(vtkMRMLNode*)": []}

    def setMRMLScene(self, scene):
        self._scene = scene

    def nodes(self):
        listed = [node for node in self._scene.GetNodes() if node.GetClassName() in self._nodeTypes]
        return [node for node in listed if not node.GetHideFromEditors()]

    def nodeCount(self):
        return len(self.nodes())

    def nodeFromIndex(self, index):
        return self.nodes()[index]

    def currentNode(self):
        return self._current if self._current in self.nodes() else None

    def setCurrentNode(self, node):
        assert node in self.nodes(), "the selector does not list this node"
        self._current = node
        for slot in self.vtk_slots["currentNodeChanged(vtkMRMLNode*)"]:
            slot()


class qMRMLCheckableNodeComboBox(qMRMLNodeComboBox):
    def __init__(self, parent):
        super().__init__(parent)
        self._states = {}

    def setCheckState(self, node, state):
        self._states[node] = state

    def checkedNodes(self):
        return [node for node in self.nodes() if self._states.get(node) == QtCore.Qt.Checked]


class qMRMLSegmentEditorWidget(QtWidgets.QWidget):
    """It has no tools, so tests paint through slicer.util."""

    _autoShowSourceVolumeNode = _segmentationNodeSelectorVisible = True
    _switchToSegmentationsButtonVisible = _specifyGeometryButtonVisible = True
    autoShowSourceVolumeNode = _stored(bool, "autoShowSourceVolumeNode")
    segmentationNodeSelectorVisible = _stored(bool, "segmentationNodeSelectorVisible")
    switchToSegmentationsButtonVisible = _stored(bool, "switchToSegmentationsButtonVisible")
    specifyGeometryButtonVisible = _stored(bool, "specifyGeometryButtonVisible")

    _unorderedEffectsVisible = True
    unorderedEffectsVisible = _stored(bool, "unorderedEffectsVisible")

    def __init__(self):
        super().__init__()
        self._state = None
        self._order = ["Paint", "Mask volume"]
        self.has_keys = False
        for name in ("SegmentationNodeComboBox", "SourceVolumeNodeComboBox"):
            _EditorSelector(self).setObjectName(name)

    def setMRMLSegmentEditorNode(self, node):
        self._state = node

    def setSegmentationNode(self, node):
        assert node or not self.sourceVolumeNode(), "the editor logs an error if its source outlasts this"
        self._state.SetAndObserveSegmentationNode(node)

    def setSourceVolumeNode(self, node):
        self._state.SetAndObserveSourceVolumeNode(node)
        if node and self._autoShowSourceVolumeNode:
            for composite in slicer.util.getNodesByClass("vtkMRMLSliceCompositeNode"):
                composite.SetBackgroundVolumeID(node.GetID())

    def setCurrentSegmentID(self, segment_id):
        self._state.SetSelectedSegmentID(segment_id)

    def segmentationNode(self):
        return self._state.GetSegmentationNode()

    def sourceVolumeNode(self):
        return self._state.GetSourceVolumeNode()

    def currentSegmentID(self):
        return self._state.GetSelectedSegmentID()

    def effectNameOrder(self):
        return self._order

    def setEffectNameOrder(self, names):
        self._order = names

    def availableEffectNames(self):
        return ["Mask volume", "Paint", "Of another extension"]

    def installKeyboardShortcuts(self):
        self.has_keys = True

    def uninstallKeyboardShortcuts(self):
        self.has_keys = False

    def _concerns_only_the_tools(self, *_):
        pass

    setMRMLScene = setMaximumNumberOfUndoStates = _concerns_only_the_tools
    effectByName = setActiveEffect = removeViewObservations = _concerns_only_the_tools


class _EditorSelector(qMRMLNodeComboBox):
    _showHidden = False
    showHidden = _stored(bool, "showHidden")

    def addAttribute(self, kind, _name):
        assert kind in self._nodeTypes


class UiLoader(QtUiTools.QUiLoader):
    def createWidget(self, kind, parent=None, name=""):
        if not kind.startswith(("ctk", "qMRML")):
            return super().createWidget(kind, parent, name)
        widget = globals()[kind](parent)
        widget.setObjectName(name)
        return widget
