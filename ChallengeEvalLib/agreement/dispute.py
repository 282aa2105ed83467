"""Finds where the readers of a case differ most, and draws all of them on that slice."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from ..geometry.grid import Array
from ..geometry.volume import Volume, enclosing_grid
from ..scoring.pictures.outlines import outline
from ..scoring.pictures.slices import shown_axis, square_slice
from ..scoring.pictures.thumbnail import Backdrop, Thumbnail, draw
from .aligning import AlignedCase
from .record import Dispute

_MM3_PER_ML = 1000
_MOST_PIXELS = 340


@dataclass(frozen=True, kw_only=True)
class DisputedSlice:
    picture: Thumbnail  # without outlines of its own
    outlines: dict[str, str]  # by reader; empty for one who has nothing on this slice
    fill: str  # the disputed voxels, as an SVG path of lines along their rows


def votes_for(case: AlignedCase, region: str) -> Volume:
    """How many readers count each voxel to a structure that one of them has."""
    masks = _masks_of(case, region, list(case.readers))
    grid = enclosing_grid(region, masks[0].grid, masks)
    votes = np.zeros(grid.shape, np.min_scalar_type(len(masks)))
    for mask in masks:
        own_part, other_part = mask.shared_boxes(grid)
        votes[other_part] += mask.voxels[own_part]
    return Volume(votes, grid)


def disputed_voxels(case: AlignedCase, region: str) -> Volume:
    """Those that some readers count to that structure, and others do not."""
    votes = votes_for(case, region)
    return Volume((votes.voxels > 0) & (votes.voxels < len(case.readers)), votes.grid)


def structure_names(case: AlignedCase) -> list[str]:
    """Those that any reader has."""
    return list(dict.fromkeys(name for reader in case.readers.values() for name in reader))


def find_dispute(case: AlignedCase, odd_reader: str, plane: str) -> Dispute | None:
    """The deepest point of the largest disputed section, in the structure that is disputed most.

    With an odd reader, only where that one stands alone. None if all masks are the same.
    """
    shares = {region: _disputed_share(case, region, odd_reader) for region in structure_names(case)}
    if not any(shares.values()):
        return find_dispute(case, "", plane) if odd_reader else None
    region = max(shares, key=shares.__getitem__)
    telling = _telling_voxels(case, region, odd_reader)
    index = _deepest_in_largest_section(telling, _axis(case, plane))
    voxel_count = np.count_nonzero(disputed_voxels(case, region).voxels)
    voxel_mm3 = abs(np.linalg.det(telling.grid.steps_mm))
    return Dispute(
        region=region,
        lps_mm=tuple(telling.grid.to_lps(index).tolist()),
        volume_ml=float(voxel_count * voxel_mm3 / _MM3_PER_ML),
    )


def draw_dispute(case: AlignedCase, dispute: Dispute, image: Volume | None, plane: str) -> DisputedSlice:
    disputed = disputed_voxels(case, dispute.region)
    assert case.frame
    shown = square_slice(case.frame.extent, disputed, dispute.lps_mm, _telling_axis(case, dispute, plane))
    outlines = {}
    for name, reader in case.readers.items():
        mask = reader.get(dispute.region)
        outlines[name] = outline(shown.picture_of(mask.voxels, mask.grid)) if mask else ""
    return DisputedSlice(
        picture=draw(shown, dispute.region, dispute.lps_mm, Backdrop(image, shown, _MOST_PIXELS)),
        outlines=outlines,
        fill=_lines_along_rows(shown.picture_of(disputed.voxels, disputed.grid)),
    )


def _masks_of(case: AlignedCase, region: str, readers: Sequence[str]) -> list[Volume]:
    return [case.readers[reader][region] for reader in readers if region in case.readers[reader]]


def _axis(case: AlignedCase, plane: str) -> int:
    assert case.frame
    return shown_axis(case.frame, plane)


def _telling_axis(case: AlignedCase, dispute: Dispute, plane: str) -> int:
    """That of `plane`, unless another slice through the disputed point shows more readers."""
    shown: Counter[int] = Counter()
    for mask in _masks_of(case, dispute.region, list(case.readers)):
        for axis, position in enumerate(np.rint(mask.grid.to_index(dispute.lps_mm)).astype(int)):
            if 0 <= position < mask.grid.shape[axis] and mask.voxels.take(position, axis).any():
                shown[axis] += 1
    return max((_axis(case, plane), 2, 1, 0), key=shown.__getitem__)


def _telling_voxels(case: AlignedCase, region: str, odd_reader: str) -> Volume:
    if not odd_reader:
        return disputed_voxels(case, region)
    votes = votes_for(case, region)
    is_own = np.zeros(votes.grid.shape, bool)
    for mask in _masks_of(case, region, [odd_reader]):
        is_own |= mask.placed_on(votes.grid) != 0
    stands_alone = np.where(is_own, votes.voxels == 1, votes.voxels == len(case.readers) - 1)
    return Volume(stands_alone, votes.grid)


def _disputed_share(case: AlignedCase, region: str, odd_reader: str) -> float:
    telling_count = np.count_nonzero(_telling_voxels(case, region, odd_reader).voxels)
    return float(telling_count / np.count_nonzero(votes_for(case, region).voxels))


def _deepest_in_largest_section(mask: Volume, axis: int) -> list[int]:
    in_plane = tuple(other for other in range(3) if other != axis)
    areas = mask.voxels.sum(axis=in_plane)
    largest = np.flatnonzero(areas == areas.max())
    position = int(largest[len(largest) // 2])
    section = np.pad(mask.voxels.take(position, axis), 1)
    depth_mm = scipy.ndimage.distance_transform_edt(section, sampling=np.delete(mask.grid.spacing_mm, axis))
    index = [int(padded) - 1 for padded in np.unravel_index(depth_mm.argmax(), section.shape)]
    index.insert(axis, position)
    return index


def _lines_along_rows(picture: Array) -> str:
    changes = np.diff(np.pad(picture, ((0, 0), (1, 1))).astype(np.int8), axis=1)
    rows, starts = np.nonzero(changes > 0)
    _, stops = np.nonzero(changes < 0)
    runs = zip(rows, starts, stops, strict=True)
    return "".join(f"M{start} {row}.5H{stop}" for row, start, stop in runs)
