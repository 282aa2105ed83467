"""Scores a folder by the steps of KiTS23's evaluator, and prints the values: plain_kits.py FOLDER

Whole images are read with SimpleITK, and each region's two masks go to DeepMind's package.
"""

import json
import sys
from pathlib import Path

import numpy as np
import SimpleITK as sitk
import surface_distance

REGIONS = {
    "kidney_and_mass": ((1, 2, 3), 1.0330772532390826),
    "mass": ((2, 3), 1.1328796488598762),
    "tumor": ((2,), 1.1498198361434828),
}


def _mask(voxels, labels):
    mask = voxels == labels[0]
    for label in labels[1:]:
        mask |= voxels == label
    return mask


def region_values(images):
    arrays = [sitk.GetArrayFromImage(image) for image in images]
    values = {}
    for region, (labels, tolerance_mm) in REGIONS.items():
        reference, prediction = (_mask(voxels, labels) for voxels in arrays)
        total = np.count_nonzero(reference) + np.count_nonzero(prediction)
        spacing_mm = images[0].GetSpacing()[::-1]
        distances = surface_distance.compute_surface_distances(reference, prediction, spacing_mm)
        values[region] = {
            "dice": 2 * np.count_nonzero(reference & prediction) / total,
            "surface_dice": surface_distance.compute_surface_dice_at_tolerance(distances, tolerance_mm),
        }
    return values


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    by_case = {}
    for path in sorted((folder / "reference").iterdir()):
        images = [sitk.ReadImage(one) for one in (path, folder / "teams/t0" / path.name)]
        by_case[path.name.removesuffix(".nii.gz")] = region_values(images)
    print(json.dumps(by_case))
