"""`score_arrays` beside its peers, in processor time, with the values checked."""

import functools
import multiprocessing
import os
import tracemalloc

import numpy as np

from ChallengeEvalLib import score_arrays
from support.data import DATA

from . import workloads
from .peers import PEERS
from .timing import against_target, in_turns

KEYS = ["dice", "hd95_mm", "assd_mm"]
CHECKED_KEYS = [*KEYS, "hd95_pooled_mm", "surface_dice", "surface_hd95_mm"]
PATIENCE_SECONDS = 60
TARGETS = {"discs": 25, "prostate": 20, "organs": 50}
WORKLOADS = (workloads.REAL if DATA.is_dir() else {}) | workloads.SYNTHETIC


def ours(pair, keys=KEYS, backend="auto"):
    return score_arrays(pair.reference, pair.prediction, pair.spacing_mm, keys, backend=backend)


def differing(theirs, exact, tolerance):
    return {
        key
        for label, values in theirs.items()
        for key, value in values.items()
        if not np.isclose(value, exact[label][key], tolerance, 1e-9)
    }


def _time_peer(title, name):
    pair, cube = WORKLOADS[name](), np.pad(np.ones((4, 4, 4), np.uint8), 2)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # a failing peer can print megabytes
    PEERS[title](workloads.Workload(cube, cube, (1.0, 1.0, 1.0)))  # imports are not timed
    try:
        return in_turns(functools.partial(ours, pair), functools.partial(PEERS[title], pair))
    except BaseException:  # a panic in Rust is no Exception
        return "fails"


def _in_own_process(title, name):
    """Some peers take very long, or a great deal of memory."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        try:
            return pool.apply_async(_time_peer, (title, name)).get(PATIENCE_SECONDS)
        except multiprocessing.TimeoutError:
            return f"not done in {PATIENCE_SECONDS} s"


def _row(name, pair):
    exact = ours(pair, CHECKED_KEYS)
    times, cells = [], []
    for title in PEERS:
        outcome = _in_own_process(title, name)
        if isinstance(outcome, str):
            cells.append(outcome)
            continue
        own, seconds, values = outcome
        wrong = differing(values, exact, 1e-4)
        # medpy is the field's own definition, so differing from it is this program's fault.
        assert not (wrong and title == "medpy"), wrong
        times.append((seconds, own))
        cells.append(", other ".join([f"{1000 * seconds:,.0f} ms", *wrong]))
    fastest, own = min(times)
    return [name, f"{1000 * own:,.1f} ms", *cells, against_target(fastest / own, TARGETS.get(name))]


def peers():
    print(f"| Workload | ChallengeEval | {' | '.join(PEERS)} | Against the fastest | Target |")
    for name, make in WORKLOADS.items():
        print(f"| {' | '.join(_row(name, make()))} |", flush=True)


def memory():
    pair = workloads.organs()
    tracemalloc.start()
    ours(pair)
    extra = tracemalloc.get_traced_memory()[1] / (2 * pair.reference.nbytes)
    tracemalloc.stop()
    print(f"The organ pair peaks at {1 + extra:.2f} times its two arrays, themselves included.")
