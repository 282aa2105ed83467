"""The pairs of label arrays that are timed."""

from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from support.data import DATA


@dataclass
class Workload:
    reference: np.ndarray
    prediction: np.ndarray
    spacing_mm: tuple

    @property
    def labels(self):
        return list(range(1, int(self.reference.max()) + 1))


def _read(path):
    image = sitk.ReadImage(str(path))
    return sitk.GetArrayFromImage(image), image.GetSpacing()[::-1]


def discs():
    """The seven largest discs of a real reference; each predicted voxel takes the nearest one's label."""
    reference, spacing = _read(DATA / "discs/reference/H1-Labels.nii.gz")
    soft, _ = _read(DATA / "discs/predictions/fused/H1.nii.gz")
    pieces, count = ndimage.label(reference, np.ones((3, 3, 3)))
    table = np.zeros(count + 1, np.uint8)
    table[np.argsort(-np.bincount(pieces.ravel()))[1:8]] = range(1, 8)
    nearest = ndimage.distance_transform_edt(
        pieces == 0, spacing, return_distances=False, return_indices=True
    )
    return Workload(table[pieces], table[pieces[tuple(nearest)]] * (soft > 127), spacing)


def prostate(team="Yuan23"):
    (reference, spacing), (prediction, _) = (
        _read(DATA / "prostate-algorithms" / name / "10000_1000000.nii.gz") for name in ("Bosma22b", team)
    )
    return Workload(reference, (prediction > 0).astype(np.uint8), spacing)


def _paint(array, label, centre, radii):
    box = tuple(
        slice(max(int(c - r), 0), min(int(c + r) + 2, n))
        for c, r, n in zip(centre, radii, array.shape, strict=True)
    )
    array[box][
        sum(((axis - c) / r) ** 2 for axis, c, r in zip(np.ogrid[box], centre, radii, strict=True)) <= 1
    ] = label


def organs():
    """Synthetic: 30 ellipsoids of 25 to 110 mm across, predicted with about 2 mm of shift and 5 % of size."""
    random = np.random.default_rng(0)
    spacing = np.array([1.5, 0.8, 0.8])
    reference, prediction = np.zeros((2, 300, 512, 512), np.uint8)
    for label, cell in enumerate(np.ndindex(5, 2, 3), 1):
        centre = (np.array(cell) + 0.5) / (5, 2, 3) * (280, 360, 440) + (10, 76, 36)
        radii = random.uniform((12, 12, 12), (40, 55, 55)) / spacing
        _paint(reference, label, centre, radii)
        _paint(
            prediction, label, centre + random.normal(0, 1.2, 3) / spacing, radii * random.normal(1, 0.05, 3)
        )
    return Workload(reference, prediction, tuple(spacing.tolist()))


def _ball():
    reference = np.zeros((64, 256, 256), np.uint8)
    _paint(reference, 1, (24, 90, 90), (14, 40, 40))
    return Workload(reference, np.zeros_like(reference), (2.0, 0.8, 0.8))


def noise():
    pair = _ball()
    pair.prediction[:32] = np.random.default_rng(0).random((32, 256, 256)) < 0.5
    return pair


def far_blob():
    pair = _ball()
    _paint(pair.prediction, 1, (52, 220, 220), (9, 28, 28))
    return pair


def full_mask():
    pair = _ball()
    pair.prediction[:] = 1
    return pair


REAL = {"discs": discs, "prostate": prostate}
SYNTHETIC = {"organs": organs, "noise": noise, "far-blob": far_blob, "full-mask": full_mask}
