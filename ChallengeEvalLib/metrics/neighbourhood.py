"""Index offsets in order of physical length."""

import functools
from dataclasses import dataclass

import numpy as np

from ..geometry.grid import Array

_MAX_REACH = {2: 48, 3: 12}  # in voxels, by the number of axes


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """No offset that is shorter than the last is left out."""

    offsets: Array
    lengths_mm: Array
    reach: Array  # the largest offset along each axis, at least 1


def neighbourhood(steps_mm: Array, count: int) -> Neighbourhood:
    """At most `count` offsets, of two or three axes."""
    return _neighbourhood(tuple(map(tuple, steps_mm.tolist())), count)


@functools.lru_cache(maxsize=128)
def _neighbourhood(rows: tuple[tuple[float, ...], ...], count: int) -> Neighbourhood:
    steps = np.array(rows)
    voxels_per_mm = np.linalg.norm(np.linalg.inv(steps), axis=1)
    radius = _MAX_REACH[len(steps)] / voxels_per_mm.max()
    reach = np.ceil(radius * voxels_per_mm).astype(int)
    offsets = np.indices(2 * reach + 1).reshape(len(steps), -1).T - reach
    lengths = lengths_mm(offsets, steps)
    order = np.argsort(lengths, kind="stable")[: min(count, np.count_nonzero(lengths <= radius))]
    offsets = offsets[order]
    return Neighbourhood(offsets, lengths[order], np.maximum(np.abs(offsets).max(axis=0), 1))


def lengths_mm(offsets: Array, steps_mm: Array) -> Array:
    vectors = np.einsum("nj,ij->ni", offsets, steps_mm)
    return np.sqrt(np.einsum("ni,ni->n", vectors, vectors))
