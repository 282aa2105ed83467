"""Every folder of the real data gives its documented result."""

import shutil
from operator import itemgetter
from pathlib import Path

import nibabel
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk

import ChallengeEvalLib as ce
from ChallengeEvalLib.analysis.schemes import SCHEMES
from ChallengeEvalLib.formats.reading import read_image
from ChallengeEvalLib.formats.sources import Source
from ChallengeEvalLib.formats.trees import Folder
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
    "discs": {"team": "merged", "case": "G1", "reason": "misplaced"},
    "prostate-algorithms": {"team": "", "case": "11050_1001070", "reason": "suspect-reference"},
}
LEADERBOARD_COLUMNS = {"dice": "dice", "arvd_pct": "rvd", "abd_mm": "abd_old", "hd95_mm": "hd95_old"}


def read(path):
    return read_image(Source(Folder(path.parent, confined=False), path.name))


def voxel_counts(path):
    """By the name of each segment."""
    stored = read(path)
    counts = {}
    for segment in stored.legend:
        voxels = stored.layers[segment.layer].voxels
        counts[segment.name] = int(np.count_nonzero(voxels == segment.value))
    return counts


def rows_by(columns, rows):
    """A table's rows, by their cells in these columns."""
    return {itemgetter(*columns)(row): row for row in rows}


@pytest.mark.parametrize("name", RUNS)
def test_evaluate_matches_the_expected_values(name):
    arguments = [word.format(DATA / name) for word in RUNS[name].split()]
    assert command("evaluate", *arguments, "--out", "out", "--no-report", "--jobs", 1) == 0
    found = rows_by(("team", "case", "region", "metric"), table("out/scores.csv"))
    for expected in table(DATA / name / "expected.csv"):
        ours = found[expected["team"], expected["case"], expected["region"], expected["metric"]]
        for column in ("value", "score"):
            if expected[column] == "":
                assert ours[column] == "", expected
            else:
                assert float(ours[column]) == pytest.approx(float(expected[column]), abs=1e-5), expected
    first_outlier = FIRST_OUTLIERS.get(name, {})
    for column, cell in first_outlier.items():
        assert table("out/outliers.csv")[0][column] == cell


def test_the_score_mapping_reproduces_the_leaderboard():
    protocol = ce.load_protocol("promise12")
    rows = table(DATA / "published/promise12-leaderboard-cases.csv")
    assert len(rows) == 30
    for row in rows:
        scores = []
        for region in ("whole", "apex", "base"):
            published = {}
            for metric, column in LEADERBOARD_COLUMNS.items():
                published[metric] = abs(float(row[f"{region}_{column}"]))
            scores.extend(region_scores(protocol, region, published).values())
        assert np.mean(scores) == pytest.approx(float(row["case_score_old"]), abs=1e-6)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_ranks_and_p_values_match_challengers(scheme):
    source = DATA / "published/challenger-table.csv"
    assert command("rank", source, "--out", "out", "--scheme", scheme, "--no-report") == 0

    all_schemes = table(DATA / "published/challenger-ranks.csv")
    this_scheme = [row for row in all_schemes if row["scheme"].replace("_", "-") == scheme]
    their_ranks = rows_by(("task", "algorithm"), this_scheme)
    our_ranks = rows_by(("task", "team"), table("out/ranking.csv"))
    assert our_ranks.keys() == their_ranks.keys()
    for key, theirs in their_ranks.items():
        ours = our_ranks[key]
        assert ours["rank"] == theirs["rank"], key
        assert float(ours["aggregate"]) == pytest.approx(float(theirs["aggregate"])), key

    our_tests = rows_by(("task", "better", "worse"), table("out/significance.csv"))
    for theirs in table(DATA / "published/challenger-pvalues.csv"):
        task, first, second = theirs["task"], theirs["better"], theirs["worse"]
        if (task, first, second) in our_tests:
            ours = [our_tests[task, first, second][column] for column in ("p", "p_holm")]
        else:
            ours = [our_tests[task, second, first][column] for column in ("p_reverse", "p_reverse_holm")]
        expected = [float(theirs["p"]), float(theirs["p_holm"])]
        assert list(map(float, ours)) == pytest.approx(expected, rel=1e-6), theirs


def test_overlapping_layers_of_a_slicer_segmentation_stay_whole():
    [path] = FORMATS.glob("seg-nrrd/*Overlap*")
    counts = voxel_counts(path)
    assert counts["overlapping sphere"] == 19139
    assert counts["tissue"] == 154589

    pair = score(path, path, metrics=["reference_ml"])
    voxel_ml = np.prod(read(path).extent.spacing_mm) / 1000
    measured = {region.region: round(region.values["reference_ml"] / voxel_ml) for region in pair.regions}
    assert measured == counts


@pytest.mark.parametrize(
    ("name", "expected"),
    [("partial_overlaps.dcm", [9602, 11888, 10743, 6693, 4713]), ("liver.dcm", [107098])],
)
def test_dicom_segments_keep_all_their_voxels(name, expected):
    counts = voxel_counts(FORMATS / "dicom-seg" / name)
    assert list(counts.values()) == expected


def test_dicom_seg_frames_are_placed_by_position():
    original = FORMATS / "dicom-seg/liver.dcm"
    dataset = pydicom.dcmread(original)
    order = [2, 0, 1]
    frames = dataset.PerFrameFunctionalGroupsSequence
    dataset.PixelData = np.packbits(dataset.pixel_array[order], bitorder="little").tobytes()
    dataset.PerFrameFunctionalGroupsSequence = [frames[index] for index in order]
    dataset.save_as("shuffled.dcm")

    reference = FORMATS / "dicom-seg/liver_seg.nrrd"
    assert score(reference, original).dice == 1
    assert score(reference, "shuffled.dcm").dice == 1


@pytest.mark.parametrize(("name", "dice"), [("Prostate_DL", 0.774), ("Prostate_MBS", 0.808)])
def test_a_structure_set_is_rasterised_on_its_series(name, dice):
    path = FORMATS / "rtstruct/structures.dcm"
    label_map = {name: "Prostata", "Prostata": 0}
    pair = score(path, path, structures=["Prostata"], label_map=label_map, metrics=["reference_ml"])
    [region] = pair.regions
    assert region.values["dice"] == pytest.approx(dice, abs=0.005)
    assert region.values["reference_ml"] == pytest.approx(49.2, abs=0.3)


def test_a_dicom_series_equals_simpleitks():
    files = sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(FORMATS / "rtstruct/ct"))
    [ours] = read(Path(files[3])).layers
    theirs = sitk.ReadImage(files)
    np.testing.assert_array_equal(ours.voxels, sitk.GetArrayFromImage(theirs))
    their_point = theirs.TransformIndexToPhysicalPoint((7, 8, 9))
    np.testing.assert_allclose(ours.grid.to_lps((9, 8, 7)), their_point, atol=1e-3)


@pytest.mark.parametrize("name", ["dicom-seg/liver.dcm", "rtstruct/structures.dcm"])
@pytest.mark.parametrize("kept_fraction", [0.001, 0.02, 0.6])
def test_a_cut_dicom_file_is_invalid(name, kept_fraction):
    data = (FORMATS / name).read_bytes()
    kept_bytes = int(len(data) * kept_fraction)
    Path("cut.dcm").write_bytes(data[:kept_bytes])
    assert score(FORMATS / name, "cut.dcm").status == "invalid"


def test_a_structure_set_without_its_series_scores_nearly_as_with_it():
    path = shutil.copy(FORMATS / "rtstruct/structures.dcm", ".")
    label_map = {"Prostate_DL": "Prostata", "Prostata": 0}
    pair = score(path, path, structures=["Prostata"], label_map=label_map, metrics=["reference_ml"])
    [region] = pair.regions
    assert region.values["dice"] == pytest.approx(0.774, abs=0.005)
    assert region.values["reference_ml"] == pytest.approx(49.2, abs=0.3)


def test_slicer_segmentations_score_under_their_names():
    zones = FORMATS / "seg-nrrd/ProstateZones.seg.nrrd"
    regions = score(zones, zones).regions
    assert [region.region for region in regions] == list(voxel_counts(zones))
    assert {region.values["dice"] for region in regions} == {1}


def test_compressed_metaimages_in_a_folder_per_case_are_scored():
    folder = FORMATS / "mhd-zraw"
    results = ce.evaluate(folder, folder, protocol="promise12").results
    assert [(pair.case, pair.score) for pair in results.pairs] == [("p102", 100), ("p107", 100)]


def test_reversed_axes_are_compared_in_patient_space():
    reference = FORMATS / "reversed-axes/decathlon.nii.gz"
    prediction = FORMATS / "reversed-axes/isbi.nii.gz"
    pair = score(reference, prediction, protocol="promise12")
    assert 0.84 <= round(pair.dice, 2) <= 0.95
    assert "grid-resampled" in codes(pair)


def test_unusual_nifti_files_open_or_are_refused_by_name():
    for path in (FORMATS / "nifti").iterdir():
        theirs = nibabel.load(path)
        if isinstance(theirs, nibabel.Nifti2Image):
            [case] = ce.evaluate(path, path).results.cases
            assert "NIfTI-2" in message(case, "format-unsupported")
        else:
            layers = [layer.voxels.T for layer in read(path).layers]
            ours = np.stack(layers, axis=-1).reshape(theirs.shape)
            np.testing.assert_allclose(ours, theirs.get_fdata(), rtol=1e-6)
