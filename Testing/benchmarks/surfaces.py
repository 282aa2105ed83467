"""The preset `kits23` beside DeepMind's package, on whole CTs in memory, in processor time."""

import functools

import numpy as np
import SimpleITK as sitk

from ChallengeEvalLib import load_protocol, score_images
from support.data import DATA

from .plain_kits import region_values
from .timing import against_target, processor_time

TARGET = 15


def kidneys():
    print("| Case | `kits23` | surface-distance | Ratio | Target |")
    protocol = load_protocol("kits23")
    for path in sorted((DATA / "official/kits23-full").glob("*.nii.gz")):
        reference = sitk.ReadImage(path)
        shifted = sitk.GetImageFromArray(np.roll(sitk.GetArrayViewFromImage(reference), (2, 2, 1), (0, 1, 2)))
        shifted.CopyInformation(reference)
        own, scores = processor_time(functools.partial(score_images, reference, shifted, protocol))
        peer, expected = processor_time(functools.partial(region_values, [reference, shifted]), 5)
        for region, values in expected.items():
            for key, value in values.items():
                assert abs(scores[region][key] - value) < 1e-9, key
        cells = (
            path.name,
            f"{1000 * own:,.0f} ms",
            f"{1000 * peer:,.0f} ms",
            against_target(peer / own, TARGET),
        )
        print(f"| {' | '.join(cells)} |", flush=True)
