"""A mask that has a file for each structure."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..base import limits
from ..base.errors import InputError
from ..base.files import fingerprint
from ..base.findings import Code, Finding
from ..base.limits import SizeLimit
from ..formats.reading import held_in_memory
from ..formats.sources import Source
from ..geometry.grid import LazyGrid, no_grid
from ..geometry.segmentation import Segment
from ..geometry.stored import StoredImage
from ..geometry.volume import Volume
from ..results.record import InputRecord
from .inputs import FileInput, Input

_LIMITS_PER_MASK = 16  # a mask's files may together be so many times as large as a single one


@dataclass(frozen=True)
class StructureFiles(Input):
    """A mask that has a binary file for each structure, all on one grid. Structures may overlap."""

    title: str  # such as the name of their folder
    files: dict[str, FileInput]  # by structure; at least one

    @property
    def name(self) -> str:
        return self.title

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(file.source for file in self.files.values())

    def record(self) -> InputRecord:
        return self._record_of({structure: file.record() for structure, file in self._held_files()})

    def limited_to(self, limit: SizeLimit) -> "StructureFiles":
        return replace(self, files={name: file.limited_to(limit) for name, file in self.files.items()})

    def _held_files(self) -> Iterator[tuple[str, FileInput]]:
        """Yields each structure's file with its bytes in memory, for as long as they are within the limit."""
        limits.check_count(self.title, len(self.files), limits.MAX_LABELS, "structures' files")
        total_bytes = 0
        for structure, file in self.files.items():
            source = held_in_memory(file.source)
            total_bytes += sum(map(len, source.held.values()))
            limits.check_count(self.title, total_bytes, _LIMITS_PER_MASK * source.limit.bytes, "bytes")
            yield structure, replace(file, source=source)

    def _record_of(self, parts: dict[str, InputRecord]) -> InputRecord:
        hashes = {structure: part.sha256 for structure, part in parts.items()}
        return InputRecord(root="", name=self.title, sha256=fingerprint(hashes), parts=parts)

    def read_as_stored(self, image_grid: LazyGrid = no_grid) -> StoredImage:
        stored, _ = self.read_and_record(image_grid)
        return stored

    def read_and_record(self, image_grid: LazyGrid = no_grid) -> tuple[StoredImage, InputRecord]:
        parts: list[StoredImage] = []
        records = {}
        legend = []
        findings: list[Finding] = []
        kept_voxels = 0
        for layer, (structure, file) in enumerate(self._held_files()):
            part = file.read(image_grid)
            records[structure] = file.record()
            self._check_size(part, file.source.limit)
            if parts and not part.extent.is_same(parts[0].extent):
                message = f"{part.name}: its grid differs from that of {parts[0].name}. Save both on one."
                raise InputError(Code.GRIDS_UNRELATED, message)
            parts.append(replace(part, layers=(_only_structure(part),)))
            kept_voxels += parts[-1].layers[0].voxels.size
            limits.check_count(self.title, kept_voxels, file.source.limit.voxels, "voxels around structures")
            legend.append(Segment(layer=layer, value=1, name=structure))
            findings += part.findings
        layers = tuple(part.layers[0] for part in parts)
        stored = replace(
            parts[0],
            name=self.title,
            layers=layers,
            legend=tuple(legend),
            is_collection=True,  # every structure is a 1, so only names can pair them
            findings=tuple(dict.fromkeys(findings)),
            label_step=0.0,
            cropped_from=None,
        )
        return stored, self._record_of(records)

    def _check_size(self, part: StoredImage, limit: SizeLimit) -> None:
        """All are on one grid, so the first file tells how much there is to unpack."""
        layer = part.layers[0]
        voxel_count = len(self.files) * math.prod((part.cropped_from or layer.grid).shape)
        unpacked_bytes = voxel_count * layer.voxels.itemsize
        limits.check_count(self.title, voxel_count, _LIMITS_PER_MASK * limit.voxels, "voxels")
        limits.check_count(self.title, unpacked_bytes, _LIMITS_PER_MASK * limit.bytes, "unpacked bytes")


def _only_structure(stored: StoredImage) -> Volume:
    """A binary file's foreground as 1, cropped and copied, so that the whole image can be freed."""
    foreground = stored.layers[0].cropped()
    values = np.unique(foreground.voxels[foreground.voxels != 0])
    if len(stored.layers) > 1 or values.size > 1 or not (values >= 1 - stored.label_step / 2).all():
        message = f"{stored.name}: the file of one structure must hold only 0 and one label."
        raise InputError(Code.LABELS_AMBIGUOUS, message)
    return Volume((foreground.voxels != 0).astype(np.uint8), foreground.grid)
