"""What is being judged in a case, and where it lies."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..agreement.aligning import AlignedCase
from ..agreement.dispute import structure_names, votes_for
from ..geometry.grid import Array, Grid
from ..geometry.orientation import plane_axis, standard_grid
from ..geometry.segmentation import Segmentation
from ..geometry.volume import Volume
from ..review.opening import LabelLayer, OpenCase
from ..scoring.pictures.slices import shown_axis

_MOST_SAMPLES = 2**21  # per layer
_ENCLOSING_VOLUMES = 5  # times the largest structure inside
_ORGANS_IN_A_BODY = 3
_TELLING_AREA_SHARE = 0.25  # of the fullest slice's area


@dataclass(frozen=True, eq=False, kw_only=True)
class Subject:
    """A sample of each structure's voxels, which is quick to take and enough to aim and window by."""

    lattice: Grid  # in the standard order
    axis: int  # the one to look along
    samples: dict[str, Array]  # by structure, as (n, 3) indices of the lattice
    enclosing: frozenset[str]  # those that would hide most others, as a body outline does

    @classmethod
    def of(cls, case: OpenCase) -> "Subject | None":
        """Samples the reference, or the prediction if there is no reference with a structure.

        None if neither a mask nor an image could be read.
        """
        plane = case.protocol.display.plane
        anchor = case.anchor
        if anchor is None:
            return cls._of_first_image(case)
        role = "reference" if case.reference and anchor.segments else "prediction"
        return cls._of_layers(case.outlines(role), anchor, plane, left_out=case.protocol.part_regions)

    @classmethod
    def of_readers(cls, aligned: AlignedCase, plane: str) -> "Subject":
        """Samples all that any reader has marked."""
        assert aligned.frame
        layers = []
        for name in structure_names(aligned):
            votes = votes_for(aligned, name)
            layers.append(LabelLayer(Volume(np.minimum(votes.voxels, 1), votes.grid), {1: name}))
        return cls._of_layers(layers, aligned.frame, plane, left_out=())

    @classmethod
    def _of_layers(
        cls, layers: list[LabelLayer], anchor: Segmentation, plane: str, left_out: Collection[str]
    ) -> "Subject":
        samples: dict[str, Array] = {}
        voxel_counts: dict[str, int] = {}
        for layer in layers:
            step = _sampling_step(layer)
            for name, indices in _sample_structures(layer, step).items():
                if name not in left_out:
                    samples[name] = indices + layer.labels.start_in(anchor.extent)
                    voxel_counts[name] = len(indices) * step**3
        return cls(
            lattice=anchor.extent,
            axis=shown_axis(anchor, plane),
            samples=samples,
            enclosing=_find_enclosing(samples, voxel_counts),
        )

    @classmethod
    def _of_first_image(cls, case: OpenCase) -> "Subject | None":
        if not case.images:
            return None
        image = next(iter(case.images.values()))
        lattice = standard_grid(image.grid)
        axis = plane_axis(case.protocol.display.plane, lattice)
        return cls(lattice=lattice, axis=axis, samples={}, enclosing=frozenset())

    @cached_property
    def indices(self) -> Array:
        """The sampled voxels that the views should hold, as (n, 3). A body outline's are not among them."""
        names = set(self.samples)
        inner_names = names - self.enclosing
        if len(inner_names) >= _ORGANS_IN_A_BODY:
            names = inner_names
        if not names:
            return np.empty((0, 3), int)
        return np.concatenate([self.samples[name] for name in names])

    @cached_property
    def box(self) -> Grid:
        """The smallest box of the lattice that holds `indices`; all of it if there are none."""
        if not len(self.indices):
            return self.lattice
        start = self.indices.min(axis=0)
        shape = np.ptp(self.indices, axis=0) + 1
        return self.lattice.part(start, shape)

    def telling_slice(self, axis: int) -> int:
        """The slice to show, as an index of `box`: the middle one, unless that passes between structures."""
        middle = self.box.shape[axis] // 2
        if not len(self.indices):
            return middle
        slices_of_lattice, areas = np.unique(self.indices[:, axis], return_counts=True)
        slices_of_box = slices_of_lattice - slices_of_lattice[0]
        is_full_enough = areas >= areas.max() * _TELLING_AREA_SHARE
        candidates = slices_of_box[is_full_enough]
        nearest = np.abs(candidates - middle).argmin()
        return int(candidates[nearest])


def _sampling_step(layer: LabelLayer) -> int:
    """The smallest step along each axis that leaves few enough voxels."""
    excess = layer.labels.voxels.size / _MOST_SAMPLES
    step = int(np.ceil(excess ** (1 / 3)))
    return max(step, 1)


def _sample_structures(layer: LabelLayer, step: int) -> dict[str, Array]:
    """Every `step`th voxel along each axis, by structure. One that falls between them is left out."""
    voxels = layer.labels.voxels[::step, ::step, ::step]
    indices = np.argwhere(voxels)
    labels = voxels[tuple(indices.T)]
    labels_by_name = {name: label for label, name in layer.names.items()}
    samples = {}
    for name, label in labels_by_name.items():
        sample = indices[labels == label] * step
        if len(sample):
            samples[name] = sample
    return samples


def _find_enclosing(samples: dict[str, Array], voxel_counts: dict[str, int]) -> frozenset[str]:
    """The structures whose box holds the centres of most others, and that are far larger than those."""
    centres = np.array([sample.mean(axis=0) for sample in samples.values()])
    sizes = np.array([voxel_counts[name] for name in samples])
    other_count = len(samples) - 1
    enclosing = set()
    for name, sample in samples.items():
        low = sample.min(axis=0)
        high = sample.max(axis=0)
        is_inside = np.all((centres >= low) & (centres <= high), axis=1)
        is_far_smaller = sizes * _ENCLOSING_VOLUMES <= voxel_counts[name]
        held_count = np.count_nonzero(is_inside & is_far_smaller)
        if held_count > other_count / 2:
            enclosing.add(name)
    return frozenset(enclosing)
