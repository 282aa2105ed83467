"""Finds a mask's connected pieces from its runs, so that the work never depends on the space between them."""

import numpy as np

from ..geometry.grid import Array
from .run_lengths import ROW_STEP, SLICE_STEP, RunLengthMask

# Half of the eight rows around a run's own. The other half see it from their side.
LATER_ROWS = (ROW_STEP, SLICE_STEP - ROW_STEP, SLICE_STEP, SLICE_STEP + ROW_STEP)


def pieces_of_runs(mask: RunLengthMask, values: Array | None = None) -> Array:
    """For each run, the number of its 26-connected piece, from 0. Runs of different `values` stay apart."""
    run_count = mask.starts.size
    pairs = [mask.pairs_meeting(mask.starts + (step - 1), mask.stops + (step + 1)) for step in LATER_ROWS]
    runs, touched = (np.concatenate(side) for side in zip(*pairs, strict=True))
    if values is not None:
        is_alike = values[runs] == values[touched]
        runs, touched = runs[is_alike], touched[is_alike]
    first_runs = _lowest_connected(run_count, runs, touched)
    return (np.cumsum(first_runs == np.arange(run_count)) - 1)[first_runs]


def _lowest_connected(count: int, first: Array, second: Array) -> Array:
    """For each of `count` nodes, the lowest that a chain of these pairs leads to.

    Each node points to the lowest of its group. In a round, every group joins the lowest that it touches,
    which at least halves their number in two rounds. SciPy's search takes longer to import than this to run.
    """
    lowest = np.arange(count)
    while first.size:
        np.minimum.at(lowest, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(further := lowest[lowest], lowest):
            lowest = further
        first, second = lowest[first], lowest[second]
        [apart] = (first != second).nonzero()
        first, second = first[apart], second[apart]
    return lowest
