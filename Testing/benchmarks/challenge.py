"""Whole challenges, through the command."""

import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import ChallengeEvalLib as ce
from ChallengeEvalLib.analysis.evaluation import Evaluation
from ChallengeEvalLib.analysis.ranking import analyse
from ChallengeEvalLib.batch.workers import core_count
from support.cases import start_python
from support.data import DATA

from .timing import timed

READ_ONLY = """
import sys, pathlib, multiprocessing, SimpleITK as sitk
def read(path): sitk.GetArrayViewFromImage(sitk.ReadImage(str(path)))
multiprocessing.Pool(int(sys.argv[2])).map(read, list(pathlib.Path(sys.argv[1]).rglob("*.nii.gz")))
"""


def _measured(*arguments):
    """Seconds, and the peak memory of the largest process in MB."""
    start = time.perf_counter()
    with start_python(*arguments) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, output
    return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def _lay_out(folder, teams, cases):
    """The real prostates, repeated as often as it takes."""
    source = DATA / "prostate-algorithms"
    names = sorted(path.name for path in (source / "Bosma22b").iterdir())[:30]
    others = sorted(path for path in source.iterdir() if path.is_dir() and path.name != "Bosma22b")
    sides = {"reference": source / "Bosma22b"} | {
        f"teams/t{n}": others[n % len(others)] for n in range(teams)
    }
    for side, origin in sides.items():
        (folder / side).mkdir(parents=True)
        for case in range(cases):
            shutil.copyfile(origin / names[case % len(names)], folder / side / f"c{case}.nii.gz")


def _evaluate(folder, jobs, *more):
    paths = f"--reference={folder}/reference", f"--submissions={folder}/teams", f"--out={folder}/out"
    shutil.rmtree(folder / "out", ignore_errors=True)
    return _measured(
        "-m", "ChallengeEvalLib", "evaluate", "--protocol=promise12", *paths, f"--jobs={jobs}", *more
    )


def batch():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _lay_out(folder, 20, 30)
        for jobs in sorted({1, core_count()}):
            turns = [
                (_measured("-c", READ_ONLY, folder, jobs)[0], _evaluate(folder, jobs, "--no-report")[0])
                for _ in range(3)
            ]
            reading, scoring = map(statistics.median, zip(*turns, strict=True))
            print(
                f"600 pairs, {jobs} job(s): {scoring:.1f} s, "
                f"{scoring / reading:.2f} x SimpleITK's {reading:.1f} s of reading."
            )
        seconds = _evaluate(folder, core_count())[0]
        megabytes = (folder / "out/report.html").stat().st_size / 1e6
        print(f"With the HTML: {seconds:.1f} s, and a report of {megabytes:.1f} MB.")
        board = Evaluation.of(ce.load_results(folder / "out")).analysis.board
        print(f"1,000 draws of 20 teams, with tests and tau: {timed(lambda: analyse(board), 1)[0]:.3f} s.")


def scaling():
    for cases in (30, 300):
        with tempfile.TemporaryDirectory() as name:
            _lay_out(Path(name), 3, cases)
            print(
                "{} cases of 3 teams: {:.1f} s and {:.0f} MB.".format(
                    cases, *_evaluate(Path(name), 1, "--no-report")
                )
            )


def start():
    print(
        f"challenge-eval --help: {timed(lambda: _measured('-m', 'ChallengeEvalLib', '--help'), 1)[0]:.3f} s."
    )
