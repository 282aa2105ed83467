"""The evaluation step on grand-challenge.org, and the `metrics.json` that participants see."""

import json
import math
from pathlib import Path

import pytest

import ChallengeEvalLib as ce
from support.cases import box, command, moved, save, save_challenge

METRICS_FILE = Path("output/metrics.json")


def run_step(submitted, *options):
    folders = "--input", submitted, "--ground-truth", "reference", "--output", "output"
    return command("grand-challenge", *folders, *options)


def metrics_of(submitted, protocol="promise12"):
    assert run_step(submitted, "--protocol", protocol) == 0
    return json.loads(METRICS_FILE.read_bytes())


def nested_items(content):
    """Every key with its value, at any depth."""
    items = content.items() if isinstance(content, dict) else enumerate(content)
    for key, value in items:
        yield str(key), value
        if isinstance(value, dict | list):
            yield from nested_items(value)


def job(job_id, image_name, key="socket", path="images/prostate-segmentation"):
    return {
        "pk": job_id,
        "inputs": [
            {key: {"slug": "age"}, "image": None},
            {key: {"slug": "t2"}, "image": {"name": image_name}},
        ],
        "outputs": [
            {key: {"kind": "Heat Map", "relative_path": "images/heat"}},
            {key: {"kind": "Segmentation", "relative_path": path}},
        ],
    }


def save_jobs(*jobs):
    Path("input").mkdir(exist_ok=True)
    Path("input/predictions.json").write_text(json.dumps(jobs))


def save_submission_without_case_2():
    save_challenge({"a": lambda number: None if number == 2 else moved()})
    Path("teams/a/inputs.json").write_text("[]")


@pytest.mark.parametrize("protocol", ["promise12", "labels"])
def test_an_unpacked_submission_gets_the_leaderboards_values(protocol):
    save_submission_without_case_2()
    metrics = metrics_of("teams/a", protocol)
    aggregates = metrics["aggregates"]
    [standing] = ce.evaluate("reference", "teams/a", protocol=protocol).analysis.standings
    assert aggregates.items() >= standing.aggregates.items()
    assert aggregates["cases"] == 3
    assert aggregates["missing"] == 1
    assert [row["status"] for row in metrics["results"]] == ["ok", "missing", "ok"]
    for key, value in nested_items(aggregates):
        assert isinstance(value, dict) or math.isfinite(value), key


@pytest.mark.parametrize("protocol", ["promise12", "labels"])
def test_a_team_is_told_nothing_private_and_no_mean_that_leaves_out_a_failure(protocol):
    save_submission_without_case_2()
    metrics = metrics_of("teams/a", protocol)
    for key, _ in nested_items(metrics):
        assert key not in ("hd_mm", "worst_error", "findings")
        assert "." not in key
    assert "abd_mm" not in metrics["aggregates"]


@pytest.mark.parametrize("key", ["socket", "interface"])
def test_jobs_pair_by_their_inputs_name_and_an_unlisted_one_is_missing(key):
    save_challenge({})
    for job_id, mask in (("x", box()), ("y", moved())):
        save(f"input/{job_id}/output/images/prostate-segmentation/c2.mha", mask)
        save(f"input/{job_id}/output/images/heat/any.mha", mask * 0.5)
    save_jobs(job("x", "c3.mha", key), job("y", "C1_t2.mhd", key))
    rows = metrics_of("input")["results"]
    dice = [row["regions"]["whole"]["dice"] for row in rows]
    assert dice == pytest.approx([5 / 6, 0, 1])


def test_a_submitted_job_list_cannot_point_at_the_ground_truth():
    save_challenge({}, cases=1)
    save_jobs(job("x", "c1", path="../../../reference"))
    assert metrics_of("input")["aggregates"]["score"] == 0


@pytest.mark.parametrize("bad_job", [job("x", "c9.mha"), {"pk": "x"}], ids=["unknown case", "no inputs"])
def test_a_job_that_names_no_case_fails_the_evaluation(bad_job):
    save_challenge({}, cases=1)
    save_jobs(bad_job)
    assert run_step("input") == 2
    assert not METRICS_FILE.exists()


def test_an_unusable_ground_truth_fails_the_evaluation():
    save_challenge({"a": lambda _: moved()})
    Path("reference/c2.nii.gz").write_bytes(b"")
    assert run_step("teams/a") == 2
    assert not METRICS_FILE.exists()
