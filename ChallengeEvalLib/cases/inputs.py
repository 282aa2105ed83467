"""Where a mask or an image of a case comes from: a file, or a node in Slicer's scene."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ..base.errors import InputError
from ..base.files import fingerprint
from ..base.findings import Code, Finding
from ..base.limits import SizeLimit
from ..formats.nnunet import Dataset
from ..formats.reading import held_in_memory, read_image, sha256_of
from ..formats.sources import Source
from ..formats.trees import Archive
from ..geometry.grid import LazyGrid, no_grid
from ..geometry.stored import StoredImage
from ..results.record import InputRecord
from .listing import some_names


@dataclass(frozen=True, kw_only=True)
class Input(ABC):
    """A mask or an image that has not been read yet. It can be sent to another process."""

    dataset: Dataset = field(default_factory=Dataset)  # names for its labels, from a dataset.json
    rule: str = field(default="", compare=False)  # in words, why it was taken for what it is

    @property
    @abstractmethod
    def name(self) -> str:
        """What messages call it."""

    @property
    def sources(self) -> tuple[Source, ...]:
        """The files that it is read from."""
        return ()

    @abstractmethod
    def record(self) -> InputRecord:
        """Says where it is, and hashes it. Raises InputError if it cannot be read."""

    @abstractmethod
    def read_as_stored(self, image_grid: LazyGrid = no_grid) -> StoredImage:
        """Reads a mask, of which only the box around the foreground need be kept.

        Contours are drawn on `image_grid`. Raises InputError if it cannot be read.
        """

    def read_as_image(self) -> StoredImage:
        """Reads every voxel. Raises InputError if it cannot be read."""
        return self.read_as_stored()

    def read(self, image_grid: LazyGrid = no_grid) -> StoredImage:
        """As `read_as_stored`, with the data set's names for labels that have none."""
        return self.dataset.name_labels(self.read_as_stored(image_grid))

    def read_and_record(self, image_grid: LazyGrid = no_grid) -> tuple[StoredImage, InputRecord]:
        """As `read`, with the record of the very bytes that were read."""
        return self.read(image_grid), self.record()

    def limited_to(self, limit: SizeLimit) -> "Input":
        """The same input, which refuses to read or hash a file past that limit."""
        return self


@dataclass(frozen=True)
class FileInput(Input):
    """One file, with its data file or the other slices of its series."""

    source: Source

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def sources(self) -> tuple[Source, ...]:
        return (self.source,)

    def record(self) -> InputRecord:
        return InputRecord(
            root=str(self.source.tree.root),
            name=self.source.name,
            sha256=sha256_of(self.source),
            labels=self.dataset.labels,
            ignore_label=self.dataset.ignore_label,
        )

    def read_as_stored(self, image_grid: LazyGrid = no_grid) -> StoredImage:
        stored = read_image(replace(self.source, is_mask=True), image_grid)
        return replace(stored, is_from_archive=isinstance(self.source.tree, Archive))

    def read_as_image(self) -> StoredImage:
        return read_image(self.source)

    def read_and_record(self, image_grid: LazyGrid = no_grid) -> tuple[StoredImage, InputRecord]:
        held = replace(self, source=held_in_memory(self.source))
        return held.read(image_grid), held.record()

    def limited_to(self, limit: SizeLimit) -> "FileInput":
        return replace(self, source=replace(self.source, limit=limit))


@dataclass(frozen=True)
class NodeInput(Input):
    """The voxels that a node in Slicer's scene had when they were copied."""

    stored: StoredImage

    @property
    def name(self) -> str:
        return self.stored.name

    def record(self) -> InputRecord:
        content: list[object] = [self.stored.extent.shape, self.stored.legend]
        for layer in self.stored.layers:
            voxels = hashlib.sha256(layer.voxels.tobytes()).hexdigest()
            content += [layer.grid.shape, layer.grid.index_to_lps.tolist(), voxels]
        return InputRecord(root="", name=self.name, sha256=fingerprint(*content))

    def read_as_stored(self, image_grid: LazyGrid = no_grid) -> StoredImage:
        return self.stored


@dataclass(frozen=True, kw_only=True)
class ReadInput(Input):
    """An input that has been read, so that several can use it and its file is opened once."""

    stored: StoredImage  # with the data set's names
    as_read: InputRecord
    files: tuple[Source, ...]

    @classmethod
    def of(cls, mask: Input, image_grid: LazyGrid = no_grid) -> "ReadInput":
        stored, record = mask.read_and_record(image_grid)
        return cls(stored=stored, as_read=record, files=mask.sources, dataset=mask.dataset)

    @property
    def name(self) -> str:
        return self.as_read.name

    @property
    def sources(self) -> tuple[Source, ...]:
        return self.files

    def record(self) -> InputRecord:
        return self.as_read

    def read_as_stored(self, image_grid: LazyGrid = no_grid) -> StoredImage:
        return self.stored

    def read(self, image_grid: LazyGrid = no_grid) -> StoredImage:
        return self.stored


@dataclass(frozen=True)
class NoInput(Input):
    """Stands where no file was found, or several were. Any use of it raises the cause."""

    cause: Finding
    candidates: tuple[Source, ...] = ()

    @property
    def name(self) -> str:
        return "no file"

    def record(self) -> InputRecord:
        raise InputError.of(self.cause)

    def read_as_stored(self, image_grid: LazyGrid = no_grid) -> StoredImage:
        raise InputError.of(self.cause)


def several_candidates(sources: Sequence[Source], problem: str) -> NoInput:
    """`problem` follows their names, as in "all fit case c1"."""
    message = f"{some_names(sources)} {problem}. Keep only one."
    return NoInput(Code.TWO_CANDIDATES.finding(message), tuple(sources))


def sha256_if_readable(mask: Input | None) -> str:
    """Its hash as it is now, or "" if there is nothing that can be read."""
    if mask is None:
        return ""
    try:
        return mask.record().sha256
    except InputError:
        return ""
