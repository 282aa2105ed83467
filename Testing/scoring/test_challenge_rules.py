"""The rules of IVDM3Seg and PROMISE12, from the files to the scores."""

import numpy as np
import pytest

import ChallengeEvalLib as ce
from support.cases import box, codes, message, moved, save, score, spine

LEVELS = "L5-S1", "L4-L5", "L3-L4", "L2-L3", "L1-L2", "T12-L1", "T11-T12"


def binary(voxels):
    return (voxels > 0).astype(np.uint8)


def discs(reference, prediction, **options):
    return score(binary(reference), prediction, protocol="ivdm3seg", **options)


def each(pair, key):
    return [region.values[key] for region in pair.regions]


@pytest.mark.parametrize("prediction", [spine(7), spine(9), binary(spine(7)), binary(spine(9))])
def test_discs_above_the_seventh_cost_nothing_either_way(prediction):
    pair = discs(spine(9), prediction)
    assert [region.region for region in pair.regions] == list(LEVELS)
    assert each(pair, "dice") == [1] * 7


@pytest.mark.parametrize("count", [7, 9])
def test_labels_may_count_down_the_spine(count):
    downwards = np.where(spine(count), count + 1 - spine(count), 0).astype(np.uint8)
    assert each(discs(spine(9), downwards), "dice") == [1] * 7


def test_a_level_that_is_off_by_one_is_an_error_with_a_finding():
    counted_from_the_second = np.maximum(spine(8), 1) - 1
    pair = discs(spine(8), counted_from_the_second)
    assert each(pair, "dice") == [0] * 7
    assert each(pair, "centroid_distance_mm") == [18] * 7
    assert "1 level above" in message(pair, "levels-shifted")


def test_other_numberings_need_a_label_map():
    assert codes(discs(spine(), spine() * 30))[-1] == "labels-ambiguous"
    label_map = {str(30 * (index + 1)): level for index, level in enumerate(LEVELS)}
    assert each(discs(spine(), spine() * 30, label_map=label_map), "dice") == [1] * 7


def second_disc_predicted_as(voxels):
    """The result of the second disc, where the prediction has only those voxels for it."""
    prediction = binary(spine())
    prediction[spine() == 2] = 0
    prediction[voxels] = 1
    return discs(spine(), prediction).regions[1]


def test_a_disc_with_neither_overlap_nor_volume_is_missed():
    speck = second_disc_predicted_as(np.s_[10, 17, 6:10])
    assert speck.status == "missed"
    assert speck.values["asd_mm"] == 458.24
    assert speck.values["centroid_distance_mm"] == 458.24


def test_a_disc_with_volume_but_no_overlap_is_measured():
    slab = second_disc_predicted_as(np.s_[9:12, 17:19, 6:18])
    assert slab.status == "ok"
    assert slab.values["centroid_distance_mm"] == 4


def test_a_disc_with_overlap_but_no_volume_is_measured():
    assert second_disc_predicted_as(np.s_[10, 10, 6:10]).status == "ok"


def test_a_voxel_halfway_between_two_discs_goes_to_the_lower():
    prediction = binary(spine())
    prediction[7, 8, 8] = 1
    assert each(discs(spine(), prediction), "hd_mm")[:2] == [6, 0]


def test_an_extra_disc_counts_against_the_top_one_and_is_named():
    pair = discs(spine(7), binary(spine(8)))
    assert each(pair, "dice")[-1] == pytest.approx(2 / 3)
    assert "extra-disc" in codes(pair)


def test_a_speck_joins_its_disc():
    specked = binary(spine())
    specked[4, 20, 10] = 1
    results = ce.evaluate(save("a.nii", specked), save("b.nii", specked), protocol="ivdm3seg").results
    assert codes(results.cases[0]) == ["speck-joined"]
    assert each(results.pairs[0], "dice") == [1] * 7


def test_too_few_discs_exclude_the_case():
    reference = save("a.nii", binary(spine(6)))
    prediction = save("b.nii", binary(spine()))
    results = ce.evaluate(reference, prediction, protocol="ivdm3seg").results
    assert results.pairs[0].status == "excluded"
    assert "6 separate discs" in message(results.cases[0], "disc-count")


@pytest.mark.parametrize(("slices", "third"), [(14, 4), (3, 1), (2, 1), (1, 1)])
def test_apex_and_base_are_thirds_of_the_references_slices(slices, third):
    gland = np.zeros((16, 8, 8), np.uint8)
    gland[1 : 1 + slices, 2:6, 2:6] = 1
    pair = score(gland, gland, protocol="promise12", metrics=["reference_ml"])
    slice_ml = 0.012
    assert each(pair, "reference_ml") == pytest.approx(np.array([slices, third, third]) * slice_ml)
    assert pair.score == 100


def test_slices_beyond_the_reference_count_in_that_end():
    pair = score(box(), moved(), protocol="promise12")
    assert each(pair, "arvd_pct") == pytest.approx([0, 50, 50])


def test_an_empty_prostate_has_no_distances_and_earns_what_the_formula_gives():
    pair = score(box(), box() * 0, protocol="promise12")
    assert each(pair, "abd_mm") == [None] * 3
    for region in pair.regions:
        assert region.status == "missed"
        assert region.scores["hd95_mm"] == 0
    assert pair.score == pytest.approx(4.17, abs=0.01)


def test_a_second_observer_sets_the_scale_unless_perfect():
    observer = np.roll(moved(), 2, 1)
    observer[:, :, 19] = 0
    reference_path = save("r.nii", box())
    observer_path = save("o.nii", observer)
    pair = score(reference_path, observer_path, protocol="promise12", second_observer=observer_path)
    assert pair.score == pytest.approx(85)
    with pytest.raises(ce.ChallengeEvalError, match=r"mean dice .* is perfect"):
        score(reference_path, observer_path, protocol="promise12", second_observer=reference_path)
