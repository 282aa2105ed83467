"""Folders and ZIPs as people arrange them, from their paths to their scores."""

import stat
import zipfile
from pathlib import Path

import numpy as np
import pytest

import ChallengeEvalLib as ce
from support.cases import MOVED_VALUES, box, codes, message, moved, pack, save, save_challenge, score, values


def statuses(reference, prediction, **options):
    pairs = ce.evaluate(reference, prediction, **options).results.pairs
    return {pair.case: pair.status for pair in pairs}


def contents_of_masks():
    return {path: path.read_bytes() for path in Path().rglob("*.gz")}


def assert_refused_as_outside(submission):
    pair = score("reference", submission)
    assert pair.status == "invalid"
    assert codes(pair) == ["outside-submission"]


@pytest.mark.parametrize("separator", ["/", "\\"])
def test_a_zip_may_have_a_top_folder_and_junk(separator):
    save("reference/Case01_segmentation.mhd", box())
    header = save("Case01.mhd", moved())
    entries = {
        "Case01.mhd": header,
        "Case01.raw": header.with_suffix(".raw"),
        "._Case01.mhd": "junk",
        ".DS_Store": "",
    }
    in_folder = {f"top{separator}{name}": content for name, content in entries.items()}
    pack("team.zip", in_folder | {"__MACOSX/top/._x": ""})
    results = ce.evaluate("reference", "team.zip").results
    [team] = results.teams
    assert results.pairs[0].status == "ok"
    assert team.team == "team"
    assert codes(team) == ["archive-nested"]


def test_files_pair_by_the_longest_id_and_never_by_order():
    for case in ("c1", "c1_b", "c10", "c2"):
        save(f"reference/{case}-Labels.nii.gz", box())
    for name in ("C1_final", "c1_B v2", "c10", "c3"):
        save(f"team/{name}.nii", moved())
    results = ce.evaluate("reference", "team").results
    files = {pair.case: pair.prediction.name for pair in results.pairs if pair.prediction}
    assert files == {"c1": "C1_final.nii", "c1_b": "c1_B v2.nii", "c10": "c10.nii"}
    assert results.pair("team", "c2").status == "missing"
    assert "c3.nii" in message(results.teams[0], "file-ignored")


def test_two_candidates_are_both_named():
    save("reference/c1.nii", box())
    save("team/c1_a.nii", box())
    save("team/c1_b.nii", box())
    assert "c1_a.nii, c1_b.nii" in message(score("reference", "team"), "two-candidates")


def test_each_case_may_have_a_folder():
    for case in ("p1", "p2"):
        save(f"reference/{case}/segmentation.nii.gz", box())
        save(f"reference/{case}/imaging.nii.gz", box().astype(np.int16))
        save(f"team/{case}/result.mha", moved())
    results = ce.evaluate("reference", "team").results
    assert [case.case for case in results.cases] == ["p1", "p2"]
    assert [len(case.images) for case in results.cases] == [1, 1]
    assert results.counts == {"ok": 2}


def test_images_beside_the_masks_are_found():
    for name in ("01_fat", "01_wat", "01_Labels", "02_fat", "02_Labels"):
        save(f"data/{name}.nii", box())
    save("team/01.nii", moved())
    for reference in ("data", "data/01_Labels.nii"):
        case = ce.evaluate(reference, "team").results.cases[0]
        assert set(case.images) == {"fat", "wat"}


@pytest.mark.parametrize(
    ("reference", "prediction"), [("{}_seg.nii", "{}_pred.nii"), ("reference/{}.nii", "predictions/{}.nii")]
)
def test_one_folder_may_hold_both_roles_and_a_reference_never_stands_in(reference, prediction):
    save(Path("both", reference.format("a")), box())
    save(Path("both", reference.format("b")), box())
    save(Path("both", prediction.format("a")), moved())
    first, second = ce.evaluate("both", "both").results.pairs
    assert first.dice == pytest.approx(5 / 6)
    assert second.status == "missing"


def test_predictions_inside_the_reference_folder_are_no_references():
    save("data/c1.nii", box())
    save("data/mine/c1.nii", moved())
    assert values(score("data", "data/mine")) == MOVED_VALUES


def test_a_reference_that_is_given_as_a_prediction_stays_its_own_case():
    save_challenge({}, cases=2)
    assert statuses("reference", "reference/c1.nii.gz") == {"c1": "ok", "c2": "missing"}


def test_a_damaged_zip_costs_only_its_team():
    save_challenge({"a": lambda _: moved()}, cases=2)
    Path("teams/b.zip").write_bytes(b"PK not really")
    pairs = ce.evaluate("reference", submissions="teams").results.pairs
    assert [pair.status for pair in pairs] == ["ok", "ok", "invalid", "invalid"]
    for pair in pairs[2:]:
        assert codes(pair)[-1] == "archive-damaged"


@pytest.mark.parametrize("linked", ["c1.mhd", "c1.raw"])
def test_a_link_out_of_a_submission_is_not_followed(linked):
    save("reference/c1.mhd", box())
    save("team/c1.mhd", moved())
    link = Path("team", linked)
    link.unlink()
    link.symlink_to(Path("reference", linked).absolute())
    assert_refused_as_outside("team")


@pytest.mark.parametrize("is_absolute", [False, True])
def test_a_header_cannot_name_data_outside_its_submission(is_absolute):
    reference = save("reference/c1.mhd", box())
    header = save("team/c1.mhd", moved())
    data_file = str(reference.with_suffix(".raw")) if is_absolute else "../reference/c1.raw"
    header.write_text(header.read_text().replace("c1.raw", data_file))
    assert_refused_as_outside("team")


@pytest.mark.parametrize(("name", "file_type"), [("../c1.raw", 0), ("c1.raw", stat.S_IFLNK)])
def test_a_zips_entry_cannot_lead_outside_it(name, file_type):
    reference = save("reference/c1.mhd", box())
    header = save("team/c1.mhd", moved())
    entry = zipfile.ZipInfo(name)
    entry.external_attr = file_type << 16
    pack("team.zip", {"c1.mhd": header, entry: str(reference.with_suffix(".raw"))})
    assert_refused_as_outside("team.zip")


def test_results_may_lie_among_the_inputs_which_stay_untouched():
    save_challenge({"a": lambda _: moved()})
    before = contents_of_masks()
    for _ in range(2):
        evaluation = ce.evaluate("reference", submissions="teams", out="teams/out", report=False)
        assert evaluation.results.counts == {"ok": 3}
    assert contents_of_masks() == before


def test_strict_scores_a_file_in_the_protocols_format():
    pair = score(save("r.mhd", box()), save("a.mhd", moved()), strict=True)
    assert values(pair) == MOVED_VALUES


@pytest.mark.parametrize(
    ("name", "voxels"),
    [("a.nii", moved()), ("a.mhd", moved() * 255), ("a.mhd", moved().astype("i2")), ("a.mhd", moved()[1:])],
    ids=["format", "value", "type", "size"],
)
def test_only_strict_holds_a_file_to_the_protocols_format(name, voxels):
    reference = save("r.mhd", box())
    prediction = save(name, voxels)
    assert statuses(reference, prediction, protocol="promise12") == {"r": "ok"}
    assert statuses(reference, prediction, protocol="promise12", strict=True) == {"r": "invalid"}
