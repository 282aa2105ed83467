"""What a chosen folder is taken to hold. Only names count, so the files here are empty."""

from pathlib import Path

import pytest

from ChallengeEvalLib.review.dropping import looks_like_review
from ChallengeEvalLib.review.paths import ReviewPaths, propose
from support.cases import pack


def folder_with(*names):
    folder = Path("data").resolve()
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def test_subfolders_are_known_by_their_names():
    data = folder_with("predictions/c1.nii", "ground_truth/c1.nii", "imagesTs/c1.nii", "other/c1.nii")
    expected = ReviewPaths(data / "predictions", reference=data / "ground_truth", images=data / "imagesTs")
    assert propose(data) == expected


def test_a_zip_counts_as_a_subfolder():
    data = folder_with("gt/c1.nii")
    archive = pack(data / "pred.zip", {"c1.nii": ""})
    assert propose(data) == ReviewPaths(archive, reference=data / "gt")


def test_the_only_folder_beside_the_reference_holds_the_predictions():
    data = folder_with("reference/c1.nii", "unet/c1.nii", ".git/config", "unet-review/verdicts/ann.csv")
    assert propose(data) == ReviewPaths(data / "unet", reference=data / "reference")


def test_several_folders_beside_the_reference_are_teams():
    data = folder_with("reference/c1.nii", "a/c1.nii", "b/c1.nii")
    paths = propose(data)
    assert paths == ReviewPaths(data, reference=data / "reference")
    assert paths.has_teams()


def test_of_two_possible_references_neither_is_chosen():
    data = folder_with("pred/c1.nii", "gt/c1.nii", "manual/c1.nii")
    assert propose(data) == ReviewPaths(data / "pred")


def test_one_folder_may_hold_references_and_predictions():
    data = folder_with("c1_seg.nii", "c1_pred.nii")
    assert propose(data) == ReviewPaths(data, reference=data)


@pytest.mark.parametrize("names", [("c1.nii", "c2.nii"), ("c1.nii", "c1_pred.nii")])
def test_without_a_sign_of_references_all_is_reviewed_alone(names):
    data = folder_with(*names)
    assert propose(data) == ReviewPaths(data)


@pytest.mark.parametrize("chosen", ["", "results.json"])
def test_results_are_reviewed_in_their_own_folder(chosen):
    data = folder_with("results.json", "pred/c1.nii")
    paths = propose(data / chosen)
    assert paths.is_results
    assert paths.review_folder == data
    assert paths.results_folder == data


@pytest.mark.parametrize(
    ("names", "has_teams"),
    [
        (("a/c1.nii", "a/c2.nii", "b/c1.nii"), True),
        (("c1/result.nii", "c2/result.nii"), False),
        (("c1.nii", "old/c1.nii", "old/c2.nii"), False),
    ],
)
def test_without_a_reference_a_subfolder_of_several_cases_is_a_team(names, has_teams):
    assert ReviewPaths(folder_with(*names)).has_teams() == has_teams


def test_subfolders_named_after_the_references_cases_are_no_teams():
    data = folder_with("reference/c1.nii", "mine/c1/liver.nii", "mine/c1/spleen.nii")
    assert not ReviewPaths(data / "mine", reference=data / "reference").has_teams()


def test_a_review_is_kept_beside_the_predictions():
    data = folder_with("unet.zip")
    paths = ReviewPaths(data / "unet.zip")
    assert paths.review_folder == data / "unet-review"
    assert paths.can_store_review()
    assert paths.results_folder is None


def test_scores_are_looked_for_in_the_chosen_review_folder():
    data = folder_with("unet/c1.nii", "elsewhere/results.json")
    assert ReviewPaths(data / "unet", out=data / "elsewhere").results_folder == data / "elsewhere"


@pytest.mark.parametrize(
    ("names", "is_ours"),
    [
        (("results.json", "scores.csv"), True),
        (("unet_predictions/c1.nii",), True),
        (("submission.zip",), True),
        (("results.json",), False),
        (("c1_pred.nii",), False),
        (("predator/c1.nii",), False),
    ],
)
def test_only_a_folder_of_results_or_predictions_is_claimed_when_dropped(names, is_ours):
    assert looks_like_review(folder_with(*names)) == is_ours
