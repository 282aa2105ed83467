"""The table by structure: in the terminal, as LaTeX and for Word."""

import html
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from ChallengeEvalLib.analysis.evaluation import Evaluation
from ChallengeEvalLib.cli.summary import print_evaluation
from ChallengeEvalLib.report.paper.files import write_paper_files
from ChallengeEvalLib.report.paper.tables import paper_tables
from support.cases import command, moved, save_challenge
from support.records import dice_pairs, missing, pair, record, region

NAMES = [
    r"\input{x} 50%",
    "[1] a_b & #$^~",
    "*<b>x</b>|--",
    "Zürich",
    "^^5cend",
    "net-β",
    "肝 Жук 🙂",
]


def study(teams, regions, cases=3):
    pairs = {}
    for place, team in enumerate(teams):
        pairs[team] = []
        for case in range(cases):
            dice = [0.9 - place / 500 - case / 100 - number / 200 for number in range(len(regions))]
            results = [
                region(name, dice=d, hd95_mm=10 * d, assd_mm=d, nsd=d)
                for name, d in zip(regions, dice, strict=True)
            ]
            pairs[team].append(pair(*results))
    return Evaluation.of(record(pairs))


def test_a_row_has_the_statistics_and_says_what_it_holds_or_leaves_out():
    pairs = [pair(region(dice=dice, hd95_mm=mm)) for dice, mm in [(0.9, 1.0), (0.6, 2.0)]]
    [table] = paper_tables(Evaluation.of(record({"t": [*pairs, missing(dice=0.0)]})))
    dice, hd95 = (dict(zip(table.headings, row, strict=True)) for row in table.rows[:2])
    assert [dice[key] for key in ("Structure", "Mean", "SD", "Median", "n", "Penalties")] == [
        *("Label 1", "0.500", "0.458", "0.600", "3", "1 (0.750)")
    ]
    assert (hd95["Mean"], hd95["n"]) == ("1.50", "2 (1 failed)")
    assert len(table.notes) == 2


def test_several_teams_get_a_table_for_each_metric_with_the_winner_first():
    dice, *others = paper_tables(study(["z", "a"], ["x", "Overall"]))
    assert len(others) == 3
    assert [row[:2] for row in dice.rows] == [
        *[("x", "z"), ("", "a"), ("Overall (structure)", "z"), ("", "a"), ("Overall", "z"), ("", "a")]
    ]


@pytest.mark.parametrize(("team_count", "region_count"), [(1, 2), (1, 117), (3, 2), (12, 117), (30, 1)])
def test_the_terminal_stays_short_and_narrow(team_count, region_count, capsys):
    teams = [f"a team with a rather long name {number}" for number in range(team_count)]
    regions = [f"gluteus_maximus_of_the_left_side_{number}" for number in range(region_count)]
    print_evaluation(study(teams, regions), with_findings=False)
    lines = [line for line in capsys.readouterr().out.splitlines() if not line.startswith("warning")]
    assert len(lines) <= 25 + team_count
    assert max(map(len, lines)) <= 100
    assert any(f"side_{region_count - 1} " in line for line in lines), "the weakest is among them"


def test_names_stay_text_in_html():
    write_paper_files(study(NAMES, NAMES), Path(), with_html=True)
    page = Path("tables.html").read_text(encoding="utf-8")
    cells = {html.unescape(cell) for cell in re.findall("<td[^>]*>([^<]*)</td>", page)}
    assert set(NAMES) <= cells
    assert "<b>x" not in page


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="no pdflatex")
def test_the_latex_compiles_within_its_margins_and_names_stay_text():
    write_paper_files(study(NAMES, [*NAMES, "long_name " * 9]), Path(), with_html=False)
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "-no-shell-escape", "tables.tex"], capture_output=True, check=False
    )
    assert run.returncode == 0, run.stdout[-1000:]
    assert b"Overfull" not in run.stdout
    text = subprocess.check_output(["pdftotext", "-layout", "tables.pdf", "-"], encoding="utf-8")
    for shown in (r"\input{x} 50%", "*<b>x</b>|--", "^^5cend", "[U+809D]", "net-β"):
        assert shown in text


def test_a_team_without_any_value_gives_files_without_tables():
    write_paper_files(Evaluation.of(record({"t": [pair(region(status="absent"))]})), Path(), with_html=True)
    assert "<table" not in Path("tables.html").read_text(encoding="utf-8")
    assert paper_tables(Evaluation.of(record({"t": dice_pairs(0.5)})))


def test_the_files_follow_the_rules_of_a_results_folder(capsys):
    save_challenge({"a": lambda _: moved()}, cases=2)
    arguments = "evaluate", "--reference", "reference", "--submissions", "teams", "--out", "out"
    assert command(*arguments) == 0
    shutil.rmtree("out/.challenge-eval")  # as in a copy without hidden files
    assert command(*arguments, "--no-report") == 0
    assert not Path("out/tables.html").exists()
    assert "0.833" in Path("out/tables.tex").read_text(encoding="utf-8")

    Path("out/tables.tex").write_text("mine")
    assert command(*arguments, "--no-report") == 2
    assert "tables.tex" in capsys.readouterr().err
    assert Path("out/tables.tex").read_text() == "mine"
