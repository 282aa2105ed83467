"""A group of nodes in the scene, which owns those that are made through it."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import slicer
import vtk

from ..geometry.grid import Grid
from ..geometry.volume import Volume
from ..review.opening import LabelLayer
from .mesh import image_data

OWN_ATTRIBUTE = "ChallengeEval.Own"
LABELMAP = "Binary labelmap"


class NodeFolder:
    """Ordinary nodes in a folder of the Data module, named after `title`."""

    copies_voxels = True

    def __init__(self, scene: Any, title: str) -> None:
        self.scene, self.title = scene, title
        self.nodes: list[Any] = []
        self._item = 0

    def add(self, kind: str, name: str, is_listed: bool = True) -> Any:
        node = self._made(kind, name)
        self.scene.AddNode(node)
        self.nodes.append(node)
        if is_listed:
            self._list(node)
        return node

    def add_display(self, node: Any) -> Any:
        """Gives the node its display node."""
        node.CreateDefaultDisplayNodes()
        return self.adopt(node.GetDisplayNode())

    def adopt(self, display: Any) -> Any:
        """For a display node that Slicer has made for one of our nodes."""
        return display

    def add_volume(self, name: str, volume: Volume, window: Sequence[float]) -> Any:
        node = self.add("vtkMRMLScalarVolumeNode", name)
        node.SetIJKToRASMatrix(vtk_matrix(volume.grid.ijk_to_ras))
        display = self.add_display(node)
        display.AutoWindowLevelOff()
        display.SetWindowLevelMinMax(*window)
        node.SetAndObserveImageData(image_data(volume.voxels, copy=self.copies_voxels))
        return node

    def add_segmentation(
        self, name: str, extent: Grid, layers: Iterable[LabelLayer], is_editable: bool = False
    ) -> Any:
        """`layers` lie on the lattice of `extent`. The segments come in their order."""
        node = self.add("vtkMRMLSegmentationNode", name)
        converter = slicer.vtkSegmentationConverter
        geometry = _placed(slicer.vtkOrientedImageData(), extent, extent)
        content = node.GetSegmentation()
        content.SetConversionParameter(
            converter.GetReferenceImageGeometryParameterName(), converter.SerializeImageGeometry(geometry)
        )
        for layer in layers:
            labelmap = as_labelmap(layer.labels, extent, copy=self.copies_voxels or is_editable)
            for label, title in layer.names.items():
                segment = slicer.vtkSegment()
                segment.SetName(title)
                segment.SetLabelValue(label)
                segment.SetColor(1, 1, 1)  # or Slicer would pick one while the views are half set up
                segment.AddRepresentation(LABELMAP, labelmap)
                content.AddSegment(segment, f"Region_{content.GetNumberOfSegments()}")
        # Last, so that the views are not updated for each segment.
        self.add_display(node).SetVisibility3D(False)
        return node

    @property
    def is_in_scene(self) -> bool:
        return any(self.scene.IsNodePresent(node) for node in self.nodes)

    def hide(self) -> None:
        """Hides all but the volumes, which show only where a view chooses them."""
        for node in self.nodes:
            if node.IsA("vtkMRMLDisplayableNode") and not node.IsA("vtkMRMLVolumeNode"):
                node.SetDisplayVisibility(False)

    def discard(self, node: Any) -> None:
        """Removes the node with its display and storage nodes, unless the user already has."""
        self.nodes.remove(node)
        if not self.scene.IsNodePresent(node):
            return
        if node.IsA("vtkMRMLSegmentationNode"):
            _empty_layers(node)
        helpers = []
        for role in ("display", "storage"):
            helpers += [
                node.GetNthNodeReference(role, i) for i in range(node.GetNumberOfNodeReferences(role))
            ]
        hierarchy = self.scene.GetSubjectHierarchyNode()
        if item := hierarchy.GetItemByDataNode(node):
            hierarchy.RemoveItem(item, False, False)
        for one in (node, *helpers):  # the desktop can crash if a node outlasts its display node
            if one and self.scene.IsNodePresent(one):
                self.scene.RemoveNode(one)

    def remove(self) -> None:
        for node in self.nodes[::-1]:
            self.discard(node)
        if self._item:
            self.scene.GetSubjectHierarchyNode().RemoveItem(self._item, False, False)
            self._item = 0

    def _made(self, kind: str, name: str) -> Any:
        node = getattr(slicer, kind)()
        node.SetName(f"{self.title} {name}")
        return node

    def _list(self, node: Any) -> None:
        hierarchy = self.scene.GetSubjectHierarchyNode()
        self._item = self._item or hierarchy.CreateFolderItem(hierarchy.GetSceneItemID(), self.title)
        hierarchy.CreateItem(self._item, node)


class PrivateFolder(NodeFolder):
    """Nodes that show only in the given views. No selector lists them, and no scene stores them."""

    copies_voxels = False  # nobody can change them

    def __init__(self, scene: Any, view_ids: Sequence[str]) -> None:
        super().__init__(scene, "")
        self._view_ids = list(view_ids)

    def adopt(self, display: Any) -> Any:
        _make_private(display)
        display.SetViewNodeIDs(self._view_ids)
        return display

    def _made(self, kind: str, name: str) -> Any:
        node = getattr(slicer, kind)()
        node.SetName(name)  # short, since a view's corner shows it
        _make_private(node)
        return node

    def _list(self, node: Any) -> None:
        """The desktop logs errors unless the hierarchy has each segmentation, and each edited volume."""
        if node.IsA("vtkMRMLSegmentationNode") or node.IsA("vtkMRMLVolumeNode"):
            hierarchy = self.scene.GetSubjectHierarchyNode()
            hierarchy.CreateItem(hierarchy.GetSceneItemID(), node)


def as_labelmap(labels: Volume, extent: Grid, copy: bool) -> Any:
    """A layer of a segmentation that was drawn on `extent`."""
    image = image_data(labels.voxels, slicer.vtkOrientedImageData(), copy)
    return _placed(image, labels.grid, extent)


def segments_of(node: Any) -> dict[str, Any]:
    """A segmentation node's segments, by their ids."""
    content = node.GetSegmentation()
    return {segment_id: content.GetSegment(segment_id) for segment_id in content.GetSegmentIDs()}


def add_column(table: Any, heading: str, cells: Sequence[str | float | None]) -> None:
    array = vtk.vtkStringArray() if any(isinstance(cell, str) for cell in cells) else vtk.vtkDoubleArray()
    array.SetName(heading)
    for cell in cells:
        array.InsertNextValue(np.nan if cell is None else cell)
    table.AddColumn(array)


def vtk_matrix(matrix: Any) -> Any:
    result = vtk.vtkMatrix4x4()
    result.DeepCopy(np.ravel(matrix).tolist())
    return result


def _empty_layers(node: Any) -> None:
    """Slicer cuts each segment out of its layer before it frees them, which for 30 organs takes seconds."""
    for labelmap in {segment.GetRepresentation(LABELMAP) for segment in segments_of(node).values()}:
        if labelmap:
            labelmap.ShallowCopy(image_data(np.zeros((1, 1, 1), np.uint8), slicer.vtkOrientedImageData()))


def _make_private(node: Any) -> None:
    node.SetAttribute(OWN_ATTRIBUTE, "1")
    node.SetHideFromEditors(True)
    node.SetSaveWithScene(False)


def _placed(image: Any, box: Grid, extent: Grid) -> Any:
    """Segments share one geometry and differ in extent, as Slicer's own do."""
    first = np.rint(extent.to_index(box.origin_mm)).astype(int)
    image.SetExtent(np.column_stack([first, first + box.shape - 1])[::-1].ravel().tolist())
    image.SetGeometryFromImageToWorldMatrix(vtk_matrix(extent.ijk_to_ras))
    return image
