"""The ranking scheme goes from the protocol into the record, and stays there."""

import json
from pathlib import Path

import pytest

import ChallengeEvalLib as ce
from support.cases import box, command, save_challenge, table


@pytest.fixture(autouse=True)
def _challenge():
    """`steady` has the better mean Dice and `erratic` the better median, with or without c2."""
    save_challenge({"steady": lambda _: box(5), "erratic": lambda case: box(10 if case == 1 else 4)}, cases=4)


def evaluate(*options):
    arguments = "--reference", "reference", "--submissions", "teams", "--out", "out", "--no-report"
    assert command("evaluate", *arguments, *options) == 0


def evaluate_by_median():
    Path("median.toml").write_text('[ranking]\nscheme = "median-then-rank"')
    evaluate("--protocol", "median.toml")


def winner(folder):
    return table(f"{folder}/leaderboard.csv")[0]["team"]


def stored_scheme(folder):
    return json.loads(Path(folder, "results.json").read_bytes())["protocol"]["ranking"]["scheme"]


def test_the_default_is_the_mean():
    evaluate()
    assert winner("out") == "steady"
    assert stored_scheme("out") == "mean-then-rank"


def test_a_protocol_files_scheme_is_used_and_stored():
    evaluate_by_median()
    assert winner("out") == "erratic"
    assert stored_scheme("out") == "median-then-rank"


def test_rank_goes_by_the_recorded_scheme_unless_it_is_given_another():
    evaluate_by_median()
    assert command("rank", "out", "--out", "again", "--no-report") == 0
    assert winner("again") == "erratic"
    assert command("rank", "out", "--out", "mean", "--no-report", "--scheme", "mean-then-rank") == 0
    assert winner("mean") == "steady"
    assert stored_scheme("out") == "median-then-rank"


def test_a_decision_keeps_the_scheme_and_the_winner_that_rank_gave():
    evaluate()
    assert command("rank", "out", "--out", "out", "--no-report", "--scheme", "median-then-rank") == 0
    assert command("decide", "out", "--exclude", "c2", "--reason", "Wrong patient") == 0
    assert winner("out") == "erratic"
    assert stored_scheme("out") == "median-then-rank"


def test_an_unknown_scheme_in_a_record_is_named():
    evaluate()
    path = Path("out/results.json")
    path.write_text(path.read_text().replace("mean-then-rank", "best"))
    with pytest.raises(ce.ChallengeEvalError, match=r"ranking\.scheme' must be .*, not 'best'"):
        ce.load_results("out")


def test_ranking_into_a_folder_again_keeps_the_decisions_that_were_made_there():
    evaluate()
    ranking = "rank", "out", "--scheme=median-then-rank", "--out=median", "--no-report"
    assert command(*ranking) == 0
    assert command("decide", "median", "--exclude=c2", "--reason=motion") == 0
    assert command("decide", "out", "--exclude=c3", "--reason=implant") == 0
    assert command(*ranking) == 0
    assert [case.case for case in ce.load_results("median").counted_cases()] == ["c1", "c4"]


def test_a_new_run_says_that_it_goes_back_to_the_protocols_scheme(capsys):
    evaluate()
    assert command("rank", "out", "--scheme=median-then-rank", "--out=out", "--no-report") == 0
    assert "scheme-changed" not in capsys.readouterr().out
    evaluate()
    assert "was ranked by median-then-rank" in capsys.readouterr().out
    assert winner("out") == "steady"
