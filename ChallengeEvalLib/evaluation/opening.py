"""Opens one team's case to be looked at: its images, both sides, and their measurement."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from scipy import ndimage

from ..errors import InputError
from ..findings import Code, Finding
from ..geometry.alignment import restore_header, settle_lost_header, standardised
from ..geometry.segmentation import Segmentation
from ..geometry.stored import StoredImage
from ..geometry.volume import Volume
from ..io.nnunet import Dataset
from ..labelling.matching import by_title
from ..labelling.values import Expectation, interpret
from ..protocols.protocol import Protocol
from ..regions.measurement import Measurement
from ..regions.split import Sheet, box_around
from ..results import CaseRecord, InputRecord, PairResult, Results
from .case_job import measured_pair
from .reading import CaseReader, Input
from .reference import Reference
from .settling import scored

Outline = tuple[str, Volume]  # a name and its mask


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
    prediction: Segmentation | None = None  # on its own grid, under its own labels
    prediction_sha256: str = ""
    measured: Measurement | None = None
    pair: PairResult | None = None

    @property
    def anchor(self) -> Segmentation | None:
        """The side that the views go by, on the standard lattice."""
        if self.reference:
            return self.reference.splitter.reference
        return standardised(self.prediction) if self.prediction else None

    @property
    def errors(self) -> str:
        return " ".join(finding.message for finding in self.findings if finding.severity == "error")

    def outlines(self, side: str) -> list[Outline]:
        """Of "reference" or "prediction": the protocol's regions, or else the file's own segments."""
        if self.measured:
            return [outline for sheet in self.measured.split.outlined for outline in _outlines(sheet, side)]
        alone = self.anchor if (side == "reference") == bool(self.reference) else None
        if alone is None:
            return []
        parts = {title: alone.with_segments(segments) for title, segments in by_title(alone.segments).items()}
        return [(t, Volume(p.union(box_around(p)), box_around(p)).cropped()) for t, p in parts.items()]

    def rescore(self, stored: StoredImage) -> PairResult | None:
        """The values that another prediction would get."""
        return self.measure(stored, [])[1] if self.reference else None

    def measure(self, stored: StoredImage, findings: list[Finding]) -> tuple[Measurement, PairResult]:
        assert self.reference
        dataset = self.files.prediction.dataset if self.files.prediction else Dataset()
        measured = self.reference.measure(dataset.name(stored), findings)
        return measured, scored(
            measured_pair(self.files.team, self.files.case, measured, None), self.protocol
        )


def open_result(results: Results, team: str, case: str, with_images: bool = True) -> OpenCase:
    files = PairFiles.of_results(results.case(case), results.pair(team, case))
    return open_pair(files, results.protocol, results.options.threshold, with_images)


def open_pair(
    files: PairFiles, protocol: Protocol, threshold: float | None, with_images: bool = True
) -> OpenCase:
    case = OpenCase(files, protocol)
    reader = CaseReader({modality: image.source for modality, image in files.images.items()}, case.findings)
    if files.recorded:
        case.findings += _changed_files(files, *files.recorded, with_images)
    if with_images:
        case.images = reader.images()
    try:
        if files.reference:
            stored = reader.segmentation(files.reference)
            case.reference = Reference(stored, protocol, threshold, reader.image_grid, case.findings)
    except InputError as error:
        case.findings.append(error.finding)
    try:
        if files.prediction:
            _add_prediction(case, files.prediction, reader, threshold)
    except InputError as error:
        case.findings.append(error.finding)
    case.findings = list(dict.fromkeys([*files.problems, *case.findings]))
    return case


def _outlines(sheet: Sheet, side: str) -> Iterator[Outline]:
    labels = Volume(getattr(sheet, side), sheet.grid)
    boxes = ndimage.find_objects(labels.voxels, max(sheet.names))
    for label, name in sheet.names.items():
        box = boxes[label - 1]
        yield name, labels.within(box).mask_of(label) if box else Volume.empty(sheet.grid)


def _add_prediction(case: OpenCase, file: Input, reader: CaseReader, threshold: float | None) -> None:
    reference = case.reference
    case.prediction_sha256 = file.record().sha256
    stored = reader.segmentation(
        replace(file, dataset=Dataset()), reference.stored_grid if reference else None
    )
    if reference is None:
        alone = interpret(file.dataset.name(stored), Expectation(threshold), case.findings)
        case.prediction = restore_header(alone, reader.image_grid(), [])
    elif not case.files.problems:  # a file that was ruled invalid must not show scores
        case.measured, case.pair = case.measure(stored, case.findings)
        named = {
            *(reference.expected.known_labels or ()),
            *(v for vs in file.dataset.labels.values() for v in vs),
        }
        own = interpret(stored, replace(reference.expected, known_labels=named), [])
        case.prediction = settle_lost_header(own, reference.stored_grid, [])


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
