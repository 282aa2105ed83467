"""`score_arrays` beside its peers, with the values checked."""

import functools
import tracemalloc

import numpy as np

from ChallengeEvalLib import score_arrays
from support.data import DATA

from . import workloads
from .peers import PEERS, gpu_distance_transform
from .timing import timed

KEYS = ["dice", "hd95_mm", "assd_mm"]


def ours(pair, keys=KEYS, backend="cpu"):
    return score_arrays(pair.reference, pair.prediction, pair.spacing_mm, keys, backend=backend)


def _check(name, theirs, exact, tolerance=1e-4):
    for label, values in theirs.items():
        for key, value in values.items():
            np.testing.assert_allclose(value, exact[label][key], tolerance, 1e-9, err_msg=f"{name}: {key}")


def _workloads(chosen):
    available = (workloads.REAL if DATA.is_dir() else {}) | workloads.SYNTHETIC
    return ((name, make()) for name, make in available.items() if not chosen or name in chosen)


def beside_peers(chosen):
    tiny = workloads.Workload(
        *np.pad(np.ones((2, 4, 4, 4), np.uint8), [(0, 0)] + [(2, 2)] * 3), (1.0, 1.0, 1.0)
    )
    for peer in PEERS.values():
        peer(tiny)  # imports are not timed
    print(f"| Workload | ChallengeEval | {' | '.join(PEERS)} | Against the fastest |")
    for name, pair in _workloads(chosen):
        exact = ours(pair, [*KEYS, "hd95_pooled_mm"])
        own, _ = timed(functools.partial(ours, pair))
        times = {}
        for title, peer in PEERS.items():
            if title == "medpy" and name == "organs":
                continue  # 120 transforms of the whole image take over half an hour
            times[title], values = timed(functools.partial(peer, pair))
            _check(title, values, exact)
        cells = [f"{1000 * times[title]:,.0f} ms" if title in times else "not run" for title in PEERS]
        print(
            f"| {name} | {1000 * own:,.1f} ms | {' | '.join(cells)} | {min(times.values()) / own:.1f} x |",
            flush=True,
        )


def on_gpu(chosen):
    print("| Workload | CPU | CuPy | cupyx distance transform | Against the CPU | Against the transform |")
    for name, pair in _workloads(chosen):
        cpu, exact = timed(functools.partial(ours, pair))
        gpu, values = timed(functools.partial(ours, pair, backend="cupy"), 6)
        baseline, theirs = timed(functools.partial(gpu_distance_transform, pair), 10)
        _check("CuPy", values, exact, 0)
        _check("cupyx", theirs, exact)
        cells = " | ".join(f"{1000 * seconds:,.1f} ms" for seconds in (cpu, gpu, baseline))
        print(f"| {name} | {cells} | {cpu / gpu:.1f} x | {baseline / gpu:.1f} x |", flush=True)


def memory(_):
    pair = workloads.organs()
    tracemalloc.start()
    ours(pair)
    extra = tracemalloc.get_traced_memory()[1] / (2 * pair.reference.nbytes)
    tracemalloc.stop()
    print(f"The organ pair peaks at {1 + extra:.2f} times its two arrays, themselves included.")
