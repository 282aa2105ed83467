"""Whole challenges, through the command."""

import statistics
import tempfile
from pathlib import Path

import ChallengeEvalLib as ce
from ChallengeEvalLib.analysis.evaluation import Evaluation
from ChallengeEvalLib.analysis.ranking import analyse
from ChallengeEvalLib.batch.workers import core_count

from . import commands, studies
from .timing import timed


def _evaluate(folder, jobs, *options):
    return commands.evaluate(folder, "--protocol=promise12", *options, jobs=jobs)


def batch():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        studies.prostates(folder)
        for jobs in sorted({1, core_count()}):
            turns = []
            for _ in range(3):
                reading = commands.read_with_simpleitk(folder, jobs).seconds
                turns.append((reading, _evaluate(folder, jobs, "--no-report").seconds))
            reading, scoring = map(statistics.median, zip(*turns, strict=True))
            print(
                f"600 pairs, {jobs} job(s): {scoring:.1f} s, "
                f"{scoring / reading:.2f} x SimpleITK's {reading:.1f} s of reading."
            )
        seconds = _evaluate(folder, core_count()).seconds
        megabytes = (folder / "out/report.html").stat().st_size / 1e6
        print(f"With the HTML: {seconds:.1f} s, and a report of {megabytes:.1f} MB.")
        board = Evaluation.of(ce.load_results(folder / "out")).analysis.board
        print(f"1,000 draws of 20 teams, with tests and tau: {timed(lambda: analyse(board), 1)[0]:.3f} s.")


def scaling():
    for cases in (30, 300):
        with tempfile.TemporaryDirectory() as name:
            studies.prostates(Path(name), 3, cases)
            cost = _evaluate(Path(name), 1, "--no-report")
            print(f"{cases} cases of 3 teams: {cost.seconds:.1f} s and {cost.peak_mb:.0f} MB.")


def start():
    seconds, _ = timed(lambda: commands.python("-m", "ChallengeEvalLib", "--help"), 1)
    print(f"challenge-eval --help: {seconds:.3f} s.")
