"""A copy of the prediction, as a node for Segment Editor."""

import hashlib
from pathlib import Path

from ..errors import ChallengeEvalError
from ..evaluation.opening import OpenCase
from ..files import digest
from ..geometry.segmentation import Segment
from ..geometry.stored import StoredImage
from ..palette import OTHER_TEAM_HEXES, rgb
from ..results import PairResult
from ..review.corrections import Masks, save_correction, starting_point
from .folder import NodeFolder
from .reading import on_lattice, read_labels


class EditableCopy:
    def __init__(self, nodes: NodeFolder, title: str, case: OpenCase, folder: Path) -> None:
        if case.prediction is None:
            raise ChallengeEvalError("This prediction cannot be read, so there is nothing to correct.")
        self._case, self._folder, self._extent = case, folder, case.prediction.extent
        masks = starting_point(case, folder)
        colours = [rgb(OTHER_TEAM_HEXES[index % len(OTHER_TEAM_HEXES)]) for index in range(len(masks))]
        segments = [
            (segment.title, mask, colour) for (segment, mask), colour in zip(masks, colours, strict=True)
        ]
        self.node = nodes.add_segmentation(f"{title} corrected", self._extent, segments)
        self.node.GetDisplayNode().SetOpacity2DFill(0.25)
        # The editor renumbers labels as it likes, but keeps each segment's id.
        self._originals = dict(
            zip(self.node.GetSegmentation().GetSegmentIDs(), (s for s, _ in masks), strict=True)
        )
        self._saved = _fingerprint(self._masks())

    def save_edits(self) -> None:
        """If there are any, and the user has not deleted the copy."""
        if self.node.GetScene() and _fingerprint(masks := self._masks()) != self._saved:
            self._save(masks)

    def save_and_rescore(self) -> PairResult | None:
        """The saved file's values; None without a reference."""
        return self._case.rescore(self._save(self._masks()))

    def _save(self, masks: Masks) -> StoredImage:
        stored = save_correction(self._case, masks, self._folder)
        self._saved = _fingerprint(masks)
        return stored

    def _masks(self) -> Masks:
        stored, masks = read_labels(self.node), []
        for key, found in zip(self.node.GetSegmentation().GetSegmentIDs(), stored.legend, strict=True):
            mask = stored.layers[found.layer].mask_of(found.value)
            original = self._originals.get(key, Segment(0, 0))
            name = original.name if found.name == original.title else found.name
            masks.append((Segment(0, original.value, name), on_lattice(mask, self._extent).cropped()))
        return masks


def _fingerprint(masks: Masks) -> str:
    filled = [(segment, mask) for segment, mask in masks if mask.voxels.any()]
    return digest(
        *(
            (s, m.grid.shape, m.grid.origin_mm.round(2).tolist(), hashlib.sha256(m.voxels.tobytes()).digest())
            for s, m in filled
        )
    )
