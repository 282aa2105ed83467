import json
import math
from pathlib import Path

import pytest

import ChallengeEvalLib as ce
from support.cases import box, command, moved, save, save_challenge


def evaluated(folder, protocol="promise12"):
    assert (
        command(
            "grand-challenge",
            "--protocol",
            protocol,
            "--input",
            folder,
            "--ground-truth",
            "reference",
            "--output",
            "output",
        )
        == 0
    )
    return json.loads(Path("output/metrics.json").read_bytes())


def leaves(content):
    for key, value in content.items() if isinstance(content, dict) else enumerate(content):
        yield from leaves(value) if isinstance(value, dict | list) else ()
        yield str(key), value


def job(pk, image_name, key="socket", path="images/prostate-segmentation"):
    outputs = [
        {"kind": "Heat Map", "relative_path": "images/heat"},
        {"kind": "Segmentation", "relative_path": path},
    ]
    return {
        "pk": pk,
        "inputs": [
            {key: {"slug": "age"}, "image": None},
            {key: {"slug": "t2"}, "image": {"name": image_name}},
        ],
        "outputs": [{key: socket} for socket in outputs],
    }


@pytest.mark.parametrize("protocol", ["promise12", "labels"])
def test_an_unpacked_submission_gets_the_leaderboards_values_and_nothing_more(protocol):
    save_challenge({"a": lambda number: None if number == 2 else moved()})
    Path("teams/a/inputs.json").write_text("[]")
    metrics = evaluated("teams/a", protocol)
    [standing] = ce.evaluate("reference", "teams/a", protocol=protocol).analysis.standings
    assert metrics["aggregates"].items() >= {**standing.aggregates, "cases": 3, "missing": 1}.items()
    assert [row["status"] for row in metrics["results"]] == ["ok", "missing", "ok"]
    assert all(
        math.isfinite(value) for _, value in leaves(metrics["aggregates"]) if not isinstance(value, dict)
    )
    assert not [
        key for key, _ in leaves(metrics) if "." in key or key in ("hd_mm", "worst_error", "findings")
    ]
    assert "abd_mm" not in metrics["aggregates"]


@pytest.mark.parametrize("key", ["socket", "interface"])
def test_jobs_pair_by_their_inputs_name_and_an_unlisted_one_is_missing(key):
    save_challenge({})
    for pk, mask in (("x", box()), ("y", moved())):
        save(f"input/{pk}/output/images/prostate-segmentation/c2.mha", mask)
        save(f"input/{pk}/output/images/heat/any.mha", mask * 0.5)
    Path("input/predictions.json").write_text(
        json.dumps([job("x", "c3.mha", key), job("y", "C1_t2.mhd", key)])
    )
    dice = [row["regions"]["whole"]["dice"] for row in evaluated("input")["results"]]
    assert dice == pytest.approx([5 / 6, 0, 1])


def test_a_submitted_job_list_cannot_point_at_the_ground_truth():
    save_challenge({}, 1)
    Path("input").mkdir()
    Path("input/predictions.json").write_text(json.dumps([job("x", "c1", path="../../../reference")]))
    assert evaluated("input")["aggregates"]["score"] == 0


def test_an_unusable_ground_truth_fails_the_evaluation():
    save_challenge({"a": lambda _: moved()})
    Path("reference/c2.nii.gz").write_bytes(b"")
    assert (
        command("grand-challenge", "--input", "teams/a", "--ground-truth", "reference", "--output", "output")
        == 2
    )
    assert not Path("output/metrics.json").exists()
