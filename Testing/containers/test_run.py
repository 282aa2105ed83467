"""`run` with real containers. Most entrants here are shell scripts."""

import shlex
import signal
import time
import zipfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.containers.confinement import Confinement, ContainerJob, confining_options
from ChallengeEvalLib.containers.run_folder import Run, RunFolder
from support.cases import box, command, save, start_python, table
from support.data import ROOT

# Hands in the image itself, which is the reference above a threshold of 300.
SUCCEED = (
    "cp /input/Case*.raw /output/result.raw; sed 's/Case0..raw/result.raw/' /input/*.mhd > /output/result.mhd"
)
SIGN_THE_LOG = "cat /proc/sys/kernel/random/uuid"  # so that no two runs have the same log
CONFINEMENT = Confinement(memory_mb=64, processes=16, output_mb=5, gpu=True)


class Outcome(NamedTuple):
    status: str
    cause: str = ""


@pytest.fixture(autouse=True)
def images():
    for number in (1, 2):
        noise = np.random.default_rng(number).integers(0, 100, box().shape, np.int16)
        save(f"data/Case0{number}.mhd", noise + box() * np.int16(500))
        save(f"data/Case0{number}_segmentation.mhd", box())


@pytest.fixture
def arguments(shell_image):
    """Makes the command line that runs a script as the entrant "team"."""

    def for_script(script, *options):
        return [
            "run",
            "--protocol=promise12",
            "--images=data",
            "--out=out",
            "--engine=podman",
            f"--entrant=team={shell_image}",
            f"--command=sh -c {shlex.quote(script)}",
            *options,
        ]

    return for_script


@pytest.fixture
def run(arguments, podman, shell_image):
    """Runs a script, checks the exit status and that no container is left, and returns each outcome."""

    def run_script(script, *options):
        exit_status = command(*arguments(script, *options))
        outcomes = [Outcome(row["status"], row["cause"]) for row in table("out/runs.csv")]
        has_failures = any(outcome.status != "ok" for outcome in outcomes)
        assert exit_status == (1 if has_failures else 0)
        assert podman.containers_of(shell_image, "--all") == []
        return outcomes

    return run_script


def log(case="Case01"):
    return Path(f"out/logs/team/{case}.log").read_text()


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def on_first_case(script):
    return f"if [ -e /input/Case01.mhd ]; then {script}; else {SUCCEED}; fi"


def test_the_output_goes_straight_into_evaluate(run):
    assert run(SUCCEED) == [Outcome("ok"), Outcome("ok")]
    results = ce.evaluate("data", submissions="out", protocol="promise12", threshold=300).results
    assert [pair.score for pair in results.pairs] == [100, 100]
    [team] = results.teams
    assert team.team == "team"
    assert team.findings == ()


def test_a_case_runs_again_only_if_its_prediction_is_gone_or_the_command_has_changed(run):
    script = f"{SIGN_THE_LOG}; {SUCCEED}"
    run(script)
    first_log = log("Case01")
    second_log = log("Case02")
    Path("out/team/Case02.nii.gz").unlink()
    run(script)
    assert log("Case01") == first_log
    assert log("Case02") != second_log

    assert [outcome.status for outcome in run("exit 1")] == ["failed", "failed"]
    assert names_in("out/team") == []


def test_a_failed_case_runs_again_only_with_retry(run):
    script = f"{SIGN_THE_LOG}; exit 1"
    run(script, "--verify")
    first_log = log()
    run(script, "--verify")
    assert log() == first_log
    run(script, "--verify", "--retry")
    assert log() != first_log


def test_the_record_of_a_run_and_the_text_in_its_key_stay_as_stored_folders_have_them():
    record = Path("out/logs/resume/0cc1d88917338d8a529e76ab.json")
    record.parent.mkdir(parents=True)
    record.write_text(
        '{"team": "team", "case": "Case01", "status": "ok", "seconds": 1.5, "cause": "", "key": "abc", '
        '"allowed_seconds": 1080}'
    )
    assert RunFolder(Path("out")).load("team", "Case01") == Run(
        team="team", case="Case01", status="ok", seconds=1.5, cause="", key="abc", allowed_seconds=1080
    )
    assert repr(CONFINEMENT) == "Confinement(memory_mb=64, processes=16, output_mb=5, gpu=True)"


@pytest.mark.parametrize(
    ("script", "options", "status", "cause"),
    [
        (f"{SUCCEED}; echo sorry >&2; exit 3", [], "failed", "status 3"),
        ("true", [], "failed", "no /output/result.mhd"),
        ('trap "" TERM; sleep 600', ["--time-limit=3"], "timeout", "ran past 3 s"),
        ("dd if=/dev/zero of=/dev/null bs=300M count=1", ["--memory=64"], "failed", "memory"),
        ("for i in $(seq 99); do sleep 600 & done; wait", ["--processes=16"], "failed", "status"),
        (
            "while true; do head -c 1000000 /dev/zero >> /output/big; done",
            ["--output-limit=5"],
            "failed",
            "over 5 MB",
        ),
        ("ln -s $FOLDER/data/Case01_segmentation.mhd /output/result.mhd", [], "failed", "is a link"),
        (
            "sed 's|Case01.raw|$FOLDER/data/Case01_segmentation.raw|' /input/*.mhd > /output/result.mhd",
            [],
            "failed",
            "outside",
        ),
        ("mkfifo /output/result.mhd", [], "failed", "not a regular file"),
    ],
)
def test_a_failure_costs_only_its_case(run, script, options, status, cause):
    script = script.replace("$FOLDER", str(Path.cwd()))
    first, second = run(on_first_case(script), *options)
    assert first.status == status, log()
    assert cause in first.cause, log()
    assert second == Outcome("ok")
    assert names_in("out/team") == ["Case02.nii.gz"]
    assert names_in(".") == ["data", "out"]
    assert ("sorry" in log()) == ("sorry" in script)


def test_a_container_sees_only_its_cases_images_and_has_no_network_or_privileges(run):
    run("""
        echo files: $(find / -name '*Case0*' -not -path '/proc/*' | sort)
        echo net: $(ls /sys/class/net)
        grep -E 'CapEff|NoNewPrivs' /proc/self/status
        touch /input/x /x
        echo written: $(ls /input/x /x 2>/dev/null).
    """)
    assert "files: /input/Case01.mhd /input/Case01.raw\n" in log()
    assert "net: lo\n" in log()
    assert "CapEff:\t0000000000000000\n" in log()
    assert "NoNewPrivs:\t1\n" in log()
    assert "written: .\n" in log()


@pytest.mark.parametrize(
    ("engine", "own_options"),
    [
        ("docker", ["--gpus=all"]),
        (
            "podman",
            ["--http-proxy=false", "--image-volume=tmpfs", "--timeout=40", "--device=nvidia.com/gpu=all"],
        ),
    ],
)
def test_each_engine_is_given_every_confining_option(engine, own_options):
    job = ContainerJob(
        image_id="image",
        command=[],
        input_folder=Path("in"),
        output_folder=Path("out"),
        confinement=CONFINEMENT,
        allowed_seconds=10.5,
    )
    assert confining_options(engine, job) == [
        "--pull=never",
        "--network=none",
        "--cap-drop=ALL",
        "--security-opt=no-new-privileges",
        "--read-only",
        "--tmpfs=/tmp:rw,exec,mode=1777",
        "--log-driver=none",
        "--memory=64m",
        "--memory-swap=64m",
        "--shm-size=64m",
        "--pids-limit=16",
        "--volume=in:/input:ro,Z",
        "--volume=out:/output:Z",
        *own_options,
    ]


def test_a_teams_own_files_in_the_output_folder_are_never_replaced(arguments, capsys):
    submitted = save("out/team/Case01.nii.gz", box())
    before = submitted.read_bytes()
    assert command(*arguments("exit 1")) == 2
    assert "no run wrote" in capsys.readouterr().err
    assert submitted.read_bytes() == before


@pytest.mark.parametrize("names", [["Case01"], ["Case01", "Case01_pred"], ["MR_01"]])
def test_plainly_named_references_are_never_passed_off_as_images(arguments, capsys, names):
    for name in names:
        save(f"references/{name}.mhd", box())
    assert command(*arguments(SUCCEED, "--images=references")) == 2
    assert "must not see" in capsys.readouterr().err


def test_the_time_for_the_whole_set_also_counts_across_resumed_runs(run):
    outcomes = [
        Outcome("timeout", "it ran past 1 s"),
        Outcome("timeout", "the time for the whole set had run out"),
    ]
    assert run("sleep 600", "--total-time-limit=1") == outcomes
    assert run("sleep 600", "--total-time-limit=1") == outcomes


def heed_ctrl_c():
    """A test that was started in the background would hand down that SIGINT is ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_container(arguments, podman, shell_image, interruption):
    with start_python("-m", "ChallengeEvalLib", *arguments("sleep 100"), preexec_fn=heed_ctrl_c) as process:
        while not podman.containers_of(shell_image) and process.poll() is None:
            time.sleep(0.1)
        process.send_signal(interruption)
        output, _ = process.communicate(timeout=60)
    assert process.returncode == 2, output
    assert "interrupted" in output
    assert podman.containers_of(shell_image, "--all") == []


def test_verification_packs_the_first_case_for_the_team(arguments):
    assert command(*arguments(SUCCEED, "--verify")) == 0
    with zipfile.ZipFile("out/logs/team-verification.zip") as archive:
        assert archive.namelist() == ["Case01.nii.gz", "Case01.log"]


def test_verification_compares_the_output_with_the_expected_one(arguments, capsys):
    comparing = arguments(SUCCEED, "--expected=expected.nii", "--threshold=300")
    save("expected.nii", box())
    assert command(*comparing) == 0
    assert "equals" in capsys.readouterr().out
    save("expected.nii", box(5))
    assert command(*comparing) == 1
    assert "Dice 0.833333" in capsys.readouterr().out


def test_the_example_entrant_goes_from_its_dockerfile_to_a_leaderboard(podman, python_image, shared_demo):
    image = podman.new_image_name()
    podman(
        "build",
        "--network=none",
        "--pull-never",
        f"--build-arg=BASE={python_image}",
        f"--tag={image}",
        ROOT / "Resources/Containers/entrant",
    )
    Path("two").mkdir()
    for path in (shared_demo / "spine/reference").glob("Spine0[12]*"):
        Path("two", path.name).symlink_to(path)

    running = f"run --protocol=ivdm3seg --images=two --entrant=example={image} --out=runs --engine=podman"
    assert command(*running.split()) == 0
    scoring = "evaluate --protocol=ivdm3seg --reference=two --submissions=runs --out=results --strict"
    assert command(*scoring.split()) == 0
    [row] = table("results/leaderboard.csv")
    assert row["team"] == "example"
    assert float(row["dice"]) > 0.8
    assert row["missed_regions"] == "0"
