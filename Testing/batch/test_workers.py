"""Runs in threads, in processes and on a cluster, and runs that are cut short.

Those with processes start a Python of their own, since one that has imported Slicer uses only threads.
"""

import json
import re
import socket
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.batch.resume import record_name
from support.cases import box, command, island, moved, run_python, save_challenge, start_python

TEAMS = {
    "a": lambda number: np.roll(box(), number % 5, axis=1),
    "b": lambda number: None if number == 2 else island(),
    "c": lambda _: moved(),
}
EVALUATE = "evaluate", "--reference=reference", "--submissions=teams", "--no-report"
PROGRAM = "-m", "ChallengeEvalLib"

# Scores with three workers, and takes one step when the fifth case is reported.
RUN_WITH_A_MISHAP = """
import multiprocessing, signal
import ChallengeEvalLib as ce

def progress(done, total, outcome):
    if done == 5:
        {mishap}

signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    ce.evaluate("reference", submissions="teams", out="out", jobs=3, report=False, progress=progress)
except BaseException as error:
    print(repr(error))
"""


def record(out):
    return json.loads(Path(out, "results.json").read_bytes())


def cached_pair_count(out):
    return len(list(Path(out, "resume").glob("?" * len(record_name("a", "c1")))))


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        if time.monotonic() > deadline:
            pytest.fail("The run makes no progress.")
        time.sleep(0.005)


def test_results_depend_on_neither_job_count_nor_order():
    save_challenge(TEAMS, cases=18)
    command(*EVALUATE, "--out=one", "--jobs=1")
    reordered = [f"--prediction=teams/{team}" for team in ("c", "a", "b")]
    status, output = run_python(
        *PROGRAM, "evaluate", "--reference=reference", *reordered, "--out=two", "--jobs=2"
    )
    assert status == 1, output
    assert record("one") == record("two")
    assert Path("one/leaderboard.csv").read_bytes() == Path("two/leaderboard.csv").read_bytes()


def test_threads_report_each_case_once_and_give_the_same_results():
    counts = []
    cases = []

    def progress(done, total, outcome):
        counts.append((done, total))
        cases.append(outcome.record.case)

    save_challenge(TEAMS)
    in_threads = ce.evaluate("reference", submissions="teams", jobs=2, progress=progress)
    assert counts == [(1, 3), (2, 3), (3, 3)]
    assert sorted(cases) == ["c1", "c2", "c3"]
    assert in_threads.results == ce.evaluate("reference", submissions="teams", jobs=1).results


def test_an_interrupted_run_finishes_only_the_cases_in_hand():
    save_challenge(TEAMS, cases=30)
    _, output = run_python("-c", RUN_WITH_A_MISHAP.format(mishap="signal.raise_signal(signal.SIGINT)"))
    assert output.startswith("KeyboardInterrupt()\n")
    cases_begun = 5 + 2  # those reported, and one for each other worker
    assert cached_pair_count("out") <= cases_begun * len(TEAMS)


def test_a_killed_worker_costs_nothing():
    save_challenge(TEAMS, cases=30)
    status, output = run_python(
        "-c", RUN_WITH_A_MISHAP.format(mishap="multiprocessing.active_children()[0].kill()")
    )
    assert (status, output) == (0, "")
    command(*EVALUATE, "--out=whole", "--jobs=1")
    assert record("out") == record("whole")


def test_a_killed_run_resumes_to_the_same_results(capsys):
    save_challenge(TEAMS, cases=80)
    with start_python(*PROGRAM, *EVALUATE, "--out=out", "--jobs=2") as process:
        wait_for(lambda: cached_pair_count("out") >= 60)
        process.kill()
        process.communicate(timeout=60)  # which also waits for its workers to end
    assert not Path("out/results.json").exists()
    command(*EVALUATE, "--out=out")
    reused = re.search(r"not scored again: (\d+)", capsys.readouterr().out)[1]
    assert 60 <= int(reused) < 239
    command(*EVALUATE, "--out=whole", "--jobs=1")
    assert record("out") == record("whole")


@pytest.fixture
def scheduler():
    """The address of a Dask scheduler on this machine."""
    distributed = pytest.importorskip("distributed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    with start_dask(f"scheduler --host {address} --no-dashboard --dashboard-address 127.0.0.1:0") as process:
        try:
            distributed.Client(address, timeout=60).close()
            yield address
        finally:
            process.kill()


@pytest.fixture
def cluster(scheduler):
    """The scheduler's address, and the processes of its two workers."""
    import distributed

    worker_command = f"worker {scheduler} --host 127.0.0.1 --no-nanny --no-dashboard --nthreads 1"
    workers = [start_dask(worker_command), start_dask(worker_command)]
    try:
        with distributed.Client(scheduler, timeout=60) as client:
            client.wait_for_workers(len(workers), timeout=60)
        yield scheduler, workers
    finally:
        for process in workers:
            process.kill()
            process.wait()


def start_dask(arguments):
    return start_python(
        "-m", "dask", *arguments.split(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def test_a_dask_cluster_gives_the_local_results_though_a_worker_is_killed(cluster):
    address, workers = cluster
    save_challenge(TEAMS, cases=60)
    with start_python(*PROGRAM, *EVALUATE, "--out=cluster", "--scheduler", address) as run:
        try:
            wait_for(lambda: cached_pair_count("cluster") >= 30 or run.poll() is not None)
            workers[0].kill()
            assert cached_pair_count("cluster") < 179  # so there was still work to do
            output, _ = run.communicate(timeout=120)
        finally:
            run.kill()
    assert run.returncode == 1, output
    command(*EVALUATE, "--out=local", "--jobs=1")
    assert record("cluster") == record("local")


def test_two_workers_may_not_share_a_gpu(cluster, capsys):
    address, _ = cluster
    save_challenge(TEAMS)
    assert command(*EVALUATE, "--out=out", "--scheduler", address, "--backend=cupy") == 2
    assert "would share a GPU" in capsys.readouterr().err


def test_a_cluster_without_workers_gets_a_message(scheduler, monkeypatch, capsys):
    monkeypatch.setattr("ChallengeEvalLib.batch.cluster._SECONDS_WITHOUT_WORKERS", 1)
    save_challenge(TEAMS)
    assert command(*EVALUATE, "--out=out", "--scheduler", scheduler) == 2
    assert "has had no workers" in capsys.readouterr().err


def test_tls_without_certificates_gets_a_message(scheduler, capsys):
    save_challenge(TEAMS)
    assert command(*EVALUATE, "--out=out", "--scheduler", scheduler.replace("tcp", "tls")) == 2
    assert "there are no certificates" in capsys.readouterr().err
