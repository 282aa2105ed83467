"""Many teams and large tables, on synthetic data."""

import csv
import itertools
import shutil
import tempfile
from pathlib import Path

import numpy as np

from ChallengeEvalLib.demo import spine

from .commands import evaluate, python

_REPORT_TARGET_MB = 20
_RANK_TARGET = "under 10 s and 500 MB"
_TABLES_OF_14_MB = ((20, 25_000), (100, 5000), (500, 1000))  # teams and cases
_LARGE_OUTPUTS = ("results.json", "report.html", "differences.csv", "significance.csv", "tables.html")


def growth():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _rank_table(folder, 60, 300, "--scheme=test-then-rank")
        for team_count, case_count in _TABLES_OF_14_MB:
            _rank_table(folder, team_count, case_count)
        spine.CHALLENGE.write(folder, case_count=10)
        fewer_mb = _score_teams(folder, 20)
        more_mb = _score_teams(folder, 200)
        print(f"Ten times the teams give {more_mb / fewer_mb:.1f} x the output (target: under 50 x).")
        report_mb = _megabytes(folder / "out/report.html")
        print(f"The report of 200 teams is {report_mb:.1f} MB (target: under {_REPORT_TARGET_MB} MB).")


def _rank_table(folder, team_count, case_count, *options):
    """Values like Dice, with a failure in every fifty."""
    generator = np.random.default_rng(0)
    shape = team_count, case_count
    values = generator.beta(np.linspace(12, 9, team_count)[:, None], 2, shape) * (
        generator.random(shape) > 0.02
    )
    rows = (
        (f"team{team:03}", f"case{case:05}", f"{value:.6f}") for (team, case), value in np.ndenumerate(values)
    )
    table = folder / "table.csv"
    with table.open(
        "w", newline=""
    ) as file:  # row by row, as a child starts at this process's peak of memory
        csv.writer(file).writerows(itertools.chain([("team", "case", "value")], rows))
    command = "-m", "ChallengeEvalLib", "rank", table, f"--out={folder / 'ranking'}", *options
    plain, with_page = python(*command, "--no-report"), python(*command)
    print(
        " ".join(["rank", *options]),
        f"on {team_count} teams x {case_count:,} cases ({_megabytes(table):.1f} MB): "
        f"{plain.processor_seconds:.1f} s and {plain.peak_mb:.0f} MB; with the page "
        f"{with_page.processor_seconds:.1f} s and {with_page.peak_mb:.0f} MB (target: {_RANK_TARGET}).",
        flush=True,
    )


def _score_teams(folder, team_count):
    """The demo's disc teams, repeated. Returns the size of all output but the resume cache, in MB."""
    originals = [
        path for path in sorted((folder / "submissions").iterdir()) if path.name != "Birch"
    ]  # incomplete
    for number in range(team_count):
        shutil.copytree(originals[number % len(originals)], folder / f"teams/t{number}", dirs_exist_ok=True)
    cost = evaluate(folder, "--protocol=ivdm3seg")
    out = folder / "out"
    total_mb = sum(
        _megabytes(path) for path in out.rglob("*") if path.is_file() and path.parent.name != "resume"
    )
    sizes = ", ".join(f"{name} {_megabytes(out / name):.2f}" for name in _LARGE_OUTPUTS)
    print(
        f"{team_count} teams x 10 cases: {cost.processor_seconds:.0f} s, and {total_mb:.1f} MB: {sizes}.",
        flush=True,
    )
    return total_mb


def _megabytes(path):
    return path.stat().st_size / 1e6
