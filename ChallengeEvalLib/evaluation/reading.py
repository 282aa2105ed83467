"""Reads the files of one case, each only when it is needed."""

from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ..errors import InputError
from ..findings import Code, Finding
from ..geometry.grid import Grid
from ..geometry.stored import StoredImage
from ..geometry.volume import Volume
from ..io.formats import read_image, sha256_of
from ..io.nnunet import Dataset
from ..io.sources import Source, open_container
from ..results import InputRecord


@dataclass(frozen=True)
class Input:
    source: Source
    dataset: Dataset = field(default_factory=Dataset)

    @classmethod
    def from_record(cls, record: InputRecord) -> "Input":
        return cls(Source(open_container(Path(record.root), False), record.name), Dataset(record.labels))

    def record(self) -> InputRecord:
        source = self.source
        return InputRecord(str(source.container.root), source.name, sha256_of(source), self.dataset.labels)


class CaseReader:
    """An unusable image is a warning: the case can be scored without it."""

    def __init__(self, images: dict[str, Source], findings: list[Finding]) -> None:
        self._sources = images
        self._findings = findings
        self._under_way: dict[Source, Future[StoredImage]] = {}

    def read_images_in(self, threads: Executor) -> None:
        """Starts on the images, so that they are unpacked while the masks are measured."""
        self._under_way = {source: threads.submit(read_image, source) for source in self._sources.values()}

    def image_records(self) -> dict[str, InputRecord]:
        records = {}
        for modality, source in self._sources.items():
            try:
                records[modality] = Input(source).record()
            except InputError as error:
                self._note(error)
        return records

    @cached_property
    def first_image(self) -> Volume | None:
        return self._read(next(iter(self._sources.values()))) if self._sources else None

    def images(self) -> dict[str, Volume]:
        volumes = [self.first_image, *map(self._read, list(self._sources.values())[1:])]
        return {name: volume for name, volume in zip(self._sources, volumes, strict=False) if volume}

    def image_grid(self) -> Grid | None:
        return self.first_image.grid if self.first_image else None

    def segmentation(self, file: Input, reference_grid: Grid | None = None) -> StoredImage:
        return file.dataset.name(read_image(file.source, lambda: self.image_grid() or reference_grid))

    def _read(self, source: Source) -> Volume | None:
        try:
            under_way = self._under_way.get(source)
            stored = under_way.result() if under_way else read_image(source)
            return stored.layers[0]
        except InputError as error:
            self._note(error)
            return None

    def _note(self, error: InputError) -> None:
        finding = Code.IMAGE_UNUSABLE.finding(str(error))
        if finding not in self._findings:
            self._findings.append(finding)
