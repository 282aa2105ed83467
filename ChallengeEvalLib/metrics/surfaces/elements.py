"""One mask's surface, and both with the metrics that they give."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ...geometry.grid import Array
from ..padded_box import PaddedBox
from ..sweep import SweptMask

_HD_SHARE = 0.95
_SHARES_AROUND_HD = (_HD_SHARE - 1e-7, _HD_SHARE + 1e-7)  # further apart than any rounding of a sum


@dataclass(frozen=True, eq=False, kw_only=True)
class Surface:
    """One mask's surface elements. Every array has an entry for each."""

    mask: SweptMask
    axes: tuple[int, ...]  # along which a block has two voxels
    positions: Array  # of each block's first voxel; sorted
    areas: Array  # in mm², or lengths in mm in a 2D image
    distances_mm: Array  # to the other surface's nearest element

    @property
    def box(self) -> PaddedBox:
        return self.mask.box

    @property
    def centres(self) -> Array:
        """The elements as (n, 3) indices of the compared arrays. They are voxel corners, so end in a half."""
        return self._centres_at(self.positions)

    def centre(self, which: int) -> Array:
        """One element's, without working out those of all."""
        return self._centres_at(self.positions[which : which + 1])[0]

    def _centres_at(self, positions: Array) -> Array:
        centres = self.box.indices(positions).astype(float)
        centres[:, self.axes] += 0.5
        return centres

    @property
    def percentile_95_mm(self) -> float:
        """The first distance at which the running area reaches 95 % of the whole."""
        earliest, latest = self._distances_reaching(np.argsort(self.distances_mm), _SHARES_AROUND_HD)
        if earliest == latest:
            return float(earliest)
        # At exactly 95 %, rounding decides. So the areas are added up in the order that DeepMind's code has.
        return float(self._distances_reaching(np.lexsort([self.areas, self.distances_mm]), _HD_SHARE))

    def _distances_reaching(self, order: Array, shares: ArrayLike) -> Array:
        areas = self.areas[order]
        running_shares = areas.cumsum() / areas.sum()
        return self.distances_mm[order[running_shares.searchsorted(shares)]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Surfaces:
    reference: Surface
    prediction: Surface

    def dice(self, tolerance_mm: float) -> float:
        """The share of both surfaces' area that lies within the tolerance of the other, inclusive."""
        within = sum(
            surface.areas.compress(surface.distances_mm <= tolerance_mm).sum() for surface in self._both
        )
        return float(within / self._area)

    @cached_property
    def hd95_mm(self) -> float:
        return max(surface.percentile_95_mm for surface in self._both)

    @property
    def assd_mm(self) -> float:
        total = sum((surface.areas * surface.distances_mm).sum() for surface in self._both)
        return float(total / self._area)

    def signed_mm(self, surface: Surface, which: int | slice = slice(None)) -> Array:
        """One surface's distances: positive where the prediction is too large, negative where too small."""
        positions = surface.positions[which]
        distances_mm = surface.distances_mm[which]
        # A block that is not on the other surface lies wholly inside the other mask or wholly outside.
        if surface is self.reference:
            is_too_large = self.prediction.mask.contains(positions)
        else:
            is_too_large = ~self.reference.mask.contains(positions)
        signed = np.where(is_too_large, distances_mm, -distances_mm)
        return signed + 0.0  # turns -0.0 into 0.0

    @property
    def _both(self) -> tuple[Surface, Surface]:
        return self.reference, self.prediction

    @property
    def _area(self) -> float:
        return sum(surface.areas.sum() for surface in self._both)
