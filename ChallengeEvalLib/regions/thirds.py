"""The whole gland, and its apex and base: the lowest and highest thirds of the reference's slices."""

import numpy as np

from ..errors import InputError
from ..findings import Code, Finding
from ..geometry.segmentation import Segmentation
from ..geometry.volume import Volume
from ..labelling.matching import listed
from ..protocols.protocol import THIRDS
from .split import Sheet, Split, Splitter, box_around, require_one_anatomy


class ThirdsSplitter(Splitter):
    one_structure = True
    names = THIRDS

    def _prepare(self, unselected: Segmentation, findings: list[Finding]) -> None:
        if not self.reference.segments:
            cause = "it is empty"
            if unselected.segments:
                cause = f"none of its structures ({listed(unselected.segments)}) is among those to score"
            raise InputError(Code.REFERENCE_EMPTY, f"{unselected.name}: {cause}, so it has no apex or base.")
        _check_union(self.reference, findings)

    def split(self, prediction: Segmentation, findings: list[Finding]) -> Split:
        prediction = self._narrowed(prediction)
        _check_union(prediction, findings)
        grid = box_around(self.reference, prediction)
        reference, predicted = self.reference.union(grid), prediction.union(grid)
        filled = np.flatnonzero(reference.any(axis=(1, 2)))
        first, after = int(filled[0]), int(filled[-1]) + 1
        third = max(1, (after - first) // 3)

        def cut(name: str, low: int, high: int) -> Sheet:
            part = Volume(reference, grid).within(np.s_[low:high, 0:, 0:])
            return Sheet(part.grid, part.voxels, predicted[low:high], {1: name})

        whole, apex, base = THIRDS
        ends = cut(apex, 0, first + third), cut(base, after - third, grid.shape[0])
        scored = (cut(whole, 0, grid.shape[0]), *ends)
        return Split(THIRDS, scored, scored, (whole,), self.reference, prediction)


def _check_union(segmentation: Segmentation, findings: list[Finding]) -> None:
    require_one_anatomy(segmentation)
    if len(segmentation.segments) > 1:
        message = (
            f"{segmentation.name}: the gland is the union of its labels {listed(segmentation.segments)}."
        )
        findings.append(Code.LABELS_MERGED.finding(message))
