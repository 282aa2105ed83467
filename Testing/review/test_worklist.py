"""Which pairs a review lists, in which order, and what it says of the rest."""

from pathlib import Path

import numpy as np
import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.base.errors import InputError
from ChallengeEvalLib.protocols.loading import load_protocol
from ChallengeEvalLib.review.paths import ReviewPaths
from ChallengeEvalLib.review.worklist import Order, load_worklist
from support.cases import box, command, moved, save, save_challenge


def load(predictions, reference=None, protocol="labels", threshold=None):
    paths = ReviewPaths(
        Path(predictions).resolve(), reference=Path(reference).resolve() if reference else None
    )
    return load_worklist(paths, load_protocol(protocol), threshold)


def titles(worklist, order=Order.NAME, reviewer=""):
    return [pair.title for pair in worklist.ordered(order, reviewer)]


def worse_with_each_case(number):
    return box(3 + number)


def test_every_teams_pairs_are_listed_case_by_case():
    save_challenge({"b": lambda _: moved(), "a": lambda _: moved()}, cases=2)
    worklist = load("teams", "reference")
    assert titles(worklist) == ["c1 a", "c1 b", "c2 a", "c2 b"]
    assert worklist.exceptions == []
    assert not worklist.is_scored


def test_a_missing_prediction_is_an_exception():
    save_challenge({"a": lambda number: None if number == 2 else moved()})
    worklist = load("teams/a", "reference")
    assert titles(worklist) == ["c1 a", "c3 a"]
    assert worklist.exceptions == ["a: no file's name starts with the case id c2."]


def test_a_prediction_without_a_reference_is_listed_with_its_image():
    save_challenge({"a": lambda _: moved()}, cases=1)
    save("teams/a/c9.nii.gz", moved())
    save("reference/images/c9_t2.nii.gz", box())
    worklist = load("teams/a", "reference")
    paired, alone = worklist.items
    assert paired.reference.name == "c1.nii.gz"
    assert alone.reference is None
    assert list(alone.images) == ["t2"]
    assert "a: no reference for c9.nii.gz." in worklist.exceptions


def test_without_a_reference_the_predictions_name_the_cases():
    for name in ("c10_pred.nii", "c2_pred.nii", "c3_pred.nii", "c3_pred.mha"):
        save(f"a/{name}", moved())
    worklist = load("a")
    assert titles(worklist) == ["c2 a", "c10 a"]
    assert worklist.exceptions == ["c3_pred.mha, c3_pred.nii: all fit case c3."]


def test_a_prediction_without_a_reference_cannot_lead_outside_its_folder():
    Path("a").mkdir()
    Path("a/c1.nii").symlink_to(save("elsewhere/c1.nii", box()))
    [pair] = load("a").items
    with pytest.raises(InputError, match="outside the submission"):
        pair.prediction.read()


def test_of_two_references_neither_is_shown():
    save_challenge({"a": lambda _: moved()}, cases=1)
    save("reference/c1.mha", box())
    worklist = load("teams/a", "reference")
    [pair] = worklist.items
    assert pair.reference is None
    assert worklist.exceptions == ["c1: several files could be its reference, so none is used."]


def test_a_damaged_zip_is_mentioned_once():
    save_challenge({"a": lambda _: moved()})
    Path("teams/b.zip").write_bytes(b"PK not really")
    worklist = load("teams", "reference")
    [exception] = worklist.exceptions
    assert exception.startswith("b.zip: it cannot be read as a ZIP")
    assert len(worklist.items) == 3


def test_a_shuffle_is_the_reviewers_own_and_new_cases_do_not_disturb_it():
    save_challenge({"a": lambda _: moved()}, cases=8)
    worklist = load("teams/a")
    shuffled = titles(worklist, Order.BLINDED, "Ann")
    assert shuffled != titles(worklist)
    assert shuffled != titles(worklist, Order.BLINDED, "Bob")
    save("teams/a/c9.nii.gz", moved())
    later = titles(load("teams/a"), Order.BLINDED, " ANN")
    later.remove("c9 a")
    assert later == shuffled


def test_earlier_scores_put_the_worst_first_and_unscored_pairs_last():
    save_challenge({"a": worse_with_each_case})
    ce.evaluate("reference", "teams/a", out="teams/a-review", report=False)
    save("teams/a/c0.nii.gz", moved())
    worklist = load("teams/a", "reference")
    assert worklist.is_scored
    assert titles(worklist, Order.WORST_FIRST) == ["c3 a", "c2 a", "c1 a", "c0 a"]


@pytest.mark.parametrize("changed", ["teams/a/c2.nii.gz", "reference/c2.nii.gz"])
def test_the_score_of_a_file_that_has_changed_is_not_taken(changed):
    save_challenge({"a": worse_with_each_case})
    ce.evaluate("reference", "teams/a", out="teams/a-review", report=False)
    save(changed, np.roll(moved(), 7, axis=2))
    worklist = load("teams/a", "reference")
    assert set(worklist.dice) == {("a", "c1"), ("a", "c3")}
    assert not worklist.is_scored


def test_without_references_no_earlier_score_is_taken():
    save_challenge({"a": worse_with_each_case})
    ce.evaluate("reference", "teams/a", out="teams/a-review", report=False)
    worklist = load("teams/a")
    assert worklist.dice == {}
    assert not worklist.is_scored


@pytest.mark.parametrize("other_rules", [{"protocol": "promise12"}, {"threshold": 0.5}])
def test_scores_under_other_rules_are_not_taken(other_rules):
    save_challenge({"a": worse_with_each_case})
    ce.evaluate("reference", "teams/a", out="teams/a-review", report=False)
    worklist = load("teams/a", "reference", **other_rules)
    assert not worklist.is_scored
    assert worklist.dice == {}


def test_saved_results_bring_their_own_rules_and_exceptions():
    save_challenge({"a": lambda number: None if number == 2 else moved()})
    ce.evaluate("reference", "teams/a", protocol="promise12", threshold=0.5, out="out", report=False)
    worklist = load("out")
    assert worklist.protocol == load_protocol("promise12")
    assert worklist.threshold == 0.5
    assert titles(worklist) == ["c1 a", "c3 a"]
    assert worklist.exceptions == ["c2: a: no file's name starts with the case id c2."]


def test_an_excluded_case_stays_listed_but_a_second_observer_never_is():
    save_challenge({"a": worse_with_each_case, "reader": lambda _: moved()}, cases=2)
    ce.evaluate("reference", "teams/a", second_observer="teams/reader", out="out", report=False)
    assert command("decide", "out", "--exclude", "c2", "--reason", "wrong scan") == 0
    worklist = load("out")
    assert titles(worklist) == ["c1 a", "c2 a"]
    assert worklist.dice["a", "c2"] == pytest.approx(5 / 6)
