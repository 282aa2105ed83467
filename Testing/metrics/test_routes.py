"""Each of the CPU's routes equals brute force, also on masks for which it would not be chosen."""

import numpy as np
import pytest

from ChallengeEvalLib.metrics import boundaries, nearest, scanning, stacks
from ChallengeEvalLib.metrics.comparison import compare
from ChallengeEvalLib.metrics.nearest import neighbours, rows
from support import oracle

ROUTES = {
    "a scan of one row at a time": [(scanning, "_BLOCK_VOXELS", 1), (scanning, "_PIECE_VOXELS", 1)],
    "a scan in uneven pieces": [(scanning, "_BLOCK_VOXELS", 100), (scanning, "_PIECE_VOXELS", 333)],
    "boundaries of runs": [(boundaries, "_FEW_VOXELS", 0), (boundaries, "_VOXELS_PER_RUN", 0)],
    "boundaries of voxels": [(boundaries, "_FEW_VOXELS", np.inf)],
    "rows": [
        (neighbours, "ROW_SEARCH_COST", -(2**40)),
        (neighbours, "_ROUND_COST", 0),
        (rows, "ROW_PROBE_COST", 0),
    ],
    "rows in a wider box": [
        (nearest, "_SOURCES_FOR_A_SECOND_LOOK", range(2**30)),
        (rows, "TABLE_ENTRY_COST", 0),
    ],
    "no rows": [(rows, "TABLE_ENTRY_COST", np.inf)],
    "a box for each label": [(stacks, "_STACK_VOXELS", 0)],
    "a sparse box": [(nearest, "_SPARSE_VOXELS_PER_POSITION", 0)],
}
BOUNDARY_AXES = (0, 1, 2), (1, 2), (0, 1), (0, 2)


@pytest.mark.parametrize("route", ROUTES)
def test_a_route_equals_brute_force(route, monkeypatch):
    for setting in ROUTES[route]:
        monkeypatch.setattr(*setting)
    for seed in range(24):
        random = np.random.default_rng(seed)
        shape = tuple(random.integers((1, 2, 2), (7, 20, 40)))
        reference, prediction = (oracle.random_labels(random, shape) for _ in range(2))
        steps_mm = np.diag(random.choice([0.27, 0.5, 1, 3.3], 3))
        axes = BOUNDARY_AXES[seed % len(BOUNDARY_AXES)]

        for label, comparison in compare(reference, prediction, steps_mm, axes).items():
            true, predicted = reference == label, prediction == label
            boundary = comparison.reference.boundary
            expected_mm = np.concatenate(oracle.distances(true, predicted, steps_mm, axes))
            np.testing.assert_allclose(comparison.pooled_mm, expected_mm, rtol=0, atol=1e-9)
            np.testing.assert_array_equal(boundary.indices, oracle.boundary(true, axes))
            np.testing.assert_array_equal(boundary.inside_other, predicted[tuple(boundary.indices.T)])
            assert comparison.overlap == np.count_nonzero(true & predicted)


@pytest.mark.parametrize("spacing_mm", [(1, 1, 1), (3.3, 0.27, 0.27), (0.5, 3, 1), (0.4, 0.4, 5)])
def test_no_look_wraps_around_the_box(spacing_mm, monkeypatch):
    """Masks on opposite faces are nearest by way of the margin, or of the next label's box in the stack."""
    for setting in [*ROUTES["rows"], *ROUTES["rows in a wider box"]]:
        monkeypatch.setattr(*setting)
    for axis in range(3):
        reference, prediction = np.zeros((2, 30, 30, 30), np.uint8)
        reference.swapaxes(0, axis)[0] = prediction.swapaxes(0, axis)[-1] = 1
        reference.swapaxes(0, axis)[1] = prediction.swapaxes(0, axis)[-2] = 2

        comparisons = compare(reference, prediction, np.diag(spacing_mm))

        assert comparisons[1].pooled_mm == pytest.approx(29 * spacing_mm[axis])
        assert comparisons[2].pooled_mm == pytest.approx(27 * spacing_mm[axis])
