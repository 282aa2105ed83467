"""Whole runs with one job, in processor time, each beside its baseline and its target.

A run and its baseline take turns, each in a new process, and the medians are compared.
"""

import json
import shutil
import statistics
import tempfile
from pathlib import Path

import ChallengeEvalLib as ce

from . import commands, studies

_TURNS = 3
# From the call until the last case is done: pairing, the earlier record, and every pair.
_SCORING_ALONE = """
import sys, time
from ChallengeEvalLib import evaluate
folder, protocol = sys.argv[1:]
times = [time.process_time()]
evaluate(f"{folder}/reference", submissions=f"{folder}/teams", out=f"{folder}/out", protocol=protocol,
         report=False, progress=lambda *_: times.append(time.process_time()))
print(times[-1] - times[0])
"""


def _in_turns(first, second):
    turns = [(first(), second()) for _ in range(_TURNS)]
    return map(statistics.median, zip(*turns, strict=True))


def _print_row(work, own, baseline, result, target, is_met):
    print(f"| {work} | {own} | {baseline} | {result} | {target} | {'yes' if is_met else 'NO'} |", flush=True)


def _to_csv(folder, protocol):
    return commands.evaluate(folder, f"--protocol={protocol}", "--no-report").processor_seconds


def _against_reading(work, folder, protocol, target):
    reading, own = _in_turns(
        lambda: commands.read_with_simpleitk(folder).processor_seconds, lambda: _to_csv(folder, protocol)
    )
    ratio = own / reading
    _print_row(
        work,
        f"{own:.2f} s",
        f"reading: {reading:.2f} s",
        f"{ratio:.2f} ×",
        f"under {target} ×",
        ratio < target,
    )


def _against_plain_kits(work, folder, target):
    plain_runs = []

    def plain():
        plain_runs.append(commands.python("-m", "benchmarks.plain_kits", folder))
        return plain_runs[-1].processor_seconds

    peer, own = _in_turns(plain, lambda: _to_csv(folder, "kits23"))
    expected = json.loads(plain_runs[-1].output.splitlines()[-1])
    for pair in ce.load_results(folder / "out").pairs:
        for region in pair.regions:
            for key, value in expected[pair.case][region.region].items():
                assert abs(region.values[key] - value) < 1e-9, key
    ratio = peer / own
    baseline = f"surface-distance: {peer:.1f} s"
    _print_row(work, f"{own:.2f} s", baseline, f"{ratio:.1f} × as fast", f"{target} ×", ratio >= target)


def _rerun(work, folder, protocol, target_pct):
    def again():
        return float(commands.python("-c", _SCORING_ALONE, folder, protocol).output)

    def anew():
        shutil.rmtree(folder / "out", ignore_errors=True)
        return again()

    first, second = _in_turns(anew, again)
    pct = 100 * second / first
    baseline = f"the first run: {first:.2f} s"
    _print_row(work, f"{second:.2f} s", baseline, f"{pct:.1f} %", f"under {target_pct} %", pct < target_pct)


def _memory(work, folder, target_mb):
    cost = commands.evaluate(folder)
    own = f"{cost.processor_seconds:.2f} s"
    _print_row(work, own, "", f"{cost.peak_mb:,.0f} MB", f"under {target_mb} MB", cost.peak_mb < target_mb)


def targets():
    print("| Work | ChallengeEval | Baseline | Result | Target | Met |", flush=True)
    with tempfile.TemporaryDirectory() as name:
        kidneys, prostates, body, organs = (Path(name) / str(number) for number in range(4))
        studies.kidneys(kidneys)
        _against_reading("12 CT pairs, `labels`", kidneys, "labels", 1.0)
        _against_plain_kits("12 CT pairs, `kits23`", kidneys, 15)
        studies.prostates(prostates)
        _against_reading("600 prostate pairs, `promise12`", prostates, "promise12", 1.5)
        studies.file_per_structure(organs)
        _against_reading("3 pairs of 117 files a mask", organs, "labels", 0.7)
        _rerun("The CT pairs again", kidneys, "labels", 10)
        _rerun("The prostate pairs again", prostates, "promise12", 10)
        studies.whole_body(body)
        _memory("512 × 512 × 1000 with 30 labels, and the report", body, 900)
