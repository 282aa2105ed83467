"""The whole gland, and its apex and base: the lowest and highest thirds of the reference's slices."""

import numpy as np

from ...base.findings import Code
from ...geometry.segmentation import Segmentation
from ...geometry.volume import Volume
from ...protocols.protocol import APEX, BASE, WHOLE
from ..labels.matching import listed
from .split import LabelPair, Split, Splitter, box_around, require_one_anatomy


class ThirdsSplitter(Splitter):
    one_structure = True
    names = WHOLE, APEX, BASE

    def _prepare(self, unselected: Segmentation) -> None:
        if not self.reference.segments:
            cause = "it is empty"
            if unselected.segments:
                cause = f"none of its structures ({listed(unselected.segments)}) is among those to score"
            raise unselected.refusal(Code.REFERENCE_EMPTY, f"{cause}, so it has no apex or base.")
        self.reference = _as_one_gland(self.reference)

    def split(self, prediction: Segmentation) -> Split:
        prediction = _as_one_gland(self._narrowed(prediction))
        grid = box_around(self.reference, prediction)
        reference, predicted = self.reference.union(grid), prediction.union(grid)
        filled = np.flatnonzero(reference.any(axis=(1, 2)))
        first, after = int(filled[0]), int(filled[-1]) + 1
        third = max(1, (after - first) // 3)

        def cut(name: str, low: int, high: int) -> LabelPair:
            part = Volume(reference, grid).within(np.s_[low:high, 0:, 0:])
            return LabelPair(part.grid, part.voxels, predicted[low:high], {1: name})

        ends = cut(APEX, 0, first + third), cut(BASE, after - third, grid.shape[0])
        scored = (cut(WHOLE, 0, grid.shape[0]), *ends)
        return Split(
            names=self.names, scored=scored, outlined=scored, reference=self.reference, prediction=prediction
        )


def _as_one_gland(segmentation: Segmentation) -> Segmentation:
    """Refuses unrelated structures, and notes that several labels, such as zones, are united."""
    require_one_anatomy(segmentation)
    if len(segmentation.segments) > 1:
        words = f"the gland is the union of its labels {listed(segmentation.segments)}."
        return segmentation.noting(Code.LABELS_MERGED, words)
    return segmentation
