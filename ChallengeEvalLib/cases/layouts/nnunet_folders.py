"""nnU-Net's folders: `labelsTr` beside `imagesTr`, and a `dataset.json` that names labels and channels."""

import re
from pathlib import Path

from ...formats import nnunet
from ...formats.sources import Folder, Source
from ..listing import ListedFile, Listing

_LABELS_FOLDER = re.compile(r"labelsT[rs]")
_COPIED_LABELS_FOLDER = "gt_segmentations"  # among the preprocessed data, where no images lie beside it


def dataset_within(listing: Listing) -> nnunet.Dataset | None:
    """Reads the `dataset.json` among these files. It is None unless there is exactly one."""
    descriptions = _descriptions(listing)
    if len(descriptions) != 1:
        return None
    return nnunet.read_dataset(descriptions[0])


def dataset_of_reference(listing: Listing) -> nnunet.Dataset:
    """Reads the `dataset.json` among the references, or else above their folder. It is empty without one."""
    if _descriptions(listing):
        return dataset_within(listing) or nnunet.Dataset()
    folder = _folder_of_masks(listing)
    is_nnunets = _LABELS_FOLDER.fullmatch(folder.name) or folder.name == _COPIED_LABELS_FOLDER
    above = Source(Folder(folder.parent, confined=False), nnunet.FILE_NAME)
    if is_nnunets and above.location.is_file():
        return nnunet.read_dataset(above)
    return nnunet.Dataset()


def images_folder(listing: Listing) -> Path | None:
    """`imagesTr` for references in `labelsTr`, and `imagesTs` for `labelsTs`, if it is there."""
    folder = _folder_of_masks(listing)
    if not _LABELS_FOLDER.fullmatch(folder.name):
        return None
    images = folder.with_name(folder.name.replace("labels", "images"))
    return images if images.is_dir() else None


def is_in_labels_folder(file: ListedFile) -> bool:
    return any(_LABELS_FOLDER.fullmatch(folder) for folder in file.folders)


def is_test_image(file: ListedFile) -> bool:
    """Whether it is in `imagesTs`, whose images are not expected to have masks."""
    return "imagesTs" in file.folders


def _descriptions(listing: Listing) -> list[Source]:
    return [source for source in listing.companions if source.file_name == nnunet.FILE_NAME]


def _folder_of_masks(listing: Listing) -> Path:
    return listing.path.parent if listing.is_single_file else listing.path
