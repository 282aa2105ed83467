from pathlib import Path

import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.analysis.long_table import read_scoreboards
from support.cases import command, table


def read(*lines):
    Path("t.csv").write_text("\n".join(lines), encoding="utf-8")
    return read_scoreboards(Path("t.csv"), lower_is_better=False)


def read_values(delimiter, *texts):
    rows = [delimiter.join(["a", str(case), text]) for case, text in enumerate(texts)]
    board = read(delimiter.join(["team", "case", "value"]), *rows)[""]
    return board.criteria[0].merit[0].tolist()


def test_a_row_left_out_of_a_table_is_the_worst_value():
    Path("t.csv").write_text("team,case,value\na,1,1\nb,1,2\nb,2,50\n")
    assert command("rank", "t.csv", "--out", "out", "--lower-is-better") == 0
    rows = [(row["team"], row["aggregate"], row["failures"]) for row in table("out/ranking.csv")]
    assert rows == [("b", "26.0", "0"), ("a", "", "1")]
    assert "count as the worst" in Path("out/report.html").read_text(encoding="utf-8")


def test_each_pair_is_tested_in_one_row_with_the_better_team_first():
    rows = [
        f"{team},{case},{case + lead}" for team, lead in {"a": 0, "b": 2, "c": 1}.items() for case in range(8)
    ]
    Path("t.csv").write_text("\n".join(["team,case,value", *rows]))
    assert command("rank", "t.csv", "--out", "out", "--no-report") == 0
    tests = table("out/significance.csv")
    assert [row["better"] + row["worse"] for row in tests] == ["bc", "ba", "ca"]
    assert all(float(row["p"]) < 0.05 and float(row["p_reverse"]) > 0.95 for row in tests)


def test_each_task_has_its_own_teams_and_cases():
    boards = read("task,team,case,value", "T10,a,c1,1", "T9,b,c10,2", "T9,b,c9,3")
    assert list(boards) == ["T9", "T10"]
    assert boards["T9"].teams == ("b",)
    assert boards["T9"].cases == ("c9", "c10")
    assert boards["T9"].criteria[0].merit.tolist() == [[3, 2]]


def test_all_spellings_of_a_name_become_one():
    assert read("team,case,value", "Alder,c1,1", "ALDER,c2,2")[""].teams == ("Alder",)


def test_a_column_describes_a_case_only_if_no_two_teams_differ_in_it():
    board = read("team,case,value,Subject,Site,Seconds", "a,c1,1,p1,Oslo,5", "b,c1,2,p1,,7")[""]
    assert board.details == {"c1": {"subject": "p1", "Site": "Oslo"}}


@pytest.mark.parametrize(
    ("delimiter", "texts", "values"),
    [
        (",", ["1.250"], [1.25]),
        (";", ["1,250"], [1.25]),
        (";", ["1.250", "0.5"], [1.25, 0.5]),
        ("\t", ["1,250", "0,5"], [1.25, 0.5]),
        (",", ["1'250", "1 250 000.5", "−2", "50 %"], [1250, 1250000.5, -2, 0.5]),
    ],
)
def test_the_decimal_mark_follows_from_the_numbers_or_else_from_the_delimiter(delimiter, texts, values):
    assert read_values(delimiter, *texts) == values


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([], "no rows below its headings"),
        (["a;;1;p1"], "line 2: its team or case is empty"),
        (["a;c1;1;p1", "b;c1;1;p2"], r"case c1 has several subjects \(p1, p2\)"),
        (["a;c1;0.5;", "a;c2;0,5;"], "line 3: the value '0,5' could hold a decimal mark"),
    ],
)
def test_a_mistake_in_a_table_is_named(rows, words):
    with pytest.raises(ce.ChallengeEvalError, match=words):
        read("team;case;value;subject", *rows)


@pytest.mark.parametrize(
    "stray", ["Team\u200b A", "\ufeffTeam A", "Team  A", "Team\u00a0A", "TeamA", "Te\u00adam A"]
)
def test_a_stray_space_or_invisible_character_makes_no_second_team(stray):
    board = read("team,case,value", f"{stray},c1,1", "Team A,c2,2", "Team A,c3,3")[""]
    assert board.teams == ("Team A",)


def test_a_space_between_two_numbers_counts():
    assert read("team,case,value", "a,1 11,1", "a,11 1,2")[""].cases == ("1 11", "11 1")


def test_one_misspelt_subgroup_is_named_with_its_line():
    rows = ["a,c1,1,Oslo", "b,c1,1,Olso", "a,c2,1,Oslo", "b,c2,1,Oslo", "a,c3,1,Bern", "b,c3,1,Bern"]
    with pytest.raises(
        ce.ChallengeEvalError, match="Site of case c1 is 'Oslo' in line 2 but 'Olso' in line 3"
    ):
        read("team,case,value,Site", *rows)


def test_a_column_that_describes_no_case_is_named(capsys):
    Path("t.csv").write_text("team,case,value,Seconds\na,1,1,5\nb,1,2,7\n")
    assert command("rank", "t.csv", "--out", "out", "--no-report") == 0
    assert "make no subgroups: Seconds." in capsys.readouterr().out
