"""What goes into an entrant's container, and what is taken out."""

import re
import shutil
from pathlib import Path

import numpy as np

from ..base.errors import ChallengeEvalError, InputError
from ..base.files import replacing, safe_name
from ..cases import file_names
from ..cases.case import Case
from ..formats.reading import read_image
from ..formats.sources import Folder, Source
from ..formats.writing import write_labels, write_volume
from ..geometry.grid import Array
from ..protocols.protocol import Protocol

_FEWEST_GREY_LEVELS = 24


def input_files(case: Case, protocol: Protocol) -> dict[str, Source]:
    """By their names in /input. Where the protocol lists its modalities, no other file gets in."""
    wanted = [name.casefold() for name in protocol.modalities] or list(case.images)
    if lacking := [name for name in wanted if name not in case.images]:
        raise ChallengeEvalError(
            f"Case {case.id} has no {', '.join(lacking)} image. Add it, or remove the case."
        )
    pattern = protocol.container.input
    files = {
        pattern.format(case=case.id, modality=safe_name(name)): case.images[name].sources[0]
        for name in wanted
    }
    if len(files) < len(wanted):
        raise ChallengeEvalError(
            f"'container.input' needs {{modality}}, as case {case.id} has several images."
        )
    return files


def stage(files: dict[str, Source], folder: Path) -> None:
    """Writes the voxels afresh, so that no link, header field or neighbouring file comes along."""
    for name, source in files.items():
        stored = read_image(source)
        image = stored.layers[0]
        if len(stored.layers) > 1 and not stored.legend:
            raise ChallengeEvalError(
                f"{source.name}: it holds several volumes. Save each as its own modality."
            )
        if stored.legend or (not _is_named_as_image(source) and _looks_like_labels(image.voxels)):
            raise ChallengeEvalError(
                f"{source.name}: it looks like a segmentation, which an entrant must not see. If it is one, "
                "end its name in _segmentation or move it away."
            )
        write_volume(image, folder / name, stored.is_2d)
    for path in folder.iterdir():
        path.chmod(0o444)


def collect(folder: Path, case: str, protocol: Protocol, team_folder: Path) -> str:
    """Saves the result in the team's folder; or says why the entrant left none to use."""
    name = protocol.container.output.format(case=case, modality="")
    if links := [path.name for path in folder.iterdir() if path.is_symlink()]:
        return f"/output/{links[0]} is a link"
    if not (folder / name).exists():
        return f"it wrote no /output/{name}"
    try:
        stored = read_image(Source(Folder(folder, confined=True), name))
    except InputError as error:
        return str(error)
    if len(stored.layers) > 1 and not stored.legend:
        return f"/output/{name} holds several volumes"
    if name.endswith(".nii.gz"):
        with replacing(team_folder / f"{case}.nii.gz") as draft:
            shutil.copyfile(folder / name, draft)
    else:
        write_labels(stored, team_folder, case, ".nii.gz")
    return ""


def _is_named_as_image(source: Source) -> bool:
    """By ending in a modality, or by having a reference beside it that is named after it."""
    stem = file_names.stem_of(source.file_name)
    others = (file_names.stem_of(other.file_name) for other in source.tree.files_in(source.folder))
    references = (other for other in others if other != stem and not file_names.mentions_prediction(other))
    last_word = re.split(r"[\W_]", stem)[-1]
    return file_names.mentions_image(last_word) or stem in map(file_names.without_role, references)


def _looks_like_labels(voxels: Array) -> bool:
    """Few values; or, as in an atlas, whole ones that nearly always repeat their neighbour."""
    filled = voxels != 0
    changes = (voxels[..., 1:] != voxels[..., :-1]) & filled[..., 1:] & filled[..., :-1]
    levels = np.unique(voxels[..., 1:][changes]).size
    is_flat = np.count_nonzero(changes) < 0.1 * np.count_nonzero(filled)
    return bool(np.ptp(voxels) and (levels < _FEWEST_GREY_LEVELS or (levels < 256 and is_flat)))
