"""Slicer's layout manager: the real layout logic, with offscreen views in place of Qt's."""

import functools
import types

import slicer
import vtk

from ChallengeEvalLib.scene.export import shared_views
from ChallengeEvalLib.scene.layout import SLICE_VIEWS, THREE_D_VIEW, StockViews
from ChallengeEvalLib.scene.offscreen import can_draw
from ChallengeEvalLib.scene.standalone import own_logic

from . import strict_qt

_SLICE_BAR_PX = 326  # what a slice view asks for, unless it is given a minimum


@functools.cache
def layout_manager():
    """One for the process, as its scene is."""
    return _LayoutManager()


class _LayoutManager:
    def __init__(self):
        self.views = shared_views(can_draw())
        self.views.lay_out(StockViews().description)
        self._logic = slicer.vtkMRMLLayoutLogic()
        self._logic.SetMRMLScene(own_logic().GetMRMLScene())
        self._node = self._logic.GetLayoutNode()
        self._node.AddObserver(vtk.vtkCommand.ModifiedEvent, self._arrange)
        self._widgets = {}

    @property
    def shown_views(self):
        return [view.GetLayoutName() for view in self._logic.GetViewNodes()]

    def setLayout(self, number):
        self._node.SetViewArrangement(number)

    def layoutLogic(self):
        return self._logic

    def sliceWidget(self, name):
        return self._widgets.setdefault(name, _SliceWidget(self.views.views[name]))

    def viewWidget(self, node):
        return self._widgets.setdefault(node.GetLayoutName(), _OtherWidget())

    def _arrange(self, *_):
        if SLICE_VIEWS[0] in self.shown_views:
            self.views.lay_out(self._node.GetCurrentLayoutDescription())


class _SliceWidget:
    def __init__(self, view):
        self._view = view
        self._corner = vtk.vtkCornerAnnotation()
        self._slider = types.SimpleNamespace(spinBoxVisible=True)
        self.minimumWidth = _SLICE_BAR_PX

    @property
    def width(self):
        return max(self._view.logic.GetSliceNode().GetDimensions()[0], self.minimumWidth)

    def sliceController(self):
        label = types.SimpleNamespace(setVisible=lambda _: None)
        return types.SimpleNamespace(sliceOffsetSlider=lambda: self._slider, viewLabel=lambda: label)

    def setMinimumWidth(self, width):
        self.minimumWidth = width

    def sliceLogic(self):
        return self._view.logic

    def sliceView(self):
        renderers = vtk.vtkRendererCollection()
        renderers.AddItem(self._view.renderer)
        window = types.SimpleNamespace(GetRenderers=lambda: renderers)
        return types.SimpleNamespace(renderWindow=lambda: window, cornerAnnotation=lambda: self._corner)


class _OtherWidget:
    """The 3D view's or the plot's."""

    def __init__(self):
        self.is_under_mouse = False
        self._plot_view = _PlotView()

    def underMouse(self):
        return self.is_under_mouse

    def isAncestorOf(self, _widget):
        return False

    def threeDView(self):
        width, height = layout_manager().views.size_of(THREE_D_VIEW)
        return types.SimpleNamespace(width=width, height=height)

    def plotView(self):
        return self._plot_view


class _PlotView:
    width = 900

    def __init__(self):
        self._chart = vtk.vtkChartXY()
        self._slots = []

    def chart(self):
        return self._chart

    def connect(self, signal, slot):
        assert signal == "dataSelected(vtkStringArray*,vtkCollection*)"
        self._slots.append(slot)

    def disconnect(self, _signal, slot):
        self._slots.remove(slot)

    def RemovePlotSelections(self):
        self._chart.RemovePlotSelections()

    def click_mark(self, series, index):
        series_ids, points, selections = vtk.vtkStringArray(), vtk.vtkIdTypeArray(), vtk.vtkCollection()
        series_ids.InsertNextValue(series.GetID())
        points.InsertNextValue(index)
        selections.AddItem(points)
        for slot in self._slots:
            strict_qt.call_slot(slot, series_ids, selections)
