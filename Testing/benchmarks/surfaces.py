"""The preset `kits23` beside DeepMind's package, on whole CTs in memory, in processor time."""

import functools

import numpy as np
import SimpleITK as sitk

from ChallengeEvalLib import load_protocol, score_images
from support.data import DATA

from .plain_kits import region_values
from .timing import against_target, in_turns

TARGET = 15


def _print_row(name, own, peer, target=None):
    cells = name, f"{1000 * own:,.0f} ms", f"{1000 * peer:,.0f} ms", against_target(peer / own, target)
    print(f"| {' | '.join(cells)} |", flush=True)


def kidneys():
    print("| Case | `kits23` | surface-distance | Ratio | Target |")
    protocol = load_protocol("kits23")
    times = []
    for path in sorted((DATA / "official/kits23-full").glob("*.nii.gz")):
        reference = sitk.ReadImage(path)
        shifted = sitk.GetImageFromArray(np.roll(sitk.GetArrayViewFromImage(reference), (2, 2, 1), (0, 1, 2)))
        shifted.CopyInformation(reference)
        score = functools.partial(score_images, reference, shifted, protocol)
        scores = score()
        own, peer, expected = in_turns(score, functools.partial(region_values, [reference, shifted]))
        for region, values in expected.items():
            for key, value in values.items():
                assert abs(scores[region][key] - value) < 1e-9, key
        _print_row(path.name, own, peer)
        times.append((own, peer))
    _print_row("All", *np.sum(times, axis=0), TARGET)
