"""A picture shows the very error that its text names, with both outlines."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.analysis.evaluation import Evaluation
from ChallengeEvalLib.api.ranking import rank_results
from ChallengeEvalLib.batch import pictures as pictures_module
from ChallengeEvalLib.batch.pictures import Pictures
from ChallengeEvalLib.batch.resume import ResumeCache
from ChallengeEvalLib.geometry.orientation import PATIENT_SIDES, PLANE_AXES
from ChallengeEvalLib.report.thumbnails import choose_thumbnails
from ChallengeEvalLib.results.wording import telling_place
from ChallengeEvalLib.scoring.pictures.outlines import outline
from support.cases import box, island, moved, save, spine


def edges_of(path):
    """The edges of single voxels that an SVG path draws, each as its two corners."""
    edges = []
    for command, first, second in re.findall(r"([Mhv])(-?\d+)(?: (\d+))?", path):
        if command == "M":
            corner = int(first), int(second)
            continue
        step = 1 if int(first) > 0 else -1
        for _ in range(abs(int(first))):
            following = (corner[0] + step, corner[1]) if command == "h" else (corner[0], corner[1] + step)
            edges.append(tuple(sorted((corner, following))))
            corner = following
    return sorted(edges)


def voxels_from_mark(thumbnail, path):
    corners = np.array(edges_of(path)).reshape(-1, 2)
    return np.linalg.norm(corners - thumbnail.mark, axis=1).min()


def chosen(out="out"):
    results = ce.load_results(out)
    pictures = Pictures(results, ResumeCache(Path(out)), may_save=False)
    return choose_thumbnails(Evaluation.of(results), pictures)


def save_study_with(special, reference=None):
    """Two cases, of which the team's first is `special`."""
    reference = box() if reference is None else reference
    for case, prediction in (("c1", special), ("c2", np.roll(reference, 1, axis=2))):
        save(f"reference/{case}.nii", reference)
        save(f"a/{case}.nii", prediction)
    return ce.evaluate("reference", "a", out="out")


@pytest.mark.parametrize("seed", range(10))
def test_an_outline_has_each_edge_between_labels_once(seed):
    labels = np.random.default_rng(seed).integers(0, 3, (6, 7))
    padded = np.pad(labels, 1)
    expected = []
    for row, column in np.ndindex(7, 8):
        if padded[row, column + 1] != padded[row + 1, column + 1]:
            expected.append(((column, row), (column + 1, row)))
        if padded[row + 1, column] != padded[row + 1, column + 1]:
            expected.append(((column, row), (column, row + 1)))
    assert edges_of(outline(labels)) == sorted(expected)


@pytest.mark.parametrize("name", ["spine", "prostate"])
def test_each_of_the_demos_pictures_is_of_its_region_with_the_ring_on_an_outline(shared_demo, name):
    results = ce.load_results(shared_demo / name / "results")
    thumbnails = chosen(shared_demo / name / "results")
    shown = [(outlier.place, thumbnail) for outlier, thumbnail in thumbnails.of_outliers]
    for (team, case), thumbnail in thumbnails.of_pairs.items():
        shown.append((telling_place(results.pair(team, case).regions), thumbnail))
    assert len(shown) > 30
    for place, thumbnail in shown:
        assert thumbnail.region == place.region
        assert place.side not in PATIENT_SIDES[list(PLANE_AXES).index(thumbnail.plane)]
        assert thumbnail.reference
        assert thumbnail.prediction or "missed" in place.words
        if place.side and place.region not in ("apex", "base"):  # whose cut is not drawn
            assert voxels_from_mark(thumbnail, thumbnail.reference + thumbnail.prediction) < 1


def test_an_outliers_picture_has_the_structure_of_its_message_and_not_the_pairs_worst():
    prediction = spine()
    prediction[55:57, 6:9, 8:11] = 6  # a near island
    prediction[3:50, 20, 20] = 1  # a longer, but connected, error
    prediction[3:6, 4:21, 6:21] = 1
    evaluation = save_study_with(prediction, spine())
    [(outlier, thumbnail)] = chosen().of_outliers
    assert telling_place(evaluation.results.pairs[0].regions).region == "1"
    assert "label 6 includes a stray island" in outlier.explanation
    assert thumbnail.region == outlier.region == "6"


def test_a_mask_that_no_slice_through_the_error_meets_is_seen_through_the_slices():
    far = box() * 0
    far[13:15, 26:30, 26:30] = 1
    save_study_with(box() + far)
    thumbnail = chosen().of_pairs["a", "c1"]
    assert thumbnail.silhouette == "reference"
    assert len(edges_of(thumbnail.reference)) == 2 * (6 + 12)
    assert "The reference lies in other slices" in Path("out/report.html").read_text(encoding="utf-8")


def test_other_structures_have_outlines_and_colours_of_their_own():
    save_study_with(np.roll(spine(), 6, axis=0), spine())
    thumbnail = chosen().of_pairs["a", "c1"]
    names = [other.region for other in thumbnail.others]
    assert len(names) > 1
    assert thumbnail.region not in names
    assert len(set(thumbnail.other_hexes.values())) == len(names)


def test_the_neighbouring_slices_are_those_on_either_side():
    save_study_with(island())
    [(_, thumbnail)] = chosen().of_outliers
    assert thumbnail.plane == "sagittal"
    assert [section.offset for section in thumbnail.sections] == list(range(-4, 5))
    with_island = [section for section in thumbnail.sections if section.prediction.count("M") == 2]
    assert len(with_island) == 4
    assert thumbnail in with_island


def test_an_outliers_slices_are_drawn_once_and_outlive_the_files(monkeypatch):
    save_study_with(island())
    report = Path("out/report.html").read_bytes()
    shutil.rmtree("a")
    monkeypatch.setattr(pictures_module, "score_pair", None)
    rank_results("out", "out")
    assert Path("out/report.html").read_bytes() == report


def test_a_file_that_has_changed_is_not_drawn_under_the_old_numbers():
    save_study_with(island())
    for cached in Path("out/resume").glob("slices-*"):
        cached.unlink()
    save("a/c1.nii", moved())
    [(_, thumbnail)] = chosen().of_outliers
    assert thumbnail == chosen().of_pairs["a", "c1"]
    assert thumbnail.neighbours == ()
