"""What every way of dividing a case has in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ...base.findings import Code
from ...geometry.grid import Array, Grid
from ...geometry.segmentation import Segmentation
from ...geometry.volume import enclosing_grid
from ...protocols.protocol import RegionRules
from ..labels.matching import listed, select_structures


@dataclass(frozen=True, eq=False)
class LabelPair:
    """Regions that do not overlap, as two label arrays on one grid."""

    grid: Grid
    reference: Array
    prediction: Array
    names: dict[int, str]


@dataclass(frozen=True, eq=False, kw_only=True)
class Split:
    """A case, divided into the regions to measure."""

    names: tuple[str, ...]  # the scored regions, in the table's order
    scored: tuple[LabelPair, ...]
    outlined: tuple[LabelPair, ...]  # the segments to show
    # Both sides under the titles by which they were compared, without what was left aside.
    reference: Segmentation
    prediction: Segmentation


class Splitter(ABC):
    """Prepares one reference once, then divides any number of predictions on its standard lattice."""

    one_structure = False
    names: tuple[str, ...]  # the regions that a missing prediction fails

    def __init__(self, reference: Segmentation, rules: RegionRules) -> None:
        self.rules = rules
        self.reference = select_structures(reference, rules.structures)
        self._prepare(reference)

    @abstractmethod
    def _prepare(self, unselected: Segmentation) -> None:
        """Checks the reference and sets `names`. Its findings go on `self.reference`."""

    @abstractmethod
    def split(self, prediction: Segmentation) -> Split:
        """Divides a prediction on the reference's lattice. Its findings go on the split's prediction."""

    @classmethod
    def check_alone(cls, prediction: Segmentation, rules: RegionRules) -> None:
        """Raises InputError for what `split` would refuse against any reference."""
        if cls.one_structure:
            require_one_anatomy(select_structures(prediction, rules.structures))

    def _narrowed(self, prediction: Segmentation) -> Segmentation:
        """A prediction of a single segment is the task's structure, whatever it is called."""
        return (
            prediction
            if len(prediction.segments) == 1
            else select_structures(prediction, self.rules.structures)
        )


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
    raise segmentation.refusal(
        Code.LABELS_AMBIGUOUS,
        f"it holds several independent structures ({listed(segmentation.segments)}). "
        "Name the ones to score with --structures.",
    )
