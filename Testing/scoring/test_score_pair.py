"""One pair in memory, from its two masks to what the record holds."""

from dataclasses import replace

import numpy as np
import pytest
from scoring.in_memory import dice_by_region, grid_of, prepared, rules_of, scored, slabs, stored

from ChallengeEvalLib.base.findings import Code
from ChallengeEvalLib.scoring.pair import score_pair
from ChallengeEvalLib.scoring.pair_results import failed_pair, measured_pair
from ChallengeEvalLib.scoring.reference import prepare_reference
from support.cases import box, codes, message, moved

READERS_FINDING = Code.SFORM_QFORM_DIFFER.finding("mask.nii: its two headers differ.")
NO_HEADER = {"spacing": (1, 1, 1), "origin": (0, 0, 0)}


def test_a_prediction_is_measured_against_its_reference():
    pair = scored(box(), moved())
    [result] = pair.measurement.results
    assert result.status == "ok"
    assert result.values["dice"] == pytest.approx(5 / 6)
    assert result.values["hd_mm"] == 3


def test_one_reference_serves_many_predictions_and_keeps_nothing_of_them():
    reference = prepared(slabs(1, 2))
    first = score_pair(reference, stored(slabs(1, 0, 3)), rules_of())
    second = score_pair(reference, stored(slabs(1, 2)), rules_of())
    assert dice_by_region(first) == {"1": 1, "2": 0, "3": 0}
    assert dice_by_region(second) == {"1": 1, "2": 1}
    assert codes(second) == ["copy-of-reference"]
    assert reference.findings == ()


def test_missed_and_spurious_structures_are_named():
    pair = scored(slabs(1, 2), slabs(1, 0, 3))
    assert message(pair, "structure-missed") == "mask.nii: missed label 2."
    assert message(pair, "structure-spurious") == "mask.nii: the reference has no label 3."


def test_the_dice_of_a_pair_leaves_out_absent_structures():
    reference = stored(slabs(1, 2), names=[{1: "Liver", 2: "Spleen", 3: "Tumour"}])
    assert scored(reference, slabs(1)).measurement.dice == 0.5
    assert scored(slabs(), slabs()).measurement.dice is None


def test_the_dice_of_a_pair_leaves_out_apex_and_base():
    assert scored(box(), moved(), "promise12").measurement.dice == pytest.approx(5 / 6)


def test_the_scored_prediction_keeps_its_own_labels():
    pair = scored(slabs(1), slabs(5), label_map={"5": 1})
    assert [segment.title for segment in pair.prediction.segments] == ["5"]


def test_without_a_reference_a_prediction_is_read_but_not_measured():
    pair = scored(None, box())
    assert pair.findings == ()
    assert pair.measurement is None
    assert len(pair.prediction.segments) == 1


def test_without_a_reference_a_soft_map_is_still_refused():
    pair = scored(None, box() * 0.7)
    assert codes(pair) == ["soft-map"]
    assert pair.prediction is None


def test_without_a_reference_labels_that_count_no_discs_are_still_refused():
    assert codes(scored(None, slabs(30, 60), "ivdm3seg")) == ["labels-ambiguous"]
    assert codes(scored(None, slabs(30, 60), "ivdm3seg", label_map={"30": 1, "60": 2})) == []


def test_without_a_reference_overlapping_structures_are_still_no_gland():
    two_organs = stored(box(), moved(), names=[{1: "Prostate"}, {1: "Bladder"}])
    assert codes(scored(None, two_organs, "promise12")) == ["labels-ambiguous"]
    assert codes(scored(None, two_organs, "promise12", structures=("Prostate",))) == []


def test_without_a_reference_many_solid_labels_pass_unless_they_should_count_discs():
    atlas = slabs(*range(1, 31))
    assert codes(scored(None, atlas)) == []
    assert codes(scored(None, atlas, "ivdm3seg")) == ["labels-ambiguous"]


def test_a_breach_of_the_format_is_refused_only_when_strict():
    prediction = stored(box(), name="mask.nii")
    refused = scored(box(), prediction, "promise12", strict=True)
    assert message(refused, "format-rule") == "mask.nii: its format is not accepted. Save it as .mhd."
    assert refused.measurement is None
    assert scored(box(), prediction, "promise12").measurement.dice == 1


def test_a_file_that_keeps_the_rules_is_measured_when_strict():
    assert scored(box(), stored(box(), name="mask.mhd"), "promise12", strict=True).measurement.dice == 1


@pytest.mark.parametrize(
    ("prediction", "words"),
    [
        (stored(box().astype(np.int16), name="mask.mhd"), "its voxels are int16. Save them as uint8."),
        (stored(box() * 2, name="mask.mhd"), "it holds the value(s) 2. Use only 0 and 1."),
        (stored(box()[1:], name="mask.mhd"), "differs from the image's in size ("),
        (stored(box(), name="mask.mhd", spacing=(1, 1, 3)), "differs from the image's in spacing ("),
        (stored(box(), name="mask.mhd", origin=(0, 0, 0)), "differs from the image's in origin ("),
        (stored(box(), name="team/mask.mhd", is_from_archive=True), "it lies in a folder."),
    ],
)
def test_each_breach_is_named(prediction, words):
    [finding] = scored(box(), prediction, "promise12", strict=True).findings
    assert words in finding.message


def test_without_a_reference_all_problems_are_reported_at_once():
    soft_map = stored(box() * 0.7, name="mask.mha")
    assert codes(scored(None, soft_map, "ivdm3seg", strict=True)) == [
        "format-rule",
        "format-rule",
        "soft-map",
    ]


def test_without_a_reference_a_strict_check_goes_by_the_images_grid():
    rules = rules_of(strict=True)
    assert codes(score_pair(None, stored(box()), rules)) == []
    assert codes(score_pair(None, stored(box()), rules, lambda: grid_of((4, 4, 4)))) == ["format-rule"]


def test_the_findings_of_earlier_steps_come_before_an_error():
    far_away = stored(box() * 0.7, origin=(900, 0, 0), findings=(READERS_FINDING,))
    pair = scored(box(), far_away, threshold=0.5, label_map={"1": 2})
    assert codes(pair) == ["sform-qform-differ", "thresholded", "labels-mapped", "grids-unrelated"]
    assert pair.measurement is None


@pytest.mark.parametrize("reference", [box(), None])
@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        ([box() * 0.7], ["soft-map"]),
        ([box(), box()], ["format-unsupported"]),
        ([box() * 1.0001 - moved() * 2.0], ["values-rounded", "labels-ambiguous"]),
    ],
)
def test_an_error_about_the_values_keeps_the_findings_so_far(reference, layers, expected):
    prediction = stored(*layers, findings=(READERS_FINDING,))
    assert codes(scored(reference, prediction)) == ["sform-qform-differ", *expected]


def test_too_many_labels_are_refused_with_the_findings_so_far():
    solid_labels = np.arange(1, 4098).repeat(2).reshape(1, -1, 2)
    prediction = stored(solid_labels, findings=(READERS_FINDING,))
    assert codes(scored(None, prediction)) == ["sform-qform-differ", "limit-exceeded"]


def test_a_reference_without_a_header_takes_its_images():
    bare = stored(box(), **NO_HEADER)
    reference = prepare_reference(bare, rules_of(), lambda: grid_of(box().shape))
    assert codes(reference) == ["header-adopted"]
    assert reference.stored_grid.spacing_mm.tolist() == [3, 0.5, 0.5]


def test_a_reference_with_a_header_never_asks_for_its_image():
    prepare_reference(stored(box()), rules_of(), lambda: pytest.fail("The image was read."))


@pytest.mark.parametrize(("preset", "axes"), [("labels", (0, 1, 2)), ("promise12", (1, 2))])
def test_the_protocol_says_along_which_axes_boundaries_are_found(preset, axes):
    assert prepared(box(), preset).boundary_axes == axes


def test_a_2d_image_has_its_boundaries_and_its_diagonal_within_its_plane():
    flat = stored(box()[5:6], is_2d=True)
    reference = prepared(flat)
    assert codes(reference) == ["two-dimensional"]
    assert reference.boundary_axes == (1, 2)
    assert reference.penalty_mm == pytest.approx(np.hypot(16, 16))


def test_a_coronal_2d_image_has_its_boundaries_within_the_coronal_plane():
    flat = stored(box()[5:6], is_2d=True)
    coronal = replace(flat.extent, direction=flat.extent.direction[:, [1, 0, 2]])
    flat = replace(flat, extent=coronal, layers=(replace(flat.layers[0], grid=coronal),))
    assert prepared(flat, "promise12").boundary_axes == (0, 2)


def voxels_sha256(reference, prediction):
    measurement = scored(reference, prediction).measurement
    return measured_pair("team", "case", measurement, findings=()).voxels_sha256


def test_the_hash_of_the_voxels_goes_by_what_was_scored():
    assert voxels_sha256(box(), moved()) == voxels_sha256(box(), moved() * np.float32(255))
    assert voxels_sha256(box(), moved()) != voxels_sha256(box(), box())
    assert voxels_sha256(box(), moved()) != voxels_sha256(box(), moved() * 2)
    assert voxels_sha256(box(), box() * 0) == ""


@pytest.mark.parametrize(
    ("code", "status"),
    [(Code.PREDICTION_MISSING, "missing"), (Code.FILE_DAMAGED, "invalid"), (Code.SOFT_MAP, "invalid")],
)
def test_a_failed_pair_fails_each_of_the_references_regions(code, status):
    reference = prepared(slabs(1, 2))
    pair = failed_pair("team", "case", reference, rules_of().protocol, [code.finding("why")])
    assert pair.status == status
    assert [region.region for region in pair.regions] == ["1", "2"]
    for region in pair.regions:
        assert region.status == status
        assert region.values["dice"] == 0
        assert region.values["hd_mm"] == pytest.approx(np.linalg.norm([96, 4, 4]))


def test_a_regions_masks_lie_on_the_smallest_box_around_both():
    pair = scored(slabs(1, 2, 2), slabs(1, 2, 0, 2))
    reference, prediction = pair.measurement.regions["2"].masks()
    assert reference.grid.shape == (8, 4, 4)
    assert reference.start_in(pair.measurement.extent).tolist() == [4, 2, 2]
    assert reference.voxels.sum() == 64
    assert prediction.voxels.sum() == 64
