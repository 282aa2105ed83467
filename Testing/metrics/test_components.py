"""Connected pieces, found from runs."""

import numpy as np
import pytest
from scipy import ndimage

from ChallengeEvalLib.metrics.components import pieces_of_runs
from ChallengeEvalLib.metrics.run_lengths import keys_of
from ChallengeEvalLib.metrics.scanning import runs_by_label


@pytest.mark.parametrize("seed", range(12))
def test_the_pieces_are_scipys(seed):
    rng = np.random.default_rng(seed)
    mask = (rng.random((9, 12, 15)) < rng.choice([0.03, 0.1, 0.3])).astype(np.uint8)
    expected, count = ndimage.label(mask, np.ones((3, 3, 3)))
    runs = runs_by_label(mask)[1]
    found = pieces_of_runs(runs)[runs.runs_holding(keys_of(np.argwhere(mask)))]
    assert set(found) == set(range(count))
    assert len(set(zip(found, expected[mask != 0], strict=True))) == count
