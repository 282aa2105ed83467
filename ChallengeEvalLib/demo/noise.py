"""The randomness of the synthetic anatomy, outlines and scans.

Each case draws from one seeded RandomState, whose numbers are the same in every version of NumPy. So adding
or moving a draw changes all that is drawn after it.
"""

import numpy as np
from numpy.random import RandomState
from scipy import ndimage

from ..geometry.grid import Array

_SPARE_KNOTS = 4  # so that the image's edges have knots beyond them
_BELL_WIDTH = 0.7  # twice the variance of a knot's Gaussian, in squared knot distances
_BLUR_VOXELS = (0.3, 0.7, 0.7)
_FULL_SIGNAL = 1000


def smooth_noise(random: RandomState, shape: tuple[int, ...], grain: tuple[float, ...]) -> Array:
    """A random field of unit variance, whose features are `grain` voxels across along each axis.

    It draws values on a coarse lattice of knots, and then enlarges one axis after another. Each voxel becomes
    a sum of the knots in its row, weighted by a Gaussian of their distance. That takes far fewer draws
    than blurring white noise would.
    """
    knot_counts = []
    for length, step in zip(shape, grain, strict=True):
        knot_counts.append(int(length / step) + _SPARE_KNOTS)
    field = random.normal(size=knot_counts).astype(np.float32)
    for axis, knot_count in enumerate(knot_counts):
        positions = np.arange(shape[axis]) / grain[axis] + 1
        distances = positions[:, None] - np.arange(knot_count)
        weights = np.exp(-(distances**2) / _BELL_WIDTH).astype(np.float32)
        enlarged = np.tensordot(weights, field, axes=(1, axis))
        field = np.moveaxis(enlarged, 0, axis)
    return field / field.std()


def outline_error_mm(
    random: RandomState, roughness_mm: float, shape: tuple[int, ...], grain: tuple[float, ...]
) -> Array:
    """How far an outline strays from the surface at each voxel: up to about `roughness_mm` either way."""
    amplitude_mm = roughness_mm * random.uniform(0.8, 1.25)
    return amplitude_mm * np.tanh(smooth_noise(random, shape, grain))


def scan(random: RandomState, signal: Array, noise: float) -> Array:
    """A magnitude image of a signal from 0 to 1, whose first axis counts the slices.

    It is blurred mostly within its slices. `noise` is on the signal's scale. No voxel comes out negative.
    """
    blurred = ndimage.gaussian_filter(signal, _BLUR_VOXELS)
    noisy = blurred + random.normal(0, noise, signal.shape)
    magnitude = np.hypot(noisy, noise)
    return (_FULL_SIGNAL * magnitude).astype(np.int16)
