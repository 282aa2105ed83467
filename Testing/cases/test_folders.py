import stat
import zipfile
from pathlib import Path

import numpy as np
import pytest

import ChallengeEvalLib as ce
from support.cases import MOVED_VALUES, box, codes, message, moved, pack, save, save_challenge, score, values


def statuses(reference, prediction, **options):
    return {pair.case: pair.status for pair in ce.evaluate(reference, prediction, **options).results.pairs}


@pytest.mark.parametrize("separator", ["/", "\\"])
def test_a_zip_as_people_pack_it(separator):
    save("reference/Case01_segmentation.mhd", box())
    header = save("Case01.mhd", moved())
    entries = {
        "Case01.mhd": header,
        "Case01.raw": header.with_suffix(".raw"),
        "._Case01.mhd": "junk",
        ".DS_Store": "",
    }
    pack(
        "team.zip",
        {f"top{separator}{name}": content for name, content in entries.items()} | {"__MACOSX/top/._x": ""},
    )
    results = ce.evaluate("reference", "team.zip").results
    assert (results.pairs[0].status, codes(results.teams[0]), results.teams[0].team) == (
        "ok",
        ["archive-nested"],
        "team",
    )


def test_files_pair_by_the_longest_id_and_never_by_order():
    for case in ("c1", "c1_b", "c10", "c2"):
        save(f"reference/{case}-Labels.nii.gz", box())
    for name in ("C1_final", "c1_B v2", "c10", "c3"):
        save(f"team/{name}.nii", moved())
    results = ce.evaluate("reference", "team").results
    assert {p.case: p.prediction and p.prediction.name for p in results.pairs} == {
        "c1": "C1_final.nii",
        "c1_b": "c1_B v2.nii",
        "c2": None,
        "c10": "c10.nii",
    }
    assert "c3.nii" in message(results.teams[0], "file-ignored")


def test_two_candidates_are_both_named():
    save("reference/c1.nii", box())
    save("team/c1_a.nii", box())
    save("team/c1_b.nii", box())
    assert "c1_a.nii, c1_b.nii" in message(score("reference", "team"), "two-candidates")


def test_a_folder_per_case():
    for case in ("p1", "p2"):
        save(f"reference/{case}/segmentation.nii.gz", box())
        save(f"reference/{case}/imaging.nii.gz", box().astype(np.int16))
        save(f"team/{case}/result.mha", moved())
    results = ce.evaluate("reference", "team").results
    assert [(case.case, len(case.images)) for case in results.cases] == [("p1", 1), ("p2", 1)]
    assert results.counts == {"ok": 2}


def test_images_beside_the_masks_are_found():
    for name in ("01_fat", "01_wat", "01_Labels", "02_fat", "02_Labels"):
        save(f"data/{name}.nii", box())
    save("team/01.nii", moved())
    for reference in ("data", "data/01_Labels.nii"):
        assert set(ce.evaluate(reference, "team").results.cases[0].images) == {"fat", "wat"}


@pytest.mark.parametrize("names", [("{}_seg.nii", "{}_pred.nii"), ("reference/{}.nii", "predictions/{}.nii")])
def test_one_folder_may_hold_both_sides_and_a_reference_never_stands_in(names):
    save(f"both/{names[0].format('a')}", box())
    save(f"both/{names[0].format('b')}", box())
    save(f"both/{names[1].format('a')}", moved())
    first, second = ce.evaluate("both", "both").results.pairs
    assert (first.dice, second.status) == (pytest.approx(5 / 6), "missing")


def test_predictions_inside_the_reference_folder_are_no_references():
    save("data/c1.nii", box())
    save("data/mine/c1.nii", moved())
    assert values(score("data", "data/mine")) == MOVED_VALUES


def test_a_reference_that_is_given_as_a_prediction_stays_its_own_case():
    save_challenge({}, 2)
    assert statuses("reference", "reference/c1.nii.gz") == {"c1": "ok", "c2": "missing"}


def test_a_damaged_zip_costs_only_its_team():
    save_challenge({"a": lambda _: moved()}, 2)
    Path("teams/b.zip").write_bytes(b"PK not really")
    pairs = ce.evaluate("reference", submissions="teams").results.pairs
    assert [(pair.status, codes(pair)[-1]) for pair in pairs[2:]] == [("invalid", "archive-damaged")] * 2
    assert [pair.status for pair in pairs[:2]] == ["ok", "ok"]


@pytest.mark.parametrize("way", ["link", "linked raw", "relative", "absolute", "zip entry", "zip link"])
def test_nothing_outside_a_submission_is_read(way):
    reference, header = save("reference/c1.mhd", box()), save("team/c1.mhd", moved())
    raw, submission = reference.with_suffix(".raw"), "team.zip" if way.startswith("zip") else "team"
    if "link" in way and submission == "team":
        target = raw if "raw" in way else reference
        Path("team", target.name).unlink()
        Path("team", target.name).symlink_to(target)
    elif submission == "team":
        header.write_text(
            header.read_text().replace("c1.raw", str(raw) if way == "absolute" else "../reference/c1.raw")
        )
    else:
        entry = zipfile.ZipInfo("../c1.raw" if way == "zip entry" else "c1.raw")
        entry.external_attr = (stat.S_IFLNK << 16) * (way == "zip link")
        pack(submission, {"c1.mhd": header, entry: str(raw)})
    pair = score("reference", submission)
    assert (pair.status, codes(pair)) == ("invalid", ["outside-submission"])


def test_results_may_lie_among_the_inputs_which_stay_untouched():
    save_challenge({"a": lambda _: moved()})
    before = {path: path.read_bytes() for path in Path().rglob("*.gz")}
    for _ in range(2):
        assert ce.evaluate(
            "reference", submissions="teams", out="teams/out", report=False
        ).results.counts == {"ok": 3}
    assert before == {path: path.read_bytes() for path in Path().rglob("*.gz")}


def test_strict_holds_a_file_to_the_protocols_format():
    reference = save("r.mhd", box())
    assert values(score(reference, save("a.mhd", moved()), strict=True)) == MOVED_VALUES
    for name, voxels in (
        ("b.nii", moved()),
        ("c.mhd", moved() * 255),
        ("d.mhd", moved().astype("i2")),
        ("e.mhd", moved()[1:]),
    ):
        path = save(name, voxels)
        assert statuses(reference, path, protocol="promise12") == {"r": "ok"}
        assert statuses(reference, path, protocol="promise12", strict=True) == {"r": "invalid"}
