"""The format that a protocol asks of a submitted file. `--strict` and `validate` both go by it."""

from collections.abc import Iterator

import numpy as np

from ..base.findings import Code, Finding
from ..formats.reading import extension_of
from ..geometry.grid import Grid
from ..geometry.stored import StoredImage
from ..protocols.protocol import FormatRules


def find_breaches(stored: StoredImage, grid: Grid, rules: FormatRules) -> list[Finding]:
    """Every rule that the file breaks. `grid` is the case's, as stored."""
    problems = [*_of_file(stored, rules), *_of_grid(stored.extent, grid), *_of_voxels(stored, rules)]
    return [Code.FORMAT_RULE.finding(f"{stored.name}: {problem}") for problem in problems]


def _of_file(stored: StoredImage, rules: FormatRules) -> Iterator[str]:
    if rules.extensions and extension_of(stored.name) not in rules.extensions:
        yield f"its format is not accepted. Save it as {' or '.join(rules.extensions)}."
    if rules.flat_archive and stored.is_from_archive and "/" in stored.name:
        yield "it lies in a folder. Pack the files themselves, so that they are in the ZIP's root."


def _of_grid(found: Grid, wanted: Grid) -> Iterator[str]:
    if found.is_same(wanted):
        return
    differences = {
        "size": found.shape != wanted.shape,
        "spacing": not np.allclose(found.spacing_mm, wanted.spacing_mm, rtol=1e-4, atol=0),
        "direction": not np.allclose(found.direction, wanted.direction, atol=1e-4),
        "origin": not np.allclose(found.origin_mm, wanted.origin_mm, atol=1e-3, rtol=0),
    }
    parts = ", ".join(part for part, differs in differences.items() if differs) or "position"
    yield (
        f"its grid differs from the image's in {parts} ({found.describe()}, against {wanted.describe()}). "
        "Save it with the image's size, origin, spacing and direction."
    )


def _of_voxels(stored: StoredImage, rules: FormatRules) -> Iterator[str]:
    for layer in stored.layers[:1]:
        if rules.voxel_type and layer.voxels.dtype.name != rules.voxel_type:
            yield f"its voxels are {layer.voxels.dtype.name}. Save them as {rules.voxel_type}."
        values = np.unique(layer.cropped().voxels)
        if not np.array_equal(values, np.round(values)):
            yield "it holds fractional values or NaN. Threshold it, and save whole labels."
        elif rules.values and (others := values[~np.isin(values, (0, *rules.values))]).size:
            shown = ", ".join(f"{value:g}" for value in others[:5]) + ", ..." * (others.size > 5)
            yield f"it holds the value(s) {shown}. Use only {' and '.join(map(str, rules.values))}."
