"""A group of nodes in the scene, which owns those that are made through it."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import slicer
import vtk

from ..geometry.grid import Array, Grid
from ..geometry.volume import Volume
from ..review.opening import LabelLayer
from .mesh import image_data

OWN_ATTRIBUTE = "ChallengeEval.Own"
LABELMAP = "Binary labelmap"
_NO_ITEM = 0  # the subject hierarchy's invalid id


class NodeFolder:
    """Ordinary nodes in a folder of the Data module, named after `title`."""

    copies_voxels = True

    def __init__(self, scene: Any, title: str) -> None:
        self.scene = scene
        self.title = title
        self.nodes: list[Any] = []
        self._item = _NO_ITEM  # the folder, in the subject hierarchy

    def add(self, kind: str, name: str, is_listed: bool = True) -> Any:
        """Adds a node of the MRML class `kind`. With `is_listed`, the Data module shows it in the folder."""
        node = self._new_node(kind, name)
        self.scene.AddNode(node)
        self.nodes.append(node)
        if is_listed:
            self._list(node)
        return node

    def add_display(self, node: Any) -> Any:
        """Gives the node its display node, and returns that."""
        node.CreateDefaultDisplayNodes()
        return self.adopt(node.GetDisplayNode())

    def adopt(self, display: Any) -> Any:
        """Takes over a display node that Slicer has made for one of our nodes, and returns it."""
        return display

    def add_volume(self, name: str, volume: Volume, window: Sequence[float]) -> Any:
        """Adds a scalar volume. `window` holds the values that show as black and as white."""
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
        """Adds a segmentation whose `layers` lie on the lattice of `extent`, with segments in their order."""
        node = self.add("vtkMRMLSegmentationNode", name)
        content = node.GetSegmentation()
        _set_drawn_on(content, extent)
        copy = self.copies_voxels or is_editable
        for layer in layers:
            labelmap = as_labelmap(layer.labels, extent, copy=copy)
            for label, title in layer.names.items():
                segment = _new_segment(title, label, labelmap)
                content.AddSegment(segment, f"Region_{content.GetNumberOfSegments()}")
        # Last, so that the views are not updated for each segment.
        self.add_display(node).SetVisibility3D(False)
        return node

    @property
    def is_in_scene(self) -> bool:
        """Whether any of its nodes is left."""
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
        display_nodes = _referenced_nodes(node, "display")
        storage_nodes = _referenced_nodes(node, "storage")
        item = self.scene.GetSubjectHierarchyNode().GetItemByDataNode(node)
        if item != _NO_ITEM:
            self._remove_item(item)
        # In this order, since the desktop can crash if a node outlasts its display node.
        for owned in (node, *display_nodes, *storage_nodes):
            if owned and self.scene.IsNodePresent(owned):
                self.scene.RemoveNode(owned)

    def remove(self) -> None:
        """Removes all its nodes, the newest first, and then the folder."""
        for node in self.nodes[::-1]:
            self.discard(node)
        if self._item != _NO_ITEM:
            self._remove_item(self._item)
            self._item = _NO_ITEM

    def _remove_item(self, item: int) -> None:
        """From the subject hierarchy alone: its data node and its children stay."""
        self.scene.GetSubjectHierarchyNode().RemoveItem(item, False, False)

    def _new_node(self, kind: str, name: str) -> Any:
        node = getattr(slicer, kind)()
        node.SetName(f"{self.title} {name}")
        return node

    def _list(self, node: Any) -> None:
        hierarchy = self.scene.GetSubjectHierarchyNode()
        if self._item == _NO_ITEM:
            self._item = hierarchy.CreateFolderItem(hierarchy.GetSceneItemID(), self.title)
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

    def _new_node(self, kind: str, name: str) -> Any:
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
    """Makes the vtkOrientedImageData for a layer of a segmentation that was drawn on `extent`."""
    image = image_data(labels.voxels, slicer.vtkOrientedImageData(), copy=copy)
    return _placed(image, labels.grid, extent)


def segments_of(node: Any) -> dict[str, Any]:
    """A segmentation node's segments, by their ids."""
    content = node.GetSegmentation()
    return {segment_id: content.GetSegment(segment_id) for segment_id in content.GetSegmentIDs()}


def add_column(table: Any, heading: str, cells: Sequence[str | float | None]) -> None:
    """Adds a column of text or of numbers to a table node. Among numbers, None becomes NaN."""
    is_text = any(isinstance(cell, str) for cell in cells)
    array = vtk.vtkStringArray() if is_text else vtk.vtkDoubleArray()
    array.SetName(heading)
    for cell in cells:
        array.InsertNextValue(np.nan if cell is None else cell)
    table.AddColumn(array)


def vtk_matrix(matrix: Any) -> Any:
    """Copies a 4 x 4 array into a vtkMatrix4x4."""
    result = vtk.vtkMatrix4x4()
    result.DeepCopy(np.ravel(matrix).tolist())
    return result


def numpy_matrix(matrix: Any) -> Array:
    """Copies a vtkMatrix4x4 into a 4 x 4 array."""
    return np.reshape(matrix.GetData(), (4, 4))


def _set_drawn_on(content: Any, extent: Grid) -> None:
    """Tells a vtkSegmentation the geometry of the image that it was drawn on."""
    converter = slicer.vtkSegmentationConverter
    geometry = _placed(slicer.vtkOrientedImageData(), extent, extent)
    parameter = converter.GetReferenceImageGeometryParameterName()
    content.SetConversionParameter(parameter, converter.SerializeImageGeometry(geometry))


def _new_segment(name: str, label: int, labelmap: Any) -> Any:
    segment = slicer.vtkSegment()
    segment.SetName(name)
    segment.SetLabelValue(label)
    segment.SetColor(1, 1, 1)  # or Slicer would pick one while the views are half set up
    segment.AddRepresentation(LABELMAP, labelmap)
    return segment


def _referenced_nodes(node: Any, reference_name: str) -> list[Any]:
    count = node.GetNumberOfNodeReferences(reference_name)
    return [node.GetNthNodeReference(reference_name, index) for index in range(count)]


def _empty_layers(node: Any) -> None:
    """Slicer cuts each segment out of its layer before it frees them, which for 30 organs takes seconds."""
    segments = segments_of(node).values()
    labelmaps = {segment.GetRepresentation(LABELMAP) for segment in segments}
    for labelmap in labelmaps:
        if labelmap:
            one_voxel = np.zeros((1, 1, 1), np.uint8)
            labelmap.ShallowCopy(image_data(one_voxel, slicer.vtkOrientedImageData()))


def _make_private(node: Any) -> None:
    node.SetAttribute(OWN_ATTRIBUTE, "1")
    node.SetHideFromEditors(True)
    node.SetSaveWithScene(False)


def _placed(image: Any, box: Grid, extent: Grid) -> Any:
    """Puts the image on `box`. Segments share one geometry and differ in extent, as Slicer's own do."""
    first = np.rint(extent.to_index(box.origin_mm)).astype(int)
    last = first + box.shape - 1
    ranges_kji = np.column_stack([first, last])
    ranges_ijk = ranges_kji[::-1]
    image.SetExtent(ranges_ijk.ravel().tolist())
    image.SetGeometryFromImageToWorldMatrix(vtk_matrix(extent.ijk_to_ras))
    return image
