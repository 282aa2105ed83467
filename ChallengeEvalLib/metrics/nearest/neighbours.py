"""The first route: look at the voxels around each source, nearest first, until one is a target."""

import numpy as np

from ...geometry.grid import Array
from ..neighbourhood import neighbourhood
from ..padded_box import PaddedBox
from .probing import ROW_SEARCH_COST, TABLE_ENTRY_COST, PartialSearch, cache_sized_pieces

_MAX_OFFSETS = 512
_FIRST_BAND_SIZE = 6  # as many as a voxel has faces
_MAX_BAND_SIZE = 255  # so that a countdown fits a byte
_ROUND_COST = 2**13  # the overhead of a round's NumPy calls, in probes


def margin_needed(steps_mm: Array) -> Array:
    """The voxels of background along each axis that keep every probe inside the box."""
    return neighbourhood(steps_mm, _MAX_OFFSETS).reach


def search_neighbours(sources: Array, targets: Array, box: PaddedBox, steps_mm: Array) -> PartialSearch:
    """Finds the distances of the sources that have a target close by.

    The offsets come in order of length, so a source's first hit is its nearest target, and the length of that
    offset is its distance. Each round tries the next band of offsets on the sources that have no hit yet.
    """
    near = neighbourhood(steps_mm, _MAX_OFFSETS)
    flat_offsets = near.offsets @ box.strides
    is_target = np.zeros(box.size, bool)
    is_target[targets] = True
    distances_mm = np.zeros(sources.size)
    pending = (~is_target[sources]).nonzero()[0]
    tried = 1  # the offset of zero, just above
    while pending.size and tried < flat_offsets.size:
        band = flat_offsets[tried : tried + _band_size(tried, pending.size)]
        band_lengths_mm = near.lengths_mm[tried : tried + band.size]
        tried += band.size
        countdown = _countdown_at_first_hit(sources[pending], band, is_target)
        # A source without a hit gets a wrong length here. It stays pending, so that is overwritten.
        distances_mm[pending] = band_lengths_mm.take(band.size - countdown, mode="clip")
        still_pending = pending.compress(countdown == 0)
        found_count = pending.size - still_pending.size
        pending = still_pending

        # The next band is about twice as large, and will find about as many. Finding all saves a table.
        next_round_cost = pending.size * band.size * 2
        share_found = found_count / (found_count + pending.size)
        cost_saved = found_count * ROW_SEARCH_COST + share_found * box.size * TABLE_ENTRY_COST
        if cost_saved < next_round_cost:
            break
    return PartialSearch(distances_mm=distances_mm, pending=pending)


def _band_size(tried: int, pending_count: int) -> int:
    """Doubles from round to round. A few sources get more, as a round would cost more than their probes."""
    doubling = _FIRST_BAND_SIZE + tried - 1
    return min(doubling + _ROUND_COST // pending_count, _MAX_BAND_SIZE)


def _countdown_at_first_hit(sources: Array, band: Array, is_target: Array) -> Array:
    """For each source, how many of the band's offsets are left at its first hit, that one included.

    With four offsets, the countdown is 4, 3, 2, 1. Hits at the second and the fourth keep 0, 3, 0, 1 of it,
    whose maximum is 3. Without a hit it is 0. NumPy finds a maximum much faster than an argmax.
    """
    countdown = np.arange(band.size, 0, -1, dtype=np.uint8)[:, None]
    maxima = []
    for piece in cache_sized_pieces(sources, band.size):
        hits = is_target.take(band[:, None] + piece, mode="wrap").view(np.uint8)  # the quickest mode
        hits *= countdown
        maxima.append(hits.max(axis=0))
    return np.concatenate(maxima)
