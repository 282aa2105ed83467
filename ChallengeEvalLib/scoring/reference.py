"""One reference, prepared once, against which any number of predictions are scored."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.findings import Code, Finding
from ..geometry.alignment import restore_header, standardised
from ..geometry.grid import Grid, LazyGrid, no_grid
from ..geometry.segmentation import Segmentation
from ..geometry.stored import StoredImage
from ..geometry.unplaced import check_placed
from ..geometry.volume import Volume
from ..protocols.protocol import Protocol
from ..results.record import LesionResult
from .labels.ignored import cut_away, ignored_voxels, note_ignored
from .labels.values import interpret
from .lesions import lesions_of_reference
from .regions import splitter_class
from .regions.split import Splitter, box_around
from .rules import ScoringRules
from .voxel_hash import hash_of_voxels


@dataclass(frozen=True, eq=False, kw_only=True)
class Reference:
    splitter: Splitter
    stored_grid: Grid  # in the file's own axis order
    labels: frozenset[int]  # the values that it holds or names
    titles: frozenset[str]  # the structures that it holds or names, as stored and as scored
    ignored: Volume | None  # the voxels that are left out of both masks, on the standard lattice
    voxels_sha256: str  # of all its structures, however they were stored
    boundary_axes: tuple[int, ...]  # along which a boundary voxel's neighbours lie
    penalty_mm: float | None  # what a failure's distances count as
    lesions: dict[str, tuple[LesionResult, ...]]  # by region, as a prediction without any misses them

    @property
    def segmentation(self) -> Segmentation:
        """The structures to score, on the standard lattice."""
        return self.splitter.reference

    @property
    def titles_and_labels(self) -> frozenset[str]:
        """All that `--structures` can find in it."""
        return self.titles | set(map(str, self.labels))

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.segmentation.findings


def prepare_reference(stored: StoredImage, rules: ScoringRules, image_grid: LazyGrid = no_grid) -> Reference:
    """Does all the work on a reference that needs no prediction. Raises InputError if it is unusable.

    `image_grid` is asked for only if the reference has lost its header, or has a single slice.
    """
    protocol = rules.protocol
    segmentation = interpret(stored, rules.expectation)
    segmentation = restore_header(segmentation, image_grid)
    segmentation = _one_slice_as_2d(segmentation, image_grid)
    standard = standardised(segmentation)
    standard = standard.with_layers(standard.extent, [layer.compacted() for layer in standard.layers])
    ignored = ignored_voxels(standard, stored.ignore_label)
    annotated = note_ignored(cut_away(standard, ignored), ignored) if ignored else standard
    prepared = splitter_class(protocol).prepare(annotated, protocol.regions)
    check_placed(prepared.reference)
    known = (*annotated.segments, *annotated.legend)
    titles = {segment.title for segment in (*known, *prepared.reference.segments)}
    boundary_axes = _boundary_axes(standard, protocol)
    return Reference(
        splitter=prepared,
        stored_grid=segmentation.extent,
        labels=frozenset(segment.value for segment in known),
        titles=frozenset(titles),
        ignored=ignored,
        voxels_sha256=hash_of_voxels(standard),
        boundary_axes=boundary_axes,
        penalty_mm=protocol.failure.penalty_mm(_diagonal_mm(segmentation)),
        lesions=lesions_of_reference(prepared, protocol, boundary_axes),
    )


def _one_slice_as_2d(reference: Segmentation, image_grid: LazyGrid) -> Segmentation:
    """A 3D file of one slice is a 2D image, unless it was cropped from a thicker one."""
    if reference.is_2d or min(reference.extent.shape) > 1:
        return reference
    slice_axis = reference.extent.shape.index(1)
    if box_around(reference).shape[slice_axis] > 1:  # its segments reach beyond the grid that it states
        return reference
    image = image_grid()
    if image is not None and min(image.shape) > 1:
        return reference
    words = "it has a single slice, so its boundaries are found within its plane."
    return replace(reference, is_2d=True).noting(Code.TWO_DIMENSIONAL, words)


def _boundary_axes(standard: Segmentation, protocol: Protocol) -> tuple[int, ...]:
    """Axes of the standard lattice, whose first counts transverse slices."""
    if standard.is_2d:  # its own plane is its only slice, wherever that lies in the patient
        slice_axis = standard.extent.shape.index(1)
        return tuple(axis for axis in range(3) if axis != slice_axis)
    if protocol.boundary == "in-slice":
        return 1, 2
    return 0, 1, 2


def _diagonal_mm(as_stored: Segmentation) -> float:
    extent = as_stored.extent
    lengths_mm = extent.spacing_mm * extent.shape
    if as_stored.is_2d:
        lengths_mm = np.delete(lengths_mm, extent.shape.index(1))
    return float(np.linalg.norm(lengths_mm))
