"""What the tables and pages hold, and what they must never hold."""

import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import ChallengeEvalLib as ce
from support.cases import box, island, moved, save, save_challenge, table

SCRIPT = "<script>document.title='taken'</script>"
FORMULA = "=1+1"
IMAGE_TAG = '"><img src=x onerror=alert(1)>'
MATHS_AND_PATH = "$\\frac$ ../é"
# Each team's error in voxels. Sorted as text, the distances would come in another order.
SHIFTS_BY_TEAM = {SCRIPT: 1, FORMULA: 4, IMAGE_TAG: 20, MATHS_AND_PATH: 22}


def text_of(path):
    return Path(path).read_text(encoding="utf-8-sig")


@pytest.fixture(scope="module")
def hostile_results(tmp_path_factory):
    """A results folder whose teams, cases and details have names that try to do something."""
    folder = tmp_path_factory.mktemp("hostile")
    reference = np.pad(box(), ((0, 0), (0, 0), (0, 30)))
    predictions = {}
    for case in ("=cmd", "c2"):
        save(folder / f"reference/{case}.nii", reference)
        for team, shift in SHIFTS_BY_TEAM.items():
            predictions[team] = folder / f"moved-{shift}"
            save(predictions[team] / f"{case}.nii", np.roll(reference, shift, axis=2))
    (folder / "teams.csv").write_text(f"team,Paper\n{FORMULA},javascript:alert(1)\n")
    ce.evaluate(folder / "reference", predictions, out=folder / "out", teams=folder / "teams.csv")
    return folder / "out"


def test_no_name_becomes_a_formula_in_a_table(hostile_results):
    for path in hostile_results.glob("*.csv"):
        for row in table(path):
            for cell in row.values():
                assert not cell.startswith("="), path
    teams = {row["team"] for row in table(hostile_results / "scores.csv")}
    assert f"'{FORMULA}" in teams


def test_no_name_becomes_markup_in_a_page(hostile_results):
    paths = list(hostile_results.rglob("*.html"))
    assert len(paths) == 2 + len(SHIFTS_BY_TEAM)
    for path in paths:
        page = text_of(path)
        assert SCRIPT not in page
        assert IMAGE_TAG not in page
        assert 'href="javascript' not in page


def test_no_name_becomes_a_script_in_a_figure(hostile_results):
    paths = list(hostile_results.glob("figures/*.svg"))
    assert len(paths) == 11
    for path in paths:
        assert ElementTree.parse(path).findall(".//{*}script") == []


def test_in_a_browser_numbers_sort_as_numbers_and_names_do_nothing(hostile_results, browser):
    browser.open(hostile_results / "report.html")
    for expected in (list(SHIFTS_BY_TEAM), list(SHIFTS_BY_TEAM)[::-1]):
        browser.click("#leaderboard th:nth-child(4) button")
        assert browser.texts("#leaderboard td.name b") == expected
    for row in range(1, 9):
        browser.click(f"#case-table tr:nth-child({row}) a")
        browser.press("Escape")
    assert browser.value("document.title") == "Per-label evaluation"
    assert browser.value("document.querySelectorAll('img[onerror]').length") == 0
    assert browser.value("[...document.images].every((image) => image.naturalWidth)")


def test_the_report_needs_no_other_file(shared_demo):
    page = text_of(shared_demo / "spine/results/report.html")
    assert not re.search(r'(src|href)="(?!#|data:)', page)


def test_the_report_speaks_in_the_challenges_own_terms(shared_demo):
    page = text_of(shared_demo / "spine/results/report.html")
    winner = table(shared_demo / "spine/results/leaderboard.csv")[0]
    winners_dice_pct = 100 * float(winner["dice"])
    assert "MDSC (%)" in page
    assert f"{winners_dice_pct:.2f}" in page
    assert "L4-L5 missed" in page
    assert "Stated by the organisers" in page
    assert "Left open" in page


def test_the_report_has_a_thumbnail_of_every_scored_pair(shared_demo):
    page = text_of(shared_demo / "spine/results/report.html")
    cards = re.findall("<template.*?</template>", page, re.DOTALL)
    assert len(cards) == 50
    assert sum("<figure>" in card for card in cards) == 49  # one of the 50 files is missing


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("spine/results/scores.csv", "team,case,region,metric,value,score,status\n"),
        ("spine/results/findings.csv", "team,case,severity,code,message\n"),
        ("spine/results/outliers.csv", "team,case,region,reason,"),
        ("spine/results/leaderboard.csv", "rank,team,dice,asd_mm,centroid_distance_mm,rank_sum,"),
        ("prostate/results/leaderboard.csv", "rank,team,score,"),
    ],
)
def test_the_tables_have_their_promised_columns(shared_demo, name, start):
    assert text_of(shared_demo / name).startswith(start)


def test_a_later_run_leaves_no_file_of_the_earlier_one():
    save_challenge({"a": lambda _: island(), "b": lambda _: box()})
    ce.evaluate("reference", submissions="teams", out="out")
    ce.evaluate("reference", "teams/a", out="out", report=False)
    out = Path("out")
    assert list(out.rglob("*.html")) == []
    assert list(out.rglob("*.svg")) == []
    assert [path.name for path in out.rglob(".*")] == [".challenge-eval"]  # and no drafts


def test_volumes_are_plotted_and_tabled_with_their_bias_and_limits_of_agreement():
    save_challenge({"a": lambda number: island() if number == 1 else box()}, cases=4)
    ce.evaluate("reference", "teams/a", out="out")
    island_ml = 32 * 0.75 / 1000
    [row] = table("out/volumes.csv")
    assert float(row["bias_ml"]) == pytest.approx(island_ml / 4)
    assert float(row["agreement_high"]) == pytest.approx(island_ml / 4 + 1.96 * island_ml / 2)
    plot = text_of("out/figures/volume-a-1.svg")
    assert "Bias 0.0060" in plot
    assert "Limits −0.0175 to 0.0295" in plot


def test_the_report_shows_what_passes_the_limits(browser):
    save_challenge({"a": {1: box(), 2: moved()}.get})
    Path("limits.toml").write_text('extends = "labels"\n[limits.all]\ndice = { at_least = 0.8334 }\n')
    ce.evaluate("reference", "teams/a", protocol="limits.toml", out="out")
    browser.open(Path("out/report.html").absolute())
    assert "Every limit is met in 1 of 3 cases." in browser.texts("#summary")[0]
    browser.click("a[data-kind=failing]")
    assert browser.texts("#case-table tbody a") == ["c3", "c2"]
    browser.click("#case-table tr:nth-child(2) a")
    assert browser.texts("dialog td.bad") == ["0.833"]
    assert "below 0.8334" in browser.texts("dialog table")[0]
