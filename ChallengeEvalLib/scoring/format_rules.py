"""The format that a protocol asks of a submitted file. `--strict` and `validate` both go by it."""

from collections.abc import Iterator

import numpy as np

from ..base.findings import Code, Finding
from ..formats.reading import extension_of
from ..geometry.grid import Array, Grid
from ..geometry.slabs import values_of_runs
from ..geometry.stored import StoredImage
from ..protocols.protocol import FormatRules
from .labels.survey import rounding_tolerance, whole_numbers

_SPACING_TOLERANCE = 1e-4  # relative
_COSINE_TOLERANCE = 1e-4
_ORIGIN_TOLERANCE_MM = 1e-3
_MOST_VALUES_LISTED = 5


def find_breaches(stored: StoredImage, grid: Grid, rules: FormatRules) -> list[Finding]:
    """One finding for each rule that the file breaks. `grid` is the case's, as stored."""
    problems = list(_file_problems(stored, rules))
    if not stored.extent.is_same(grid):
        problems.append(_grid_problem(stored.extent, grid))
    if stored.layers:
        problems += _voxel_problems(stored, rules)
    return [Code.FORMAT_RULE.finding(f"{stored.name}: {problem}") for problem in problems]


def _file_problems(stored: StoredImage, rules: FormatRules) -> Iterator[str]:
    if rules.extensions and extension_of(stored.name) not in rules.extensions:
        accepted = " or ".join(rules.extensions)
        yield f"its format is not accepted. Save it as {accepted}."
    if rules.flat_archive and stored.is_from_archive and "/" in stored.name:
        yield "it lies in a folder. Pack the files themselves, so that they are in the ZIP's root."


def _grid_problem(found: Grid, wanted: Grid) -> str:
    differences = []
    if found.shape != wanted.shape:
        differences.append("size")
    if not np.allclose(found.spacing_mm, wanted.spacing_mm, rtol=_SPACING_TOLERANCE, atol=0):
        differences.append("spacing")
    if not np.allclose(found.direction, wanted.direction, atol=_COSINE_TOLERANCE):
        differences.append("direction")
    if not np.allclose(found.origin_mm, wanted.origin_mm, rtol=0, atol=_ORIGIN_TOLERANCE_MM):
        differences.append("origin")
    if not differences:  # each is within its tolerance, but across the image they add up
        differences.append("position")
    return (
        f"its grid differs from the image's in {', '.join(differences)} "
        f"({found.describe()}, against {wanted.describe()}). "
        "Save it with the image's size, origin, spacing and direction."
    )


def _voxel_problems(stored: StoredImage, rules: FormatRules) -> Iterator[str]:
    layer = stored.layers[0]
    voxel_type = layer.voxels.dtype.name
    if rules.voxel_type and voxel_type != rules.voxel_type:
        yield f"its voxels are {voxel_type}. Save them as {rules.voxel_type}."
    values = np.unique(values_of_runs(layer.cropped().voxels))
    whole = whole_numbers(values, rounding_tolerance(stored.label_step) if stored.label_step else 0)
    if whole is None:
        yield "it holds fractional values or NaN. Save whole labels, after thresholding if it is a soft map."
    elif rules.values:
        is_allowed = np.isin(whole, (0, *rules.values))
        if not is_allowed.all():
            allowed = " and ".join(map(str, rules.values))
            yield f"it holds the value(s) {_first_values(whole[~is_allowed])}. Use only {allowed}."


def _first_values(values: Array) -> str:
    shown = [f"{value:g}" for value in values[:_MOST_VALUES_LISTED]]
    if values.size > _MOST_VALUES_LISTED:
        shown.append("...")
    return ", ".join(shown)
