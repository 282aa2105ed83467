"""What every way of dividing a case has in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..findings import Code, Finding
from ..geometry.grid import Array, Grid
from ..geometry.segmentation import Segmentation
from ..geometry.volume import enclosing_grid
from ..labelling.matching import listed, selected
from ..protocols.protocol import Regions


@dataclass(frozen=True, eq=False)
class Sheet:
    """Regions that do not overlap, as two label arrays on one grid."""

    grid: Grid
    reference: Array
    prediction: Array
    names: dict[int, str]


@dataclass(frozen=True, eq=False)
class Split:
    names: tuple[str, ...]  # the scored regions, in the table's order
    scored: tuple[Sheet, ...]
    outlined: tuple[Sheet, ...]  # the segments to show
    surfaces: tuple[str, ...]  # the scored regions that get a coloured surface
    # Both sides under the titles by which they were compared, without what was left aside.
    reference: Segmentation
    prediction: Segmentation


class Splitter(ABC):
    """Prepares one reference once, then divides any number of predictions on its standard lattice."""

    one_structure = False
    names: tuple[str, ...]  # the regions that a missing prediction fails

    def __init__(self, reference: Segmentation, rules: Regions, findings: list[Finding]) -> None:
        self.rules = rules
        self.reference = selected(reference, rules.structures)
        self._prepare(reference, findings)

    @abstractmethod
    def _prepare(self, unselected: Segmentation, findings: list[Finding]) -> None: ...

    @abstractmethod
    def split(self, prediction: Segmentation, findings: list[Finding]) -> Split: ...

    @classmethod
    def check_alone(cls, prediction: Segmentation, rules: Regions) -> None:
        """Raises InputError for what `split` would refuse against any reference."""
        if cls.one_structure:
            require_one_anatomy(selected(prediction, rules.structures))

    def _narrowed(self, prediction: Segmentation) -> Segmentation:
        """A prediction of a single segment is the task's structure, whatever it is called."""
        return prediction if len(prediction.segments) == 1 else selected(prediction, self.rules.structures)


def box_around(*segmentations: Segmentation) -> Grid:
    layers = [layer for side in segmentations for layer in side.layers_of(side.segments)]
    return enclosing_grid(segmentations[-1].name, segmentations[0].extent, layers)


def require_one_anatomy(segmentation: Segmentation) -> None:
    """Refuse segments that cannot be parts of one whole: overlapping ones, or a structure set's."""
    layers = {segment.layer for segment in segmentation.segments}
    if len(layers) < 2:
        return
    if not segmentation.is_collection:
        grid = box_around(segmentation)
        parts = (segmentation.with_segments(s for s in segmentation.segments if s.layer == i) for i in layers)
        total = sum(np.count_nonzero(part.union(box_around(part))) for part in parts)
        if total == np.count_nonzero(segmentation.union(grid)):
            return
    raise InputError(
        Code.LABELS_AMBIGUOUS,
        f"{segmentation.name}: it holds several independent structures ({listed(segmentation.segments)}). "
        "Name the ones to score with --structures.",
    )
