"""Lists what a file, a folder or a ZIP holds, without reading any voxels."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from ..base.errors import InputError
from ..formats import dicom
from ..formats.reading import extension_of
from ..formats.sources import Folder, Source, is_folder_or_zip, open_tree
from .file_names import mentions_prediction, stem_of

# Data files of detached headers, and what nnU-Net writes beside its masks.
_COMPANIONS = (".raw", ".zraw", ".raw.gz", ".raw.bz2", ".json", ".pkl", ".npz", "dicomdir")


@dataclass(frozen=True)
class ListedFile:
    """An image or segmentation file, or a DICOM series through one of its slices."""

    source: Source
    identity: dicom.Identity | None = None

    @property
    def is_series(self) -> bool:
        return self.identity is not None and self.identity.is_image

    @property
    def stem(self) -> str:
        return "" if self.is_series else stem_of(self.source.file_name)

    @property
    def folders(self) -> list[str]:
        return self.source.folder.split("/") if self.source.folder else []


@dataclass
class Listing:
    path: Path
    is_single_file: bool
    entries: list[ListedFile] = field(default_factory=list)
    companions: list[Source] = field(default_factory=list)
    others: list[Source] = field(default_factory=list)

    def named_predictions(self) -> set[ListedFile]:
        """Where one folder holds both sides, the entries whose paths say that they are the predictions."""
        shared = shared_depth(self.entries)
        paths = {entry: "/".join([*entry.folders[shared:], entry.stem]) for entry in self.entries}
        named = {entry for entry, path in paths.items() if mentions_prediction(path)}
        return named if len(named) < len(paths) else set()


def shared_depth(entries: list[ListedFile]) -> int:
    """How many folders deep all of them lie together."""
    return len(os.path.commonprefix([entry.folders for entry in entries]))  # noqa: RUF071


def list_path(path: Path, confined: bool) -> Listing:
    if is_folder_or_zip(path):
        return list_sources(path, open_tree(path, confined).files())
    # The user named this very file, so if it is a link it is followed.
    source = Source(Folder(path.parent, confined and not path.is_symlink()), path.name)
    return Listing(path, True, list_sources(path, [source]).entries or [ListedFile(source)])


def list_sources(path: Path, sources: list[Source]) -> Listing:
    listing = Listing(path, False)
    series = set()
    unreadable = []
    for source in sources:
        extension = extension_of(source.name)
        if extension and extension not in dicom.EXTENSIONS:
            listing.entries.append(ListedFile(source))
        elif source.name.lower().endswith(_COMPANIONS):
            listing.companions.append(source)
        elif not dicom.is_dicom(source):
            listing.others.append(source)
        else:
            try:
                identity = dicom.identity_of(source)
            except InputError:
                unreadable.append(source)
                continue
            if identity.is_image and (source.folder, identity) not in series:
                series.add((source.folder, identity))
                listing.entries.append(ListedFile(source, identity))
            elif identity.is_segmentation:
                listing.entries.append(ListedFile(source, identity))
            elif not identity.is_image:
                listing.others.append(source)
    # Beside a series, a damaged file is most likely a slice. Elsewhere it must cost its case.
    series_folders = {folder for folder, _ in series}
    listing.others += [source for source in unreadable if source.folder in series_folders]
    listing.entries += [ListedFile(source) for source in unreadable if source.folder not in series_folders]
    return listing
