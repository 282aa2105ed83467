import shlex
import signal
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest

import ChallengeEvalLib as ce
from support.cases import box, command, save, start_python, table
from support.data import ROOT

SUCCEED = (
    "cp /input/Case*.raw /output/result.raw; sed 's/Case0..raw/result.raw/' /input/*.mhd > /output/result.mhd"
)


@pytest.fixture(autouse=True)
def images():
    for number in (1, 2):
        noise = np.random.default_rng(number).integers(0, 100, box().shape, np.int16)
        save(f"data/Case0{number}.mhd", noise + box() * np.int16(500))
        save(f"data/Case0{number}_segmentation.mhd", box())


@pytest.fixture
def arguments(shell_image):
    def given(script, *more):
        fixed = "run --protocol promise12 --images data --out out --engine podman"
        return (
            *fixed.split(),
            "--entrant",
            f"team={shell_image}",
            "--command",
            f"sh -c {shlex.quote(script)}",
            *more,
        )

    return given


@pytest.fixture
def run(arguments, podman, shell_image):
    def outcomes(script, *more):
        status = command(*arguments(script, *more))
        rows = table("out/runs.csv")
        assert status == any(row["status"] != "ok" for row in rows)
        assert podman("ps", "--all", "--quiet", f"--filter=ancestor={shell_image}") == ""
        return [(row["status"], row["cause"]) for row in rows]

    return outcomes


def log(case="Case01"):
    return Path(f"out/logs/team/{case}.log").read_text()


def on_first_case(script):
    return f"if [ -e /input/Case01.mhd ]; then {script}; else {SUCCEED}; fi"


def test_output_goes_straight_into_evaluate_and_a_run_resumes(run):
    script = f"cat /proc/sys/kernel/random/uuid; {SUCCEED}"
    assert run(script) == [("ok", "")] * 2
    results = ce.evaluate("data", submissions="out", protocol="promise12", threshold=300).results
    assert ([(pair.team, pair.score) for pair in results.pairs], results.teams[0].findings) == (
        [("team", 100)] * 2,
        (),
    )
    before = log(), log("Case02")
    Path("out/team/Case02.nii.gz").unlink()
    run(script)
    assert (log() == before[0], log("Case02") == before[1]) == (True, False)
    assert (run("exit 1")[0][0], list(Path("out/team").iterdir())) == ("failed", [])


@pytest.mark.parametrize(
    ("script", "options", "status", "cause"),
    [
        (f"{SUCCEED}; echo sorry >&2; exit 3", [], "failed", "status 3"),
        ("true", [], "failed", "no /output/result.mhd"),
        ('trap "" TERM; sleep 600', ["--time-limit", 3], "timeout", "ran past 3 s"),
        ("dd if=/dev/zero of=/dev/null bs=300M count=1", ["--memory", 64], "failed", "memory"),
        ("for i in $(seq 99); do sleep 600 & done; wait", ["--processes", 16], "failed", "status"),
        (
            "while true; do head -c 1000000 /dev/zero >> /output/big; done",
            ["--output-limit", 5],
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
    first, second = run(on_first_case(script.replace("$FOLDER", str(Path.cwd()))), *options)
    assert (first[0], cause in first[1], second) == (status, True, ("ok", "")), log()
    assert [path.name for path in Path("out/team").iterdir()] == ["Case02.nii.gz"]
    assert {path.name for path in Path().iterdir()} == {"data", "out"}
    assert ("sorry" in log()) == ("sorry" in script)


def test_a_container_sees_only_its_cases_images_and_has_no_network_or_privileges(run):
    script = (
        "echo files: $(find / -name '*Case0*' -not -path '/proc/*' | sort); echo net: $(ls /sys/class/net); "
        "grep -E 'CapEff|NoNewPrivs' /proc/self/status; touch /input/x /x; "
        "echo written: $(ls /input/x /x 2>/dev/null)."
    )
    run(script)
    for line in (
        "files: /input/Case01.mhd /input/Case01.raw",
        "net: lo",
        "CapEff:\t0000000000000000",
        "NoNewPrivs:\t1",
        "written: .",
    ):
        assert f"{line}\n" in log()


def test_a_teams_own_files_in_the_output_folder_are_never_replaced(arguments, capsys):
    submitted = save("out/team/Case01.nii.gz", box())
    before = submitted.read_bytes()
    assert command(*arguments("exit 1")) == 2
    assert ("no run wrote" in capsys.readouterr().err, submitted.read_bytes()) == (True, before)


@pytest.mark.parametrize("names", [["Case01"], ["Case01", "Case01_pred"], ["MR_01"]])
def test_plainly_named_references_are_never_passed_off_as_images(arguments, capsys, names):
    for name in names:
        save(f"references/{name}.mhd", box())
    assert command(*arguments(SUCCEED, "--images", "references")) == 2
    assert "must not see" in capsys.readouterr().err


def test_the_time_for_the_whole_set_also_counts_across_resumed_runs(run):
    for _ in range(2):
        assert run("sleep 600", "--total-time-limit", 1) == [
            ("timeout", "it ran past 1 s"),
            ("timeout", "the time for the whole set had run out"),
        ]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_container(arguments, podman, shell_image, ending):
    def containers(*options):
        return podman("ps", "--quiet", f"--filter=ancestor={shell_image}", *options)

    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with start_python("-m", "ChallengeEvalLib", *arguments("sleep 100"), preexec_fn=restore) as process:
        while not containers() and process.poll() is None:
            time.sleep(0.1)
        process.send_signal(ending)
        output = process.communicate(timeout=60)[0]
    assert (process.returncode, "interrupted" in output, containers("--all")) == (2, True, ""), output


def test_verification_packs_the_first_case_or_compares_it(arguments, capsys):
    assert command(*arguments(SUCCEED, "--verify")) == 0
    with zipfile.ZipFile("out/logs/team-verification.zip") as archive:
        assert archive.namelist() == ["Case01.nii.gz", "Case01.log"]
    for expected, status, words in ((box(), 0, "equals"), (box(5), 1, "Dice 0.833333")):
        assert (
            command(*arguments(SUCCEED, "--expected", save("e.nii", expected), "--threshold", 300)) == status
        )
        assert words in capsys.readouterr().out


def test_the_example_entrant_goes_from_its_dockerfile_to_a_leaderboard(podman, python_image, shared_demo):
    name, data = podman.new_name(), shared_demo / "spine/reference"
    podman(
        "build",
        "--network=none",
        "--pull-never",
        f"--build-arg=BASE={python_image}",
        "-t",
        name,
        ROOT / "Resources/Containers/entrant",
    )
    Path("two").mkdir()
    for path in data.glob("Spine0[12]*"):
        Path("two", path.name).symlink_to(path)
    assert (
        command(
            "run",
            "--protocol=ivdm3seg",
            "--images=two",
            f"--entrant=example={name}",
            "--out=runs",
            "--engine=podman",
        )
        == 0
    )
    assert (
        command(
            "evaluate",
            "--protocol=ivdm3seg",
            "--reference=two",
            "--submissions=runs",
            "--out=results",
            "--strict",
        )
        == 0
    )
    [row] = table("results/leaderboard.csv")
    assert (row["team"], float(row["dice"]) > 0.8, row["missed_regions"]) == ("example", True, "0")
