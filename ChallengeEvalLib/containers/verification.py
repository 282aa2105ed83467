"""Shows a team that its container ran as it expects, on a training case."""

import zipfile
from pathlib import Path

from ..evaluation.reading import CaseReader, Input
from ..evaluation.reference import Reference
from ..files import replacing
from ..io.cases import CaseFiles
from ..io.listing import list_path
from ..protocols.loading import load_protocol
from .running import LOGS, Run, log_of, prediction_of


def pack_for_team(run: Run, out: Path) -> Path:
    path = out / LOGS / f"{run.team}-verification.zip"
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for part in filter(None, (prediction_of(run.team, run.case, out), log_of(run, out))):
            archive.write(part, part.name)
    return path


def agreement(prediction: Path, expected: Path, case: CaseFiles, threshold: float | None) -> float:
    """The mean Dice of the labels; 1 only if every voxel is the same."""
    reader = CaseReader({modality: entry.source for modality, entry in case.images.items()}, [])
    theirs, ours = (
        reader.segmentation(Input(list_path(p, False).entries[0].source)) for p in (expected, prediction)
    )
    dice = Reference(theirs, load_protocol("labels"), threshold, reader.image_grid, []).measure(ours, []).dice
    return 1.0 if dice is None else dice
