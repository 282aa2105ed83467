"""A corrected copy of a prediction, on the original's grid and under its labels."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..base.files import safe_name
from ..formats.reading import extension_of, read_image
from ..formats.sources import Folder, Source
from ..formats.writing import write_labels
from ..geometry.segmentation import Segment, Segmentation
from ..geometry.stored import StoredImage
from ..geometry.volume import Volume, enclosing_grid
from .opening import OpenCase

Masks = Sequence[tuple[Segment, Volume]]
_EXTENSIONS = {".nii": ".nii.gz", ".nii.gz": ".nii.gz", ".mhd": ".mha", ".mha": ".mha"}
_SAVED_EXTENSIONS = ".nii.gz", ".mha", ".nrrd", ".seg.nrrd"


def has_correction(case_id: str, folder: Path) -> bool:
    return bool(_saved(case_id, folder))


def load_correction(case_id: str, folder: Path) -> StoredImage | None:
    for path in _saved(case_id, folder):
        return read_image(Source(Folder(folder, False), path.name))
    return None


def delete_correction(case_id: str, folder: Path) -> None:
    for path in _saved(case_id, folder):
        path.unlink()


def save_correction(case: OpenCase, masks: Masks, folder: Path) -> None:
    """Replaces any earlier correction of this case. Segments that the reviewer has added have the value 0."""
    assert case.prediction and case.inputs.prediction
    original = case.prediction
    is_one_mask = bool(case.protocol.stated_regions) and len(original.segments) <= 1
    unused = max(segment.value for segment, _ in masks) + 1 if masks else 1
    labelled = []
    for index, (segment, mask) in enumerate(masks):
        if is_one_mask:  # a second label would turn it into a numbering of discs
            segment = next(iter(original.segments), Segment(0, 1))
        labelled.append((replace(segment, value=segment.value or unused + index), mask))
    stored = _packed(original, labelled)
    earlier = _saved(case.inputs.case, folder)
    extension = _EXTENSIONS.get(extension_of(case.inputs.prediction.name), ".nrrd")
    path = write_labels(stored, folder, safe_name(case.inputs.case), extension)
    for other in set(earlier) - {path}:
        other.unlink()


def _saved(case_id: str, folder: Path) -> list[Path]:
    paths = [folder / f"{safe_name(case_id)}{extension}" for extension in _SAVED_EXTENSIONS]
    return [path for path in paths if path.is_file()]


def _packed(original: Segmentation, masks: Masks) -> StoredImage:
    """In as few layers as keep every segment whole."""
    grid = enclosing_grid(original.name, original.extent, [mask for _, mask in masks])
    dtype = np.min_scalar_type(max((segment.value for segment, _ in masks), default=1))
    layers = [np.zeros(grid.shape, dtype)]
    titles: dict[tuple[int, int], str] = {}
    for segment, mask in masks:
        start, inside = mask.start_in(grid), mask.voxels != 0
        box = tuple(map(slice, start, start + mask.grid.shape))
        for index, layer in enumerate([*layers, np.zeros(grid.shape, dtype)]):
            is_value_free = titles.get((index, segment.value), segment.title) == segment.title
            if is_value_free and np.isin(layer[box][inside], (0, segment.value)).all():
                layer[box][inside] = segment.value
                titles[index, segment.value] = segment.title
                layers[index : index + 1] = [layer]
                break
    colours = {segment.title: segment.colour for segment, _ in masks}
    legend = tuple(Segment(layer, value, title, colours[title]) for (layer, value), title in titles.items())
    needs_names = len(layers) > 1 or any(segment.title != str(segment.value) for segment in legend)
    volumes = tuple(Volume(layer, grid) for layer in layers)
    return StoredImage(original.name, original.extent, volumes, legend if needs_names else (), original.is_2d)
