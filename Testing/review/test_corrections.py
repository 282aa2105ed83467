from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk

import ChallengeEvalLib as ce
from ChallengeEvalLib.geometry.segmentation import Segment
from ChallengeEvalLib.geometry.volume import Volume
from ChallengeEvalLib.review.corrections import ADDED, load_correction, save_correction
from ChallengeEvalLib.review.editing import editable_structures
from ChallengeEvalLib.review.single_case import CaseOfFiles
from ChallengeEvalLib.scoring.rules import ScoringRules
from support.cases import box, moved, save, spine

FOLDER = Path("corrections")


def open_case(reference, prediction, protocol="labels"):
    return CaseOfFiles(
        rules=ScoringRules(protocol=ce.load_protocol(protocol)),
        reference=save("reference/c1.nii.gz", reference),
        prediction=save("team/c1.nii.gz", prediction),
        images=None,
    ).open()


def painted(case, **regions):
    """The editor's masks after these regions were given new voxels."""
    masks = []
    for structure in editable_structures(case, saved=None):
        mask = structure.mask
        if structure.region in regions:
            mask = Volume(regions[structure.region].astype(np.uint8), case.prediction.extent)
        masks.append((structure.saved_as, mask))
    return masks


def saved_voxels():
    return sitk.GetArrayFromImage(sitk.ReadImage(FOLDER / "c1.nii.gz"))


def test_a_missed_label_can_be_painted_and_is_saved_under_the_references_number():
    reference = box(0) + 5 * box(9)
    case = open_case(reference, box(0))
    save_correction(case, painted(case, **{"5": box(9)}), FOLDER)
    np.testing.assert_array_equal(saved_voxels(), reference)


@pytest.mark.parametrize(
    "numbered",
    [lambda discs: discs, lambda discs: (8 - discs) * (discs > 0), lambda discs: discs > 0],
    ids=["upwards", "downwards", "binary"],
)
def test_a_missed_disc_is_saved_in_the_teams_own_numbering(numbered):
    case = open_case(spine(), numbered(spine() * (spine() != 2)).astype(np.uint8), "ivdm3seg")
    save_correction(case, painted(case, **{"L4-L5": spine() == 2}), FOLDER)
    np.testing.assert_array_equal(saved_voxels(), numbered(spine()))


def test_an_added_segment_that_overlaps_stays_whole_and_replaces_the_earlier_file():
    case = open_case(box(), moved())
    save_correction(case, painted(case), FOLDER)
    added = Segment(layer=0, value=ADDED, name="cyst"), Volume(box(), case.prediction.extent)
    save_correction(case, [*painted(case), added], FOLDER)
    assert [path.name for path in FOLDER.iterdir()] == ["c1.seg.nrrd"]
    saved = load_correction("c1", FOLDER)
    counts = {one.name: np.count_nonzero(saved.layers[one.layer].voxels == one.value) for one in saved.legend}
    assert counts == {"1": moved().sum(), "cyst": box().sum()}


def test_a_correction_is_measured_like_any_prediction():
    case = open_case(box(), moved(), "promise12")
    save_correction(case, painted(case, whole=box()), FOLDER)
    assert case.with_prediction(load_correction("c1", FOLDER)).pair.score == 100
