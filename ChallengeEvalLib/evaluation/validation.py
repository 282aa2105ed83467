"""Checks a submission's format against the images alone, so that a team can do it before submitting."""

from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from ..findings import Finding
from ..geometry.alignment import standardised
from ..io.cases import CaseFiles
from ..io.image_cases import find_image_cases
from ..io.listing import existing_path
from ..io.sources import Source
from ..io.submissions import pair_submission
from ..labelling.matching import mapped
from ..labelling.values import Expectation, interpret
from ..protocols.protocol import Protocol
from ..regions import SPLITTERS
from .format_rules import breaches
from .reading import CaseReader, Input


def validate(submission: str | Path, images: str | Path, protocol: Protocol) -> dict[str, list[Finding]]:
    """Every problem, by case. Those of the whole submission are under the empty name."""
    modalities = protocol.display.modalities
    index = find_image_cases(existing_path(images), modalities)
    paired = pair_submission("", existing_path(submission), index, modalities)
    problems = {"": paired.findings}
    for case in index.cases:
        file = paired.files[case.case]
        problems[case.case] = [file] if isinstance(file, Finding) else list(_problems(file, case, protocol))
    return problems


def _problems(source: Source, case: CaseFiles, protocol: Protocol) -> Iterator[Finding]:
    findings: list[Finding] = []
    reader = CaseReader({modality: entry.source for modality, entry in case.images.items()}, findings)
    try:
        stored = reader.segmentation(Input(source))
        grid = reader.image_grid() or stored.extent
        findings += breaches(source, stored, grid, protocol.submission)
        regions = protocol.regions
        known = None if regions.split == "labels" else regions.mapped_values
        splitter = SPLITTERS[regions.split]
        labels = interpret(stored, Expectation(None, known, splitter.one_structure), findings)
        splitter.check_alone(standardised(mapped(labels, regions.label_map, [])), regions)
    except InputError as error:
        findings.append(error.finding)
    yield from findings
