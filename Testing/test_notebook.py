"""What the public calls return, as a notebook and pandas take it."""

import copy
import json
import pickle
from xml.etree import ElementTree

import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.analysis.evaluation import Evaluation
from ChallengeEvalLib.results.decisions import add_decision
from support.cases import box, image, moved, save, table
from support.records import dice_pairs, missing, pair, record, region

MARKUP = "<img src=x onerror=alert(1)> & $1$"
CALLS = {
    "arrays": lambda: ce.score_arrays(box(), moved(), (3, 0.5, 0.5), ["dice", "hd95_mm"]),
    "images": lambda: ce.score_images(image(box()), image(moved()), metrics=["dice", "hd95_mm"]),
}


def shown_rows(result):
    page = ElementTree.fromstring(result._repr_html_())
    return [[cell.text for cell in row] for row in page.iter("tr")]


@pytest.mark.parametrize("call", CALLS)
def test_scores_show_as_a_table(call):
    assert shown_rows(CALLS[call]()) == [["Region", "dice", "hd95_mm"], ["Label 1", "0.833", "3.00"]]


@pytest.mark.parametrize(("call", "name"), [("arrays", 1), ("images", "1")])
def test_scores_stay_a_dictionary(call, name):
    scores = CALLS[call]()
    plain = {name: {"dice": 5 / 6, "hd95_mm": 3.0}}

    assert scores == plain
    assert repr(scores) == repr(plain)
    assert json.dumps(scores) == json.dumps(plain)
    assert copy.deepcopy(scores) == plain
    assert pickle.loads(pickle.dumps(scores)) == plain
    assert b"ChallengeEval" not in pickle.dumps(scores)


def test_a_label_without_values_shows_dashes():
    assert shown_rows(ce.score_arrays(box(), box(), (1, 1, 1), "dice", labels=[7]))[1] == ["Label 7", "–"]


def test_scores_with_their_owners_additions_show_as_any_dictionary():
    scores = CALLS["arrays"]()
    scores["epoch"] = 3

    assert scores._repr_html_() is None


def test_names_stay_text():
    scores = ce.score_images(image(box()), image(box()), metrics="dice", regions={MARKUP: [1]})
    evaluation = Evaluation.of(record({MARKUP: dice_pairs(0.9), "b": dice_pairs(0.5)}))

    assert shown_rows(scores)[1][0] == MARKUP
    assert shown_rows(evaluation)[1][0] == MARKUP


@pytest.mark.parametrize("protocol", ["labels", "promise12"])
def test_rows_are_those_of_the_table_of_regions(protocol):
    for case in "c1", "c2":
        save(f"reference/{case}.nii.gz", box())
    save("team/c1.nii.gz", moved())

    rows = ce.evaluate("reference", "team", protocol=protocol, out="out", report=False).rows()

    as_written = [{key: "" if cell is None else str(cell) for key, cell in row.items()} for row in rows]
    assert as_written == table("out/regions.csv")
    assert rows[0]["dice"] == pytest.approx(5 / 6)
    assert rows[-1]["status"] == "missing"


def test_several_teams_show_from_the_winner_down_with_their_penalties():
    evaluation = Evaluation.of(record({"a": [*dice_pairs(0.8), missing(dice=0)], "b": dice_pairs(0.5, 0.7)}))

    assert [row[:3] for row in shown_rows(evaluation)] == [
        ["Team", "Rank", "dice"],
        ["b", "1", "0.600"],
        ["a", "2", "0.400 (1 penalty)"],
    ]
    assert repr(evaluation) == "<Evaluation: 2 teams, 2 cases, protocol labels; 3 pairs scored, 1 missing>"
    assert evaluation.cautions[0] in "".join(ElementTree.fromstring(evaluation._repr_html_()).itertext())


def test_one_team_shows_by_region():
    evaluation = Evaluation.of(record({"a": [pair(region("1", dice=0.5), region("liver", dice=1.0))]}))

    assert [row[:2] for row in shown_rows(evaluation)] == [
        ["Region", "dice"],
        ["Label 1", "0.500"],
        ["liver", "1.000"],
        ["Overall", "0.750"],
    ]


def test_an_evaluation_in_which_no_case_counts_says_so():
    evaluation = Evaluation.of(add_decision(record({"a": dice_pairs(0.5)}), "c0", "exclude", "Wrong patient"))

    assert "0 pairs scored, 1 excluded" in evaluation._repr_html_()


def test_the_scores_of_arrays_have_rows_too():
    scores = ce.score_arrays(box(), box(), (1, 1, 1), metrics=["dice"])
    assert scores.rows() == [{"region": 1, "dice": 1.0}]
