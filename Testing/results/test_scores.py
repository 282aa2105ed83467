from dataclasses import replace

import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.base.findings import Code
from ChallengeEvalLib.protocols.protocol import ScoreScale
from ChallengeEvalLib.protocols.score_mapping import region_scores
from ChallengeEvalLib.results.scores import add_scores, remove_scores, scale_to_observer
from support.records import missing, pair, ranked_by, region

# A tenth of Dice costs 10 points, and so does a millimetre.
SCALE = ScoreScale(observer_score=80, observer={"dice": {"1": 0.8}, "hd_mm": {"1": 2.0}})
SCORED = replace(ranked_by("score"), metrics=("dice", "hd_mm"), score=SCALE)
UNSCORED = ranked_by("dice")
GOOD = region(dice=0.9, hd_mm=3.0)


def test_the_papers_example_of_a_score():
    protocol = replace(SCORED, metrics=("dice",), score=ScoreScale(observer={"dice": {"gland": 0.83}}))
    assert region_scores(protocol, "gland", {"dice": 0.87}) == pytest.approx({"dice": 88.53}, abs=0.005)


@pytest.mark.parametrize(("hd_mm", "score"), [(0, 100), (2, 80), (9.95, 0.5), (50, 0), (None, 0)])
def test_a_score_falls_from_100_through_the_observers_to_a_floor_of_0(hd_mm, score):
    assert region_scores(SCORED, "1", {"dice": 1, "hd_mm": hd_mm})["hd_mm"] == pytest.approx(score)


@pytest.mark.parametrize("observer_score", [30, 85])
def test_the_observers_mean_gets_the_observers_score(observer_score):
    protocol = replace(SCORED, score=replace(SCALE, observer_score=observer_score))
    scores = region_scores(protocol, "1", {"dice": 0.8, "hd_mm": 2.0})
    assert scores == pytest.approx({"dice": observer_score, "hd_mm": observer_score})


def test_a_region_without_an_observer_mean_is_named():
    with pytest.raises(ce.ChallengeEvalError, match="no observer mean for dice in 'liver'"):
        region_scores(SCORED, "liver", GOOD.values)


def test_a_pair_scores_the_mean_of_its_regions_scores():
    scored = add_scores(pair(GOOD, region("2", "absent"), region("3", "spurious")), SCORED)
    measured, absent, spurious = scored.regions
    assert measured.scores == pytest.approx({"dice": 90, "hd_mm": 70})
    assert absent.scores == {}
    assert spurious.scores == {"dice": 0, "hd_mm": 0}
    assert scored.score == pytest.approx((90 + 70) / 4)


def test_a_missed_region_is_scored_on_the_values_that_it_has():
    scored = add_scores(pair(region(status="missed", dice=0.1)), SCORED)
    assert scored.regions[0].scores == pytest.approx({"dice": 10, "hd_mm": 0})


def test_a_missing_file_scores_nothing_whatever_its_penalty():
    assert add_scores(missing(dice=0.0, hd_mm=1.0), SCORED).score == 0


def test_two_empty_masks_have_no_score():
    assert add_scores(pair(region(status="absent")), SCORED).score is None


def test_an_excluded_pair_has_no_score():
    assert add_scores(pair(region(status="excluded"), status="excluded"), SCORED).score is None


def test_a_protocol_without_a_scale_scores_nothing():
    assert region_scores(UNSCORED, "1", GOOD.values) == {}
    assert add_scores(pair(GOOD), UNSCORED) == pair(GOOD)
    assert scale_to_observer(UNSCORED, [pair(GOOD)]) == UNSCORED


def test_scores_can_be_taken_off_again():
    assert remove_scores(add_scores(pair(GOOD), SCORED)) == pair(GOOD)


def test_the_observers_means_are_taken_over_the_values_that_were_measured():
    observer = [pair(region(dice=0.5, hd_mm=4.0)), pair(region(dice=0.75)), missing(dice=0.0, hd_mm=99.0)]
    assert scale_to_observer(SCORED, observer).score.observer == {"dice": {"1": 0.625}, "hd_mm": {"1": 4}}


@pytest.mark.parametrize("observer", [[], [pair(status="excluded")]])
def test_without_an_observer_the_protocols_own_means_stay(observer):
    assert scale_to_observer(SCORED, observer) == SCORED


def test_an_unusable_mask_of_the_observer_stops_the_run_with_its_cause():
    findings = Code.GRID_PLACED.finding("Placed."), Code.THRESHOLDED.finding("Cut.")
    unusable = pair(status="invalid", findings=(*findings, Code.FILE_DAMAGED.finding("It ends early.")))
    with pytest.raises(ce.ChallengeEvalError, match=r"cannot be used\. It ends early"):
        scale_to_observer(SCORED, [pair(GOOD), unusable])


def test_an_observer_without_any_mask_is_refused():
    with pytest.raises(ce.ChallengeEvalError, match="none of its files"):
        scale_to_observer(SCORED, [missing()])


def test_an_observer_who_equals_the_reference_is_refused():
    with pytest.raises(ce.ChallengeEvalError, match=r"--second-observer: .* is perfect"):
        scale_to_observer(SCORED, [pair(region(dice=1.0, hd_mm=0.0))])
