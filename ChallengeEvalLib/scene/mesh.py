"""Surfaces that carry the signed distances of the measurement that the table shows."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import vtk
from scipy.spatial import cKDTree
from vtk.util import numpy_support

from ..geometry.grid import Array, lps_to_ras
from ..geometry.volume import Volume
from ..scoring.measurement import MeasuredRegion, Measurement

ERROR_ARRAY = "Signed error (mm)"
REGION_ARRAY = "Region"  # the row of the results table


def structure_surface(measured: Measurement, name: str, side: str, failure_mm: float) -> Any:
    """One side of one structure as vtkPolyData in RAS; empty if that side lacks it.

    Positive values mean that the prediction is too large. `failure_mm` colours a missed or spurious
    structure where the protocol gives that no distance.
    """
    region = measured.regions[name]
    reference, prediction = region.masks()
    mask = prediction if side == "prediction" else reference
    if not mask.voxels.any():
        return vtk.vtkPolyData()
    surface = _contour(mask)
    if region.result.status == "ok":
        errors = _errors(region, side, mask, _vertex_indices(surface))
    else:
        size = region.result.values["hd_mm"] or failure_mm
        errors = np.full(surface.GetNumberOfPoints(), size if side == "prediction" else -size)
    surface = _in_patient(_smoothed(surface), mask)
    row = list(measured.regions).index(name)
    surface.GetPointData().SetScalars(_named(ERROR_ARRAY, errors))
    surface.GetPointData().AddArray(_named(REGION_ARRAY, np.full(len(errors), row, np.int32)))
    return surface


def joined(surfaces: Iterable[Any]) -> Any:
    """One vtkPolyData that holds them all."""
    append = vtk.vtkAppendPolyData()
    append.AddInputData(vtk.vtkPolyData())
    for surface in surfaces:
        append.AddInputData(surface)
    append.Update()
    return append.GetOutput()


def image_data(voxels: Array, image: Any = None, copy: bool = True) -> Any:
    """A (k, j, i) array, in a new vtkImageData or the one given. Without `copy`, they may share memory."""
    image = vtk.vtkImageData() if image is None else image
    image.SetDimensions(voxels.shape[::-1])
    image.GetPointData().SetScalars(_named("Voxels", voxels.ravel(), copy))
    return image


def _named(name: str, values: Array, copy: bool = True) -> Any:
    array = numpy_support.numpy_to_vtk(values, deep=copy)
    array.SetName(name)
    return array


def _vertex_indices(surface: Any) -> Array:
    """In the mask's (k, j, i) indices, without the padding that closed the surface."""
    return numpy_support.vtk_to_numpy(surface.GetPoints().GetData())[:, ::-1] - 1


def _errors(region: MeasuredRegion, side: str, mask: Volume, vertices: Array) -> Array:
    """Gives each vertex the signed distance of the nearest measured boundary voxel.

    A vertex lies halfway between a voxel of the mask and one outside it. The former is nearly always a
    measured one, and can be looked up. Only where boundaries are found within slices is a search needed.
    """
    boundary = getattr(region.comparison, side).boundary
    signed_mm = region.comparison.signed_mm(boundary)
    indices = boundary.indices - mask.start_in(region.label_pair.grid)
    # One more along each axis, which also answers for the index -1.
    numbers = np.full(np.add(mask.grid.shape, 1), -1, np.int32)
    numbers[tuple(indices.T)] = np.arange(len(indices))
    below = numbers[tuple(np.floor(vertices).astype(int).T)]
    above = numbers[tuple(np.ceil(vertices).astype(int).T)]
    nearest = np.maximum(below, above)
    if (is_unmeasured := nearest < 0).any():
        spacing = mask.grid.spacing_mm
        tree = cKDTree(indices * spacing, balanced_tree=False)
        nearest[is_unmeasured] = tree.query(vertices[is_unmeasured] * spacing)[1]
    return signed_mm[nearest]


def _contour(mask: Volume) -> Any:
    contour = vtk.vtkDiscreteFlyingEdges3D()
    contour.SetInputData(image_data(np.pad(mask.voxels, 1).astype(np.uint8)))
    contour.SetValue(0, 1)
    contour.ComputeNormalsOff()
    contour.ComputeScalarsOff()
    contour.Update()
    return contour.GetOutput()


def _smoothed(surface: Any) -> Any:
    """It moves the vertices and keeps their order."""
    smoother = vtk.vtkWindowedSincPolyDataFilter()
    smoother.SetInputData(surface)
    smoother.SetNumberOfIterations(20)
    smoother.SetPassBand(0.02)
    smoother.NormalizeCoordinatesOn()
    smoother.Update()
    return smoother.GetOutput()


def _in_patient(surface: Any, mask: Volume) -> Any:
    points_ras = lps_to_ras(mask.grid.to_lps(_vertex_indices(surface)))
    surface.GetPoints().SetData(_named("Points", points_ras))
    if np.linalg.det(mask.grid.ijk_to_ras) < 0:  # a mirroring turns the triangles inside out
        reverse = vtk.vtkReverseSense()
        reverse.SetInputData(surface)
        reverse.Update()
        surface = reverse.GetOutput()
    normals = vtk.vtkPolyDataNormals()
    normals.SetInputData(surface)
    normals.SplittingOff()
    normals.ConsistencyOff()
    normals.Update()
    return normals.GetOutput()
