"""Small masks whose values can be worked out by hand, and ways to store and score them.

Arrays are in the order z, y, x. Spacing and origin are in SimpleITK's order x, y, z, in mm.
"""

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

# Of `moved()` against `box()`.
MOVED_VALUES = pytest.approx(
    {
        "dice": 0.833333,
        "asd_mm": 1.168103,
        "assd_mm": 1.168103,
        "abd_mm": 1.168103,
        "hd95_mm": 3,
        "hd95_pooled_mm": 3,
        "hd_mm": 3,
    },
    abs=1e-5,
)
# Of `island()` against `box()`.
ISLAND_VALUES = pytest.approx(
    {
        "dice": 0.981818,
        "asd_mm": 0.870968,
        "assd_mm": 0.45,
        "abd_mm": 0.870968,
        "hd95_mm": 12,
        "hd95_pooled_mm": 0,
        "hd_mm": 15,
    },
    abs=1e-5,
)


def box(z=4):
    """A box of 6 x 12 x 12 voxels, whose lowest slice is `z`."""
    voxels = np.zeros((16, 32, 32), np.uint8)
    voxels[z : z + 6, 8:20, 8:20] = 1
    return voxels


def moved():
    """The box, one slice higher."""
    return box(5)


def island():
    """The box, with an island of 2 x 4 x 4 voxels above it."""
    voxels = box()
    voxels[13:15, 8:12, 8:12] = 1
    return voxels


def spine(count=7):
    """Discs labelled from 1 at the lowest."""
    voxels = np.zeros((60, 24, 24), np.uint8)
    for disc in range(count):
        lowest_slice = 3 + 6 * disc
        voxels[lowest_slice : lowest_slice + 3, 4:16, 6:18] = disc + 1
    return voxels


def image(voxels, spacing=SPACING, origin=ORIGIN, direction=None):
    """A SimpleITK image of a 2D or 3D array."""
    made = sitk.GetImageFromArray(voxels)
    made.SetSpacing(spacing[: voxels.ndim])
    made.SetOrigin([float(position) for position in origin[: voxels.ndim]])
    if direction is not None:
        made.SetDirection(np.ravel(direction).astype(float).tolist())
    return made


def save(path, content, compress=False, **geometry):
    """Writes a SimpleITK image, or an array with the keywords of `image`, and returns the absolute path."""
    path = Path(path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, sitk.Image):
        content = image(content, **geometry)
    sitk.WriteImage(content, str(path), compress)
    return path


def save_challenge(teams, cases=3, extension=".nii.gz"):
    """Writes `reference/` and `teams/` in the working folder. The cases are c1, c2 and so on.

    Every reference is `box()`. `teams` has a function for each team, which makes its mask from the case's
    number, or returns None to leave the case out.
    """
    for number in range(1, cases + 1):
        save(f"reference/c{number}{extension}", box())
        for team, make_mask in teams.items():
            mask = make_mask(number)
            if mask is not None:
                save(f"teams/{team}/c{number}{extension}", mask)


def pack(path, entries):
    """Writes a ZIP. Each entry is text, bytes, or the Path of a file to put in."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            if isinstance(content, Path):
                archive.writestr(name, content.read_bytes())
            else:
                archive.writestr(name, content)
    return Path(path)


def score(reference, prediction, **options):
    """The result of one pair of files, arrays or images, with the options of `evaluate`."""
    reference_path = _as_file(reference, "ref/case.nii.gz")
    prediction_path = _as_file(prediction, "team/case.nii.gz")
    options.setdefault("metrics", KEYS)
    [pair] = ce.evaluate(reference_path, prediction_path, **options).results.pairs
    return pair


def _as_file(mask, path_to_use):
    if isinstance(mask, Path | str):
        return mask
    return save(path_to_use, mask)


def values(pair, region=0):
    """The values of `KEYS` in the region at that position. The pair must have been scored."""
    assert pair.status == "ok", pair.findings
    return {key: pair.regions[region].values[key] for key in KEYS}


def codes(holder):
    """The codes of the findings of a pair, a case or anything else that has some."""
    return [finding.code for finding in holder.findings]


def message(holder, code):
    """The message of its first finding with that code."""
    return next(finding.message for finding in holder.findings if finding.code == code)


def table(path):
    """A CSV file's rows, each as a dict by column."""
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def command(*arguments):
    """Runs `challenge-eval` in this process, and returns its exit status."""
    return main([str(argument) for argument in arguments])


def start_python(*arguments, **options):
    """Starts a Python that can import the library and `support`. The options are those of Popen."""
    import_path = os.pathsep.join([str(ROOT), str(ROOT / "Testing")])
    environment = os.environ | {"PYTHONPATH": import_path} | options.pop("env", {})
    options.setdefault("stdout", subprocess.PIPE)
    options.setdefault("stderr", subprocess.STDOUT)
    words = [str(argument) for argument in arguments]
    return subprocess.Popen([sys.executable, *words], env=environment, text=True, **options)


def run_python(*arguments, **options):
    """Runs such a Python to its end, and returns the exit status and the output."""
    with start_python(*arguments, **options) as process:
        try:
            output, _ = process.communicate(timeout=200)
        except subprocess.TimeoutExpired:
            process.kill()  # or leaving this block would wait for it for ever
            raise
    return process.returncode, output
