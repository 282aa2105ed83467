from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import ChallengeEvalLib as ce
from ChallengeEvalLib.analysis.bootstrap import bootstrap_draws, kendall_taus
from ChallengeEvalLib.analysis.ranking import analyse
from ChallengeEvalLib.analysis.schemes import SCHEMES, rank_draws
from ChallengeEvalLib.analysis.scoreboard import Criterion, Scoreboard
from ChallengeEvalLib.analysis.wilcoxon import p_values
from support.cases import box, command, save, spine, table


def board(values, details=None):
    merit = np.array(values, float)
    teams, cases = (
        tuple(f"{letter}{n}" for n in range(count)) for letter, count in zip("tc", merit.shape, strict=True)
    )
    return Scoreboard(
        teams=teams,
        cases=cases,
        criteria=(Criterion.of_values("value", merit, higher_is_better=True),),
        details=details or {},
    )


def test_ties_share_the_better_rank():
    standings = analyse(board([[0.1, 0.2, 0.3], [0.3, 0.2, 0.1], [0, 0, 0]])).standings
    assert [standing.rank for standing in standings] == [1, 1, 3]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_draw_is_the_ranking_of_its_repeated_cases(scheme):
    random = np.random.default_rng(0)
    values = random.integers(0, 9, (4, 14)) + np.arange(4)[:, None]
    draws = bootstrap_draws(np.arange(14))[:20]
    for draw, found in zip(draws, rank_draws(board(values), scheme, draws).aggregates["value"], strict=True):
        repeated = board(values.repeat(draw.astype(int), axis=1))
        assert found == pytest.approx(rank_draws(repeated, scheme, np.ones((1, 14))).aggregates["value"][0])


def test_wilcoxon_and_kendall_equal_scipys():
    first, second = np.random.default_rng(1).integers(0, 8, (2, 25))
    expected = stats.wilcoxon(first, second, alternative="greater", correction=True, method="approx").pvalue
    assert p_values(np.array([first, second], float), np.ones((1, 25)))[0, 0, 1] == pytest.approx(expected)
    assert kendall_taus(first, second[None]) == pytest.approx([stats.kendalltau(first, second).statistic])


def test_cases_of_one_subject_are_drawn_together_and_few_subjects_are_warned_of():
    shared = board(np.eye(2, 8), {f"c{n}": {"subject": f"s{n // 2}"} for n in range(8)})
    draws = bootstrap_draws(shared.subjects)
    assert (draws[:, ::2] == draws[:, 1::2]).all() and (draws.sum(axis=1) == 8).all()
    assert "only 4 subjects" in analyse(shared).warnings[0]


def test_the_case_that_decides_the_winner_and_the_subgroups():
    details = {f"c{n}": {"Vendor": "AB"[n // 2]} for n in range(4)}
    analysis = analyse(board([[0.8, 0.8, 0.8, 0.8], [0.9, 0.9, 0.9, 0.1]], details))
    assert analysis.decisive_cases == {"c3": ["t1"]}
    assert {group.name: group.standings[0].team for group in analysis.subgroups} == {"A": "t1", "B": "t0"}


def test_a_row_left_out_of_a_table_is_the_worst_value():
    Path("t.csv").write_text("team,case,value\na,1,1\nb,1,2\nb,2,50\n")
    assert command("rank", "t.csv", "--out", "out", "--lower-is-better") == 0
    assert [(row["team"], row["aggregate"], row["failures"]) for row in table("out/ranking.csv")] == [
        ("b", "26.0", "0"),
        ("a", "", "1"),
    ]
    assert "count as the worst" in Path("out/report.html").read_text(encoding="utf-8")


def test_saved_results_rank_again_without_the_images(demo):
    results = demo / "spine/results"
    assert command("rank", results, "--out", "same") == 0
    assert table("same/leaderboard.csv") == table(results / "leaderboard.csv")
    assert command("rank", results, "--out", "median", "--scheme", "median-then-rank") == 0
    assert [row["team"] for row in table("median/leaderboard.csv")][-1] == "Elder"


@pytest.mark.parametrize("protocol", ["labels", "ivdm3seg", "promise12"])
def test_withholding_or_corrupting_a_prediction_never_improves_a_standing(protocol):
    random = np.random.default_rng(3)
    references = {
        "labels": [spine(2), box(), box() * 0],
        "ivdm3seg": [spine(8)] * 3,
        "promise12": [box()] * 3,
    }[protocol]
    paths = []
    for case, reference in enumerate(references):
        save(f"reference/{case}.nii", reference)
        for team in "abcd":
            prediction = np.roll(reference, random.integers(-2, 3, 3) * random.choice([1, 5]), (0, 1, 2))
            prediction = prediction * np.uint8(random.random() < 0.8)
            prediction[0, 0, 0] = random.choice([0, 1, 5])
            paths.append(save(f"teams/{team}/{case}.nii", prediction))

    def standing(team):
        analysis = ce.evaluate("reference", submissions="teams", protocol=protocol).analysis
        index, everything = analysis.board.teams.index(team), np.ones((1, 3))
        rankings = [rank_draws(analysis.board, scheme, everything) for scheme in list(SCHEMES)[:4]]
        merits = [rankings[0].aggregates[c.key][0, index] * c.sign for c in analysis.board.criteria]
        return np.array([*merits, *(-ranking.ranks[0, index] for ranking in rankings)])

    for path in paths:
        before, data = standing(path.parent.name), path.read_bytes()
        path.unlink() if random.random() < 0.5 else path.write_bytes(data[:400])
        assert (standing(path.parent.name) <= before + 1e-12).all(), path
        path.write_bytes(data)
