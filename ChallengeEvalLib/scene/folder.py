"""A folder in the scene that owns the nodes made through it."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import slicer
import vtk

from ..geometry.grid import Grid
from ..geometry.volume import Volume
from ..mesh import image_data

OWN_ATTRIBUTE = "ChallengeEval.Own"


class NodeFolder:
    def __init__(self, scene: Any, title: str) -> None:
        self.scene = scene
        self._nodes: list[Any] = []
        self._hierarchy = scene.GetSubjectHierarchyNode()
        self._item = self._hierarchy.CreateFolderItem(self._hierarchy.GetSceneItemID(), title)

    def add(self, kind: str, name: str, is_listed: bool = True) -> Any:
        node = getattr(slicer, kind)()
        node.SetName(name)
        node.SetAttribute(OWN_ATTRIBUTE, "1")
        self.scene.AddNode(node)
        self._nodes.append(node)
        if is_listed:
            self._hierarchy.CreateItem(self._item, node)
        return node

    def add_volume(self, name: str, volume: Volume, window: Sequence[float]) -> Any:
        node = self.add("vtkMRMLScalarVolumeNode", name)
        node.SetIJKToRASMatrix(vtk_matrix(volume.grid.ijk_to_ras))
        node.CreateDefaultDisplayNodes()
        node.GetDisplayNode().AutoWindowLevelOff()
        node.GetDisplayNode().SetWindowLevelMinMax(*window)
        node.SetAndObserveImageData(image_data(volume.voxels))
        return node

    def add_segmentation(
        self, name: str, extent: Grid, segments: Iterable[tuple[str, Volume, Sequence[float]]]
    ) -> Any:
        """`segments` are names, masks on the lattice of `extent`, and colours."""
        node = self.add("vtkMRMLSegmentationNode", name)
        node.CreateDefaultDisplayNodes()
        node.GetDisplayNode().SetVisibility3D(False)
        converter = slicer.vtkSegmentationConverter
        geometry = _placed(slicer.vtkOrientedImageData(), extent, extent)
        content = node.GetSegmentation()
        content.SetConversionParameter(
            converter.GetReferenceImageGeometryParameterName(), converter.SerializeImageGeometry(geometry)
        )
        for index, (title, mask, colour) in enumerate(segments):
            segment = slicer.vtkSegment()
            segment.SetName(title)
            segment.SetColor(*colour)
            labelmap = _placed(image_data(mask.voxels, slicer.vtkOrientedImageData()), mask.grid, extent)
            segment.AddRepresentation(converter.GetSegmentationBinaryLabelmapRepresentationName(), labelmap)
            content.AddSegment(segment, f"Region_{index}")
        return node

    def discard(self, node: Any) -> None:
        """Removes the node with its display and storage nodes, unless the user already has."""
        self._nodes.remove(node)
        if not self.scene.IsNodePresent(node):
            return
        roles = ("display", "storage")
        helpers = [
            node.GetNthNodeReference(r, i) for r in roles for i in range(node.GetNumberOfNodeReferences(r))
        ]
        if item := self._hierarchy.GetItemByDataNode(node):
            self._hierarchy.RemoveItem(item, False, False)
        for one in (node, *helpers):
            if one and self.scene.IsNodePresent(one):
                self.scene.RemoveNode(one)

    def remove(self) -> None:
        """Whatever the user has moved into the folder stays."""
        for node in self._nodes[::-1]:
            self.discard(node)
        everything = vtk.vtkIdList()
        self._hierarchy.GetItemChildren(self._hierarchy.GetSceneItemID(), everything, True)
        if everything.IsId(self._item) >= 0:
            self._hierarchy.RemoveItem(self._item, False, False)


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


def _placed(image: Any, box: Grid, extent: Grid) -> Any:
    """Segments share one geometry and differ in extent, as Slicer's own do."""
    first = np.rint(extent.to_index(box.origin_mm)).astype(int)
    image.SetExtent(np.column_stack([first, first + box.shape - 1])[::-1].ravel().tolist())
    image.SetGeometryFromImageToWorldMatrix(vtk_matrix(extent.ijk_to_ras))
    return image
