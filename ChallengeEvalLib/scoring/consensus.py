"""One mask from several readers', by vote or by STAPLE.

Each of the protocol's regions is decided by itself. So readers who call a voxel by different labels of one
region agree that it is in that region.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..base import limits
from ..base.errors import InputError
from ..base.findings import Code, Finding
from ..geometry.alignment import restore_header
from ..geometry.grid import Array, Grid, LazyGrid, no_grid
from ..geometry.orientation import standard_grid
from ..geometry.segmentation import Segment, Segmentation
from ..geometry.slabs import values_of_runs
from ..geometry.stored import StoredImage
from ..geometry.volume import Volume, enclosing_grid
from ..protocols.protocol import Protocol
from ..results.readers import ConsensusMethod, ReaderRating
from .ballots import Ballots, Label, collect_ballots
from .labels.values import interpret
from .regions.discs import NOT_SCORED
from .rules import ScoringRules
from .staple import staple

MOST_READERS = 64  # each has a bit in a voxel's pattern of votes
_NAME = "the consensus"


@dataclass(frozen=True, eq=False, kw_only=True)
class Consensus:
    segmentation: Segmentation  # on the grid of `ballots.first`, in its axis order
    ballots: Ballots
    ratings: tuple[ReaderRating, ...]  # STAPLE's
    findings: tuple[Finding, ...]

    @property
    def readers(self) -> tuple[str, ...]:
        """Whose masks it is made of."""
        return tuple(self.ballots.marks)

    @property
    def refusals(self) -> dict[str, tuple[Finding, ...]]:
        """By reader, why its mask is left out."""
        return self.ballots.refusals

    @property
    def stored(self) -> StoredImage:
        """As `write_labels` and `prepare_reference` take it."""
        return _as_stored(self.segmentation)

    def in_order_of(self, readers: Sequence[str]) -> Self:
        """The same, with its readers listed in that order."""
        marks = {reader: self.ballots.marks[reader] for reader in readers if reader in self.ballots.marks}
        ratings = sorted(self.ratings, key=lambda rating: readers.index(rating.reader))
        return replace(self, ballots=replace(self.ballots, marks=marks), ratings=tuple(ratings))


def interpret_reader(
    stored: StoredImage, rules: ScoringRules, image_grid: LazyGrid = no_grid
) -> Segmentation:
    """A reader's mask, cropped, as `form_consensus` takes it. Raises InputError if it is unusable."""
    mask = restore_header(interpret(stored, rules.expectation), image_grid)
    if any(segment.value == stored.ignore_label for segment in mask.segments):
        words = "it has voxels with the ignore label, and a consensus needs masks that are annotated in full."
        raise mask.refusal(Code.LABELS_AMBIGUOUS, words)
    return mask


def form_consensus(
    masks: Mapping[str, Segmentation],
    protocol: Protocol,
    method: ConsensusMethod,
    image_grid: LazyGrid = no_grid,
) -> Consensus:
    """`masks` has at least one, by reader. Raises InputError if none is usable, or a disc has no majority."""
    limits.check_count(_NAME, len(masks), MOST_READERS, "readers")
    ballots = collect_ballots(masks, protocol, image_grid)
    lattice = standard_grid(ballots.first.extent)
    support = {}
    ratings: list[ReaderRating] = []
    for region in dict.fromkeys(region for marks in ballots.marks.values() for region in marks):
        support[region], of_region = _decide(ballots, region, lattice, method)
        ratings += of_region
    for level in protocol.regions.disc_levels:  # or each disc above it would take the name of another
        if level not in support or not support[level].voxels.any():
            raise InputError(Code.DISC_COUNT, f"{_NAME}: the readers do not agree on a disc {level}.")
    return Consensus(
        segmentation=_segmentation(ballots, support, lattice),
        ballots=ballots,
        ratings=tuple(ratings),
        findings=tuple(_without_majority(ballots, support)),
    )


def mask_of_reader(ballots: Ballots, reader: str) -> StoredImage:
    """That reader's regions, on the grid and under the labels that a consensus has."""
    marks = ballots.marks[reader]
    support = {region: Volume(mask.voxels.astype(np.float16), mask.grid) for region, mask in marks.items()}
    return _as_stored(_segmentation(ballots, support, standard_grid(ballots.first.extent)))


def _without_majority(ballots: Ballots, support: Mapping[str, Volume]) -> Iterator[Finding]:
    for region, won in support.items():
        if won.voxels.any() or region == NOT_SCORED:
            continue
        drawn = {reader: marks[region] for reader, marks in ballots.marks.items() if region in marks}
        readers = sorted(reader for reader, mask in drawn.items() if mask.voxels.any())
        if readers:
            yield Code.NO_MAJORITY.finding(
                f"The consensus has nothing of {region}: it was drawn by {', '.join(readers)}, but too few "
                f"of the {len(ballots.marks)} readers agree on any voxel. Review their masks."
            )


def _as_stored(mask: Segmentation) -> StoredImage:
    return StoredImage(mask.name, mask.extent, mask.layers, legend=mask.legend, is_2d=mask.is_2d)


def _decide(
    ballots: Ballots, region: str, lattice: Grid, method: ConsensusMethod
) -> tuple[Volume, list[ReaderRating]]:
    """The region's voxels, each with its share of the votes or its probability, and 0 elsewhere."""
    masks = [marks.get(region) for marks in ballots.marks.values()]
    grid = enclosing_grid(_NAME, lattice, filter(None, masks))
    patterns = _patterns(masks, grid)
    is_marked = patterns != 0
    codes, positions, counts = np.unique(patterns[is_marked], return_inverse=True, return_counts=True)
    bits = np.arange(len(masks), dtype=codes.dtype)
    marks = (codes[:, np.newaxis] >> bits & 1).astype(bool)
    weights = marks.mean(axis=1)
    ratings = []
    if method == "staple" and codes.size:
        image = enclosing_grid(_NAME, lattice, [_blank(lattice), _blank(grid)])
        unmarked_count = math.prod(image.shape) - counts.sum()
        estimate = staple(np.vstack([marks, np.zeros(len(masks), bool)]), np.append(counts, unmarked_count))
        weights = estimate.weights[:-1]
        rates = zip(
            ballots.marks, estimate.sensitivities.tolist(), estimate.specificities.tolist(), strict=True
        )
        for reader, sensitivity, specificity in rates:
            ratings.append(
                ReaderRating(reader=reader, region=region, sensitivity=sensitivity, specificity=specificity)
            )
    support = np.zeros(grid.shape, np.float16)  # which only has to settle a voxel that two labels win
    support[is_marked] = np.where(weights > 1 / 2, weights, 0).astype(support.dtype)[positions]
    return Volume(support, grid), ratings


def _blank(grid: Grid) -> Volume:
    return Volume(np.broadcast_to(0, grid.shape), grid)  # takes no memory


def _patterns(masks: Sequence[Volume | None], grid: Grid) -> Array:
    """Each voxel has a bit for each reader who has marked it."""
    patterns = np.zeros(grid.shape, np.min_scalar_type(2 ** len(masks) - 1))
    for bit, mask in enumerate(masks):
        if mask:
            _, part = mask.shared_boxes(grid)
            patterns[part] |= mask.voxels.astype(patterns.dtype) << bit
    return patterns


def _segmentation(ballots: Ballots, support: Mapping[str, Volume], lattice: Grid) -> Segmentation:
    labels = _numbered(ballots)
    claims = dict(_claims(labels, support))
    layers = []
    for layer in range(len(labels) if ballots.has_layers else 1):
        of_layer = {
            label.segments[0].value: claim
            for label, claim in claims.items()
            if label.segments[0].layer == layer
        }
        layers.append(_in_axis_order(_painted(of_layer, lattice), ballots.first.extent))
    values = [set(np.unique(values_of_runs(layer.voxels)).tolist()) for layer in layers]
    known = [segment for label in labels for segment in label.segments]
    return Segmentation(
        name=_NAME,
        extent=ballots.first.extent,
        layers=tuple(layers),
        segments=tuple(segment for segment in known if segment.value in values[segment.layer]),
        legend=tuple(segment for segment in known if segment.is_named or ballots.has_layers),
        is_2d=ballots.first.is_2d,
    )


def _numbered(ballots: Ballots) -> list[Label]:
    """Gives each label its place in the consensus. It keeps its number, unless another has that already."""
    labels = []
    taken: set[int] = set()
    for index, label in enumerate(ballots.labels):
        value = label.segments[0].number
        if ballots.is_collection and ballots.has_layers:  # its numbers must go on telling nothing
            value = 1
        elif value in taken and not ballots.has_layers:
            value = max(taken) + 1
        taken.add(value)
        layer = index if ballots.has_layers else 0
        segments = [_moved(segment, layer, value) for segment in label.segments]
        labels.append(replace(label, segments=tuple(segments)))
    return labels


def _moved(segment: Segment, layer: int, value: int) -> Segment:
    keeps_its_title = not segment.is_named and segment.number == value
    return replace(segment, layer=layer, value=value, name="" if keeps_its_title else segment.title)


def _claims(labels: Sequence[Label], support: Mapping[str, Volume]) -> Iterator[tuple[Label, Volume]]:
    """Each label takes the voxels that are in all its regions. Of nested ones, the innermost goes first."""
    unclaimed = {region: Volume(won.voxels != 0, won.grid) for region, won in support.items()}
    for label in sorted(labels, key=lambda label: len(label.regions), reverse=True):
        if not label.regions or not label.regions <= support.keys():
            continue
        grid = support[min(label.regions)].grid
        claim = np.minimum.reduce([support[region].placed_on(grid) for region in label.regions])
        claim *= np.logical_or.reduce([unclaimed[region].placed_on(grid) for region in label.regions])
        for region in label.regions:
            own_part, claimed_part = unclaimed[region].shared_boxes(grid)
            unclaimed[region].voxels[own_part] &= claim[claimed_part] == 0
        yield label, Volume(claim, grid)


def _painted(claims: Mapping[int, Volume], lattice: Grid) -> Volume:
    """Where STAPLE gives a voxel to two labels, the likelier gets it."""
    grid = enclosing_grid(_NAME, lattice, claims.values())
    painted = np.zeros(grid.shape, np.min_scalar_type(max(claims, default=0)))
    strongest = np.zeros(grid.shape, np.float16)
    for value, claim in claims.items():
        _, part = claim.shared_boxes(grid)
        painted[part][claim.voxels > strongest[part]] = value
        np.maximum(strongest[part], claim.voxels, out=strongest[part])
    return Volume(painted, grid).cropped()


def _in_axis_order(layer: Volume, stored: Grid) -> Volume:
    """The same voxels, on a box of a grid that differs only in the order and direction of its axes."""
    corners = np.rint(layer.grid.corners_in(stored, margin=0)).astype(int)
    grid = stored.part(corners.min(axis=0), np.ptp(corners, axis=0) + 1)
    return Volume(layer.sampled_on(grid), grid)
