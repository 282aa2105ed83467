"""Opens one team's case to be looked at: its images, both sides, and their measurement."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..errors import InputError
from ..findings import Code, Finding
from ..geometry.alignment import restore_header, settle_lost_header, standardised
from ..geometry.segmentation import Segmentation
from ..geometry.stored import StoredImage
from ..geometry.volume import Volume
from ..io.nnunet import Dataset
from ..labelling.values import Expectation, interpret
from ..protocols.protocol import Protocol
from ..regions.measurement import Measurement
from ..results import CaseRecord, InputRecord, PairResult, Results
from .case_job import measured_pair
from .reading import CaseReader, Input
from .reference import Reference
from .settling import scored


@dataclass(frozen=True, eq=False)
class LabelLayer:
    """Structures that do not overlap, as the labels of one array."""

    labels: Volume
    names: dict[int, str]


@dataclass(frozen=True)
class PairFiles:
    team: str
    case: str
    images: dict[str, Input]
    reference: Input | None
    prediction: Input | None
    problems: tuple[Finding, ...] = ()  # known without reading the files
    recorded: tuple[CaseRecord, PairResult] | None = None

    @property
    def title(self) -> str:
        """A single file's team is its own name, which often repeats the case."""
        return " ".join(dict.fromkeys((self.case, self.team)))

    @classmethod
    def of_results(cls, case: CaseRecord, pair: PairResult) -> "PairFiles":
        reference, prediction = (
            Input.from_record(r) if r else None for r in (case.reference, pair.prediction)
        )
        images = {modality: Input.from_record(record) for modality, record in case.images.items()}
        problems = tuple(f for f in (*case.findings, *pair.findings) if f.severity == "error")
        return cls(pair.team, pair.case, images, reference, prediction, problems, (case, pair))


@dataclass(eq=False)
class OpenCase:
    """Holds whatever could be read. The findings say why the rest could not."""

    files: PairFiles
    protocol: Protocol
    findings: list[Finding] = field(default_factory=list)
    images: dict[str, Volume] = field(default_factory=dict)
    reference: Reference | None = None
    stored_prediction: StoredImage | None = None  # once it is known to be usable
    prediction_sha256: str = ""
    measured: Measurement | None = None
    pair: PairResult | None = None

    @cached_property
    def prediction(self) -> Segmentation | None:
        """On its own grid and under its own labels, as a correction needs it."""
        if not (self.reference and self.stored_prediction):
            return None
        expected = self.reference.expected
        known = set(expected.known_labels or ())
        for values in self._dataset.labels.values():
            known.update(values)
        own = interpret(self.stored_prediction, replace(expected, known_labels=known), [])
        return settle_lost_header(own, self.reference.stored_grid, [])

    @property
    def anchor(self) -> Segmentation | None:
        """The side that the views go by, on the standard lattice."""
        if self.reference:
            return self.reference.splitter.reference
        return standardised(self.prediction) if self.prediction else None

    @property
    def errors(self) -> str:
        return " ".join(finding.message for finding in self.findings if finding.severity == "error")

    def outlines(self, side: str) -> list[LabelLayer]:
        """Of "reference" or "prediction": the protocol's regions, or else the file's own segments."""
        if self.measured:
            sheets = self.measured.split.outlined
            return [LabelLayer(Volume(getattr(sheet, side), sheet.grid), sheet.names) for sheet in sheets]
        only_side = "reference" if self.reference else "prediction"
        alone = self.anchor
        if alone is None or side != only_side:
            return []
        layers = []
        for index, labels in enumerate(alone.layers):
            names = {segment.value: segment.title for segment in alone.segments if segment.layer == index}
            if names:
                layers.append(LabelLayer(labels, names))
        return layers

    def with_prediction(self, stored: StoredImage) -> "OpenCase":
        """The same images and reference with another prediction, such as a corrected one."""
        other = OpenCase(self.files, self.protocol, images=self.images, reference=self.reference)
        other.take_prediction(stored, threshold=None)
        return other

    def take_prediction(self, stored: StoredImage, threshold: float | None) -> None:
        """Measures it, if there is a reference. Raises InputError if it cannot be used."""
        named = self._dataset.name(stored)
        if self.reference:
            self.measured = self.reference.measure(named, self.findings)
            pair = measured_pair(self.files.team, self.files.case, self.measured, None)
            self.pair = scored(pair, self.protocol)
        else:
            self.prediction = interpret(named, Expectation(threshold), self.findings)
        self.stored_prediction = stored

    @property
    def _dataset(self) -> Dataset:
        return self.files.prediction.dataset if self.files.prediction else Dataset()


def open_result(results: Results, team: str, case: str, with_images: bool = True) -> OpenCase:
    files = PairFiles.of_results(results.case(case), results.pair(team, case))
    return open_pair(files, results.protocol, results.options.threshold, with_images)


def open_pair(
    files: PairFiles, protocol: Protocol, threshold: float | None, with_images: bool = True
) -> OpenCase:
    case = OpenCase(files, protocol)
    reader = CaseReader({modality: image.source for modality, image in files.images.items()}, case.findings)
    with ThreadPoolExecutor(1) as thread:
        if with_images:
            reader.read_images_in(thread)
        if files.recorded:
            case.findings += _changed_files(files, *files.recorded, with_images)
        for add_side in (_add_reference, _add_prediction):
            try:
                add_side(case, reader, threshold)
            except InputError as error:
                case.findings.append(error.finding)
        if with_images:
            case.images = reader.images()
            case.findings += _images_elsewhere(case)
    case.findings = list(dict.fromkeys([*files.problems, *case.findings]))
    return case


def _add_reference(case: OpenCase, reader: CaseReader, threshold: float | None) -> None:
    if case.files.reference:
        stored = reader.segmentation(case.files.reference)
        case.reference = Reference(stored, case.protocol, threshold, reader.image_grid, case.findings)


def _add_prediction(case: OpenCase, reader: CaseReader, threshold: float | None) -> None:
    file, reference = case.files.prediction, case.reference
    if file is None:
        return
    case.prediction_sha256 = file.record().sha256
    unnamed = replace(file, dataset=Dataset())
    stored = reader.segmentation(unnamed, reference.stored_grid if reference else None)
    if reference and case.files.problems:  # a file that was ruled invalid must not show scores
        return
    case.take_prediction(stored, threshold)
    if reference is None and case.prediction:
        case.prediction = restore_header(case.prediction, reader.image_grid(), [])


def _images_elsewhere(case: OpenCase) -> list[Finding]:
    findings = []
    for modality, image in case.images.items():
        if case.anchor and not image.grid.overlaps(case.anchor.extent):
            name = case.files.images[modality].source.name
            message = f"{name}: this image lies elsewhere than the masks, so it may be of another scan."
            findings.append(Code.IMAGE_UNUSABLE.finding(message))
    return findings


def _changed_files(files: PairFiles, case: CaseRecord, pair: PairResult, with_images: bool) -> list[Finding]:
    checked: list[tuple[str, Input | None, InputRecord | None]] = [
        ("reference", files.reference, case.reference),
        ("prediction", files.prediction, pair.prediction),
        *(("image", files.images[name], record) for name, record in case.images.items() if with_images),
    ]
    findings = []
    for role, file, record in checked:
        with contextlib.suppress(InputError):  # reading it will say what is wrong
            if file and record and file.record().sha256 != record.sha256:
                message = (
                    f"{record.name}: this {role} has changed since it was scored, and is shown as it is now."
                )
                findings.append(Code.FILE_CHANGED.finding(message))
    return findings
