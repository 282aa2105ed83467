"""The methods paragraph states every choice that changed a number, and tells a team nothing hidden."""

from pathlib import Path

import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.api import decide
from ChallengeEvalLib.report import method
from support.cases import box, moved, save, save_challenge


def methods(reference="reference", **options):
    ce.evaluate(reference, submissions="teams", out="out", report=False, **options)
    return Path("out/methods.txt").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def challenge():
    save_challenge({"Alder": lambda _: moved(), "Birch": lambda _: box()})
    Path("cases.csv").write_text("case,subject\nc1,p\nc2,p\nc3,q\n")
    Path("own.toml").write_text(
        "nsd_tolerance_mm = 2.5\n[limits.all]\ndice = 0.8\n[limits.1]\nhd95_mm = 3\n"
        "[failure]\nmissed_below_dice = 0.1\nmissed_below_volume = 0.2"
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"label_map": {"2": "1"}}, "Labels were first mapped: 2 to 1."),
        ({"structures": ["1"]}, "Only these labels were scored: 1."),
        ({"regions": {"gland": [1, 2]}}, "gland (1 + 2)"),
        ({"binary": True}, "foreground (every non-zero label)"),
        ({"only": ["c1", "c2"]}, "1 case took no part"),
        ({"threshold": 0.4}, "above 0.4"),
        ({"strict": True}, "broke the protocol's format rules"),
        ({"metrics": ["added_path_mm"]}, "tolerance of the added path was 3 mm"),
        ({"cases": "cases.csv"}, "3 cases of 2 subjects counted. Every case weighed the same"),
        ({"protocol": "own.toml"}, "tolerance was 2.5 mm"),
        ({"protocol": "own.toml"}, "Dice at least 0.8, HD95 at most 3 mm for 1."),
        ({"protocol": "own.toml"}, "Dice under 0.1 and under 20 %"),
        ({"protocol": "promise12"}, "Litjens"),
        ({"reference": {"Ann": "reference", "Bob": "teams/Birch"}}, "formed by a majority vote"),
    ],
)
def test_a_choice_is_stated_only_if_it_was_made(options, words):
    assert words not in methods()
    assert words in methods(**options)


def test_the_tests_and_the_kind_of_surface_dice_are_stated():
    assert "two-sided t tests" in methods()
    assert "differs from the area-weighted surface Dice of DeepMind's" in methods()
    assert "DeepMind" not in methods(protocol="kits23")


def test_only_the_organiser_reads_of_cases_readers_and_other_teams_files():
    save("teams/Birch/c1.nii.gz", box(), spacing=(0.6, 0.5, 3.0))
    Path("teams/Birch/c3.nii.gz").unlink()
    methods(reference={"Ann": "reference", "Bob": "teams/Alder"})
    results = decide("out", "c2", "exclude", "it is mislabelled").results

    for_organiser = Path("out/methods.txt").read_text(encoding="utf-8")
    for_teams = method.measuring(results, with_extra_metrics=False)
    assert "a recorded decision excluded 1 case" in for_teams
    for words in ("c2 (it is mislabelled)", "In 1 comparison, a mask was resampled", "1 missing", "Ann, Bob"):
        assert words in for_organiser
    for words in ("c2", "mislabelled", "comparison", "1 missing", "Ann", "Birch"):
        assert words not in for_teams
