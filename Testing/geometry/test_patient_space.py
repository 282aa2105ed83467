import itertools

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from scipy.spatial.transform import Rotation

import ChallengeEvalLib as ce
from ChallengeEvalLib.metrics.catalogue import METRICS
from support import oracle
from support.cases import (
    MOVED_VALUES,
    ORIGIN,
    SPACING,
    box,
    codes,
    image,
    message,
    moved,
    save,
    score,
    spine,
    values,
)

EXTENSIONS = ".nii", ".nii.gz", ".mha", ".mhd", ".nrrd", ".nhdr"


def stored_otherwise(random, original, name, pads):
    """The same voxels in the patient, in another order, direction, padding, type and format."""
    changed = sitk.PermuteAxes(original, random.permutation(3).tolist())
    changed = sitk.Flip(changed, (random.random(3) < 0.5).tolist())
    if pads:
        changed = sitk.ConstantPad(changed, *random.integers(0, 4, (2, 3)).tolist())
    kind = random.choice(
        [sitk.sitkUInt8, sitk.sitkInt16, sitk.sitkUInt32, sitk.sitkFloat32, sitk.sitkFloat64]
    )
    return save(name + random.choice(EXTENSIONS), sitk.Cast(changed, int(kind)), bool(random.integers(2)))


def oblique(random):
    return Rotation.from_rotvec(random.normal(0, 0.2, 3)).as_matrix()


@pytest.mark.parametrize("seed", range(12))
def test_files_on_flipped_and_oblique_grids_equal_brute_force(seed):
    random = np.random.default_rng(seed)
    arrays = [oracle.random_labels(random, (7, 18, 15)) for _ in range(2)]
    spacing, direction = random.choice([0.5, 0.75, 1.25, 3], 3).tolist(), oblique(random)
    sides = [image(voxels, spacing, direction=direction) for voxels in arrays]
    paths = [stored_otherwise(random, side, f"{n}/case", pads=True) for n, side in enumerate(sides)]
    for region in score(*paths, metrics=list(METRICS)).regions:
        masks = [voxels == int(region.region) for voxels in arrays]
        assert region.values == pytest.approx(oracle.metrics(*masks, np.diag(spacing[::-1])), abs=1e-6)


@pytest.mark.parametrize("protocol", ["labels", "promise12", "ivdm3seg"])
@pytest.mark.parametrize("is_resampled", [False, True])
def test_no_lossless_change_of_storage_changes_a_value(protocol, is_resampled):
    random = np.random.default_rng(7)
    direction, reference = oblique(random), (spine(8) > 0).astype(np.uint8)
    prediction = np.roll(reference, (1, 2), (0, 1)) * (random.random(reference.shape) < 0.9).astype(np.uint8)
    origin = ORIGIN + direction @ np.multiply(SPACING, 0.5 * is_resampled)  # exact ties
    sides = image(reference, direction=direction), image(prediction, origin=origin, direction=direction)
    expected = score(*sides, protocol=protocol)
    for turn in range(8):
        paths = [
            stored_otherwise(random, side, f"{turn}-{n}/case", pads=True) for n, side in enumerate(sides)
        ]
        for found, wanted in zip(score(*paths, protocol=protocol).regions, expected.regions, strict=True):
            assert (found.region, found.values) == (wanted.region, pytest.approx(wanted.values, abs=1e-6))


def test_rounding_in_a_header_is_the_same_grid():
    direction = oblique(np.random.default_rng(0))
    rounded = image(moved(), origin=np.add(ORIGIN, 1e-5), direction=direction.round(4))
    pair = score(image(box(), direction=direction), save("p.mha", rounded))
    assert values(pair) == MOVED_VALUES
    assert not [code for code in codes(pair) if code.startswith("grid")]


def test_offsets_of_opposite_sign_do_not_cancel():
    pair = score(box(), image(box(), origin=np.add(ORIGIN, (0.2, -0.2, 0))))
    assert "grid-resampled" in codes(pair)


def test_a_cropped_grid_is_placed_and_foreground_beyond_the_reference_counts():
    cropped = score(box(), image(moved())[6:22, 8:20, 5:11])
    assert (values(cropped), "grid-placed" in codes(cropped)) == (MOVED_VALUES, True)
    beyond = score(image(box())[:, :, :10], moved())
    assert (values(beyond), "beyond-reference-grid" in codes(beyond)) == (MOVED_VALUES, True)


def test_a_finer_grid_is_resampled_with_a_warning():
    finer = image(moved().repeat(2, 2), (0.25, 0.5, 3), np.subtract(ORIGIN, (0.125, 0, 0)))
    pair = score(box(), finer)
    assert (values(pair), "grid-resampled" in codes(pair)) == (MOVED_VALUES, True)


def test_grids_that_do_not_overlap_are_invalid():
    pair = score(box(), image(box(), origin=(500, 0, 0)))
    assert (pair.status, codes(pair)) == ("invalid", ["grids-unrelated"])


@pytest.mark.parametrize("sign", [1, -1])
def test_a_lost_header_is_taken_from_the_reference(sign):
    pair = score(box(), image(moved(), (1, 1, 1), (0, 0, 0), np.diag([sign, sign, 1])))
    assert (values(pair), "header-adopted" in codes(pair)) == (MOVED_VALUES, True)


def test_a_reference_without_a_header_takes_its_images_or_warns():
    paths = [
        save(name, voxels, spacing=(1, 1, 1), origin=(0, 0, 0))
        for name, voxels in (("r/a_seg.nii", box()), ("p/a.nii", moved()))
    ]
    assert codes(ce.evaluate(*paths).results.cases[0]) == ["header-missing"]
    save("r/a.nii", box().astype(np.int16))
    assert values(score(*paths)) == MOVED_VALUES


def test_the_sform_rules_also_when_it_is_skewed_or_contradicted():
    reference = nibabel.load(save("r.nii", box()))
    skewed = reference.affine.copy()
    skewed[0, 1] = 0.0003 * 0.5
    prediction = nibabel.Nifti1Image(moved().T, skewed)
    prediction.set_qform(reference.affine + np.outer([1, 0, 0, 0], [0, 0, 0, 7]), 1)
    nibabel.save(prediction, "p.nii")
    pair = score("r.nii", "p.nii")
    assert values(pair) == MOVED_VALUES
    assert "7 mm" in message(pair, "sform-qform-differ")


def test_2d_and_4d_images_and_masks_at_the_edge():
    flat = score(save("a.mha", box()[5]), save("b.mha", np.roll(box()[5], 2, 1)))
    expected = oracle.metrics(box()[5:6] > 0, np.roll(box()[5:6], 2, 2) > 0, np.diag([1, 0.5, 0.5]), (1, 2))
    assert flat.regions[0].values["assd_mm"] == pytest.approx(expected["assd_mm"])
    assert values(score(box(), save("4d.nii", sitk.JoinSeries([image(moved())])))) == MOVED_VALUES
    assert values(score(*(image(side)[8:20, 8:20, 4:11] for side in (box(), moved())))) == MOVED_VALUES


@pytest.mark.parametrize(("order", "flip"), list(itertools.product([(0, 1, 2), (2, 0, 1)], [False, True])))
def test_the_apex_is_inferior_whatever_the_storage_order(order, flip):
    sides = [
        sitk.PermuteAxes(sitk.Flip(image(side), (False, False, flip)), order)
        for side in (box(), box() & moved())
    ]
    dice = {region.region: region.values["dice"] for region in score(*sides, protocol="promise12").regions}
    assert dice == pytest.approx({"whole": 10 / 11, "apex": 2 / 3, "base": 1})
