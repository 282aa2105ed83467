"""What is being judged in a case: where it lies, and which colour each structure has."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.palette import NOT_SCORED_HEX, PREDICTION_HEX, STRUCTURE_HEXES, looks_like_reference
from ..geometry.grid import Array, Grid
from ..geometry.orientation import plane_axis, standard_grid
from ..review.opening import LabelLayer, OpenCase
from ..scoring.regions.discs import NOT_SCORED
from ..scoring.thumbnail import shown_axis

_MOST_SAMPLES = 2**21  # per layer
_ENCLOSING_VOLUMES = 5  # times the largest structure inside
_ORGANS_IN_A_BODY = 3


@dataclass(frozen=True, eq=False)
class Subject:
    """A sample of each structure's voxels, which is quick to take and enough to aim and window by."""

    lattice: Grid  # in the standard order
    axis: int  # the one to look along
    samples: dict[str, Array]  # by structure, as (n, 3) indices of the lattice
    enclosing: frozenset[str]  # those that would hide most others, as a body outline does

    @classmethod
    def of(cls, case: OpenCase) -> "Subject | None":
        """None if neither a mask nor an image could be read."""
        plane, anchor = case.protocol.display.plane, case.anchor
        if anchor is None:
            if not case.images:
                return None
            lattice = standard_grid(next(iter(case.images.values())).grid)
            return cls(lattice, plane_axis(plane, lattice), {}, frozenset())
        samples: dict[str, Array] = {}
        voxel_counts: dict[str, int] = {}
        side = "reference" if case.reference and anchor.segments else "prediction"
        for layer in case.outlines(side):
            step = max(int(np.ceil((layer.labels.voxels.size / _MOST_SAMPLES) ** (1 / 3))), 1)
            for name, indices in _sampled(layer, step).items():
                if name not in case.protocol.part_regions:
                    samples[name] = indices + layer.labels.start_in(anchor.extent)
                    voxel_counts[name] = len(indices) * step**3
        return cls(anchor.extent, shown_axis(anchor, plane), samples, _enclosing(samples, voxel_counts))

    @cached_property
    def indices(self) -> Array:
        """The sampled voxels that the views should hold. A body outline's are not among them."""
        names = set(self.samples)
        if len(names - self.enclosing) >= _ORGANS_IN_A_BODY:
            names -= self.enclosing
        return np.concatenate([np.empty((0, 3), int), *(self.samples[name] for name in names)])

    @cached_property
    def box(self) -> Grid:
        indices = self.indices
        if not len(indices):
            return self.lattice
        return self.lattice.part(indices.min(axis=0), np.ptp(indices, axis=0) + 1)

    def telling_slice(self, axis: int) -> int:
        """An index of `box`: the middle one, unless that passes between the structures."""
        positions, areas = np.unique(self.indices[:, axis], return_counts=True)
        middle = self.box.shape[axis] // 2
        if not len(positions):
            return middle
        positions -= positions[0]
        is_full_enough = areas >= areas.max() / 4
        candidates = positions[is_full_enough]
        return int(candidates[np.abs(candidates - middle).argmin()])


def structure_colours(case: OpenCase) -> dict[str, str]:
    """By name: the file's own colour, or else one that goes by the label and so holds from case to case."""
    if case.protocol.part_regions:  # one structure, and its parts
        return {region.name: PREDICTION_HEX for region in case.protocol.stated_regions}
    if case.measured and case.protocol.regions.disc_levels:
        levels = enumerate(case.protocol.regions.disc_levels, 1)
        return {name: numbered_colour(level) for level, name in levels} | {NOT_SCORED: NOT_SCORED_HEX}
    sides = (
        [case.measured.split.reference, case.measured.split.prediction] if case.measured else [case.anchor]
    )
    segments = [segment for side in sides if side for segment in side.segments]
    colours: dict[str, str] = {}
    for segment in segments:
        if segment.colour and not looks_like_reference(segment.colour):
            colours.setdefault(segment.title, segment.colour)
    numbers_taken: set[int] = set()
    for segment in segments:
        if segment.title not in colours:
            number = segment.number
            while number in numbers_taken:  # layers reuse label values
                number += 1
            numbers_taken.add(number)
            colours[segment.title] = numbered_colour(number)
    return colours


def numbered_colour(number: int) -> str:
    return STRUCTURE_HEXES[(number - 1) % len(STRUCTURE_HEXES)]


def _sampled(layer: LabelLayer, step: int) -> dict[str, Array]:
    """Every `step`th voxel along each axis, by structure. One that falls between them is left out."""
    voxels = layer.labels.voxels[::step, ::step, ::step]
    indices = np.argwhere(voxels)
    labels = voxels[tuple(indices.T)]
    found = {name: indices[labels == label] * step for label, name in layer.names.items()}
    return {name: sample for name, sample in found.items() if len(sample)}


def _enclosing(samples: dict[str, Array], voxel_counts: dict[str, int]) -> frozenset[str]:
    """The structures whose box holds the centres of most others, and that are far larger than those."""
    names = list(samples)
    centres = np.array([samples[name].mean(axis=0) for name in names])
    sizes = np.array([voxel_counts[name] for name in names])
    enclosing = set()
    for name, size in zip(names, sizes, strict=True):
        is_inside = ((centres >= samples[name].min(axis=0)) & (centres <= samples[name].max(axis=0))).all(1)
        held = np.count_nonzero(is_inside & (sizes * _ENCLOSING_VOLUMES <= size))
        if held > (len(names) - 1) / 2:
            enclosing.add(name)
    return frozenset(enclosing)
