"""What the synthetic challenges have in common."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import ndimage

from ..formats.writing import write_volume
from ..geometry.grid import Array
from ..geometry.volume import Volume
from ..report.spreadsheets import write_csv


@dataclass(frozen=True)
class Challenge:
    protocol: str
    case_id: str  # a format for the case's number
    files: Callable[[str, int], Iterator[tuple[str, Volume]]]  # of one case, by path
    teams: dict[str, str]  # each with the fault that was planted in it
    showpiece: tuple[str, str]  # the team and case of the demo's scene

    def write(self, folder: Path, count: int) -> None:
        cases = {self.case_id.format(number): number for number in range(1, count + 1)}
        for case, number in cases.items():
            for name, volume in self.files(case, number):
                write_volume(volume, folder / name)
        write_csv(folder / "teams.csv", [("team", "Planted fault"), *self.teams.items()])
        centres = [(case, "North" if number % 2 else "South") for case, number in cases.items()]
        write_csv(folder / "cases.csv", [("case", "Centre"), *centres])


def smooth_noise(random: np.random.RandomState, shape: tuple[int, ...], grain: tuple[float, ...]) -> Array:
    """Of unit variance, with features `grain` voxels across."""
    field = random.normal(size=[int(length / step) + 4 for length, step in zip(shape, grain, strict=True)])
    field = field.astype(np.float32)
    for axis, (length, step) in enumerate(zip(shape, grain, strict=True)):
        weights = np.exp(
            -(((np.arange(length) / step + 1)[:, None] - np.arange(field.shape[axis])) ** 2) / 0.7
        )
        field = np.moveaxis(np.tensordot(weights.astype(np.float32), field, (1, axis)), 0, axis)
    return field / field.std()


def scanned(random: np.random.RandomState, signal: Array, noise: float) -> Array:
    """A magnitude image: blurred within its slices, which the first axis counts, and with Rician noise."""
    blurred = ndimage.gaussian_filter(signal, (0.3, 0.7, 0.7))
    return (1000 * np.hypot(blurred + random.normal(0, noise, signal.shape), noise)).astype(np.int16)
