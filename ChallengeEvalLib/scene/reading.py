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
from .folder import LABELMAP, numpy_matrix, segments_of


def read_volume(node: Any, is_smooth: bool = False) -> Volume:
    """Copies a volume node's voxels, in (k, j, i) order. A node without any is refused.

    `is_smooth` interpolates under a warp, which suits images and not labels.
    """
    data = node.GetImageData()
    is_empty = data is None or data.GetNumberOfPoints() == 0
    if is_empty or data.GetNumberOfScalarComponents() != 1:
        raise ChallengeEvalError(f"{node.GetName()}: it holds no voxels, or several numbers for each.")
    return _in_world(_oriented(node), node, is_smooth=is_smooth)


def read_labels(node: Any) -> StoredImage:
    """Copies a label map or a segmentation. The legend lists every segment in order, hidden ones too."""
    if _is_segmentation(node):
        return _read_segmentation(node)
    volume = read_volume(node)
    return StoredImage(name=node.GetName(), extent=volume.grid, layers=(volume,))


def edit_stamp(node: Any) -> list[object]:
    """A value that changes whenever a node's voxels, segments or place do. It takes no time to work out."""
    transform = node.GetParentTransformNode()
    transform_time = transform.GetTransformToWorldMTime() if transform else None
    stamp: list[object] = [transform_time]
    if not _is_segmentation(node):
        voxels_time = _modified_time(node.GetImageData())
        return [*stamp, node.GetOrigin(), node.GetSpacing(), voxels_time]
    representation = node.GetSegmentation().GetSourceRepresentationName()
    for segment in segments_of(node).values():
        stamp.append(segment.GetName())
        stamp.append(_modified_time(segment.GetRepresentation(representation)))
    return stamp


def stored_grid(node: Any) -> Grid | None:
    """A volume's grid, or the one that a segmentation was drawn on, before any transform. None if none."""
    geometry = None
    if _is_segmentation(node):
        geometry = _drawn_on(node.GetSegmentation())
    elif node.GetImageData():
        geometry = _oriented(node)
    if geometry is None or geometry.IsEmpty():
        return None
    return _grid(geometry, np.eye(4))


def on_lattice(labels: Volume, grid: Grid) -> Volume:
    """The labels as they are if their voxels coincide with the grid's, and otherwise sampled on it."""
    if labels.grid.offset_in(grid) is not None:
        return labels
    return Volume(labels.sampled_on(grid), grid)


def _is_segmentation(node: Any) -> bool:
    return bool(node.IsA("vtkMRMLSegmentationNode"))


def _modified_time(data: Any) -> int | None:
    return data.GetMTime() if data else None


def _read_segmentation(node: Any) -> StoredImage:
    content = _with_labelmaps(node)
    labelmaps: list[Any] = []  # one for each layer, which several segments may share
    legend = []
    for index in range(content.GetNumberOfSegments()):
        segment = content.GetNthSegment(index)
        labelmap = segment.GetRepresentation(LABELMAP)
        if labelmap not in labelmaps:
            labelmaps.append(labelmap)
        legend.append(_legend_entry(segment, layer=labelmaps.index(labelmap)))

    volumes = {}  # by layer, without the empty ones
    for layer, labelmap in enumerate(labelmaps):
        if labelmap and not labelmap.IsEmpty():
            volumes[layer] = _in_world(labelmap, node)
    extent = _extent(node, content, list(volumes.values()))

    nothing = Volume.empty(extent)
    layers = []
    for layer in range(len(labelmaps)):
        labels = on_lattice(volumes.get(layer, nothing), extent)
        named_values = [entry.value for entry in legend if entry.layer == layer]
        is_named = np.isin(labels.voxels, named_values)  # a removed segment can leave its voxels behind
        layers.append(Volume(labels.voxels * is_named, labels.grid))
    if not layers:
        layers.append(nothing)
    return StoredImage(name=node.GetName(), extent=extent, layers=tuple(layers), legend=tuple(legend))


def _legend_entry(segment: Any, layer: int) -> Segment:
    return Segment(
        layer=layer,
        value=segment.GetLabelValue(),
        name=segment.GetName(),
        colour=hex_of(segment.GetColor()),
    )


def _oriented(volume_node: Any) -> Any:
    """The node's voxels with its geometry, as a vtkOrientedImageData that shares their memory."""
    image = slicer.vtkOrientedImageData()
    ijk_to_ras = vtk.vtkMatrix4x4()
    image.ShallowCopy(volume_node.GetImageData())
    volume_node.GetIJKToRASMatrix(ijk_to_ras)
    image.SetGeometryFromImageToWorldMatrix(ijk_to_ras)
    return image


def _drawn_on(content: Any) -> Any:
    """The geometry of a segmentation's image, without voxels; None if it names none."""
    converter = slicer.vtkSegmentationConverter
    geometry = slicer.vtkOrientedImageData()
    text = content.GetConversionParameter(converter.GetReferenceImageGeometryParameterName())
    allocates_voxels = False
    if text and converter.DeserializeImageGeometry(text, geometry, allocates_voxels):
        return geometry
    return None


def _with_labelmaps(node: Any) -> Any:
    """The node's vtkSegmentation, or a converted copy if that has no label maps."""
    content = node.GetSegmentation()
    if content.GetNumberOfSegments() and not content.ContainsRepresentation(LABELMAP):
        content = slicer.vtkSegmentation()
        content.DeepCopy(node.GetSegmentation())
        if not content.CreateRepresentation(LABELMAP):
            raise ChallengeEvalError(f"{node.GetName()}: Slicer cannot turn it into a label map.")
    return content


def _extent(node: Any, content: Any, volumes: list[Volume]) -> Grid:
    """The image that it was drawn on, if the labels lie on that lattice; otherwise their own box."""
    geometry = _drawn_on(content)
    if geometry:
        to_world = _linear_transform(node) if _is_linear(node) else np.eye(4)
        grid = _grid(geometry, to_world)
        if not volumes or volumes[0].grid.offset_in(grid) is not None:
            return grid
    if not volumes:
        return Grid.from_ijk((1, 1, 1), np.eye(4))
    return enclosing_grid(node.GetName(), volumes[0].grid, volumes)


def _in_world(image: Any, node: Any, is_smooth: bool = False) -> Volume:
    """Copies an image of the node. A linear transform moves only its grid; a warp resamples it."""
    if _is_linear(node):
        to_world = _linear_transform(node)
    else:
        to_world = np.eye(4)
        image = _warped(image, node, is_smooth=is_smooth)
    grid = _grid(image, to_world)
    values = numpy_support.vtk_to_numpy(image.GetPointData().GetScalars())
    return Volume(values.reshape(grid.shape).copy(), grid)


def _warped(image: Any, node: Any, is_smooth: bool) -> Any:
    warp = vtk.vtkGeneralTransform()
    warped = slicer.vtkOrientedImageData()
    node.GetParentTransformNode().GetTransformToWorld(warp)
    warped.DeepCopy(image)
    geometry_only = False
    always_resample = True
    slicer.vtkOrientedImageDataResample.TransformOrientedImage(
        warped, warp, geometry_only, always_resample, is_smooth
    )
    return warped


def _is_linear(node: Any) -> bool:
    transform = node.GetParentTransformNode()
    return not transform or bool(transform.IsTransformToWorldLinear())


def _linear_transform(node: Any) -> Array:
    """From the node's RAS to the world's; the identity if it has no transform."""
    matrix = vtk.vtkMatrix4x4()
    transform = node.GetParentTransformNode()
    if transform:
        transform.GetMatrixTransformToWorld(matrix)
    return numpy_matrix(matrix)


def _grid(image: Any, to_world: Array) -> Grid:
    """Of a vtkOrientedImageData, whose first voxel need not have the index 0."""
    ijk_to_ras = vtk.vtkMatrix4x4()
    image.GetImageToWorldMatrix(ijk_to_ras)
    ijk_to_lps = LPS_TO_RAS @ to_world @ numpy_matrix(ijk_to_ras)
    grid = Grid.from_ijk(image.GetDimensions(), ijk_to_lps)
    first_i, _, first_j, _, first_k, _ = image.GetExtent()
    return grid.part((first_k, first_j, first_i), grid.shape)
