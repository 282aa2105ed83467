"""Surfaces that carry the signed distances of the measurement that the table shows."""

from typing import Any

import numpy as np
import vtk
from scipy.spatial import cKDTree
from vtk.util import numpy_support

from .geometry.grid import Array, lps_to_ras
from .geometry.volume import Volume
from .regions.measurement import MeasuredRegion, Measurement

ERROR_ARRAY = "Signed error (mm)"
REGION_ARRAY = "Region"  # the row of the results table


def error_surface(measured: Measurement, side: str, failure_mm: float) -> Any:
    """One side's structures as vtkPolyData in RAS. Positive values mean that the prediction is too large.

    `failure_mm` colours a missed or spurious region where the protocol gives that no distance.
    """
    joined = vtk.vtkAppendPolyData()
    joined.AddInputData(vtk.vtkPolyData())
    rows = list(measured.regions)
    for name, region in measured.structures.items():
        mask = region.masks()[side == "prediction"]
        if not mask.voxels.any():
            continue
        surface = _contour(mask)
        indices = numpy_support.vtk_to_numpy(surface.GetPoints().GetData())[:, ::-1].astype(float) - 1
        errors = _errors(region, side, indices + mask.start_in(region.sheet.grid), failure_mm)
        surface = _in_patient(_smoothed(surface), mask)
        surface.GetPointData().SetScalars(_named(ERROR_ARRAY, errors))
        surface.GetPointData().AddArray(
            _named(REGION_ARRAY, np.full(len(errors), rows.index(name), np.int32))
        )
        joined.AddInputData(surface)
    joined.Update()
    return joined.GetOutput()


def image_data(voxels: Array, image: Any = None) -> Any:
    """A copy of a (k, j, i) array, in a new vtkImageData or the one given."""
    image = vtk.vtkImageData() if image is None else image
    image.SetDimensions(voxels.shape[::-1])
    image.GetPointData().SetScalars(_named("Voxels", voxels.ravel()))
    return image


def _named(name: str, values: Array) -> Any:
    array = numpy_support.numpy_to_vtk(values, deep=True)
    array.SetName(name)
    return array


def _errors(region: MeasuredRegion, side: str, vertices: Array, failure_mm: float) -> Array:
    """Each vertex lies half a voxel from the mask, and takes the nearest measured boundary voxel's value."""
    if region.result.status != "ok":
        size = region.result.values["hd_mm"] or failure_mm
        return np.full(len(vertices), size if side == "prediction" else -size)
    boundary, spacing = getattr(region.comparison, side), region.sheet.grid.spacing_mm
    nearest = cKDTree(boundary.indices * spacing, balanced_tree=False).query(vertices * spacing)[1]
    return region.comparison.signed_mm(boundary)[nearest]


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
    indices = numpy_support.vtk_to_numpy(surface.GetPoints().GetData())[:, ::-1] - 1
    surface.GetPoints().SetData(_named("Points", lps_to_ras(mask.grid.to_lps(indices))))
    normals = vtk.vtkPolyDataNormals()
    normals.SetInputData(surface)
    normals.SplittingOff()
    normals.ConsistencyOn()
    normals.SetFlipNormals(bool(np.linalg.det(mask.grid.ijk_to_ras) < 0))
    normals.Update()
    return normals.GetOutput()
