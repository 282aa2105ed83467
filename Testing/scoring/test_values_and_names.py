import numpy as np
import pytest

import ChallengeEvalLib as ce
from support.cases import MOVED_VALUES, box, codes, image, message, moved, save, score, values


def named(path, voxels, names):
    made = image(voxels)
    for index, (value, name) in enumerate(names.items()):
        for key, text in (("Name", name), ("LabelValue", value), ("Layer", 0)):
            made.SetMetaData(f"Segment{index}_{key}", str(text))
    return save(path, made)


def two_labels(first, second):
    voxels = box() * first
    voxels[12:15, 22:28, 22:28] = second
    return voxels


def soft(highest=1.0):
    noise = np.random.default_rng(0).uniform(0, 0.4, box().shape)
    return np.where(moved(), 1 - noise, noise) * highest


def dice_by_region(pair):
    return {region.region: region.values["dice"] for region in pair.regions}


@pytest.mark.parametrize(
    "stored", [moved() * 255, moved() * np.float32(1), moved() * 0.9999, (moved() * 255).view("i1")]
)
@pytest.mark.parametrize("protocol", ["labels", "promise12"])
def test_a_binary_mask_is_the_same_at_any_scale(stored, protocol):
    assert values(score(box(), stored, protocol=protocol)) == values(score(box(), moved(), protocol=protocol))
    assert values(score(stored, box(), protocol=protocol)) == values(score(moved(), box(), protocol=protocol))


@pytest.mark.parametrize(("stored", "threshold"), [(soft(), 0.5), (soft(255).astype(np.uint8), 127)])
def test_a_soft_map_needs_a_threshold(stored, threshold):
    refused = score(box(), stored)
    assert (refused.status, "--threshold" in message(refused, "soft-map")) == ("invalid", True)
    assert values(score(box(), stored, threshold=threshold)) == MOVED_VALUES


@pytest.mark.parametrize("extension", [".nii.gz", ".mha", ".nrrd"])
def test_nan_is_named(extension):
    pair = score(box(), save(f"p{extension}", np.where(moved(), 1, np.nan)))
    assert (pair.status, "NaN" in message(pair, "soft-map")) == ("invalid", True)


def test_a_threshold_leaves_masks_alone_and_warns_if_it_empties_a_soft_map():
    assert values(score(box(), moved(), threshold=127)) == MOVED_VALUES
    emptied = score(box(), soft(), threshold=127)
    assert (emptied.regions[0].status, "threshold-emptied" in codes(emptied)) == ("missed", True)


def test_prostate_zones_are_united():
    zones = moved()
    zones[:, 14:] *= 2
    pair = score(box(), zones, protocol="promise12")
    assert (pair.score, "labels-merged" in codes(pair)) == (
        score(box(), moved(), protocol="promise12").score,
        True,
    )


def test_segments_match_by_name_whatever_their_values():
    reference = named("r.seg.nrrd", two_labels(1, 2), {1: "Liver", 2: "Müller's duct"})
    prediction = named("p.seg.nrrd", two_labels(7, 1), {7: "liver", 1: "Müller's duct"})
    assert dice_by_region(score(reference, prediction)) == {"Liver": 1, "Müller's duct": 1}


def test_a_label_map_renames_renumbers_and_drops():
    assert dice_by_region(score(two_labels(1, 2), two_labels(5, 9), label_map={"5": 1, "9": 2})) == {
        "1": 1,
        "2": 1,
    }
    assert dice_by_region(score(box(), two_labels(1, 9), label_map={"9": 0})) == {"1": 1}
    sides = named("r.seg.nrrd", box(), {1: "Prostate"}), named("p.seg.nrrd", box(), {1: "Gland"})
    assert dice_by_region(score(*sides)) == {"Prostate": 0, "Gland": 0}
    assert dice_by_region(score(*sides, label_map={"Gland": "Prostate"})) == {"Prostate": 1}


def test_only_the_chosen_structures_are_scored():
    assert dice_by_region(score(two_labels(1, 2), two_labels(1, 3), structures=["1"])) == {"1": 1}


@pytest.mark.parametrize(
    ("reference", "prediction", "status"), [(1, 0, "missed"), (0, 1, "spurious"), (0, 0, "absent")]
)
def test_empty_masks(reference, prediction, status):
    [region] = score(box() * reference, box() * prediction).regions
    failed = 0, 0, pytest.approx(np.linalg.norm([16, 16, 48]))
    found = region.values["dice"], region.values["nsd"], region.values["hd95_mm"]
    assert (region.status, found) == (status, (None,) * 3 if status == "absent" else failed)


def test_nnunet_folders_bring_their_names(tmp_path):
    save("data/labelsTr/a_001.nii.gz", two_labels(1, 2))
    save("data/imagesTr/a_001_0000.nii.gz", box().astype(np.int16))
    save("out/a_001.nii.gz", two_labels(1, 2))
    labels = '{"background": 0, "whole": [1, 2], "core": 2}'
    (tmp_path / "data/dataset.json").write_text(f'{{"channel_names": {{"0": "CT"}}, "labels": {labels}}}')
    for reference in ("data", "data/labelsTr"):
        results = ce.evaluate(reference, "out", metrics=["reference_ml"]).results
        assert {r.region: r.values["reference_ml"] for r in results.pairs[0].regions} == pytest.approx(
            {"whole": 0.729, "core": 0.081}
        )
        assert (results.cases[0].case, list(results.cases[0].images)) == ("a_001", ["CT"])
