"""Finds the pattern of voxels around every place on a mask's surface, without a look at its inside.

In a flattened box, a mask is a set of intervals, and its edges are the positions at which it switches on or
off. Whether a position's neighbour is foreground is the same set, shifted. So the pattern of several
neighbours changes only at a shifted edge, and sorting those gives every stretch of one pattern:

    mask                  . . x x x x . .
    its left neighbour    . . . x x x x .
    pattern               0 0 1 3 3 3 2 0
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..geometry.grid import Array
from .padded_box import PaddedBox
from .run_lengths import RunLengthMask, box_around, every_position

_RUNS_PER_PIECE = 2**12  # so that a piece stays in the processor's cache, and noise takes little memory
_PATTERN_BITS = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class SweptMask:
    box: PaddedBox
    edges: Array  # sorted positions: a run's first voxel, the one after its last, and so on

    def contains(self, positions: Array) -> Array:
        edges_passed = np.searchsorted(self.edges, positions, side="right")
        return edges_passed % 2 == 1

    def mixed_patterns(self, offsets: Array) -> tuple[Array, Array]:
        """The sorted positions that have both foreground and background at these offsets, and their patterns.

        Bit n of a pattern is set if the voxel at offset n is foreground. There are at most eight.
        """
        cuts = [0, *self.edges[2 * _RUNS_PER_PIECE :: 2 * _RUNS_PER_PIECE], self.box.size]
        pieces = [self._sweep(offsets, start, stop) for start, stop in itertools.pairwise(cuts)]
        positions, patterns = zip(*pieces, strict=True)
        return np.concatenate(positions), np.concatenate(patterns)

    def _sweep(self, offsets: Array, start: int, stop: int) -> tuple[Array, Array]:
        """The same, for the positions from `start` to before `stop`."""
        places, bits = self._switches(offsets, start, stop)
        patterns = np.bitwise_xor.accumulate(bits)[:-1]
        lengths = places[1:] - places[:-1]
        all_foreground = 2**offsets.size - 1
        mixed = np.flatnonzero((lengths > 0) & (patterns != 0) & (patterns != all_foreground))
        lengths = lengths[mixed]
        return every_position(places[mixed], lengths), patterns[mixed].repeat(lengths)

    def _switches(self, offsets: Array, start: int, stop: int) -> tuple[Array, Array]:
        """The sorted positions at which a bit of the pattern switches, and that bit of each."""
        # Whole runs are taken, and cut off at both ends of the piece.
        firsts = np.searchsorted(self.edges, start + offsets) // 2 * 2
        afters = (np.searchsorted(self.edges, stop + offsets) + 1) // 2 * 2
        shifted = []
        for first, after, offset in zip(firsts, afters, offsets, strict=True):
            shifted.append(self.edges[first:after] - offset)
        keys = np.concatenate(shifted).clip(start, stop)
        keys <<= _PATTERN_BITS
        keys |= np.repeat(1 << np.arange(offsets.size), afters - firsts)
        keys.sort(kind="stable")  # which merges what is sorted already
        return keys >> _PATTERN_BITS, keys.astype(np.uint8)


def swept(masks: Sequence[RunLengthMask], margin: Array) -> list[SweptMask]:
    """The masks in one box, which has `margin` voxels of background around them. One must have voxels."""
    box = box_around(masks, margin)
    return [SweptMask(box=box, edges=mask.edges_in(box)) for mask in masks]
