"""The preset `brats23` beside a plain SciPy version of its rules, in memory and in processor time."""

import functools

import numpy as np
import SimpleITK as sitk

from ChallengeEvalLib import load_protocol, score_images
from support.data import DATA
from support.plain_lesions import hd95_mm, lesion_values

from .timing import against_target, in_turns

REGIONS = {"WT": [1, 2, 3], "TC": [1, 3], "ET": [3]}
SHAPE = (155, 240, 240)
SPACING_MM = (1.0, 1.0, 1.0)
PENALTY_MM = 374
TARGET = 40


def _at_full_size(path):
    """The files are cropped to the tumour."""
    voxels = sitk.GetArrayFromImage(sitk.ReadImage(path))
    missing = np.subtract(SHAPE, voxels.shape)
    return np.pad(voxels, np.column_stack([missing // 2, missing - missing // 2]))


def _plain(stored, rules):
    values = {}
    for region, labels in REGIONS.items():
        reference, prediction = (np.isin(mask, labels) for mask in stored)
        total = np.count_nonzero(reference) + np.count_nonzero(prediction)
        values[region] = lesion_values(reference, prediction, SPACING_MM, rules, PENALTY_MM)
        values[region]["dice"] = 2 * np.count_nonzero(reference & prediction) / total
        values[region]["surface_hd95_mm"] = hd95_mm(reference, prediction, SPACING_MM)
    return values


def brats():
    print("| Case | `brats23` | Plain SciPy | Ratio | Target |")
    protocol = load_protocol("brats23")
    folder = DATA / "official/brats23"
    for name in "real_1.nii.gz", "real_2.nii.gz":
        stored = [_at_full_size(folder / side / name) for side in ("reference", "predictions/Alder")]
        images = map(sitk.GetImageFromArray, stored)
        score = functools.partial(score_images, *images, protocol)
        scores = score()
        own, plain, expected = in_turns(score, functools.partial(_plain, stored, protocol.lesions))
        for region, values in expected.items():
            for key, value in values.items():
                assert abs(scores[region][key] - value) < 1e-9, key
        cells = name, f"{1000 * own:,.0f} ms", f"{1000 * plain:,.0f} ms", against_target(plain / own, TARGET)
        print(f"| {' | '.join(cells)} |", flush=True)
