from dataclasses import replace
from datetime import datetime, timedelta

import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.base.findings import Code
from ChallengeEvalLib.protocols.protocol import ScoreScale
from ChallengeEvalLib.results.decisions import (
    add_decision,
    apply_decisions,
    excluded_pair,
    standing_decisions,
)
from support.cases import codes, message
from support.records import dice_pairs, missing, pair, ranked_by, record, region, reopened

SCORED = replace(ranked_by("score"), metrics=("dice",), score=ScoreScale(observer_score=80))


def two_teams():
    return record({"a": dice_pairs(0.5, 0.6), "b": [*dice_pairs(0.7), missing(dice=0.0)]})


def exclude(results, case):
    return add_decision(results, case, "exclude", "Wrong patient")


def test_an_exclusion_holds_for_every_team():
    results = exclude(two_teams(), "c1")
    assert [one.status for one in results.pairs] == ["ok", "excluded", "ok", "excluded"]
    assert [case.case for case in results.counted_cases()] == ["c0"]


def test_a_file_that_is_missing_from_an_excluded_case_is_not_needed():
    assert not two_teams().is_complete
    assert exclude(two_teams(), "c1").is_complete


def test_an_excluded_pair_can_still_be_looked_at_as_it_was_measured():
    assert exclude(two_teams(), "c1").pair("A", "C1").dice == 0.6


def test_a_decision_records_the_case_its_reference_the_reason_and_the_time():
    [decision] = add_decision(two_teams(), "C1", "keep", " Checked again ").decisions
    assert decision.case == "c1"
    assert decision.reference_sha256 == "hash of c1"
    assert decision.reason == "Checked again"
    assert datetime.fromisoformat(decision.time).utcoffset() == timedelta(0)


def test_keeping_a_case_undoes_its_exclusion_and_both_stay_on_record():
    results = add_decision(exclude(two_teams(), "c1"), "c1", "keep", "Checked again")
    assert results.pairs == two_teams().pairs
    assert results.set_aside == ()
    assert [decision.action for decision in results.decisions] == ["exclude", "keep"]


@pytest.mark.parametrize("new_hash", ["another hash", "the next hash"])
def test_a_decision_lapses_when_the_reference_changes(new_hash):
    results = exclude(two_teams(), "c1")
    unchanged, changed = results.cases
    changed = replace(changed, reference=replace(changed.reference, sha256=new_hash))
    results = apply_decisions(replace(results, cases=(unchanged, changed)))
    assert standing_decisions(results) == {}
    assert results.pairs == two_teams().pairs


def test_a_saved_record_is_unchanged_when_its_decisions_are_applied_again():
    pairs = [*dice_pairs(0.5, 0.6), pair(region(status="absent")), pair(status="excluded")]
    observer = [*dice_pairs(0.9, 0.8), missing(), pair(status="excluded")]
    results = exclude(record({"a": pairs}, SCORED, observer=observer), "c1")
    assert apply_decisions(reopened(results)) == results
    assert results.pairs[2].score is None
    assert "leave out c2, for lack" in message(results, "observer-incomplete")


def test_a_case_without_a_reference_can_be_excluded():
    results = record({"a": dice_pairs(0.5)}, cases={"c0": {"reference": None}})
    assert exclude(results, "c0").counted_cases() == []


def test_a_decision_needs_a_reason():
    with pytest.raises(ce.ChallengeEvalError, match="needs a reason"):
        add_decision(two_teams(), "c1", "exclude", "  ")


def test_an_unknown_case_or_team_is_refused_with_the_known_ones():
    with pytest.raises(ce.ChallengeEvalError, match=r"no case 'c7'\. They have c0, c1\."):
        exclude(two_teams(), "c7")
    with pytest.raises(ce.ChallengeEvalError, match=r"no team 'z'\. They have a, b\."):
        two_teams().pair("z", "c0")


def test_an_excluded_case_no_longer_sets_the_score_scale():
    before = record({"a": dice_pairs(0.75, 0.75)}, SCORED, observer=dice_pairs(0.75, 0.25))
    after = exclude(before, "c1")
    assert before.pairs[0].score == 90
    assert after.pairs[0].score == 80
    assert [one.score for one in after.set_aside] == [None, None]
    assert after.observer[1].status == "excluded"


def test_a_gap_in_the_observers_masks_is_reported_once_and_only_while_its_case_counts():
    results = record({"a": dice_pairs(0.5, 0.5)}, observer=[*dice_pairs(0.9), missing()])
    others = Code.FILE_IGNORED.finding("One."), Code.TABLE_MISMATCH.finding("Another.")
    results = apply_decisions(replace(results, findings=(*others, *results.findings)))
    assert codes(results) == ["file-ignored", "table-mismatch", "observer-incomplete"]
    assert "leave out c1," in message(results, "observer-incomplete")
    assert exclude(results, "c1").findings == others


@pytest.mark.parametrize(("preset", "names"), [("labels", ["all"]), ("promise12", ["whole", "apex", "base"])])
def test_an_excluded_pair_has_a_row_without_values_for_each_stated_region(preset, names):
    protocol = ce.load_protocol(preset)
    regions = excluded_pair("a", "c0", protocol).regions
    assert [region.region for region in regions] == names
    assert regions[0].values == dict.fromkeys(protocol.recorded_metrics)
