"""Every metric, straight from its definition, and random masks to try them on."""

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist

NSD_TOLERANCE_MM = 1


def boundary(mask, axes):
    """The (n, 3) indices of the mask's voxels that have background, or the edge, beside them along `axes`."""
    padded = np.pad(mask, 1)
    is_inner = padded.copy()
    for axis in axes:
        is_inner &= np.roll(padded, 1, axis)
        is_inner &= np.roll(padded, -1, axis)
    is_boundary = padded & ~is_inner
    return np.argwhere(is_boundary[1:-1, 1:-1, 1:-1])


def distances(reference, prediction, steps_mm, axes=(0, 1, 2)):
    """The distances in mm to the other boundary: from the prediction's, and from the reference's."""
    prediction_mm = boundary(prediction, axes) @ steps_mm.T
    reference_mm = boundary(reference, axes) @ steps_mm.T
    every_distance = cdist(prediction_mm, reference_mm)
    return every_distance.min(axis=1), every_distance.min(axis=0)


def metrics(reference, prediction, steps_mm, axes=(0, 1, 2)):
    """Every metric of two boolean masks, neither of which is empty."""
    from_prediction, from_reference = distances(reference, prediction, steps_mm, axes)
    pooled = np.concatenate([from_prediction, from_reference])
    in_reference = reference.sum()
    in_prediction = prediction.sum()
    in_both = (reference & prediction).sum()
    in_either = (reference | prediction).sum()
    centroid_offset = np.argwhere(prediction).mean(axis=0) - np.argwhere(reference).mean(axis=0)
    voxel_ml = abs(np.linalg.det(steps_mm)) / 1000
    return {
        "dice": 2 * in_both / (in_reference + in_prediction),
        "iou": in_both / in_either,
        "precision": in_both / in_prediction,
        "recall": in_both / in_reference,
        "reference_ml": in_reference * voxel_ml,
        "prediction_ml": in_prediction * voxel_ml,
        "rvd_pct": (in_prediction / in_reference - 1) * 100,
        "arvd_pct": abs(in_prediction / in_reference - 1) * 100,
        "centroid_distance_mm": np.linalg.norm(steps_mm @ centroid_offset),
        "asd_mm": from_prediction.mean(),
        "assd_mm": pooled.mean(),
        "masd_mm": (from_prediction.mean() + from_reference.mean()) / 2,
        "abd_mm": max(from_prediction.mean(), from_reference.mean()),
        "hd_mm": pooled.max(),
        "hd95_mm": max(np.percentile(from_prediction, 95), np.percentile(from_reference, 95)),
        "hd95_pooled_mm": np.percentile(pooled, 95),
        "nsd": (pooled <= NSD_TOLERANCE_MM + 1e-9).mean(),
    }


def random_labels(random, shape, count=2):
    """A 3D array with labels 1 to `count`, in shapes so varied that every route to a distance is taken."""
    styles = [_blobs, _specks, _nearly_everything, _box]
    voxels = np.zeros(shape, np.uint8)
    labels = range(1, count + 1)
    for label in labels:
        style = styles[random.integers(len(styles))]
        voxels[style(random, shape)] = label
    # One label can cover another, so each gets a voxel back.
    voxels.flat[random.choice(voxels.size, count, replace=False)] = labels
    return voxels


def _blobs(random, shape):
    return _peaks_of_noise(random, shape, smoothing=2.5, quantile=0.85)


def _specks(random, shape):
    return _peaks_of_noise(random, shape, smoothing=0, quantile=0.995)


def _nearly_everything(random, shape):
    return _peaks_of_noise(random, shape, smoothing=3, quantile=0.3)


def _box(random, shape):
    first, last = np.sort(random.integers(0, shape, (2, 3)), axis=0)
    return tuple(map(slice, first, last + 1))


def _peaks_of_noise(random, shape, *, smoothing, quantile):
    noise = ndimage.gaussian_filter(random.normal(size=shape), smoothing)
    return noise > np.quantile(noise, quantile)
