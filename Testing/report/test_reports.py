"""What the tables and pages hold, and what they must never hold."""

import html
import json
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import ChallengeEvalLib as ce
from support.browser import chromium
from support.cases import box, island, save, save_challenge, table

SCRIPT = "<script>document.title='taken'</script>"
FORMULA = "=1+1"
IMAGE_TAG = '"><img src=x onerror=alert(1)>'
MATHS_AND_PATH = "$\\frac$ ../é"
# Each team's error in voxels. Sorted as text, the distances would come in another order.
SHIFTS_BY_TEAM = {SCRIPT: 1, FORMULA: 4, IMAGE_TAG: 20, MATHS_AND_PATH: 22}

# Clicks the leaderboard's HD95 heading twice, and replaces the page by what it has seen.
PROBE = """<script>
const board = document.getElementById("leaderboard");
const teams = () => [...board.tBodies[0].rows].map((row) => row.cells[1].textContent);
const injected = document.querySelectorAll("img[onerror]").length;
const seen = { title: document.title, injected, first: teams() };
for (const order of ["ascending", "descending"]) {
  board.rows[0].cells[3].click();
  seen[order] = teams();
}
addEventListener("load", () => {
  seen.broken = [...document.images].filter((image) => !image.naturalWidth).length;
  document.body.textContent = "SEEN" + JSON.stringify(seen) + "END";
});
</script>"""


def text_of(path):
    return Path(path).read_text(encoding="utf-8-sig")


def seen_in_a_browser(report, folder):
    probed = folder / "probed.html"
    probed.write_text(text_of(report) + PROBE, encoding="utf-8")
    browser = subprocess.run(
        chromium(folder, "--dump-dom", probed.as_uri()),
        capture_output=True,
        text=True,
        timeout=120,
    )
    [seen] = re.findall("SEEN(.*)END", browser.stdout)
    return json.loads(html.unescape(seen))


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
    assert len(paths) == 7
    for path in paths:
        assert ElementTree.parse(path).findall(".//{*}script") == []


@pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium")
def test_in_a_browser_tables_sort_and_names_do_nothing(hostile_results, tmp_path):
    seen = seen_in_a_browser(hostile_results / "report.html", tmp_path)
    nearest_first = list(SHIFTS_BY_TEAM)
    assert seen["title"] == "Per-label evaluation"
    assert seen["injected"] == 0
    assert seen["broken"] == 0
    assert set(seen["first"]) == set(nearest_first)
    assert seen["ascending"] == nearest_first
    assert seen["descending"] == nearest_first[::-1]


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
    assert page.count("<symbol") == 49  # one of the 50 files is missing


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
