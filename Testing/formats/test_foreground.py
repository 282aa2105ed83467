"""Of a mask, only the box around its foreground is kept. That must change nothing."""

import gzip
import tracemalloc

import nibabel
import numpy as np
import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.base.errors import InputError
from ChallengeEvalLib.base.limits import ANY_IMAGE
from ChallengeEvalLib.formats.voxels import read_voxels
from support.cases import box, save
from support.reading import read, read_mask

VOXEL_TYPES = "u1", "i1", "<u2", ">i2", "<i4", ">u8", "<f4", ">f8"


def scattered(random, shape, dtype):
    voxels = np.zeros(shape, dtype)
    for _ in range(random.integers(0, 5)):
        voxels[tuple(random.integers(shape))] = random.choice([1, 2, 64, 127])
    return voxels


@pytest.mark.parametrize("dtype", VOXEL_TYPES)
def test_chunks_that_end_anywhere_give_the_tight_box(dtype):
    random = np.random.default_rng(0)
    for _ in range(150):
        whole = scattered(random, random.integers(1, 8, 3), dtype)
        data = whole.tobytes()
        cuts = [0, *sorted(random.integers(0, len(data), random.integers(0, 12))), len(data)]
        chunks = map(data.__getitem__, map(slice, cuts, cuts[1:]))
        kept = read_voxels("a", chunks, whole.shape[::-1], whole.dtype, ANY_IMAGE, only_foreground=True)

        filled = np.argwhere(whole) if whole.any() else np.zeros((1, 3), int)
        assert kept.start == tuple(filled.min(axis=0))
        assert kept.array.dtype == whole.dtype.newbyteorder("=")
        expected = whole[tuple(map(slice, filled.min(axis=0), filled.max(axis=0) + 1))]
        np.testing.assert_array_equal(kept.array, expected)


@pytest.mark.parametrize("extension", [".nii", ".nii.gz", ".hdr", ".mha", ".mhd", ".nrrd", ".nhdr"])
@pytest.mark.parametrize("compress", [False, True])
def test_the_box_lies_where_it_does_in_the_whole_file(extension, compress):
    random = np.random.default_rng(1)
    whole = np.zeros((9, 450, 130), np.float32)  # of several chunks
    whole[2:8, 20:90, 7:99] = random.random((6, 70, 92))
    whole[8, 3, 120] = np.nan
    path = save(f"a{extension}", whole, compress)
    [expected] = read(path).layers
    stored = read_mask(path)
    [layer] = stored.layers
    assert layer.grid.shape == (7, 87, 114)
    assert stored.extent.is_same(expected.grid)
    np.testing.assert_array_equal(layer.placed_on(stored.extent), expected.voxels, strict=True)


def test_zeros_that_an_intercept_turns_into_a_label_are_kept():
    stored = nibabel.Nifti1Image(box(), np.eye(4))
    stored.header.set_slope_inter(-1, 1)
    stored.to_filename("a.nii")
    [layer] = read_mask("a.nii").layers
    np.testing.assert_array_equal(layer.voxels, 1 - box().T)


def test_zeros_are_above_a_negative_threshold():
    logits = save("a.nii.gz", np.where(box(), -2.5, 0).astype(np.float32))
    values = ce.score_images(save("b.nii.gz", 1 - box()), logits, threshold=-1)
    assert values["1"]["dice"] == 1


def test_zeros_count_as_the_highest_value_of_a_negative_map():
    logits = save("a.nii.gz", np.where(box(), -2.5, 0).astype(np.float32))
    [pair] = ce.evaluate(save("b.nii.gz", box()), logits, threshold=0.5).results.pairs
    assert any(finding.message.endswith("its highest value is 0.") for finding in pair.findings)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: gzip.compress(data[:-1]),
        lambda data: gzip.compress(data + bytes(3)),
        lambda data: gzip.compress(data)[:-9],
        lambda data: gzip.compress(data)[:-8] + bytes(4) + len(data).to_bytes(4, "little"),
    ],
    ids=["a voxel short", "surplus", "cut off", "wrong checksum"],
)
def test_damage_after_the_last_foreground_is_refused_as_in_an_image(damage):
    plain = save("a.nii", np.pad(box(), ((0, 2400), (0, 0), (0, 0))))
    path = plain.with_name("b.nii.gz")
    path.write_bytes(damage(plain.read_bytes()))
    with pytest.raises(InputError) as of_image:
        read(path)
    with pytest.raises(InputError) as of_mask:
        read_mask(path)
    assert of_mask.value.findings == of_image.value.findings


def test_the_whole_image_is_never_held():
    whole = np.pad(box(), ((0, 200), (200, 200), (200, 200)))
    path = save("a.nii.gz", whole)
    tracemalloc.start()
    read_mask(path)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < whole.nbytes / 5
