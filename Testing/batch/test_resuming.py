"""What a second run into the same folder scores again."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.batch import agreements, resume
from ChallengeEvalLib.results.record import Results
from support.cases import box, island, moved, pack, save, save_challenge

ONE_TEAM = {"a": lambda _: moved()}


@dataclass
class Run:
    results: Results
    reused: list[int]  # for each case, the pairs that were not scored again


def run(*, report=False, **options):
    reused = []

    def count_reused(_done, _total, outcome):
        reused.append(outcome.reused)

    evaluation = ce.evaluate(
        "reference", submissions="teams", out="out", report=report, progress=count_reused, **options
    )
    return Run(evaluation.results, reused)


def cached_thumbnail(pair):
    return resume.ResumeCache(Path("out")).thumbnail(pair)


def test_only_pairs_whose_files_changed_are_scored_again():
    save_challenge(
        {
            "a": lambda _: island(),
            "b": lambda number: None if number == 2 else island(),
            "c": lambda _: moved(),
        }
    )
    assert run().reused == [0, 0, 0]
    assert run().reused == [3, 2, 3]
    save("teams/c/c1.nii.gz", box())
    save("reference/c3.nii.gz", moved())
    after_changes = run()
    assert after_changes.reused == [2, 2, 0]
    assert after_changes.results.pair("c", "c1").dice == 1


@pytest.mark.parametrize("change", [{"protocol": "promise12"}, {"metrics": ["iou"]}, {"backend": "cpu"}])
def test_other_rules_score_everything_again(change):
    save_challenge(ONE_TEAM)
    run()
    assert run(**change).reused == [0, 0, 0]


def test_another_threshold_gives_its_own_dice():
    soft_map = np.where(box() & moved(), 0.9, 0.4 * box()).astype(np.float32)  # the lowest slice is faint
    save_challenge({"a": lambda _: soft_map}, cases=1)
    assert run(threshold=0.3).results.pair("a", "c1").dice == 1
    assert run(threshold=0.5).results.pair("a", "c1").dice == pytest.approx(10 / 11)


def test_a_file_that_was_scored_is_refused_once_the_format_rules_are_enforced():
    save_challenge(ONE_TEAM, cases=1)  # as NIfTI, where promise12 asks for MetaImage
    assert run(protocol="promise12").results.counts == {"ok": 1}
    assert run(protocol="promise12", strict=True).results.counts == {"invalid": 1}
    assert run(protocol="promise12").results.counts == {"ok": 1}


def test_the_same_file_is_judged_again_once_it_lies_in_a_zip():
    save("reference/c1.mhd", box())
    save("teams/a/masks/c1.mhd", moved())
    assert run(protocol="promise12", strict=True).results.counts == {"ok": 1}
    pack("teams/a.zip", {f"masks/{path.name}": path for path in Path("teams/a/masks").iterdir()})
    shutil.rmtree("teams/a")
    assert run(protocol="promise12", strict=True).results.counts == {"invalid": 1}


def test_another_image_scores_its_case_again():
    save_challenge(ONE_TEAM, cases=2)
    for case in ("c1", "c2"):
        save(f"images/{case}.nii.gz", box() * 100)
    run(images="images")
    save("images/c2.nii.gz", moved() * 100)
    assert run(images="images").reused == [1, 0]


def test_another_build_of_the_program_scores_everything_again(monkeypatch):
    save_challenge(ONE_TEAM, cases=1)
    run()
    monkeypatch.setattr(resume, "program_hash", lambda: "another")
    assert run().reused == [0]


def test_a_checkout_from_windows_is_the_same_build():
    for folder, line_end in ("linux", b"\n"), ("windows", b"\r\n"):
        Path(folder).mkdir()
        Path(folder, "one.py").write_bytes(b"pass" + line_end)
    assert resume.hash_of_source(Path("windows")) == resume.hash_of_source(Path("linux"))


def test_a_pair_is_scored_again_when_its_thumbnail_is_first_wanted_and_then_no_more():
    save_challenge(ONE_TEAM, cases=1)
    [pair] = run(report=False).results.pairs
    assert cached_thumbnail(pair) is None
    assert run(report=True).reused == [0]
    assert cached_thumbnail(pair) is not None
    assert run(report=False).reused == [1]
    assert run(report=True).reused == [1]


def test_the_thumbnail_of_a_resubmitted_file_is_not_shown_for_the_earlier_one():
    save_challenge(ONE_TEAM, cases=1)
    [earlier] = run().results.pairs
    save("teams/a/c1.nii.gz", box(3))  # which has the same Dice
    [later] = run(report=True).results.pairs
    assert cached_thumbnail(later) is not None
    assert cached_thumbnail(earlier) is None


def test_moved_inputs_are_not_scored_again_and_the_record_has_their_new_place(monkeypatch, tmp_path):
    save_challenge(ONE_TEAM, cases=1)
    run()
    Path("moved").mkdir()
    for folder in ("reference", "teams", "out"):
        shutil.move(folder, "moved")
    monkeypatch.chdir("moved")
    second = run()
    assert second.reused == [1]
    assert Path(second.results.pair("a", "c1").prediction.root) == tmp_path.resolve() / "moved/teams/a"


def test_very_many_teams_are_compared_only_with_their_neighbours_in_dice(monkeypatch):
    monkeypatch.setattr(agreements, "_NEIGHBOURS", 1)
    masks = {"a": box(8), "b": box(10), "c": box(9)}
    save_challenge({team: lambda _, mask=mask: mask for team, mask in masks.items()}, cases=1)
    assert [one.teams for one in run().results.cases[0].agreements] == [("a", "c"), ("b", "c")]


def test_teams_that_agree_are_found_again_from_the_cache():
    save_challenge({"a": lambda _: box(8), "b": lambda _: box(8), "c": lambda _: box()}, cases=1)
    first = run()
    assert [agreement.teams for agreement in first.results.cases[0].agreements] == [("a", "b")]
    second = run()
    assert second.reused == [3]
    assert second.results == first.results


def test_a_damaged_cache_file_costs_only_the_time_to_score_again():
    save_challenge(ONE_TEAM, cases=2)
    first = run()
    Path("out/resume", resume.record_name("a", "c1")).write_text('{"key": ')
    for case in ("c1", "c2"):
        resume.ResumeCache(Path("out")).case_path(case).write_text('{"key": ')
    second = run()
    assert second.reused == [0, 1]
    assert second.results == first.results


def test_thumbnails_beside_results_of_format_1_are_still_found():
    save_challenge(ONE_TEAM, 1)
    [pair] = run(report=True).results.pairs
    thumbnail = cached_thumbnail(pair)
    assert thumbnail
    path = Path("out/resume", resume.record_name("a", "c1"))
    format_1 = {"key": "", "pair": pair, "backends": [], "runs": {}, "picture": thumbnail, "is_drawn": True}
    path.write_text(json.dumps(format_1, default=vars))
    assert cached_thumbnail(pair) == thumbnail
