"""Runs Python as a child, and says what that cost."""

import compileall
import functools
import shutil
import sys
from dataclasses import dataclass

from support.cases import start_python
from support.data import ROOT

# A child's peak of memory starts at its parent's, so a small process stands in between.
_METER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.executable, [sys.executable, *sys.argv[1:]], os.environ), 0)
print(f"\\n{time.perf_counter() - start} {usage.ru_utime + usage.ru_stime} {usage.ru_maxrss}", end="")
sys.exit(os.waitstatus_to_exitcode(status))
"""
_READ_ONLY = """
import sys, pathlib, multiprocessing, SimpleITK as sitk
def read(path): sitk.GetArrayViewFromImage(sitk.ReadImage(str(path)))
paths, jobs = list(pathlib.Path(sys.argv[1]).rglob("*.nii.gz")), int(sys.argv[2])
list(map(read, paths)) if jobs == 1 else multiprocessing.Pool(jobs).map(read, paths)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    processor_seconds: float  # user and system, of all its threads
    peak_mb: float  # of its largest process
    output: str


@functools.cache
def _compile_library():
    """As pip does for every package, SimpleITK too, or a checkout could pay for that at each start."""
    compileall.compile_dir(ROOT / "ChallengeEvalLib", quiet=1)


def python(*arguments):
    _compile_library()
    with start_python("-c", _METER, *arguments) as process:
        output, _, usage = process.stdout.read().rpartition("\n")
    assert process.returncode == 0, output
    seconds, processor_seconds, peak = map(float, usage.split())
    return Cost(
        seconds=seconds,
        processor_seconds=processor_seconds,
        peak_mb=peak * (1 if sys.platform == "darwin" else 1024) / 1e6,
        output=output,
    )


def read_with_simpleitk(folder, jobs=1):
    """Reads each file below the folder once, and does nothing with it."""
    return python("-c", _READ_ONLY, folder, jobs)


def evaluate(folder, *options, jobs=1):
    """Scores the folder's `teams` against its `reference`, into a new `out`."""
    paths = f"--reference={folder}/reference", f"--submissions={folder}/teams", f"--out={folder}/out"
    shutil.rmtree(folder / "out", ignore_errors=True)
    return python("-m", "ChallengeEvalLib", "evaluate", *paths, f"--jobs={jobs}", *options)
