"""Every folder of the real data gives its documented result."""

import shutil
from pathlib import Path

import nibabel
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk

import ChallengeEvalLib as ce
from ChallengeEvalLib.analysis.schemes import SCHEMES
from ChallengeEvalLib.formats.reading import read_image
from ChallengeEvalLib.formats.sources import Folder, Source
from ChallengeEvalLib.protocols.score_mapping import region_scores
from support.cases import codes, command, message, score, table
from support.data import DATA, needs_data

pytestmark = needs_data
FORMATS = DATA / "formats"
RUNS = {
    "discs": "--protocol ivdm3seg --threshold 127 --reference {0}/reference --submissions {0}/predictions",
    "prostate-readers": "--protocol promise12 --reference {0}/reference --prediction {0}/reader2.zip",
    "prostate-algorithms": "--protocol promise12 --reference {0}/Bosma22b --submissions {0}",
}
FIRST_OUTLIERS = {
    "discs": ("merged", "G1", "misplaced"),
    "prostate-algorithms": ("", "11050_1001070", "suspect-reference"),
}


def read(path):
    return read_image(Source(Folder(path.parent, False), path.name))


def voxel_counts(path):
    stored = read(path)
    return {s.name: int(np.count_nonzero(stored.layers[s.layer].voxels == s.value)) for s in stored.legend}


@pytest.mark.parametrize("name", RUNS)
def test_evaluate_matches_the_expected_values(name):
    arguments = [word.format(DATA / name) for word in RUNS[name].split()]
    assert command("evaluate", *arguments, "--out", "out", "--no-report", "--jobs", 1) == 0
    found = {(r["team"], r["case"], r["region"], r["metric"]): r for r in table("out/scores.csv")}
    for row in table(DATA / name / "expected.csv"):
        ours = found[row["team"], row["case"], row["region"], row["metric"]]
        for column in ("value", "score"):
            assert float(ours[column] or -1) == pytest.approx(float(row[column] or -1), abs=1e-5), row
    if name in FIRST_OUTLIERS:
        first = table("out/outliers.csv")[0]
        assert (first["team"], first["case"], first["reason"]) == FIRST_OUTLIERS[name]


def test_the_score_mapping_reproduces_the_leaderboard():
    protocol, rows = ce.load_protocol("promise12"), table(DATA / "published/promise12-leaderboard-cases.csv")
    columns = {"dice": "dice", "arvd_pct": "rvd", "abd_mm": "abd_old", "hd95_mm": "hd95_old"}
    assert len(rows) == 30
    for row in rows:
        scores = [
            region_scores(
                protocol, region, {key: abs(float(row[f"{region}_{name}"])) for key, name in columns.items()}
            )
            for region in ("whole", "apex", "base")
        ]
        assert np.mean([list(s.values()) for s in scores]) == pytest.approx(
            float(row["case_score_old"]), abs=1e-6
        )


@pytest.mark.parametrize("scheme", SCHEMES)
def test_rank_matches_challenger(scheme):
    source = DATA / "published/challenger-table.csv"
    assert command("rank", source, "--out", "out", "--scheme", scheme, "--no-report") == 0
    expected = [
        row
        for row in table(DATA / "published/challenger-ranks.csv")
        if row["scheme"].replace("_", "-") == scheme
    ]
    assert {(r["task"], r["team"]): (float(r["aggregate"]), r["rank"]) for r in table("out/ranking.csv")} == {
        (r["task"], r["algorithm"]): (pytest.approx(float(r["aggregate"])), r["rank"]) for r in expected
    }
    found = {(r["task"], r["better"], r["worse"]): r for r in table("out/significance.csv")}
    for row in table(DATA / "published/challenger-pvalues.csv"):
        for column in ("p", "p_holm"):
            assert float(found[row["task"], row["better"], row["worse"]][column]) == pytest.approx(
                float(row[column]), rel=1e-6
            )


def test_overlapping_layers_of_a_slicer_segmentation_stay_whole():
    [path] = FORMATS.glob("seg-nrrd/*Overlap*")
    counts = voxel_counts(path)
    assert (counts["overlapping sphere"], counts["tissue"]) == (19139, 154589)
    pair = score(path, path, metrics=["reference_ml"])
    voxel_ml = np.prod(read(path).extent.spacing_mm) / 1000
    assert {r.region: round(r.values["reference_ml"] / voxel_ml) for r in pair.regions} == counts


def test_dicom_seg_frames_are_placed_by_position():
    assert list(voxel_counts(FORMATS / "dicom-seg/partial_overlaps.dcm").values()) == [
        9602,
        11888,
        10743,
        6693,
        4713,
    ]
    assert list(voxel_counts(FORMATS / "dicom-seg/liver.dcm").values()) == [107098]
    dataset = pydicom.dcmread(FORMATS / "dicom-seg/liver.dcm")
    dataset.PixelData = np.packbits(dataset.pixel_array[[2, 0, 1]], bitorder="little").tobytes()
    dataset.PerFrameFunctionalGroupsSequence = [
        dataset.PerFrameFunctionalGroupsSequence[i] for i in (2, 0, 1)
    ]
    dataset.save_as("shuffled.dcm")
    for path in (FORMATS / "dicom-seg/liver.dcm", "shuffled.dcm"):
        assert score(FORMATS / "dicom-seg/liver_seg.nrrd", path).dice == 1


@pytest.mark.parametrize(("name", "dice"), [("Prostate_DL", 0.774), ("Prostate_MBS", 0.808)])
def test_a_structure_set_is_rasterised_on_its_series(name, dice):
    path = FORMATS / "rtstruct/structures.dcm"
    options = {
        "structures": ["Prostata"],
        "label_map": {name: "Prostata", "Prostata": 0},
        "metrics": ["reference_ml"],
    }
    [region] = score(path, path, **options).regions
    assert (region.values["dice"], region.values["reference_ml"]) == (
        pytest.approx(dice, abs=0.005),
        pytest.approx(49.2, abs=0.3),
    )


def test_a_dicom_series_equals_simpleitks():
    files = sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(FORMATS / "rtstruct/ct"))
    ours, theirs = read(Path(files[3])).layers[0], sitk.ReadImage(files)
    np.testing.assert_array_equal(ours.voxels, sitk.GetArrayFromImage(theirs))
    np.testing.assert_allclose(
        ours.grid.to_lps((9, 8, 7)), theirs.TransformIndexToPhysicalPoint((7, 8, 9)), atol=1e-3
    )


@pytest.mark.parametrize("name", ["dicom-seg/liver.dcm", "rtstruct/structures.dcm"])
@pytest.mark.parametrize("kept", [0.001, 0.02, 0.6])
def test_a_cut_dicom_file_is_invalid(name, kept):
    data = (FORMATS / name).read_bytes()
    Path("cut.dcm").write_bytes(data[: int(len(data) * kept)])
    assert score(FORMATS / name, "cut.dcm").status == "invalid"


def test_a_structure_set_without_its_series_says_so():
    path = shutil.copy(FORMATS / "rtstruct/structures.dcm", ".")
    assert codes(ce.evaluate(path, path).results.cases[0]) == ["image-needed"]


def test_slicer_segmentations_score_under_their_names():
    zones = FORMATS / "seg-nrrd/ProstateZones.seg.nrrd"
    assert [(r.region, r.values["dice"]) for r in score(zones, zones).regions] == [
        (n, 1) for n in voxel_counts(zones)
    ]


def test_compressed_metaimages_in_a_folder_per_case():
    results = ce.evaluate(FORMATS / "mhd-zraw", FORMATS / "mhd-zraw", protocol="promise12").results
    assert [(pair.case, pair.score) for pair in results.pairs] == [("p102", 100), ("p107", 100)]


def test_reversed_axes_are_compared_in_patient_space():
    reference, prediction = (FORMATS / f"reversed-axes/{side}.nii.gz" for side in ("decathlon", "isbi"))
    pair = score(reference, prediction, protocol="promise12")
    assert (0.84 <= round(pair.dice, 2) <= 0.95, "grid-resampled" in codes(pair)) == (True, True)


def test_unusual_nifti_files_open_or_are_refused_by_name():
    for path in (FORMATS / "nifti").iterdir():
        theirs = nibabel.load(path)
        if isinstance(theirs, nibabel.Nifti2Image):
            assert "NIfTI-2" in message(ce.evaluate(path, path).results.cases[0], "format-unsupported")
        else:
            ours = np.stack([layer.voxels.T for layer in read(path).layers], axis=-1)
            np.testing.assert_allclose(ours.reshape(theirs.shape), theirs.get_fdata(), rtol=1e-6)
