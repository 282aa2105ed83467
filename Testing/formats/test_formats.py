import gzip
import re
from pathlib import Path

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from scipy.spatial.transform import Rotation

import ChallengeEvalLib as ce
from ChallengeEvalLib.base.palette import rgb
from ChallengeEvalLib.formats.reading import read_image
from ChallengeEvalLib.formats.sources import Folder, Source
from support.cases import MOVED_VALUES, box, codes, image, message, moved, save, save_challenge, score, values
from support.data import DATA, needs_data

EXTENSIONS = ".nii", ".nii.gz", ".mha", ".mhd", ".nrrd", ".nhdr"


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_the_readers_agree_with_simpleitk(extension):
    for seed, dtype in enumerate(("u1", "i1", "u2", "i2", "i4", "u8", "f4", "f8")):
        random = np.random.default_rng(seed)
        direction = Rotation.random(random_state=seed).as_matrix() * (1, 1, (-1) ** seed)
        voxels = random.uniform(0, 100, (3, 4, 5)).astype(dtype)
        path = save(
            f"{seed}{extension}",
            image(voxels, random.uniform(0.2, 5, 3).tolist(), direction=direction),
            seed % 3 == 0,
        )
        ours, theirs = (
            read_image(Source(Folder(path.parent, False), path.name)).layers[0],
            sitk.ReadImage(str(path)),
        )
        np.testing.assert_array_equal(ours.voxels, voxels, strict=True)
        np.testing.assert_allclose(
            ours.grid.to_lps((2, 3, 4)), theirs.TransformIndexToPhysicalPoint((4, 3, 2)), atol=1e-4
        )


def test_a_qform_alone_and_scaled_values_agree_with_nibabel():
    affine = np.eye(4)
    affine[:3] = np.column_stack([Rotation.random(random_state=1).as_matrix() * (0.5, 2, -3), (4, 5, 6)])
    written = nibabel.Nifti1Image(np.random.default_rng(0).normal(size=(5, 4, 3)), None, dtype="i2")
    written.set_qform(affine, 1)
    nibabel.save(written, "a.nii")
    ours = read_image(Source(Folder(Path.cwd(), False), "a.nii")).layers[0]
    np.testing.assert_allclose(ours.grid.ijk_to_ras, affine, atol=1e-5)
    np.testing.assert_allclose(ours.voxels.T, nibabel.load("a.nii").get_fdata(), atol=1e-5)


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_capitals_spaces_accents_and_crlf_change_nothing(extension):
    path = save(f"p/Müller v1.2 é{extension}", moved())
    if extension in (".mhd", ".nhdr"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    renamed = path.rename(path.with_name(f"Müller v1.2 é{extension.upper()}"))
    assert values(score(box(), renamed)) == MOVED_VALUES


def test_nifti_2_is_refused_by_name():
    nibabel.save(nibabel.Nifti2Image(box(), np.eye(4)), "p.nii")
    assert "NIfTI-2" in message(score(box(), "p.nii"), "format-unsupported")


@pytest.mark.parametrize("extension", [".mhd", ".nhdr"])
@pytest.mark.parametrize(
    ("harm", "code", "words"),
    [
        (Path.unlink, "data-file-missing", "p.raw"),
        (lambda raw: raw.rename("other.raw"), "data-file-missing", "p.raw"),
        (lambda raw: raw.write_bytes(raw.read_bytes()[:100]), "data-size-mismatch", "16384 .* 100"),
        (lambda raw: raw.write_bytes(raw.read_bytes() * 2), "data-size-mismatch", "16384 .* 32768"),
    ],
)
def test_a_wrong_raw_file_is_never_scored(extension, harm, code, words):
    path = save(f"p{extension}", moved())
    harm(path.with_suffix(".raw"))
    pair = score(box(), path)
    assert (pair.status, bool(re.search(words, message(pair, code)))) == ("invalid", True)


def test_a_copied_header_that_shares_a_raw_file_is_invalid():
    save_challenge({"a": lambda _: moved()}, 2, ".mhd")
    Path("teams/a/c2.mhd").write_bytes(Path("teams/a/c1.mhd").read_bytes())
    first, second = ce.evaluate("reference", "teams/a").results.pairs
    assert (first.status, second.status, codes(second)) == ("ok", "invalid", ["data-file-shared"])


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("kept", [0, 0.1, 0.9])
def test_a_cut_file_costs_only_its_own_case(extension, kept):
    save_challenge({"a": lambda _: moved(), "b": lambda _: moved()}, 3, extension)
    for path in (Path(f"teams/a/c1{extension}"), Path(f"reference/c3{extension}")):
        path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    pairs = ce.evaluate("reference", submissions="teams").results.pairs
    assert [pair.status for pair in pairs] == ["invalid", "ok", "excluded", "ok", "ok", "excluded"]


def test_a_gzip_with_a_wrong_checksum_is_damaged():
    data = bytearray(gzip.compress(save("p.nii", moved()).read_bytes()))
    data[-6] ^= 1
    Path("p.nii.gz").write_bytes(data)
    assert codes(score(box(), "p.nii.gz")) == ["file-damaged"]


@pytest.mark.parametrize(
    ("stored", "colour"), [("1 0.5 0", "#ff8000"), ("", ""), ("red", ""), ("2 0 0", ""), ("nan 0 0", "")]
)
def test_a_segments_colour_is_read_and_a_damaged_one_costs_nothing(stored, colour):
    made = image(box())
    for key, value in {"Name": "Gland", "LabelValue": "1", "Layer": "0", "Color": stored}.items():
        made.SetMetaData(f"Segment0_{key}", value)
    path = save("a.seg.nrrd", made)
    [segment] = read_image(Source(Folder(path.parent, False), path.name)).legend
    assert (segment.name, segment.colour) == ("Gland", colour)


@needs_data
def test_a_dicom_segments_colour_is_the_one_that_dcmqi_was_given():
    path = DATA / "formats/dicom-seg/liver.dcm"
    [segment] = read_image(Source(Folder(path.parent, False), path.name)).legend
    assert np.multiply(rgb(segment.colour), 255) == pytest.approx((221, 130, 101), abs=2)
