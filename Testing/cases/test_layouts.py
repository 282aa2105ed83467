"""Which file is taken for what. Finding cases reads no voxels, so the files here are empty."""

import json
from pathlib import Path

import pytest

from ChallengeEvalLib.base.errors import ChallengeEvalError
from ChallengeEvalLib.cases.layouts.reference import has_images_named_for
from ChallengeEvalLib.cases.study import find_study, find_study_of_images
from support.cases import codes, message


def touch(folder, *names):
    for name in names:
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    return Path(folder).resolve()


def masks(study):
    return {case.id: case.reference.name for case in study.cases}


def images(case):
    """Modality and file name, in the order in which they are shown."""
    return [(modality, image.name) for modality, image in case.images.items()]


@pytest.mark.parametrize(
    ("mask", "image"),
    [
        ("{}_seg.nii", "{}.nii"),
        ("{}.nii", "{}_t2.nii"),
        ("{}.seg.nrrd", "{}.nrrd"),
        ("masks/{}.nii", "images/{}.nii"),
        ("{}/segmentation.nii", "{}/anything.nii"),
        ("{}/liver.nii", "{}/ct.nii"),
    ],
)
def test_masks_are_told_from_the_images_among_them(mask, image):
    for case in ("c1", "c2"):
        reference = touch("reference", mask.format(case), image.format(case))
    study = find_study(reference, {}, ())
    assert masks(study) == {"c1": mask.format("c1"), "c2": mask.format("c2")}
    [(_, name)] = images(study.cases[1])
    assert name == image.format("c2")
    assert study.findings == ()


def test_an_image_without_its_mask_is_named_and_paperwork_is_not():
    reference = touch("reference", "c1.nii", "c1_seg.nii", "c2.nii", "README.md")
    study = find_study(reference, {}, ())
    assert masks(study) == {"c1": "c1_seg.nii"}
    assert message(study, "file-ignored") == "reference: no reference mask was found for c2.nii."


def test_two_references_for_one_case_leave_it_with_none():
    [case] = find_study(touch("reference", "c1.nii", "C1.mha"), {}, ()).cases
    assert case.reference.cause.code == "two-candidates"


def test_a_folder_without_masks_is_refused():
    with pytest.raises(ChallengeEvalError, match="holds no segmentation"):
        find_study(touch("reference", "notes.txt"), {}, ())


def test_the_protocols_modalities_come_first_and_in_its_order():
    reference = touch("reference", "c1_seg.nii", "c1_adc.nii", "c1_fat.nii", "c1_wat.nii")
    [case] = find_study(reference, {}, ("wat", "fat")).cases
    assert list(case.images) == ["wat", "fat", "adc"]


def test_a_single_reference_takes_its_image_and_no_other_mask():
    folder = touch("data", "c1.nii", "c1_t2.nii", "c1_second.nii", "c2_t2.nii")
    [case] = find_study(folder / "c1.nii", {}, ()).cases
    assert images(case) == [("t2", "c1_t2.nii")]


@pytest.mark.parametrize("reference", ["", "labelsTr", "labelsTr/c1.nii.gz"])
def test_nnunets_folders_bring_their_images_and_names(reference):
    folder = touch("data", "labelsTr/c1.nii.gz", "imagesTr/c1_0000.nii.gz", "imagesTs/c2_0000.nii.gz")
    description = {"labels": {"background": 0, "liver": 1}, "channel_names": {"0": "CT"}}
    (folder / "dataset.json").write_text(json.dumps(description))
    study = find_study(folder / reference, {"a": touch("a", "c1.nii.gz")}, ())
    [case] = study.cases
    assert list(case.images) == ["CT"]
    assert case.reference.dataset.labels == {"liver": (1,)}
    assert case.predictions["a"].dataset.labels == {"liver": (1,)}
    assert study.findings == ()


def test_a_lone_case_takes_a_given_image_of_any_name():
    [case] = find_study(touch("reference", "c1.nii"), {}, (), images=touch("given", "other.nii")).cases
    assert images(case) == [("image", "other.nii")]


def test_given_images_that_fit_no_case_are_pointed_out():
    reference = touch("reference", "c1.nii", "c2.nii")
    strangers = touch("strangers", "c3.nii")
    assert codes(find_study(reference, {}, (), images=strangers)) == ["file-ignored"]
    assert not has_images_named_for(reference, strangers)
    assert has_images_named_for(reference, touch("own", "c2_t2.nii"))


def test_a_folder_of_images_passes_on_nothing_that_may_be_a_mask():
    possible_masks = "c1_seg.nii", "c1_liver.nii", "label_c1.nii", "labelsTr/c1.nii"
    folder = touch("data", "c1_0000.nii", "c1_0001.nii", "c2_t2.nii", *possible_masks)
    first, second = find_study_of_images(folder, {}, ()).cases
    assert images(first) == [("0000", "c1_0000.nii"), ("0001", "c1_0001.nii")]
    assert images(second) == [("t2", "c2_t2.nii")]


@pytest.mark.parametrize("image", ["c1_t2.nii", "images/c1.nii", "c1.nii"])
def test_an_image_that_a_team_left_in_is_not_its_prediction(image):
    reference = touch("reference", "c1_seg.nii", "c1.nii")
    team = touch("a", "c1_final.nii", image)
    [case] = find_study(reference, {"a": team}, ()).cases
    assert case.predictions["a"].name == "c1_final.nii"


def test_a_file_of_another_format_is_paired_but_a_log_is_not():
    reference = touch("reference", "c1.nii", "c2.nii")
    first, second = find_study(reference, {"a": touch("a", "c1.png", "c2.log")}, ()).cases
    assert first.predictions["a"].name == "c1.png"
    assert second.predictions["a"].cause.code == "prediction-missing"
