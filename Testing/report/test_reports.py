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

HOSTILE = "<script>document.title='taken'</script>", "=1+1", '"><img src=x onerror=alert(1)>', "$\\frac$ ../é"
PROBE = """<script>
const board = document.getElementById("leaderboard");
const teams = () => [...board.tBodies[0].rows].map((row) => row.cells[1].textContent);
const injected = document.querySelectorAll("img[onerror]").length;
const seen = { title: document.title, injected, first: teams() };
for (const order of ["ascending", "descending"]) { board.rows[0].cells[3].click(); seen[order] = teams(); }
addEventListener("load", () => {
  seen.broken = [...document.images].filter((image) => !image.naturalWidth).length;
  document.body.textContent = "SEEN" + JSON.stringify(seen) + "END";
});
</script>"""


@pytest.fixture
def hostile_results():
    shifts = dict(zip(HOSTILE, (1, 4, 20, 22), strict=True))  # so that sorting as text would go wrong
    wide = np.pad(box(), ((0, 0), (0, 0), (0, 30)))
    for case in ("=cmd", "c2"):
        save(f"reference/{case}.nii", wide)
        for index, shift in enumerate(shifts.values()):
            save(f"{index}/{case}.nii", np.roll(wide, shift, 2))
    Path("teams.csv").write_text("team,Paper\n=1+1,javascript:alert(1)\n")
    ce.evaluate(
        "reference", {team: str(index) for index, team in enumerate(shifts)}, out="out", teams="teams.csv"
    )
    return Path("out").absolute()


def test_users_text_stays_text_in_tables_pages_and_figures(hostile_results):
    for path in hostile_results.glob("*.csv"):
        assert not [cell for row in table(path) for cell in row.values() if cell.startswith("=")], path
    assert "'=1+1" in {row["team"] for row in table("out/scores.csv")}
    pages = [path.read_text(encoding="utf-8") for path in hostile_results.rglob("*.html")]
    assert len(pages) == 5
    assert not any(text in page for page in pages for text in (*HOSTILE[::2], 'href="javascript'))
    figures = [ElementTree.parse(path) for path in hostile_results.glob("figures/*.svg")]
    assert len(figures) == 7 and not any(figure.findall(".//{*}script") for figure in figures)


@pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium")
def test_in_a_browser_tables_sort_and_names_do_nothing(hostile_results, tmp_path):
    page = tmp_path / "probed.html"
    page.write_text((hostile_results / "report.html").read_text(encoding="utf-8") + PROBE, encoding="utf-8")
    dom = subprocess.run(
        chromium(tmp_path, "--dump-dom", page.as_uri()), capture_output=True, text=True, timeout=120
    )
    seen = json.loads(html.unescape(re.search("SEEN(.*)END", dom.stdout)[1]))
    assert (seen["title"], seen["injected"], seen["broken"]) == ("Per-label evaluation", 0, 0)
    assert (set(seen["first"]), seen["ascending"], seen["descending"]) == (
        set(HOSTILE),
        list(HOSTILE),
        list(HOSTILE[::-1]),
    )


def test_the_report_stands_alone_and_has_the_challenges_own_figures(shared_demo):
    page = (shared_demo / "spine/results/report.html").read_text(encoding="utf-8")
    assert not re.search(r'(src|href)="(?!#|data:)', page)
    winner = table(shared_demo / "spine/results/leaderboard.csv")[0]
    for text in (
        "MDSC (%)",
        f"{100 * float(winner['dice']):.2f}",
        "L4-L5 missed",
        "Stated by the organisers",
        "Left open",
    ):
        assert text in page
    assert page.count("<symbol") == 49


def test_the_tables_have_their_promised_columns(shared_demo):
    starts = {
        "spine/results/scores.csv": "team,case,region,metric,value,score,status\n",
        "spine/results/findings.csv": "team,case,severity,code,message\n",
        "spine/results/outliers.csv": "team,case,region,reason,",
        "spine/results/leaderboard.csv": "rank,team,dice,asd_mm,centroid_distance_mm,rank_sum,",
        "prostate/results/leaderboard.csv": "rank,team,score,",
    }
    for name, start in starts.items():
        assert (shared_demo / name).read_text(encoding="utf-8").startswith(start)


def test_a_teams_report_reveals_neither_the_reference_nor_another_team():
    save_challenge({"mine": lambda n: (island(), box()[:, ::-1], None)[n - 1], "rival": lambda _: box()})
    ce.evaluate(
        "reference", submissions="teams", out="out", protocol="promise12", metrics=["reference_ml", "rvd_pct"]
    )
    page = Path("out/team-reports/mine.html").read_text(encoding="utf-8")
    assert "0.982" in page and "case id c3" in page
    for secret in ("rival", "<svg", "<img", "island", "flipping", "mL", "Signed", "too large", "superiorly"):
        assert secret not in page


def test_a_later_run_leaves_no_file_of_the_earlier_one():
    save_challenge({"a": lambda _: island(), "b": lambda _: box()})
    ce.evaluate("reference", submissions="teams", out="out")
    ce.evaluate("reference", "teams/a", out="out", report=False)
    assert not [
        path for path in Path("out").rglob("*") if path.suffix in (".html", ".svg") or path.name[0] == "."
    ]
