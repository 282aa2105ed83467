"""The mechanical causes that a poor score is traced to."""

import numpy as np
import pytest

from support.cases import ISLAND_VALUES, ORIGIN, box, codes, image, island, message, score, spine, values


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
    assert "its label 1 fits the reference's label 2" in message(pair, "labels-swapped")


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


def test_discs_that_are_off_by_a_level_and_a_voxel_have_shifted_levels():
    one_level_up = np.where(spine(), spine() + 1, 0)
    pair = score(spine(), np.roll(one_level_up, 1, axis=2), protocol="ivdm3seg")
    assert codes(pair) == ["discs-not-scored", "levels-shifted", "structure-missed"]


def two_organs():
    """Each is the other's mirror image, about a plane just off the image's middle."""
    voxels = np.zeros((16, 32, 32), np.uint8)
    voxels[2:8, 4:14, 2:12] = 1
    voxels[2:8, 4:14, 18:28] = 2
    return voxels


def test_a_flip_that_also_exchanges_two_organs_is_only_a_flip():
    reference = two_organs()
    reference[2:8, 14:17, 2:12] = 1
    assert codes(score(reference, reference[:, :, ::-1])) == ["flipped"]


def test_a_flip_that_mends_the_labels_wins_over_a_shift_that_mends_only_the_outline():
    assert codes(score(two_organs(), two_organs()[:, :, ::-1])) == ["flipped"]


def test_a_repair_quotes_the_dice_that_the_pair_has_and_would_get():
    reference = two_organs()
    reference[12, 2:4, 2:4] = 3
    unmoved = two_organs()
    pair = score(reference, np.roll(unmoved, 3, axis=0))
    repaired_dice = score(reference, unmoved).dice
    assert f"Dice {repaired_dice:.2f}, against {pair.dice:.2f} as stored" in message(pair, "shifted")


def test_wrong_labels_do_not_hide_a_wrong_place():
    pair = score(wedge(), 2 * wedge()[::-1])
    evidence = "Dice 0.00, against 0.00 as stored. Taken as one, its structures would then have 1.00."
    assert evidence in message(pair, "flipped")


@pytest.mark.parametrize("protocol", ["labels", "promise12"])
@pytest.mark.parametrize("foreground", [1, 255])
def test_an_inverted_mask_is_told_so(protocol, foreground):
    pair = score(wedge(), (1 - wedge()) * foreground, protocol=protocol)
    assert "it is inverted" in message(pair, "inverted")
    assert "would give Dice 1.00, against 0.00 as stored" in message(pair, "inverted")


def test_a_mask_is_inverted_within_its_own_grid():
    assert "inverted" in codes(score(wedge(), (1 - wedge())[:10, :20]))


def test_inverted_discs_are_told_so():
    assert "inverted" in codes(score(spine(), (spine() == 0).astype(np.uint8), protocol="ivdm3seg"))


@pytest.mark.parametrize("prediction", [np.ones_like(box()), 1 - wedge()], ids=["full", "another background"])
def test_not_every_huge_mask_is_inverted(prediction):
    assert "inverted" not in codes(score(box(), prediction))


@pytest.mark.parametrize("axis", range(3))
def test_a_symmetric_mask_that_is_moved_onto_its_mirror_image_is_shifted(axis):
    centred = np.zeros((16, 16, 16), np.uint8)
    centred[5:11, 5:11, 5:11] = 1
    assert codes(score(np.roll(centred, -1, axis), np.roll(centred, 1, axis))) == ["shifted"]


def test_a_symmetric_mask_far_away_at_its_mirror_image_is_flipped():
    corner = np.zeros((16, 32, 32), np.uint8)
    corner[2:6, 2:8, 2:8] = 1
    assert codes(score(corner, corner[:, :, ::-1])) == ["flipped"]
