"""The mechanical causes that a poor score is traced to."""

import numpy as np
import pytest

from support.cases import ISLAND_VALUES, ORIGIN, box, codes, image, island, message, score, values


def wedge():
    """No flip or turn leaves it as it is."""
    voxels = np.zeros((16, 32, 32), np.uint8)
    voxels[2:6, 2:9, 12:30] = 1
    voxels[2:8, 2:14, 24:30] = 1
    return voxels


@pytest.mark.parametrize(
    ("prediction", "code", "evidence"),
    [
        (wedge()[:, ::-1], "flipped", "flipping front to back would give Dice 1.00"),
        (wedge()[::-1], "flipped", "flipping head to foot would give Dice 1.00"),
        (
            wedge().transpose(0, 2, 1),
            "axes-swapped",
            "front-to-back and left-to-right axes would give Dice 1.00",
        ),
        (np.roll(wedge(), 3, 0), "shifted", "moving it 9 mm inferior would give Dice 1.00"),
        (image(wedge(), origin=np.add(ORIGIN, (0, 4, 0))), "header-misplaces", "would give Dice 1.00"),
    ],
)
def test_a_misplaced_mask_is_explained_and_scored_as_stored(prediction, code, evidence):
    pair = score(wedge(), prediction)
    assert evidence in message(pair, code)
    assert values(pair)["dice"] < 0.6


def test_swapped_labels_are_named():
    lower = wedge()
    upper = wedge()[::-1]
    pair = score(lower + 2 * upper, 2 * lower + upper)
    assert "its 1 fits the reference's 2" in message(pair, "labels-swapped")


def test_an_island_that_drives_the_distance_is_named_and_still_counts():
    pair = score(box(), island())
    assert "would be 0.0 mm instead of 15.0 mm" in message(pair, "stray-islands")
    assert values(pair) == ISLAND_VALUES


def test_a_tail_that_hangs_on_by_its_corners_is_no_island():
    prediction = box()
    for step in range(6):
        prediction[10 + step, 20 + step, 20 + step] = 1
    assert "stray-islands" not in codes(score(box(), prediction))


def test_a_copy_of_the_reference_is_noticed_in_another_voxel_type():
    pair = score(wedge(), wedge().astype(np.float32))
    assert "copy-of-reference" in codes(pair)


def test_an_honest_error_gets_no_diagnosis():
    shrunk = wedge()
    shrunk[:, :, 22:] = 0
    assert codes(score(wedge(), shrunk)) == []
