"""Small masks whose values can be worked out by hand, and ways to store and score them."""

import csv
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk

import ChallengeEvalLib as ce
from ChallengeEvalLib.cli import main

from .data import ROOT

SPACING = 0.5, 0.5, 3.0
ORIGIN = -20.0, 11.0, 40.0
KEYS = "dice", "asd_mm", "assd_mm", "abd_mm", "hd95_mm", "hd95_pooled_mm", "hd_mm"
MOVED_VALUES = pytest.approx(
    dict(zip(KEYS, (0.833333, 1.168103, 1.168103, 1.168103, 3, 3, 3), strict=True)), abs=1e-5
)
ISLAND_VALUES = pytest.approx(
    dict(zip(KEYS, (0.981818, 0.870968, 0.45, 0.870968, 12, 0, 15), strict=True)), abs=1e-5
)


def box(z=4):
    voxels = np.zeros((16, 32, 32), np.uint8)
    voxels[z : z + 6, 8:20, 8:20] = 1
    return voxels


def moved():
    return box(5)


def island():
    voxels = box()
    voxels[13:15, 8:12, 8:12] = 1
    return voxels


def spine(count=7):
    """Discs labelled from 1 at the lowest."""
    voxels = np.zeros((60, 24, 24), np.uint8)
    for disc in range(count):
        voxels[3 + 6 * disc : 6 + 6 * disc, 4:16, 6:18] = disc + 1
    return voxels


def image(voxels, spacing=SPACING, origin=ORIGIN, direction=None):
    made = sitk.GetImageFromArray(voxels)
    made.SetSpacing(spacing[: voxels.ndim])
    made.SetOrigin(tuple(map(float, origin[: voxels.ndim])))
    if direction is not None:
        made.SetDirection(np.ravel(direction).astype(float).tolist())
    return made


def save(path, content, compress=False, **geometry):
    path = Path(path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    sitk.WriteImage(
        content if isinstance(content, sitk.Image) else image(content, **geometry), str(path), compress
    )
    return path


def save_challenge(teams, cases=3, extension=".nii.gz"):
    """`reference/` and `teams/` in the working folder. `teams` makes each team's mask from a number."""
    for number in range(1, cases + 1):
        save(f"reference/c{number}{extension}", box())
        for team, make in teams.items():
            if (mask := make(number)) is not None:
                save(f"teams/{team}/c{number}{extension}", mask)


def pack(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content.read_bytes() if isinstance(content, Path) else content)
    return Path(path)


def score(reference, prediction, **options):
    """The one pair of two files or arrays."""
    sides = {"ref/case.nii.gz": reference, "team/case.nii.gz": prediction}
    paths = [side if isinstance(side, Path | str) else save(name, side) for name, side in sides.items()]
    [pair] = ce.evaluate(*paths, **{"metrics": KEYS, **options}).results.pairs
    return pair


def values(pair, region=0):
    assert pair.status == "ok", pair.findings
    return {key: pair.regions[region].values[key] for key in KEYS}


def codes(holder):
    return [finding.code for finding in holder.findings]


def message(holder, code):
    return next(finding.message for finding in holder.findings if finding.code == code)


def table(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def command(*arguments):
    return main(list(map(str, arguments)))


def start_python(*arguments, **options):
    paths = os.pathsep.join(map(str, (ROOT, ROOT / "Testing")))
    environment = os.environ | {"PYTHONPATH": paths} | options.pop("env", {})
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **options}
    return subprocess.Popen([sys.executable, *map(str, arguments)], env=environment, text=True, **options)


def run_python(*arguments, **options):
    """The exit status and the output."""
    with start_python(*arguments, **options) as process:
        output = process.communicate(timeout=200)[0]
    return process.returncode, output
