"""`score_arrays` on a GPU, by the wall clock, with the values checked."""

import functools
import os
import subprocess
import sys
import tempfile
from dataclasses import replace

from .arrays import WORKLOADS, differing, ours
from .peers import gpu_distance_transform
from .timing import timed

FIRST_CALL = """
import time
import numpy as np
from ChallengeEvalLib import score_arrays
mask = np.pad(np.ones((4, 4, 4), np.uint8), 2)
start = time.perf_counter()
score_arrays(mask, mask, (1, 1, 1), backend="cupy")
print(f"{time.perf_counter() - start:.1f} s", end="")
"""


def _print_start():
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"CUPY_CACHE_DIR": folder, "CUDA_CACHE_PATH": folder}
        command = [sys.executable, "-c", FIRST_CALL]
        first, later = (subprocess.check_output(command, env=environment, text=True) for _ in range(2))
    print(f"The first call of a process takes {first}, or {later} once CuPy has cached its kernels.")


def _row(pair):
    import cupy

    pool = cupy.get_default_memory_pool()
    there = replace(pair, reference=cupy.asarray(pair.reference), prediction=cupy.asarray(pair.prediction))
    pool.free_all_blocks()
    bytes_before = pool.total_bytes()
    ours(there)
    further_bytes = pool.total_bytes() - bytes_before

    on_cpu, exact = timed(functools.partial(ours, pair), 2)
    times = [on_cpu]
    for work in functools.partial(ours, pair, backend="cupy"), functools.partial(ours, there):
        seconds, values = timed(work, 2)
        assert not differing(values, exact, 0)
        times.append(seconds)
    gpu_distance_transform(there)  # which compiles kernels for each shape
    seconds, values = timed(functools.partial(gpu_distance_transform, there), 2)
    assert not differing(values, exact, 1e-4)
    return [*(f"{1000 * one:,.1f} ms" for one in (*times, seconds)), f"{further_bytes / 1e6:,.0f} MB"]


def gpu():
    import cupy

    device = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
    print(f"{device}, CuPy {cupy.__version__}, CUDA {cupy.cuda.runtime.runtimeGetVersion()}")
    _print_start()
    print("| Workload | CPU | GPU, from the host | GPU, lying there | cupyx, lying there | Further memory |")
    for name, make in WORKLOADS.items():
        print(f"| {name} | {' | '.join(_row(make()))} |", flush=True)
