"""Shows a team that its container ran as it expects, on a training case."""

import zipfile
from pathlib import Path

from ..base.errors import InputError
from ..base.files import replacing
from ..cases.case import Case
from ..cases.case_images import CaseImages
from ..cases.inputs import FileInput
from ..cases.listing import list_path
from ..geometry.stored import StoredImage
from ..protocols.loading import load_protocol
from ..scoring.pair import score_pair
from ..scoring.reference import prepare_reference
from ..scoring.rules import ScoringRules
from .running import LOGS, Run, log_of, prediction_of


def pack_for_team(run: Run, out: Path) -> Path:
    path = out / LOGS / f"{run.team}-verification.zip"
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for part in filter(None, (prediction_of(run.team, run.case, out), log_of(run, out))):
            archive.write(part, part.name)
    return path


def agreement(prediction: Path, expected: Path, case: Case, threshold: float | None) -> float:
    """The mean Dice of the labels; 1 only if every voxel is the same. Raises InputError for a bad file."""
    images = CaseImages(case.images)
    rules = ScoringRules(protocol=load_protocol("labels"), threshold=threshold)
    reference = prepare_reference(_read(expected, images), rules, images.grid)
    scored = score_pair(reference, _read(prediction, images), rules)
    if scored.measurement is None:
        raise InputError.of(scored.findings[-1])
    are_both_empty = scored.measurement.dice is None
    return 1.0 if are_both_empty else scored.measurement.dice or 0.0


def _read(path: Path, images: CaseImages) -> StoredImage:
    [file] = list_path(path, confined=False).entries
    return FileInput(file.source).read(images.grid)
