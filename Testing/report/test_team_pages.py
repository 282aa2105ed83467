"""The page that a team is sent: its means and its own problems, and by default nothing of a single case."""

import html
import re
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk

import ChallengeEvalLib as ce
from ChallengeEvalLib.analysis.evaluation import Evaluation
from ChallengeEvalLib.base.findings import Finding
from ChallengeEvalLib.report.team_pages import team_pages
from ChallengeEvalLib.results.decisions import add_decision
from support import records
from support.cases import box, command, image, island, moved, save, save_challenge, spine
from support.hidden_sets import (
    PROBES,
    TEXT_OF_THE_EXCEPTION,
    make_every_pair_need_a_look,
    save_probe,
    save_two_hidden_sets,
)

NO_VALUE = "–"


def pages_of(reference="reference", **options):
    return dict(team_pages(ce.evaluate(reference, submissions="teams", **options)))


def tiles(page):
    """Each mean's text, by its heading."""
    return dict(re.findall(r'<div class="tile"><small>(.*?)</small><b>(.*?)</b>', page))


def problems(page):
    """The case and the message of each row."""
    section = page.split('<h2 id="problems">')[1].split("<h2>")[0]
    rows = re.findall(r"<tr><td.*?>(.*?)</td><td.*?</td><td.*?>(.*?)</td></tr>", section)
    return [(case, html.unescape(message)) for case, message in rows]


def words(page):
    return " ".join(page.split())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("protocol", "threshold", "with_healthy_cases"),
    [("labels", None, True), ("labels", 127, True), ("promise12", None, False), ("promise12", None, True)],
)
def test_no_page_shows_which_case_has_which_reference(seed, protocol, threshold, with_healthy_cases):
    save_two_hidden_sets(seed, with_healthy_cases=with_healthy_cases)
    for probe in PROBES:
        save_probe(Path("teams", probe), probe)
    first = pages_of("first", protocol=protocol, threshold=threshold)
    second = pages_of("second", protocol=protocol, threshold=threshold)
    for probe in PROBES:
        assert first[probe] == second[probe], probe


def test_a_file_of_two_layers_does_not_show_which_case_has_which_reference():
    save_two_hidden_sets(seed=0)
    layers = sitk.Compose(sitk.Cast(PROBES["many-labels"], sitk.sitkFloat64), image(box() * 0.7))
    for key, value in {"ID": "a", "Name": "a", "Layer": "1", "LabelValue": "1"}.items():
        layers.SetMetaData(f"Segment0_{key}", value)
    for reference in Path("first").iterdir():
        save(f"teams/a/{reference.name.replace('.nii.gz', '.seg.nrrd')}", layers)
    assert pages_of("first") == pages_of("second")


def test_a_container_cannot_mark_a_hidden_case_by_leaving_it_out():
    save_challenge({"a": lambda number: None if number == 2 else moved()})
    assert "c2" in words(pages_of()["a"])
    for folder in ("resume", "a"):
        Path("teams/logs", folder).mkdir(parents=True)
    assert problems(pages_of()["a"]) == [("", "A case has no file.")]


def test_a_page_shows_neither_which_case_a_decision_excludes_nor_why():
    save_challenge({"a": lambda _: box() * 0.7})
    results = ce.evaluate("reference", "teams/a").results
    pages = []
    for case in ("c1", "c2"):
        decided = add_decision(results, case, "exclude", f"The tumour of {case} is mislabelled.")
        pages += team_pages(Evaluation.of(decided))
    assert pages[0] == pages[1]


def test_empty_masks_do_not_add_up_the_sizes_of_the_images_that_have_a_tumour():
    for number in (1, 2, 3):
        spacing = number, number, number
        save(f"teams/a/c{number}.nii", box() * 0, spacing=spacing)
        save(f"first/c{number}.nii", box() * (number != 1), spacing=spacing)
        save(f"second/c{number}.nii", box() * (number != 2), spacing=spacing)
    assert pages_of("first") == pages_of("second")


def test_one_empty_mask_does_not_show_whether_its_case_has_a_tumour():
    save_challenge({"a": lambda number: box() * 0 if number == 1 else None})
    with_tumour = pages_of()
    save("reference/c1.nii.gz", box() * 0)
    assert pages_of() == with_tumour


def test_a_team_that_drew_in_one_case_gets_only_the_mean_that_it_is_ranked_on():
    save_challenge({"a": lambda number: moved() if number == 1 else box() * 0})
    assert list(tiles(pages_of()["a"]).values()) == ["0.278", NO_VALUE, NO_VALUE, NO_VALUE]


def test_a_mean_that_leaves_out_a_failure_is_not_shown():
    save_challenge({"a": lambda number: None if number == 3 else moved()})
    assert tiles(pages_of(protocol="promise12")["a"])["Volume error (%)"] == NO_VALUE


def test_a_huge_volume_error_does_not_spell_out_the_references_voxel_count():
    huge = np.ones((40, 200, 200), np.uint8)
    save_challenge({"a": lambda number: huge if number == 1 else box()}, cases=2)
    with_864_voxels = tiles(pages_of(protocol="promise12")["a"])["Volume error (%)"]
    assert with_864_voxels == "92500"  # of 92542.6


@pytest.mark.parametrize("cases", [1, 2, 3])
def test_a_team_gets_its_means_however_small_the_test_set(cases):
    save_challenge({"a": lambda _: moved()}, cases=cases)
    means = tiles(pages_of()["a"])
    assert means["Dice"] == "0.833"
    assert means["HD95 (mm)"] == "3.00"


def test_a_team_gets_the_problems_of_its_own_files_by_case():
    save_challenge({"a": {1: moved(), 2: box() * 0.7}.get}, cases=4)
    Path("teams/a/c3.nii.gz").write_bytes(b"no image")
    page = pages_of()["a"]
    told = dict(problems(page))
    assert list(told) == ["c2", "c3", "c4"]
    assert "soft map" in told["c2"]
    assert "Of 4 cases: 1 scored, 1 missing and 2 unusable." in words(page)


def test_a_problem_that_depends_on_the_reference_is_told_without_its_case():
    save_challenge({"a": lambda _: moved()})
    save("teams/a/c2.nii.gz", box(), origin=(900, 900, 900))
    [(case, message)] = problems(pages_of()["a"])
    assert case == ""
    assert "grid does not fit" in message


def test_an_error_of_a_code_that_is_not_listed_is_told_without_its_message():
    finding = Finding(severity="error", code="new-code", message="The reference has a tumour.")
    results = records.record(
        {"a": [records.pair(records.region(dice=0), status="invalid", findings=(finding,))]}
    )
    [(_, page)] = team_pages(Evaluation.of(results))
    assert problems(page) == [("", "A file is unusable (new-code).")]


@pytest.mark.parametrize("feedback", ["summary", "cases"])
def test_a_failure_of_the_program_is_explained_without_the_exception(feedback, monkeypatch):
    save_challenge({"a": lambda _: moved()}, cases=1)
    make_every_pair_need_a_look(monkeypatch)
    page = pages_of(feedback=feedback)["a"]
    assert "no fault of yours" in dict(problems(page))["c1"]
    assert TEXT_OF_THE_EXCEPTION not in page


@pytest.mark.parametrize(("options", "is_shown"), [((), False), (("--feedback", "cases"), True)])
def test_a_cases_own_dice_is_shown_only_if_the_organiser_asks(options, is_shown):
    save_challenge({"a": lambda number: island() if number == 1 else moved()})
    command("evaluate", "--reference=reference", "--submissions=teams", "--out=out", *options)
    assert ("0.982" in Path("out/team-reports/a.html").read_text(encoding="utf-8")) == is_shown


def test_with_open_references_each_mean_says_what_it_holds():
    save_challenge({"a": lambda number: None if number == 3 else moved()})
    page = pages_of(protocol="promise12", feedback="cases")["a"].partition("<h2>By region")[0]
    counts = re.findall(r"n = (\d+)<", page)
    assert counts == ["3", "3", "2", "2", "2"]
    assert page.count("without 1 failed") == 3
    assert "3 penalties" in page


@pytest.mark.parametrize("feedback", ["summary", "cases"])
def test_a_teams_page_reveals_neither_the_reference_nor_another_team(feedback):
    flipped = box()[:, ::-1]
    my_masks = {1: island(), 2: flipped, 3: None}
    save_challenge({"mine": my_masks.get, "rival": lambda _: box()})
    page = pages_of(protocol="promise12", metrics=["reference_ml", "rvd_pct"], feedback=feedback)["mine"]
    assert "case id c3" in page  # its own missing file
    for secret in ("rival", "<svg", "<img", "would give", "mL", "Signed", "too large", "superiorly"):
        assert secret not in page


def to_fix(page):
    return words(re.sub("<.*?>", "", page.split('id="to-fix">')[1].split("<h2>")[0]))


def save_spines(*predictions):
    for number, prediction in enumerate(predictions, start=1):
        save(f"reference/c{number}.nii", spine())
        save(f"teams/a/c{number}.nii", prediction)


def test_a_fault_of_most_cases_is_told_without_naming_or_counting_them():
    one_level_up = np.roll(spine(), 6, axis=0) * (spine() > 0)
    save_spines(one_level_up, one_level_up, spine())
    told = to_fix(pages_of(protocol="ivdm3seg")["a"])
    assert "In most cases, the levels are numbered wrongly (discs 1 level above their labels)" in told
    assert not re.search(r"c\d|2", told)


def test_a_fault_of_one_case_is_told_only_with_feedback_on_cases():
    save_spines(np.roll(spine(), 6, axis=0) * (spine() > 0), spine(), spine())
    assert "levels" not in to_fix(pages_of(protocol="ivdm3seg")["a"])
    told = to_fix(pages_of(protocol="ivdm3seg", feedback="cases")["a"])
    assert "In 1 of 3 cases, the levels are numbered wrongly" in told
    assert "c1" in told


def test_a_shift_is_told_without_its_length_which_would_place_the_reference():
    save_challenge({"a": lambda _: box(z=7)})
    assert to_fix(pages_of()["a"]).startswith("What to fix In most cases, the mask is shifted. Check")


def test_the_demos_flipped_team_is_told_so_with_its_means_by_disc(shared_demo):
    page = (shared_demo / "spine/results/team-reports/Elder.html").read_text(encoding="utf-8")
    assert "flipping front to back" in to_fix(page)
    by_region = page.split("<h2>By region</h2>")[1].split("<h2>")[0]
    assert re.findall(r'"name">(.*?)<', by_region) == list(ce.load_protocol("ivdm3seg").regions.levels)


def test_a_region_that_no_file_has_is_told_whatever_the_references_hold():
    save_challenge({"a": lambda _: moved()})
    assert "None of your files has mass, tumor" in to_fix(pages_of(protocol="kits23")["a"])


@pytest.mark.parametrize(
    ("prediction", "told"),
    [
        (spine() * 0, "In most cases, nothing that is scored is marked."),
        (spine(6), "In most cases, the mask misses label 7."),
        (spine(8), "In most cases, the mask has label 8, which the reference does not."),
    ],
)
def test_empty_masks_and_one_sided_structures_are_told(prediction, told):
    save_spines(prediction, prediction, spine())
    assert told in to_fix(pages_of()["a"])
