"""One entry in the catalogue is all that a new metric takes, whatever its direction, unit and decimals."""

import base64
import re
from dataclasses import replace
from pathlib import Path

import pytest

from ChallengeEvalLib.metrics.catalogue import METRICS, Metric
from support.cases import box, command, save_challenge, table


def missed_per_mille(comparison):
    reference_voxels = comparison.reference.voxel_count
    if reference_voxels == 0:
        return None
    return 1000 * (reference_voxels - comparison.overlap) / reference_voxels


MISS_RATE = Metric(
    key="miss_rate",
    title="Miss rate",
    definition="the share of the reference that the prediction leaves out",
    measure=missed_per_mille,
    higher_is_better=False,
    perfect=0.0,
    failure=1000.0,
    unit="‰",
    decimals=4,
)
PROTOCOL = """
metrics = ["miss_rate"]

[ranking]
by = ["miss_rate"]
"""

# The box has six slices, so a move by one misses a sixth of it. The best team's name sorts last.
TEAMS = {
    "absent": lambda number: {1: box(), 2: box(), 3: None}[number],  # 0, 0 and 1000
    "far": lambda _: box(z=7),  # 500
    "near": lambda _: box(z=5),  # 166.67
}


@pytest.fixture(autouse=True)
def _add_the_metric(monkeypatch):
    monkeypatch.setitem(METRICS, MISS_RATE.key, MISS_RATE)


def evaluate(teams, *options):
    """Scores and ranks the teams by the new metric, into `out`."""
    save_challenge(teams)
    Path("misses.toml").write_text(PROTOCOL, encoding="utf-8")
    status = command(
        "evaluate",
        "--protocol=misses.toml",
        "--reference=reference",
        "--submissions=teams",
        "--out=out",
        "--jobs=1",  # another process would not have the metric
        *options,
    )
    assert status == 1  # for the missing file


def page(name):
    return Path("out", name).read_text(encoding="utf-8")


def table_after(html, marker):
    """The text of each cell in the first table that follows the marker, without the small print."""
    table_html = html.split(marker)[1].split("</table>")[0]
    table_html = re.sub(r"<small.*?</small>", "", table_html, flags=re.DOTALL)
    rows = []
    for row in table_html.split("<tr>")[1:]:
        cells = re.findall(r"<t[hd]\b.*?</t[hd]>", row)
        rows.append([re.sub(r"<.*?>", "", cell) for cell in cells])
    return rows


def embedded_box_plot():
    pattern = r'<img src="data:image/svg\+xml;base64,([^"]+)" alt="Plot: Miss rate[^"]*better">'
    [encoded] = re.findall(pattern, page("report.html"))
    return base64.b64decode(encoded).decode()


def test_the_terminal_ranks_the_lowest_first_in_the_metrics_unit_and_decimals(capsys):
    evaluate(TEAMS)
    rows = []
    for line in capsys.readouterr().out.splitlines()[:4]:
        cells = re.split(r" {2,}", line.strip())
        rows.append(cells[:3])
    assert rows == [
        ["Rank", "Team", "Miss rate (‰)"],
        ["1", "near", "166.6667"],
        ["2", "absent", "333.3333"],
        ["3", "far", "500.0000"],
    ]


def test_a_missing_file_gets_the_metrics_failure_value():
    evaluate(TEAMS)
    [missing] = [row for row in table("out/regions.csv") if row["status"] == "missing"]
    assert missing["team"] == "absent"
    assert missing["case"] == "c3"
    assert float(missing["miss_rate"]) == 1000


def test_the_leaderboard_file_has_it_under_its_key_and_unrounded():
    evaluate(TEAMS)
    rows = table("out/leaderboard.csv")
    assert list(rows[0])[:5] == ["rank", "team", "miss_rate", "miss_rate_low", "miss_rate_high"]
    assert [row["team"] for row in rows] == ["near", "absent", "far"]
    assert [row["rank"] for row in rows] == ["1", "2", "3"]
    means = [float(row["miss_rate"]) for row in rows]
    assert means == pytest.approx([1000 / 6, 1000 / 3, 500], rel=1e-12)


def test_the_reports_leaderboard_has_its_heading_unit_and_decimals():
    evaluate(TEAMS)
    assert table_after(page("report.html"), 'id="leaderboard"') == [
        ["Rank", "Team", "Miss rate (‰)", "Scored"],
        ["1", "near", "166.6667", "3 of 3"],
        ["2", "absent", "333.3333", "2 of 3"],
        ["3", "far", "500.0000", "3 of 3"],
    ]


def test_the_reports_method_defines_it():
    evaluate(TEAMS)
    report = page("report.html")
    assert f"The metrics were: Miss rate, {MISS_RATE.definition}." in report
    assert "Teams were ranked on Miss rate by the mean" in report


def test_its_plot_says_that_lower_is_better():
    evaluate(TEAMS)
    assert "Miss rate (‰), lower is better" in embedded_box_plot()


def test_its_plot_leaves_out_only_the_failure_however_large_the_other_values():
    # With most values at 0, an axis that was scaled by the better ones would end before 500.
    evaluate(TEAMS | {"near": lambda _: box()})
    assert re.findall(r"▸(\d+)", embedded_box_plot()) == ["1"]


def test_the_team_page_has_its_heading_unit_and_decimals():
    evaluate(TEAMS, "--feedback=cases")
    team_page = page("team-reports/absent.html")
    assert "<small>Miss rate (‰)</small><b>333.3333</b>" in team_page
    assert table_after(team_page, "<h2>Cases</h2>") == [
        ["Case", "Region", "Status", "Miss rate (‰)"],
        ["c1", "Label 1", "ok", "0.0000"],
        ["c2", "Label 1", "ok", "0.0000"],
        ["c3", "Label 1", "missing", "1000.0000"],
    ]


def test_a_formula_without_a_value_for_an_empty_mask_does_not_reward_sending_one(monkeypatch):
    def false_per_mille(comparison):
        predicted = comparison.prediction.voxel_count
        return 1000 * (1 - comparison.overlap / predicted) if predicted else None

    monkeypatch.setitem(METRICS, MISS_RATE.key, replace(MISS_RATE, measure=false_per_mille))
    evaluate({"empty": lambda _: box() * 0, "absent": TEAMS["absent"]})
    leaderboard = table("out/leaderboard.csv")
    assert [row["team"] for row in leaderboard] == ["absent", "empty"]
    assert float(leaderboard[1]["miss_rate"]) == 1000
