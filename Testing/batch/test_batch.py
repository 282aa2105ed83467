import json
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.api import decide
from ChallengeEvalLib.scoring import pair as pair_module
from support.cases import (
    box,
    codes,
    command,
    island,
    moved,
    pack,
    run_python,
    save,
    save_challenge,
    spine,
    start_python,
    table,
)

TEAMS = {
    "a": lambda n: np.roll(box(), n % 5, 1),
    "b": lambda n: None if n == 2 else island(),
    "c": lambda _: moved(),
}
ARGUMENTS = "evaluate", "--reference", "reference", "--submissions", "teams", "--no-report"


def record(out):
    return json.loads(Path(out, "results.json").read_bytes())


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def finished(out):
    return len(list(Path(out, "resume").glob("[!.]*")))


def test_every_pair_is_accounted_for_and_the_status_says_so(capsys):
    save_challenge(TEAMS, 4)
    Path("teams/c/c1.nii.gz").write_bytes(b"")
    Path("reference/c4.nii.gz").write_bytes(b"")
    assert command(*ARGUMENTS, "--out", "out") == 1
    assert "3 teams x 4 cases = 12: 7 scored, 1 missing, 1 invalid, 3 excluded" in capsys.readouterr().out
    assert {row["status"] for row in table("out/scores.csv")} == {"ok", "missing", "invalid", "excluded"}


def test_results_depend_on_neither_job_count_nor_order():
    save_challenge(TEAMS, 18)
    command(*ARGUMENTS, "--out", "one", "--jobs", 1)
    named = [f"--prediction=teams/{team}" for team in "cab"]
    assert run_python("-m", "ChallengeEvalLib", *ARGUMENTS[:3], *named, "--out", "two", "--jobs", 2)[0] == 1
    assert record("one") == record("two")
    assert Path("one/leaderboard.csv").read_bytes() == Path("two/leaderboard.csv").read_bytes()


def test_a_killed_run_resumes_to_the_same_results(capsys):
    save_challenge(TEAMS, 80)
    with start_python("-m", "ChallengeEvalLib", *ARGUMENTS, "--out", "out", "--jobs", 2) as process:
        wait_for(lambda: finished("out") >= 60)
        process.kill()
        process.communicate(timeout=60)  # which also waits for its workers to end
    assert not Path("out/results.json").exists()
    command(*ARGUMENTS, "--out", "out")
    assert 60 <= int(re.search(r"not scored again: (\d+)", capsys.readouterr().out)[1]) < 239
    command(*ARGUMENTS, "--out", "whole", "--jobs", 1)
    assert record("out") == record("whole")


def test_only_what_changed_is_scored_again():
    def reused(**options):
        counts = []
        evaluation = ce.evaluate(
            "reference",
            submissions="teams",
            out="out",
            report=False,
            progress=lambda *a: counts.append(a[2].reused),
            **options,
        )
        return counts, evaluation.results.pair("c", "c1").dice

    save_challenge(TEAMS)
    assert [reused()[0], reused()[0]] == [[0, 0, 0], [3, 2, 3]]
    save("teams/c/c1.nii.gz", box())
    save("reference/c3.nii.gz", moved())
    assert reused() == ([2, 2, 0], 1)
    assert reused(protocol="promise12")[0] == [0, 0, 0]


def test_a_fault_in_the_program_is_charged_to_no_team(monkeypatch):
    save_challenge(TEAMS, 1)
    monkeypatch.setattr(pair_module, "diagnose", lambda *_: 1 / 0)
    results = ce.evaluate("reference", submissions="teams").results
    assert (results.counts, codes(results.cases[0])) == ({"excluded": 3}, ["internal-error"])


def test_a_decision_outlasts_a_new_run_but_not_a_new_reference_and_can_be_undone():
    save_challenge(TEAMS)
    command(*ARGUMENTS, "--out", "out")
    before = table("out/leaderboard.csv")
    assert command("decide", "out", "--exclude", "C2", "--reason", "motion") == 0
    assert command(*ARGUMENTS, "--out", "out") == 0
    assert table("out/leaderboard.csv")[0]["team"] == "b" != before[0]["team"]
    shutil.copytree("out", "undone")
    decide("undone", "c2", "keep", "it was fine")
    assert table("undone/leaderboard.csv") == before
    save("reference/c2.nii.gz", moved())
    assert command(*ARGUMENTS, "--out", "out") == 1


def test_validate_lists_every_problem_without_a_reference(capsys):
    for number in range(4):
        save(f"images/Case0{number}.mhd", box().astype(np.int16))
    save("team/Case00.mhd", moved())
    save("team/Case01.mhd", (moved() * 7).astype(np.int16), spacing=(1, 1, 1))
    save("team/Case02.nii", moved())
    pack("team.zip", {path.name: path for path in Path("team").iterdir()})
    assert command("validate", "--protocol", "promise12", "--images", "images", "team.zip") == 1
    output = capsys.readouterr().out
    for words in (
        "differs from the image's in spacing",
        "Save them as uint8",
        "value(s) 7",
        "Save it as .mhd",
        "case id Case03",
        "1 of 4 cases",
    ):
        assert words in output
    assert (
        command("validate", "--protocol", "promise12", "--images", "images/Case00.mhd", "team/Case00.mhd")
        == 0
    )


def test_validate_knows_how_discs_may_be_numbered(capsys):
    for contrast in ("fat", "wat"):
        save(f"images/01_{contrast}.nii", spine())
    for step, status in ((1, 0), (30, 1)):
        save("team/01.nii", spine() * step)
        assert command("validate", "--protocol", "ivdm3seg", "--images", "images", "team") == status
    assert "do not count discs from 1" in capsys.readouterr().out


@pytest.mark.parametrize(
    "arguments",
    [
        "evaluate --reference nowhere --prediction teams/a --out o",
        "evaluate --reference reference --out o",
        "evaluate --reference reference --prediction teams/a --prediction A=teams/b --out o",
        "evaluate --reference reference --prediction teams/a --out reference/c1.nii.gz",
        "evaluate --reference reference --prediction teams/a --out o --protocol brats",
        "evaluate --reference reference --prediction teams/a --out o --jobs 0",
        "evaluate --reference reference --prediction teams/a --out o --threshold nan",
        "evaluate --reference reference --prediction teams/a --out o --label-map 1",
        "evaluate --reference reference --prediction teams/a --out o --cases reference/c1.nii.gz",
        "rank reference --out o",
        "scene reference --team a --case c1 --out o",
        "run --images reference --entrant a --out o",
    ],
)
def test_a_mistake_gets_one_line_and_status_2(arguments, capsys):
    save_challenge(TEAMS, 1)
    assert command(*arguments.split()) == 2
    assert re.fullmatch(r"challenge-eval: [^\n]+\n", capsys.readouterr().err)


def test_a_dask_cluster_gives_the_local_results_though_a_worker_is_killed():
    distributed = pytest.importorskip("distributed")
    save_challenge(TEAMS, 60)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    scheduler = "scheduler", "--host", address, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    worker = "worker", address, "--host", "127.0.0.1", "--no-nanny", "--no-dashboard", "--nthreads", 1
    processes = [start_python("-m", "dask", *words, **quiet) for words in (scheduler, worker, worker)]
    try:
        with distributed.Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        run = start_python("-m", "ChallengeEvalLib", *ARGUMENTS, "--out", "cluster", "--scheduler", address)
        processes.append(run)
        wait_for(lambda: finished("cluster") >= 30 or run.poll() is not None)
        processes[1].kill()
        assert finished("cluster") < 179
        output = run.communicate(timeout=120)[0]
        assert run.returncode == 1, output
    finally:
        for process in processes:
            process.kill()
            process.wait()
    command(*ARGUMENTS, "--out", "local", "--jobs", 1)
    assert record("cluster") == record("local")
