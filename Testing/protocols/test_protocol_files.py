from pathlib import Path

import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.protocols.score_mapping import region_scores
from support.cases import box, moved, score


def load(text, encoding="utf-8"):
    Path("mine.toml").write_bytes(text.encode(encoding))
    return ce.load_protocol("mine.toml")


def test_the_papers_example_of_a_score():
    protocol = load('metrics = ["dice"]\n[score.observer]\ndice = { gland = 0.83 }')
    assert region_scores(protocol, "gland", {"dice": 0.87}) == pytest.approx({"dice": 88.53}, abs=0.005)


def test_a_file_changes_only_what_it_names_of_a_preset():
    protocol = load(
        'extends = "promise12"\r\nboundary = "volume"\r\n[display]\r\nerror_scale_mm = 3', "utf-8-sig"
    )
    assert (protocol.name, protocol.display.error_scale_mm, protocol.display.plane) == (
        "mine",
        3,
        "transverse",
    )
    assert (protocol.score, protocol.method.stated) == (ce.load_protocol("promise12").score, ())
    assert score(box(), moved(), protocol="mine.toml").regions[0].values["abd_mm"] == pytest.approx(1.168103)


def test_the_surface_tolerance_is_inclusive():
    assert score(box(), moved(), protocol=load("nsd_tolerance_mm = 3")).regions[0].values["nsd"] == 1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('metric = ["dice"]', "did you mean 'metrics'"),
        ("", "empty"),
        ('metrics = "dice"', "a list"),
        ('metrics = ["dice", "hausdorff"]', "Unknown metric"),
        ('boundary = "surface"', '"volume" or "in-slice"'),
        ("nsd_tolerance_mm = nan", "a number"),
        ("nsd_tolerance_mm = 1,5", "not valid TOML"),
        ('extends = "brats"', "'extends' must be"),
        ("format_version = 3", "newer"),
        ('[ranking]\nby = ["score"]', r"needs a \[score\]"),
        ('extra_metrics = ["arvd_pct"]\n[ranking]\nby = ["arvd_pct"]', "withholding"),
        ('[container]\noutput = "../x.nii"', "without a folder"),
    ],
)
def test_a_mistake_is_named_with_its_file(text, words):
    with pytest.raises(ce.ChallengeEvalError, match=f"mine.toml: .*{words}"):
        load(text)
