"""One region's lesions, matched by the rules, with what is measured on each."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...base.errors import InputError
from ...base.findings import Code
from ...geometry.grid import Array
from ..backend import CPU
from ..frame import Frame
from ..run_lengths import RunLengthMask
from ..surfaces import element_count, measure_surfaces
from . import matching, pieces
from .matching import Pairs
from .pieces import Pieces
from .rules import LesionRules

MAX_LESIONS = 20_000  # in one mask of one region
# A predicted lesion is measured anew for each reference lesion that it matches. This is some seconds' work.
MAX_REPEATED_ELEMENTS = 2**24
_VOLUME_PRECISION = 1e-6  # of a header in single precision, which must not lift a lesion over the threshold


@dataclass(frozen=True, eq=False, kw_only=True)
class Lesions:
    """Unless it says otherwise, an array has an entry for each reference lesion, the largest first."""

    rules: LesionRules
    frame: Frame
    voxel_mm3: float
    unjoined_reference: Pieces  # before zones join any
    prediction: Pieces

    @cached_property
    def reference(self) -> Pieces:
        if self.rules.matching == "dilated" and not self.rules.needs_stored_values:
            return matching.joined_by_zone(self.unjoined_reference, self.rules.dilation_steps)
        return self.unjoined_reference

    @cached_property
    def one_to_one(self) -> "Lesions":
        """The same lesions, matched by IoU."""
        if self.rules.matching == "iou":
            return self
        return replace(self, rules=replace(self.rules, matching="iou"))

    @cached_property
    def is_kept(self) -> Array:
        volumes_mm3 = self.reference.voxel_counts * self.voxel_mm3
        return volumes_mm3 > self.rules.drop_up_to_mm3 * (1 + _VOLUME_PRECISION)

    @cached_property
    def is_found(self) -> Array:
        return self.is_kept & (self.matched_voxels > 0)

    @cached_property
    def false_lesions(self) -> Array:
        """The numbers of the predicted lesions that match none of the reference, kept or dropped."""
        return np.setdiff1d(np.arange(self.prediction.count), self._pairs.prediction)

    @property
    def found_count(self) -> int:
        return int(self.is_found.sum())

    @property
    def missed_count(self) -> int:
        return int(self.is_kept.sum()) - self.found_count

    @property
    def false_count(self) -> int:
        return self.false_lesions.size

    @cached_property
    def matched_voxels(self) -> Array:
        """The size of each one's match."""
        return self._sum_by_lesion(self.prediction.voxel_counts[self._pairs.prediction])

    @cached_property
    def dice(self) -> Array:
        return 2 * self._shared_voxels / (self.reference.voxel_counts + self.matched_voxels)

    @cached_property
    def iou(self) -> Array:
        return self._shared_voxels / (self.reference.voxel_counts + self.matched_voxels - self._shared_voxels)

    @cached_property
    def hd95_mm(self) -> dict[int, float]:
        """For each found lesion. Raises InputError if the prediction would make that take too long."""
        self._check_repeated_work()
        distances_mm = {}
        for lesion in np.flatnonzero(self.is_found).tolist():
            masks = self.reference.runs_of([lesion]), self.prediction.runs_of(self.match_of(lesion))
            distances_mm[lesion] = measure_surfaces(masks, self.frame, CPU).hd95_mm  # too small for a GPU
        return distances_mm

    def match_of(self, lesion: int) -> list[int]:
        """The numbers of the predicted lesions that match a reference lesion."""
        first, after = np.searchsorted(self._pairs.reference, [lesion, lesion + 1])
        return self._pairs.prediction[first:after].tolist()

    @cached_property
    def _pairs(self) -> Pairs:
        if self.rules.matching == "iou":
            return matching.one_to_one(self.reference, self.prediction, self.rules.iou_threshold)
        if self.rules.matching == "dilated":
            return matching.within_zones(self.reference, self.prediction, self.rules.dilation_steps)
        return matching.overlapping(self.reference, self.prediction)

    @property
    def _shared_voxels(self) -> Array:
        return self._sum_by_lesion(self._pairs.shared_voxels)

    def _sum_by_lesion(self, by_pair: Array) -> Array:
        return np.bincount(self._pairs.reference, by_pair, minlength=self.reference.count)

    def _check_repeated_work(self) -> None:
        uses = np.bincount(self._pairs.prediction[self.is_found[self._pairs.reference]])
        repeated = 0
        for shared in np.flatnonzero(uses > 1).tolist():
            repeated += (uses[shared] - 1) * element_count(self.prediction.runs_of([shared]), self.frame)
        if repeated > MAX_REPEATED_ELEMENTS:
            raise InputError(
                Code.LIMIT_EXCEEDED,
                "The prediction joins so many lesions of the reference, with so large a surface, that "
                "lesion-wise distances are past the limit. Check its threshold.",
            )


def find_lesions(
    masks: tuple[RunLengthMask, RunLengthMask],
    rules: LesionRules,
    stored_values: tuple[Array, Array] | None,
    frame: Frame,
    voxel_mm3: float,
) -> Lesions:
    """Both pairs have the reference first. Raises InputError if a mask has too many lesions."""
    found = []
    for role, runs, stored in zip(
        ("reference", "prediction"), masks, stored_values or (None, None), strict=True
    ):
        in_mask = _lesions_of_mask(runs, rules, stored)
        if in_mask.count > MAX_LESIONS:
            raise InputError(
                Code.LIMIT_EXCEEDED,
                f"The {role} has {in_mask.count:,} lesions in one region, which is past the limit of "
                f"{MAX_LESIONS:,}. Remove its specks.",
            )
        found.append(in_mask)
    reference, prediction = found
    return Lesions(
        rules=rules, frame=frame, voxel_mm3=voxel_mm3, unjoined_reference=reference, prediction=prediction
    )


def _lesions_of_mask(runs: RunLengthMask, rules: LesionRules, stored: Array | None) -> Pieces:
    if not rules.needs_stored_values:
        return pieces.components(runs)
    if stored is None:
        raise ValueError(f"Lesions of the kind {rules.kind!r} need the masks' stored values.")
    if rules.kind == "instances":
        return pieces.instances(runs, stored)
    return pieces.value_components(runs, stored)
