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


def test_discs_above_the_seventh_cost_nothing_either_way():
    for prediction in (spine(7), spine(9), binary(spine(7)), binary(spine(9))):
        pair = discs(spine(9), prediction)
        assert ([region.region for region in pair.regions], each(pair, "dice")) == (list(LEVELS), [1] * 7)


@pytest.mark.parametrize("count", [7, 9])
def test_labels_may_count_down_the_spine(count):
    downwards = np.where(spine(count), count + 1 - spine(count), 0).astype(np.uint8)
    assert each(discs(spine(9), downwards), "dice") == [1] * 7


def test_a_level_that_is_off_by_one_is_an_error_with_a_finding():
    pair = discs(spine(8), np.maximum(spine(8), 1) - 1)
    assert (each(pair, "dice"), each(pair, "centroid_distance_mm")) == ([0] * 7, [18] * 7)
    assert "1 level(s) above" in message(pair, "levels-shifted")


def test_other_numberings_need_a_label_map():
    assert codes(discs(spine(), spine() * 30))[-1] == "labels-ambiguous"
    label_map = {str(30 * (index + 1)): level for index, level in enumerate(LEVELS)}
    assert each(discs(spine(), spine() * 30, label_map=label_map), "dice") == [1] * 7


def test_a_disc_is_missed_only_if_it_has_neither_overlap_nor_volume():
    speck, slab = (binary(spine() * (spine() != 2)) for _ in range(2))
    speck[10, 17, 6:10] = slab[9:12, 17:19, 6:18] = 1
    missed, misplaced = discs(spine(), speck).regions[1], discs(spine(), slab).regions[1]
    assert (missed.status, missed.values["asd_mm"], missed.values["centroid_distance_mm"]) == (
        "missed",
        458.24,
        458.24,
    )
    assert (misplaced.status, misplaced.values["centroid_distance_mm"]) == ("ok", 4)


def test_a_voxel_halfway_between_two_discs_goes_to_the_lower():
    prediction = binary(spine())
    prediction[7, 8, 8] = 1
    assert each(discs(spine(), prediction), "hd_mm")[:2] == [6, 0]


def test_an_extra_disc_counts_against_the_top_one_and_is_named():
    pair = discs(spine(7), binary(spine(8)))
    assert (each(pair, "dice")[-1], "extra-disc" in codes(pair)) == (pytest.approx(2 / 3), True)


def test_a_speck_joins_its_disc_and_too_few_discs_exclude_the_case():
    specked = binary(spine())
    specked[4, 20, 10] = 1
    results = ce.evaluate(save("a.nii", specked), save("b.nii", specked), protocol="ivdm3seg").results
    assert (codes(results.cases[0]), each(results.pairs[0], "dice")) == (["speck-joined"], [1] * 7)
    results = ce.evaluate(save("c.nii", binary(spine(6))), "b.nii", protocol="ivdm3seg").results
    assert (results.pairs[0].status, "6 separate discs" in message(results.cases[0], "disc-count")) == (
        "excluded",
        True,
    )


@pytest.mark.parametrize(("slices", "third"), [(14, 4), (3, 1), (2, 1), (1, 1)])
def test_apex_and_base_are_thirds_of_the_references_slices(slices, third):
    gland = np.zeros((16, 8, 8), np.uint8)
    gland[1 : 1 + slices, 2:6, 2:6] = 1
    pair = score(gland, gland, protocol="promise12", metrics=["reference_ml"])
    assert (each(pair, "reference_ml"), pair.score) == (
        pytest.approx(np.array([slices, third, third]) * 0.012),
        100,
    )


def test_slices_beyond_the_reference_count_in_that_end():
    assert each(score(box(), moved(), protocol="promise12"), "arvd_pct") == pytest.approx([0, 50, 50])


def test_an_empty_prostate_has_no_distances_and_earns_what_the_formula_gives():
    pair = score(box(), box() * 0, protocol="promise12")
    assert [(r.status, r.values["abd_mm"], r.scores["hd95_mm"]) for r in pair.regions] == [
        ("missed", None, 0)
    ] * 3
    assert pair.score == pytest.approx(4.17, abs=0.01)


def test_a_second_observer_sets_the_scale_unless_perfect():
    observer = np.roll(moved(), 2, 1)
    observer[:, :, 19] = 0
    paths = save("r.nii", box()), save("o.nii", observer)
    assert score(*paths, protocol="promise12", second_observer=paths[1]).score == pytest.approx(85)
    with pytest.raises(ce.ChallengeEvalError, match=r"mean dice .* is perfect"):
        score(*paths, protocol="promise12", second_observer=paths[0])
