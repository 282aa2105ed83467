"""The grey window of each image: worked out from what is being judged, until the reviewer sets one."""

from dataclasses import dataclass
from statistics import median_low

import numpy as np

from ..geometry.grid import Array
from ..geometry.volume import Volume
from ..scoring.windows import CT_WINDOWS, Window, ct_window, grey_window, is_ct
from .subject import Subject

_MARGIN_MM = 25.0
_MOST_SAMPLES = 2**18
_SAMPLES_PER_STRUCTURE = 500
_SAME_SCALE = 2.0  # two scans whose usual windows differ by less than this factor


@dataclass(frozen=True)
class _Choice:
    window: Window
    automatic: Window  # of the image that it was chosen on


class Windows:
    """Remembers the reviewer's window for each contrast, and one for all CT."""

    def __init__(self) -> None:
        self._choices: dict[str, _Choice] = {}
        self._automatic: dict[str, Window] = {}
        self._keys: dict[str, str] = {}

    def prepare(self, images: dict[str, Volume], subject: Subject) -> None:
        """For a new case, whose images are given by the titles of their contrasts."""
        self._keys = {title: "CT" if is_ct(image) else f"not CT: {title}" for title, image in images.items()}
        self._automatic = {}
        for title, image in images.items():
            window = _ct_window(image, subject) if self.is_ct(title) else _nearby_window(image, subject)
            self._automatic[title] = window

    def is_ct(self, title: str) -> bool:
        return self._keys.get(title) == "CT"

    def is_chosen(self, title: str) -> bool:
        return self._keys.get(title) in self._choices

    def window(self, title: str) -> Window:
        """MR has no fixed scale, so on a much brighter or darker scan a chosen window is scaled to fit."""
        automatic = self._automatic[title]
        choice = self._choices.get(self._keys[title])
        if choice is None:
            return automatic
        scale = (automatic[1] - automatic[0]) / (choice.automatic[1] - choice.automatic[0])
        if self.is_ct(title) or 1 / _SAME_SCALE < scale < _SAME_SCALE:
            return choice.window
        black, white = (automatic[0] + (value - choice.automatic[0]) * scale for value in choice.window)
        return black, white

    def choose(self, title: str, window: Window | None) -> None:
        """None goes back to the automatic one."""
        if window is None:
            self._choices.pop(self._keys[title], None)
        else:
            self._choices[self._keys[title]] = _Choice(window, self._automatic[title])


def _ct_window(image: Volume, subject: Subject) -> Window:
    """Each structure has one vote, so that neither a body outline nor the air around it decides."""
    medians = []
    for sample in subject.samples.values():
        thinned = sample[:: len(sample) // _SAMPLES_PER_STRUCTURE + 1]
        indices = np.rint(image.grid.to_index(subject.lattice.to_lps(thinned))).astype(int)
        inside = indices[((indices >= 0) & (indices < image.grid.shape)).all(axis=1)]
        if len(inside):
            medians.append(float(np.median(image.voxels[tuple(inside.T)])))
    return ct_window(median_low(medians)) if medians else CT_WINDOWS["Soft tissue"]


def _nearby_window(image: Volume, subject: Subject) -> Window:
    """From the anatomy around the structures, since air and coil flare would spoil the whole image's."""
    box = subject.box
    corners = image.grid.to_index(box.to_lps(box.corners()))
    margin = _MARGIN_MM / image.grid.spacing_mm
    low = np.maximum(corners.min(axis=0) - margin, 0).astype(int)
    high = np.maximum(corners.max(axis=0) + margin + 1, 0).astype(int)
    voxels: Array = image.voxels[tuple(map(slice, low, high))]
    if not voxels.size:
        voxels = image.voxels
    step = max(round((voxels.size / _MOST_SAMPLES) ** (1 / 3)), 1)
    return grey_window(voxels[::step, ::step, ::step], image)
