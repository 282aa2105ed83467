"""Every metric, straight from its definition."""

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist


def boundary(mask, axes):
    padded = np.pad(mask, 1)
    is_inner = np.all([np.roll(padded, step, axis) for axis in axes for step in (-1, 1)], axis=0)
    return np.argwhere((padded & ~is_inner)[1:-1, 1:-1, 1:-1])


def distances(reference, prediction, steps_mm, axes=(0, 1, 2)):
    """From the prediction's boundary, and from the reference's."""
    every = cdist(boundary(prediction, axes) @ steps_mm.T, boundary(reference, axes) @ steps_mm.T)
    return every.min(axis=1), every.min(axis=0)


def metrics(reference, prediction, steps_mm, axes=(0, 1, 2)):
    there, back = distances(reference, prediction, steps_mm, axes)
    pooled, both = np.concatenate([there, back]), (reference & prediction).sum()
    apart = np.argwhere(prediction).mean(axis=0) - np.argwhere(reference).mean(axis=0)
    voxel_ml = abs(np.linalg.det(steps_mm)) / 1000
    return {
        "dice": 2 * both / (reference.sum() + prediction.sum()),
        "iou": both / (reference | prediction).sum(),
        "precision": both / prediction.sum(),
        "recall": both / reference.sum(),
        "reference_ml": reference.sum() * voxel_ml,
        "prediction_ml": prediction.sum() * voxel_ml,
        "rvd_pct": (prediction.sum() / reference.sum() - 1) * 100,
        "arvd_pct": abs(prediction.sum() / reference.sum() - 1) * 100,
        "centroid_distance_mm": np.linalg.norm(steps_mm @ apart),
        "asd_mm": there.mean(),
        "assd_mm": pooled.mean(),
        "masd_mm": (there.mean() + back.mean()) / 2,
        "abd_mm": max(there.mean(), back.mean()),
        "hd_mm": pooled.max(),
        "hd95_mm": max(np.percentile(there, 95), np.percentile(back, 95)),
        "hd95_pooled_mm": np.percentile(pooled, 95),
        "nsd": (pooled <= 1 + 1e-9).mean(),
    }


def random_labels(random, shape, count=2):
    """Blobs, specks, a box or nearly everything, so that every route to a distance is taken."""
    voxels = np.zeros(shape, np.uint8)
    for label in range(1, count + 1):
        style = random.integers(4)
        if style == 3:
            corners = np.sort(random.integers(0, shape, (2, 3)), axis=0)
            voxels[tuple(map(slice, corners[0], corners[1] + 1))] = label
        else:
            field = ndimage.gaussian_filter(random.normal(size=shape), (2.5, 0, 3)[style])
            voxels[field > np.quantile(field, (0.85, 0.995, 0.3)[style])] = label
    voxels.flat[random.choice(voxels.size, count, replace=False)] = range(1, count + 1)
    return voxels
