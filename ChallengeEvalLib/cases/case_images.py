"""Reads a case's images, each once and only when it is needed."""

from collections.abc import Mapping
from concurrent.futures import Executor, Future

from ..base.errors import HostError, InputError
from ..base.findings import Code, Finding
from ..geometry.grid import Grid
from ..geometry.stored import StoredImage
from ..geometry.volume import Volume
from ..results.record import InputRecord
from .inputs import Input


class CaseImages:
    """An unusable image is only a warning, since the case can be scored without it."""

    def __init__(self, inputs: Mapping[str, Input]) -> None:
        self._inputs = inputs
        self._volumes: dict[str, Volume | None] = {}
        self._under_way: dict[str, Future[StoredImage]] = {}
        self._problems: list[Finding] = []
        self._records: dict[str, InputRecord] = {}

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What has been wrong with the images that were needed so far."""
        return tuple(dict.fromkeys(self._problems))

    def start_reading(self, threads: Executor) -> None:
        """Starts on all images, so that they are unpacked while the masks are measured."""
        for modality, image in self._inputs.items():
            self._under_way[modality] = threads.submit(image.read_as_image)

    def records(self) -> dict[str, InputRecord]:
        """By modality, for the images that can be hashed."""
        for modality, image in self._inputs.items():
            try:
                self._records[modality] = image.record()
            except InputError as error:
                self._note(error)
        return self._records

    def first(self) -> Volume | None:
        """The first modality's image, if there is one and it can be read."""
        if not self._inputs:
            return None
        return self._volume(next(iter(self._inputs)))

    def grid(self) -> Grid | None:
        """The first image's grid."""
        image = self.first()
        return image.grid if image else None

    def volumes(self) -> dict[str, Volume]:
        """By modality, the images that can be read."""
        volumes = {}
        for modality in self._inputs:
            volume = self._volume(modality)
            if volume:
                volumes[modality] = volume
        return volumes

    def _volume(self, modality: str) -> Volume | None:
        if modality not in self._volumes:
            try:
                self._volumes[modality] = self._read(modality).layers[0]
            except InputError as error:
                self._volumes[modality] = None
                self._note(error)
        return self._volumes[modality]

    def _read(self, modality: str) -> StoredImage:
        if modality in self._under_way:
            return self._under_way.pop(modality).result()
        image = self._inputs[modality]
        stored = image.read_as_image()
        if modality in self._records and image.record() != self._records[modality]:
            raise HostError(
                f"{image.name}: it changed while its case was scored. Run the same command again."
            )
        return stored

    def _note(self, error: InputError) -> None:
        self._problems.append(Code.IMAGE_UNUSABLE.finding(str(error)))
