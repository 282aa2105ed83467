"""The folders of files that are timed. Each gets a `reference`, and `teams` with a folder for each team."""

import shutil

import numpy as np
import SimpleITK as sitk

from support.data import DATA

_CT_SPACING_MM = np.array([1.5, 0.8, 0.8])


def prostates(folder, teams=20, cases=30):
    """The real prostates, repeated as often as it takes."""
    source = DATA / "prostate-algorithms"
    names = sorted(path.name for path in (source / "Bosma22b").iterdir())[:30]
    others = sorted(path for path in source.iterdir() if path.is_dir() and path.name != "Bosma22b")
    sides = {"reference": source / "Bosma22b"}
    for team in range(teams):
        sides[f"teams/t{team}"] = others[team % len(others)]
    for side, origin in sides.items():
        (folder / side).mkdir(parents=True)
        for case in range(cases):
            shutil.copyfile(origin / names[case % len(names)], folder / side / f"c{case}.nii.gz")


def kidneys(folder, repeats=4):
    """The three real, uncropped KiTS23 masks, each against a copy that is shifted by 2, 2 and 1 voxels."""
    references, predictions = _two_sides(folder)
    for source in sorted((DATA / "official/kits23-full").glob("*.nii.gz")):
        reference = sitk.ReadImage(source)
        shifted = sitk.GetImageFromArray(np.roll(sitk.GetArrayViewFromImage(reference), (2, 2, 1), (0, 1, 2)))
        shifted.CopyInformation(reference)
        names = [source.name.replace("case_0", f"case_{repeat}") for repeat in range(repeats)]
        sitk.WriteImage(shifted, predictions / names[0])
        for name in names:
            shutil.copyfile(source, references / name)
        for name in names[1:]:
            shutil.copyfile(predictions / names[0], predictions / name)


def whole_body(folder):
    """Synthetic: one pair of 512 x 512 x 1000 voxels, whose 30 organs reach from end to end."""
    shape = (1000, 512, 512)
    for side, organs in zip(_two_sides(folder), _organs(shape, cells=(5, 2, 3)), strict=True):
        labels = np.zeros(shape, np.uint8)
        for label, (box, inside) in enumerate(organs, 1):
            labels[box][inside] = label
        _save(labels, side / "c0.nii.gz")


def file_per_structure(folder, cases=3):
    """Synthetic: 117 files of 256 x 256 x 300 voxels for each mask, as TotalSegmentator writes them."""
    shape = (300, 256, 256)
    for side, organs in zip(_two_sides(folder), _organs(shape, cells=(13, 3, 3)), strict=True):
        (side / "c0").mkdir()
        for number, (box, inside) in enumerate(organs):
            mask = np.zeros(shape, np.uint8)
            mask[box] = inside
            _save(mask, side / f"c0/organ_{chr(97 + number // 26)}{chr(97 + number % 26)}.nii.gz")
        for case in range(1, cases):
            shutil.copytree(side / "c0", side / f"c{case}")


def _two_sides(folder):
    sides = folder / "reference", folder / "teams/t0"
    for side in sides:
        side.mkdir(parents=True)
    return sides


def _organs(shape, cells):
    """An ellipsoid in each cell of a body, and its prediction, with about 2 mm of shift and 5 % of size."""
    random = np.random.default_rng(0)
    body_start = np.array([0.02, 0.15, 0.07]) * shape
    cell_size = (shape - 2 * body_start) / cells
    reference = []
    prediction = []
    for cell in np.ndindex(cells):
        centre = body_start + (np.array(cell) + 0.5) * cell_size
        radii = random.uniform(0.1, 0.47, 3) * cell_size
        reference.append(_ellipsoid(centre, radii))
        shift = random.normal(0, 1.2, 3) / _CT_SPACING_MM
        prediction.append(_ellipsoid(centre + shift, radii * random.normal(1, 0.05, 3)))
    return reference, prediction


def _ellipsoid(centre, radii):
    box = tuple(map(slice, (centre - radii).astype(int), (centre + radii).astype(int) + 2))
    squares = [((axis - c) / r) ** 2 for axis, c, r in zip(np.ogrid[box], centre, radii, strict=True)]
    return box, sum(squares) <= 1


def _save(voxels, path):
    image = sitk.GetImageFromArray(voxels)
    image.SetSpacing(_CT_SPACING_MM[::-1].tolist())
    sitk.WriteImage(image, path)
