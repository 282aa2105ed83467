"""How a case is divided into labels, thirds or discs."""

import numpy as np
import pytest
from scoring.in_memory import dice_by_region, prepared, scored, slabs, stored

from ChallengeEvalLib.base.errors import InputError
from support.cases import ORIGIN, box, codes, message, moved

LEVELS = "L5-S1", "L4-L5", "L3-L4"
ALL_PERFECT = dict.fromkeys(LEVELS, 1)


def three_discs(reference, prediction, **options):
    return scored(reference, prediction, "ivdm3seg", levels=LEVELS, **options)


def test_named_structures_come_as_they_are_listed_and_then_bare_labels_by_number():
    reference = stored(slabs(10, 2, 5, 7), names=[{7: "Spleen", 5: "Liver"}])
    assert list(dice_by_region(scored(reference, slabs(10, 2, 5, 7, 3)))) == [
        "Spleen",
        "Liver",
        "2",
        "3",
        "10",
    ]


def test_structures_that_overlap_in_layers_are_each_measured_whole():
    reference = stored(box(), moved(), names=[{1: "Liver"}, {1: "Tumour"}])
    prediction = stored(box(), box(), names=[{1: "Liver"}, {1: "Tumour"}])
    assert dice_by_region(scored(reference, prediction)) == pytest.approx({"Liver": 1, "Tumour": 5 / 6})


def test_structures_that_span_the_same_layers_are_each_measured_whole():
    names = [{1: "Liver", 2: "Tumour"}, {1: "Tumour", 2: "Liver"}]
    overlapping = stored(slabs(1, 2), slabs(1, 0, 2), names=names)
    one_layer = stored(slabs(1, 2, 1), names=names[:1])
    expected = pytest.approx({"Liver": 1, "Tumour": 2 / 3})
    assert dice_by_region(scored(overlapping, one_layer)) == expected
    assert dice_by_region(scored(one_layer, overlapping)) == expected


def test_structures_of_one_layer_are_measured_in_one_pass():
    assert len(scored(slabs(1, 2, 3), slabs(3, 2, 1)).measurement.split.scored) == 1


def test_a_plain_mask_stands_for_the_one_structure_to_score():
    reference = stored(slabs(1, 2), names=[{1: "Liver", 2: "Spleen"}])
    assert dice_by_region(scored(reference, slabs(0, 1), structures=("Spleen",))) == {"Spleen": 1}
    assert dice_by_region(scored(reference, slabs(1, 2), structures=("Spleen",))) == {"Spleen": 1}
    assert dice_by_region(scored(reference, slabs(1))) == {"Liver": 1, "Spleen": 0}


def test_label_1_stands_for_no_other_bare_label():
    assert dice_by_region(scored(slabs(1, 2), slabs(0, 1), structures=(2,))) == {"2": 0}


def test_a_named_structure_can_be_chosen_by_its_number():
    reference = stored(slabs(1, 2), names=[{1: "Liver", 2: "Spleen"}])
    assert dice_by_region(scored(reference, slabs(1, 2), structures=(2,))) == {"Spleen": 1}


def test_two_empty_masks_still_get_a_row():
    assert dice_by_region(scored(slabs(), slabs())) == {"1": None}
    assert dice_by_region(scored(slabs(), slabs(), structures=("Liver",))) == {"Liver": None}


def test_a_missing_prediction_fails_the_structures_that_the_reference_holds():
    names = [{1: "Liver", 2: "Spleen"}]
    assert prepared(stored(slabs(1), names=names)).splitter.names == ("Liver",)
    assert prepared(stored(slabs(), names=names)).splitter.names == ("Liver", "Spleen")
    assert prepared(slabs(255)).splitter.names == ("1",)


def test_the_apex_is_the_lowest_third_and_the_base_the_highest():
    without_lowest_slice = box()
    without_lowest_slice[4] = 0
    pair = scored(box(), without_lowest_slice, "promise12")
    assert dice_by_region(pair) == pytest.approx({"whole": 10 / 11, "apex": 2 / 3, "base": 1})


def test_an_error_in_the_base_is_placed_in_the_patient():
    prediction = box()
    prediction[9, 14, 25] = 1
    whole, _, base = scored(box(), prediction, "promise12").measurement.results
    assert whole.worst_error.lps_mm == (-7.5, 18, 67)
    assert base.worst_error.lps_mm == (-7.5, 18, 67)


@pytest.mark.parametrize(
    ("reference", "cause"), [(slabs(), "it is empty"), (slabs(1), "none of its structures")]
)
def test_a_reference_without_a_gland_is_refused(reference, cause):
    with pytest.raises(InputError, match=cause):
        prepared(reference, "promise12", structures=("Prostate",))


def test_zones_in_separate_layers_are_one_gland_unless_they_are_a_structure_set():
    layers = slabs(1), slabs(0, 1)
    names = [{1: "Peripheral"}, {1: "Transition"}]
    zones = stored(*layers, names=names)
    structure_set = stored(*layers, names=names, is_collection=True)
    assert scored(slabs(1, 1), zones, "promise12").measurement.dice == 1
    assert codes(scored(slabs(1, 1), structure_set, "promise12")) == ["labels-ambiguous"]


def test_a_single_predicted_segment_is_the_gland_whatever_it_is_called():
    reference = stored(slabs(1, 2), names=[{1: "Prostate", 2: "Bladder"}])
    assert scored(reference, slabs(1), "promise12", structures=("Prostate",)).measurement.dice == 1
    assert scored(reference, reference, "promise12", structures=("Prostate",)).measurement.dice == 1


@pytest.mark.parametrize("second_half", [np.s_[1:3, 4:6, 4:6], np.s_[3:5, 4:6, 4:6]], ids=["edge", "corner"])
def test_parts_that_touch_only_at_an_edge_or_a_corner_are_one_disc(second_half):
    lowest = np.zeros_like(slabs())
    lowest[1:3, 2:4, 2:4] = 1
    lowest[second_half] = 1
    pair = three_discs(lowest + slabs(0, 0, 1, 1), lowest + slabs(0, 0, 2, 3))
    assert dice_by_region(pair) == ALL_PERFECT


def test_reference_discs_are_counted_from_the_lowest_whatever_their_labels():
    assert dice_by_region(three_discs(slabs(9, 4, 6), slabs(1, 2, 3))) == ALL_PERFECT


def test_reference_discs_that_touch_are_told_apart_by_their_labels():
    touching = np.repeat(slabs(1, 2, 3)[1:9:3], 2, axis=0)
    assert dice_by_region(three_discs(touching, touching)) == ALL_PERFECT


def test_a_reference_that_names_every_level_is_taken_at_its_word():
    reference = stored(slabs(1, 2, 3), names=[{1: "L4-L5", 2: "L5-S1", 3: "L3-L4"}])
    assert dice_by_region(three_discs(reference, slabs(2, 1, 3))) == ALL_PERFECT


@pytest.mark.parametrize("labels", [(1, 2, 3, 4), (4, 1, 2, 3)], ids=["above", "below"])
def test_a_further_disc_in_a_named_reference_shifts_no_level(labels):
    named = stored(slabs(*labels), names=[{1: "L5-S1", 2: "L4-L5", 3: "L3-L4", 4: "Another disc"}])
    assert dice_by_region(three_discs(named, named)) == ALL_PERFECT


def test_a_tiny_disc_that_is_named_after_its_level_is_no_speck():
    voxels = slabs(1, 0, 3, 4)
    voxels[4, 3, 3] = 2
    named = stored(voxels, names=[{1: "L5-S1", 2: "L4-L5", 3: "L3-L4", 4: "Another disc"}])
    assert dice_by_region(three_discs(named, named)) == ALL_PERFECT


def test_a_reference_named_after_the_only_level_may_have_several_pieces():
    reference = stored(slabs(1, 1), names=[{1: "L5-S1"}])
    assert dice_by_region(scored(reference, slabs(1), "ivdm3seg", levels=("L5-S1",))) == {"L5-S1": 1}


def test_a_level_may_be_spelt_in_several_ways():
    prediction = stored(slabs(7, 8, 9), names=[{7: "l5_s1", 8: "L4/L5", 9: "L3 L4"}])
    assert dice_by_region(three_discs(slabs(1, 1, 1), prediction)) == ALL_PERFECT


def test_a_segment_that_is_not_scored_covers_no_disc():
    names = [dict(enumerate(LEVELS, start=1)), {1: "Spine"}]
    pair = three_discs(slabs(1, 1, 1), stored(slabs(1, 2, 3), slabs(1, 1, 1), names=names))
    assert dice_by_region(pair) == ALL_PERFECT
    assert message(pair, "discs-not-scored").endswith("left aside: Spine.")


@pytest.mark.parametrize(
    ("reference", "prediction", "is_outlined"),
    [((1, 1, 1), (1, 2, 3), False), ((1, 1, 1, 1), (1, 2, 3), True), ((1, 1, 1), (1, 2, 3, 4), True)],
)
def test_discs_that_are_not_scored_are_outlined(reference, prediction, is_outlined):
    [outlined] = three_discs(slabs(*reference), slabs(*prediction)).measurement.split.outlined
    assert ("not scored" in outlined.names.values()) == is_outlined


def test_labels_that_count_down_keep_their_levels_when_the_lowest_disc_is_left_out():
    pair = three_discs(slabs(1, 1, 1), slabs(0, 2, 1))
    assert dice_by_region(pair) == {"L5-S1": 0, "L4-L5": 1, "L3-L4": 1}


def test_labels_that_all_lie_above_the_levels_are_refused():
    assert codes(three_discs(slabs(1, 1, 1), slabs(4, 5, 6))) == ["labels-ambiguous"]


def test_a_reference_says_how_many_of_its_discs_are_scored():
    reference = prepared(slabs(1, 1, 1, 1), "ivdm3seg", levels=LEVELS)
    assert message(reference, "discs-not-scored") == "mask.nii: it holds 4 discs; the lowest 3 are scored."


def test_a_point_gets_the_level_of_the_nearest_disc():
    splitter = prepared(slabs(1, 1, 1, 1), "ivdm3seg", levels=LEVELS).splitter
    points_lps = np.add(ORIGIN, [(0, 0, 0), (0, 0, 8.9), (0, 0, 9.1), (0, 0, 500)])
    assert splitter.nearest_levels(points_lps).tolist() == [1, 1, 2, 4]


def test_a_reference_of_two_discs_is_taken_at_its_word_too():
    reference = stored(slabs(1, 2), names=[{1: "L4-L5", 2: "L5-S1"}])
    pair = scored(reference, reference, "ivdm3seg", levels=LEVELS[:2])
    assert pair.measurement.dice == 1


def test_a_reference_that_names_only_some_levels_is_counted_from_the_lowest():
    reference = stored(slabs(1, 2, 3), names=[{2: "L5-S1", 3: "L4-L5"}])
    assert dice_by_region(three_discs(reference, slabs(1, 2, 3))) == ALL_PERFECT


def test_discs_are_ordered_by_their_centres_whatever_their_sizes():
    shrinking = slabs(1, 2, 3)
    shrinking[4:, 4:] = 0
    shrinking[7:, :, 4:] = 0
    pair = three_discs(np.minimum(shrinking, 1), shrinking)
    [discs] = pair.measurement.split.scored
    assert np.bincount(discs.reference.ravel())[1:].tolist() == [32, 16, 8]
    assert dice_by_region(pair) == ALL_PERFECT


def test_a_structure_set_is_a_reference_of_discs_only_if_it_names_levels():
    layers = slabs(1), slabs(0, 1), slabs(0, 0, 1)
    discs = stored(*layers, names=[{1: level} for level in LEVELS], is_collection=True)
    organs = stored(*layers, names=[{1: "Liver"}, {1: "Spleen"}, {1: "Aorta"}], is_collection=True)
    assert dice_by_region(three_discs(discs, slabs(1, 2, 3))) == ALL_PERFECT
    with pytest.raises(InputError, match="several independent structures"):
        three_discs(organs, slabs(1, 2, 3))


def test_a_label_too_high_for_a_disc_is_refused_with_an_example_of_a_label_map():
    pair = three_discs(slabs(1, 1, 1), slabs(1, 2, 26))
    assert "--label-map '1=L5-S1,...'" in message(pair, "labels-ambiguous")


def test_layers_that_reuse_a_number_count_no_discs():
    prediction = stored(slabs(1, 2), slabs(0, 0, 1), names=[{1: "First", 2: "Second"}, {1: "Third"}])
    assert codes(three_discs(slabs(1, 1, 1), prediction)) == ["labels-ambiguous"]


def test_layers_that_share_one_voxel_are_no_gland():
    second = slabs(0, 1)
    second[1, 2, 2] = 1
    prediction = stored(slabs(1), second, names=[{1: "Prostate"}, {1: "Bladder"}])
    assert codes(scored(slabs(1), prediction, "promise12")) == ["labels-ambiguous"]


def test_a_gland_of_one_label_is_not_said_to_be_merged():
    assert "labels-merged" not in codes(scored(box(), moved(), "promise12"))


def test_the_thirds_do_not_depend_on_where_the_prediction_starts():
    pair = scored(box(), box(z=2), "promise12")
    assert pair.measurement.regions["apex"].comparison.reference.voxel_count == 2 * 12 * 12
    assert pair.measurement.regions["base"].comparison.reference.voxel_count == 2 * 12 * 12


def test_only_a_plain_mask_stands_for_the_one_structure_to_score():
    reference = stored(slabs(1, 2), names=[{1: "Liver", 2: "Spleen"}])
    only_liver = stored(slabs(0, 1), names=[{1: "Segment_1"}])
    assert dice_by_region(scored(reference, only_liver, structures=("Spleen",))) == {"Spleen": 0}


def test_a_segment_that_is_not_scored_is_not_mistaken_for_one_that_is():
    reference = stored(slabs(1, 2), names=[{1: "Segment_1", 2: "Segment_2"}])
    only_first = stored(slabs(2), names=[{2: "Segment_1"}])
    assert dice_by_region(scored(reference, only_first, structures=("Segment_2",))) == {"Segment_2": 0}


def test_an_empty_prediction_misses_every_disc():
    pair = three_discs(slabs(1, 1, 1), slabs())
    assert pair.measurement.names_with_status("missed") == list(LEVELS)
