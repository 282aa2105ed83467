"""The regions of a large image are each measured in a box of their own."""

import numpy as np
import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.scoring.regions import painting
from support.cases import save, spine


def test_boxes_of_their_own_change_no_value_and_no_finding(monkeypatch):
    predicted = np.roll(spine(8), (1, 2), (0, 2))
    predicted[predicted == 2] = 0
    predicted[12:14, 20:23, 20:23] = 1
    paths = save("reference/c1.nii.gz", spine()), save("a/c1.nii.gz", predicted)
    options = {"metrics": ["surface_dice", "surface_hd95_mm", "added_path_mm", "lesion_f1"]}
    [together] = ce.evaluate(*paths, **options).results.pairs

    painted = []
    paint = painting._paint
    monkeypatch.setattr(painting, "_LARGE_BOX_VOXELS", 0)
    monkeypatch.setattr(painting, "_paint", lambda *given: painted.append(len(given[0])) or paint(*given))
    [apart] = ce.evaluate(*paths, **options).results.pairs
    assert set(painted) == {1}
    assert apart.findings == together.findings
    assert apart.voxels_sha256 == together.voxels_sha256
    for own, expected in zip(apart.regions, together.regions, strict=True):
        assert (own.region, own.status) == (expected.region, expected.status)
        assert own.values == pytest.approx(expected.values, abs=1e-12)
        assert own.worst_error == expected.worst_error
