"""The voxels of scene nodes, where their transforms put them. The nodes are left as they are."""

from typing import Any

import numpy as np
import slicer
import vtk
from vtk.util import numpy_support

from ..base.errors import ChallengeEvalError
from ..base.palette import hex_of
from ..geometry.grid import LPS_TO_RAS, Array, Grid
from ..geometry.segmentation import Segment
from ..geometry.stored import StoredImage
from ..geometry.volume import Volume, enclosing_grid
from .folder import LABELMAP, segments_of


def read_volume(node: Any, is_smooth: bool = False) -> Volume:
    """`is_smooth` interpolates under a warp, which suits images and not labels."""
    data = node.GetImageData()
    if data is None or data.GetNumberOfPoints() == 0 or data.GetNumberOfScalarComponents() != 1:
        raise ChallengeEvalError(f"{node.GetName()}: it holds no voxels, or several numbers for each.")
    return _in_world(_oriented(node), node, is_smooth)


def read_labels(node: Any) -> StoredImage:
    """Of a label map or a segmentation. The legend lists every segment in order, hidden ones too."""
    name = node.GetName()
    if not node.IsA("vtkMRMLSegmentationNode"):
        volume = read_volume(node)
        return StoredImage(name, volume.grid, (volume,))
    content = _with_labelmaps(node)
    segments = [content.GetNthSegment(index) for index in range(content.GetNumberOfSegments())]
    images = list(dict.fromkeys(segment.GetRepresentation(LABELMAP) for segment in segments))
    volumes = {image: _in_world(image, node) for image in images if image and not image.IsEmpty()}
    extent = _extent(node, content, list(volumes.values()))
    nothing = Volume.empty(extent)
    layers = [on_lattice(volumes.get(image, nothing), extent) for image in images]
    legend = [
        Segment(
            layer=images.index(segment.GetRepresentation(LABELMAP)),
            value=segment.GetLabelValue(),
            name=segment.GetName(),
            colour=hex_of(segment.GetColor()),
        )
        for segment in segments
    ]
    for index, layer in enumerate(layers):  # a removed segment can leave its voxels behind
        is_named = np.isin(layer.voxels, [segment.value for segment in legend if segment.layer == index])
        layers[index] = Volume(layer.voxels * is_named, layer.grid)
    return StoredImage(name, extent, tuple(layers) or (nothing,), tuple(legend))


def edit_stamp(node: Any) -> list[object]:
    """A value that changes whenever a node's voxels, segments or place do. It takes no time to work out."""
    transform = node.GetParentTransformNode()
    stamp: list[object] = [transform.GetTransformToWorldMTime() if transform else None]
    if not node.IsA("vtkMRMLSegmentationNode"):
        voxels = node.GetImageData()
        return [*stamp, node.GetOrigin(), node.GetSpacing(), voxels.GetMTime() if voxels else None]
    source = node.GetSegmentation().GetSourceRepresentationName()
    for segment in segments_of(node).values():
        content = segment.GetRepresentation(source)
        stamp += [segment.GetName(), content.GetMTime() if content else None]
    return stamp


def stored_grid(node: Any) -> Grid | None:
    """A volume's grid, or the one that a segmentation was drawn on, before any transform."""
    geometry = slicer.vtkOrientedImageData()
    if node.IsA("vtkMRMLSegmentationNode"):
        geometry = _drawn_on(node.GetSegmentation())
    elif node.GetImageData():
        geometry = _oriented(node)
    return _grid(geometry, np.eye(4)) if geometry and not geometry.IsEmpty() else None


def on_lattice(labels: Volume, grid: Grid) -> Volume:
    return labels if labels.grid.offset_in(grid) is not None else Volume(labels.sampled_on(grid), grid)


def _oriented(volume: Any) -> Any:
    image, matrix = slicer.vtkOrientedImageData(), vtk.vtkMatrix4x4()
    image.ShallowCopy(volume.GetImageData())
    volume.GetIJKToRASMatrix(matrix)
    image.SetGeometryFromImageToWorldMatrix(matrix)
    return image


def _drawn_on(content: Any) -> Any:
    """The geometry of a segmentation's image, without voxels; None if it names none."""
    converter, geometry = slicer.vtkSegmentationConverter, slicer.vtkOrientedImageData()
    text = content.GetConversionParameter(converter.GetReferenceImageGeometryParameterName())
    return geometry if text and converter.DeserializeImageGeometry(text, geometry, False) else None


def _with_labelmaps(node: Any) -> Any:
    content = node.GetSegmentation()
    if content.GetNumberOfSegments() and not content.ContainsRepresentation(LABELMAP):
        content = slicer.vtkSegmentation()
        content.DeepCopy(node.GetSegmentation())
        if not content.CreateRepresentation(LABELMAP):
            raise ChallengeEvalError(f"{node.GetName()}: Slicer cannot turn it into a label map.")
    return content


def _extent(node: Any, content: Any, volumes: list[Volume]) -> Grid:
    """The image that it was drawn on, if the labels lie on that lattice; otherwise their own box."""
    if geometry := _drawn_on(content):
        grid = _grid(geometry, _linear_transform(node) if _is_linear(node) else np.eye(4))
        if not volumes or volumes[0].grid.offset_in(grid) is not None:
            return grid
    if not volumes:
        return Grid.from_ijk((1, 1, 1), np.eye(4))
    return enclosing_grid(node.GetName(), volumes[0].grid, volumes)


def _in_world(image: Any, node: Any, is_smooth: bool = False) -> Volume:
    to_world = np.eye(4)
    if _is_linear(node):
        to_world = _linear_transform(node)
    else:
        warp, source, image = vtk.vtkGeneralTransform(), image, slicer.vtkOrientedImageData()
        node.GetParentTransformNode().GetTransformToWorld(warp)
        image.DeepCopy(source)
        slicer.vtkOrientedImageDataResample.TransformOrientedImage(image, warp, False, True, is_smooth)
    grid = _grid(image, to_world)
    return Volume(
        numpy_support.vtk_to_numpy(image.GetPointData().GetScalars()).reshape(grid.shape).copy(), grid
    )


def _is_linear(node: Any) -> bool:
    return not node.GetParentTransformNode() or bool(node.GetParentTransformNode().IsTransformToWorldLinear())


def _linear_transform(node: Any) -> Array:
    matrix = vtk.vtkMatrix4x4()
    if node.GetParentTransformNode():
        node.GetParentTransformNode().GetMatrixTransformToWorld(matrix)
    return np.reshape(matrix.GetData(), (4, 4))


def _grid(image: Any, to_world: Array) -> Grid:
    matrix = vtk.vtkMatrix4x4()
    image.GetImageToWorldMatrix(matrix)
    grid = Grid.from_ijk(image.GetDimensions(), LPS_TO_RAS @ to_world @ np.reshape(matrix.GetData(), (4, 4)))
    return grid.part(image.GetExtent()[4::-2], grid.shape)
