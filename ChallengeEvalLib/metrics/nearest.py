"""Exact distances from one boundary to another.

Most voxels lie within a few steps of the other boundary, so neighbours are probed in order of
physical distance. Only what is left goes to a k-d tree.
"""

import functools
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from ..geometry.grid import Array
from .boundaries import Frame

_PROBES = 512
_MAX_REACH = 16
_PROBES_PER_PIECE = 2**17
# Measured costs, in units of one probe. They choose a route and never change a result.
_TREE_QUERY_COST = 400
_FAR_TREE_QUERY_COST = 1500
_TRANSFORM_VOXEL_COST = 40


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """Index offsets in order of length, with no shorter offset left out."""

    steps_mm: Array
    offsets: Array
    lengths_mm: Array
    reach: Array  # the largest offset along each axis, at least 1


def neighbourhood(steps_mm: Array) -> Neighbourhood:
    return _neighbourhood(tuple(steps_mm.ravel().tolist()))


@functools.lru_cache(maxsize=64)
def _neighbourhood(flat_steps: tuple[float, ...]) -> Neighbourhood:
    steps = np.reshape(flat_steps, (3, 3))
    voxels_per_mm = np.linalg.norm(np.linalg.inv(steps), axis=1)
    radius = _MAX_REACH / voxels_per_mm.max()
    reach = np.ceil(radius * voxels_per_mm).astype(int)
    offsets = np.indices(2 * reach + 1).reshape(3, -1).T - reach
    lengths = lengths_mm(offsets, steps)
    order = np.argsort(lengths, kind="stable")[: min(_PROBES, np.count_nonzero(lengths <= radius))]
    offsets = offsets[order]
    return Neighbourhood(steps, offsets, lengths[order], np.maximum(np.abs(offsets).max(axis=0), 1))


def lengths_mm(offsets: Array, steps_mm: Array) -> Array:
    vectors = np.einsum("nj,ij->ni", offsets, steps_mm)
    return np.sqrt(np.einsum("ni,ni->n", vectors, vectors))


def nearest_distances(
    sources: Array, targets: Array, is_target: Array, frame: Frame, near: Neighbourhood
) -> Array:
    """The distance in mm from each source position to the nearest target.

    `is_target` is a flat boolean array over the frame that marks the targets.
    """
    distances = np.zeros(sources.size)
    pending = np.flatnonzero(~is_target[sources])
    offsets = near.offsets @ frame.strides
    low = 1
    while pending.size and low < offsets.size:
        high = min(2 * low + 5, offsets.size)
        first, found = _probe(sources[pending], offsets[low:high], is_target)
        distances[pending[found]] = near.lengths_mm[low + first[found]]
        is_paying = np.count_nonzero(found) * _TREE_QUERY_COST >= pending.size * (high - low)
        pending = pending[~found]
        low = high
        if not is_paying:
            break
    if pending.size:
        points = frame.indices(sources[pending])
        nearest = _nearest_voxels(points, frame.indices(targets), near.steps_mm)
        distances[pending] = lengths_mm(nearest - points, near.steps_mm)
    return distances


def _probe(sources: Array, offsets: Array, is_target: Array) -> tuple[Array, Array]:
    """For each source, the first offset that lands on a target, and whether any does."""
    first = np.empty(sources.size, np.intp)
    count = _PROBES_PER_PIECE // offsets.size
    for low in range(0, sources.size, count):
        first[low : low + count] = is_target[sources[low : low + count, None] + offsets].argmax(axis=1)
    return first, is_target[sources + offsets[first]]


def _nearest_voxels(points: Array, targets: Array, steps_mm: Array) -> Array:
    low = np.minimum(points.min(axis=0), targets.min(axis=0))
    shape = np.maximum(points.max(axis=0), targets.max(axis=0)) + 1 - low
    is_diagonal = np.count_nonzero(steps_mm) == np.count_nonzero(steps_mm.diagonal())
    if is_diagonal and len(points) * _FAR_TREE_QUERY_COST > shape.prod() * _TRANSFORM_VOXEL_COST:
        # The far voxels fill much of their box, as noise does: one transform of that box is cheaper.
        elsewhere = np.ones(shape, bool)
        elsewhere[tuple((targets - low).T)] = False
        nearest = ndimage.distance_transform_edt(
            elsewhere, steps_mm.diagonal(), return_distances=False, return_indices=True
        )
        return nearest[:, *(points - low).T].T + low
    tree = cKDTree(targets @ steps_mm.T, leafsize=32, balanced_tree=False, compact_nodes=False)
    return targets[tree.query(points @ steps_mm.T)[1]]
