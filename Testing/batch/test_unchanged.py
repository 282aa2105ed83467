"""A case of which no byte has changed is not unpacked again, and any other case is."""

import os
import shutil
from pathlib import Path

import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.batch.resume import ResumeCache, record_name
from ChallengeEvalLib.cases import inputs
from support.cases import box, save

SLICES = {"ann": 3, "bob": 4, "cy": 5, "teams/a": 8, "teams/b": 8, "images": 2}  # each box's lowest
STUDIES = {
    "one reference": {"reference": "ann"},
    "a second observer": {"reference": "ann", "second_observer": "bob"},
    "a consensus": {"reference": {"ann": "ann", "bob": "bob", "cy": "cy"}},
}
every_study = pytest.mark.parametrize("study", STUDIES.values(), ids=STUDIES)


@pytest.fixture(autouse=True)
def files():
    for folder, lowest in SLICES.items():
        for case in ("c1", "c2"):
            save(f"{folder}/{case}.nii", box(lowest) * (100 if folder == "images" else 1))
    Path("teams/b/c2.nii").unlink()


def run(study, **options):
    options = {"out": "out", "report": False, "images": "images"} | options
    return ce.evaluate(submissions="teams", **study, **options).results


def afresh(study, **options):
    shutil.rmtree("out")
    return run(study, **options)


@every_study
def test_a_rerun_unpacks_nothing(study, monkeypatch):
    first = run(study)
    unpacked = []
    monkeypatch.setattr(inputs, "read_image", lambda source, *_: unpacked.append(source))
    assert run(study) == first
    assert unpacked == []


@every_study
@pytest.mark.parametrize("folder", ["ann", "bob", "teams/a", "images"])
def test_a_file_that_changed_under_the_same_size_and_date_is_noticed(study, folder):
    first = run(study)
    path = Path(folder, "c1.nii")
    before = path.stat()
    save(path, box(7) * (100 if folder == "images" else 1))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size

    second = run(study)
    is_used = folder != "bob" or study != STUDIES["one reference"]
    assert (second != first) == is_used
    assert second == afresh(study)


@every_study
@pytest.mark.parametrize(
    "change",
    [
        lambda: save("teams/b/c2.nii", box()),
        lambda: save("teams/c/c1.nii", box()),
        lambda: save("teams/a/c1.nrrd", box()),
        lambda: Path("teams/a/c1.nii").unlink(),
        lambda: Path("teams/a/c1.nii").write_bytes(b"damaged"),
        lambda: Path("teams/a").rename("teams/aa"),
        lambda: Path("images/c1.nii").unlink(),
    ],
    ids=["handed in", "new team", "two files", "withdrawn", "damaged", "renamed", "no image"],
)
def test_a_changed_study_gives_what_a_first_run_does(study, change):
    first = run(study)
    change()
    second = run(study)
    assert second != first
    assert second == afresh(study)


def test_other_details_and_another_consensus_are_noticed():
    study = STUDIES["a consensus"]
    run(study)
    Path("cases.csv").write_text("case,site\nc1,north\nc2,south\n")
    assert run(study, cases="cases.csv").case("c1").details == {"site": "north"}
    assert run(study, cases="cases.csv", consensus="staple") == afresh(
        study, cases="cases.csv", consensus="staple"
    )


def test_a_file_that_failed_is_tried_again(monkeypatch):
    study = STUDIES["one reference"]
    with monkeypatch.context() as patched:
        patched.setattr("ChallengeEvalLib.batch.pair_job.score_pair", lambda *_: 1 / 0)
        assert run(study).pair("a", "c1").status == "invalid"
    assert run(study).pair("a", "c1").status == "ok"


def test_a_lost_consensus_is_made_again():
    first = run(STUDIES["a consensus"])
    for path in Path("out/resume").glob("consensus-*"):
        path.unlink()
    assert run(STUDIES["a consensus"]) == first


def test_a_lost_picture_is_drawn_again():
    run(STUDIES["one reference"], report=True)
    Path("out/resume", record_name("a", "c1")).unlink()
    results = run(STUDIES["one reference"], report=True)
    assert ResumeCache(Path("out")).thumbnail(results.pair("a", "c1"))
