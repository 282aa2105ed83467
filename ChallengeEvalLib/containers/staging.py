"""What goes into an entrant's container, and what is taken out."""

import re
import shutil
from dataclasses import dataclass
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
from ..geometry.stored import StoredImage
from ..protocols.protocol import Protocol

_FEWEST_GREY_LEVELS = 24  # of a scan
_ATLAS_LEVELS = 256  # an atlas has fewer
_ATLAS_EDGE_SHARE = 0.1  # and fewer of its voxels than this differ from their neighbour
_READ_ONLY = 0o444


@dataclass(frozen=True, kw_only=True)
class CaseInput:
    """The images of one case that an entrant gets."""

    case: str
    sources: dict[str, Source]  # by their names in /input


def choose_input(case: Case, protocol: Protocol) -> CaseInput:
    """Picks and names the case's images. Where the protocol lists its modalities, no other file gets in."""
    modalities = [modality.casefold() for modality in protocol.modalities]
    if not modalities:
        modalities = list(case.images)
    lacking = [modality for modality in modalities if modality not in case.images]
    if lacking:
        raise ChallengeEvalError(
            f"Case {case.id} has no {', '.join(lacking)} image. Add it, or remove the case."
        )
    sources = {}
    for modality in modalities:
        name = protocol.container.input.format(case=case.id, modality=safe_name(modality))
        if name in sources:
            raise ChallengeEvalError(
                f"'container.input' needs {{modality}}, as case {case.id} has several images."
            )
        sources[name] = case.images[modality].sources[0]
    return CaseInput(case=case.id, sources=sources)


def stage_input(case_input: CaseInput, input_folder: Path) -> None:
    """Writes the images afresh, so that no link, header field or neighbouring file comes along.

    Raises for a file that may be a mask.
    """
    for name, source in case_input.sources.items():
        stored = read_image(source)
        if _has_several_volumes(stored):
            raise ChallengeEvalError(
                f"{source.name}: it holds several volumes. Save each as its own modality."
            )
        if _may_be_a_mask(source, stored):
            raise ChallengeEvalError(
                f"{source.name}: it looks like a segmentation, which an entrant must not see. If it is one, "
                "end its name in _segmentation or move it away."
            )
        write_volume(stored.layers[0], input_folder / name, stored.is_2d)
    for path in input_folder.iterdir():
        path.chmod(_READ_ONLY)


def collect_prediction(output_folder: Path, *, case: str, protocol: Protocol, team_folder: Path) -> str:
    """Saves the entrant's prediction in the team's folder. Returns why there is none to use, or else ""."""
    for path in output_folder.iterdir():
        if path.is_symlink():
            return f"/output/{path.name} is a link"
    name = protocol.container.output.format(case=case, modality="")
    if not (output_folder / name).exists():
        return f"it wrote no /output/{name}"
    try:
        stored = read_image(Source(Folder(output_folder, confined=True), name))
    except InputError as error:
        return str(error)
    if _has_several_volumes(stored):
        return f"/output/{name} holds several volumes"
    if name.endswith(".nii.gz"):
        with replacing(team_folder / f"{case}.nii.gz") as draft:
            shutil.copyfile(output_folder / name, draft)
    else:
        write_labels(stored, team_folder, case, ".nii.gz")
    return ""


def _has_several_volumes(stored: StoredImage) -> bool:
    """Layers with a legend are one mask, whose segments overlap."""
    return len(stored.layers) > 1 and not stored.legend


def _may_be_a_mask(source: Source, stored: StoredImage) -> bool:
    if stored.legend:
        return True
    if _is_named_as_image(source):
        return False
    return _looks_like_labels(stored.layers[0].voxels)


def _is_named_as_image(source: Source) -> bool:
    """By ending in a modality, or by having a reference beside it that is named after it."""
    stem = file_names.stem_of(source.file_name)
    last_word = re.split(r"[\W_]", stem)[-1]
    if file_names.mentions_image(last_word):
        return True
    for neighbour in source.tree.files_in(source.folder):
        other_stem = file_names.stem_of(neighbour.file_name)
        if other_stem == stem or file_names.mentions_prediction(other_stem):
            continue
        if file_names.without_role(other_stem) == stem:
            return True
    return False


def _looks_like_labels(voxels: Array) -> bool:
    """Whether there are few values; or, as in an atlas, some more that nearly always repeat their neighbour.

    Values are counted only at edges, where one that is not 0 follows another along a row. A scan has
    edges nearly everywhere, and a mask has few or none. A blank image gives nothing away, so it passes.
    """
    if np.ptp(voxels) == 0:
        return False
    is_filled = voxels != 0
    following = voxels[..., 1:]
    preceding = voxels[..., :-1]
    is_edge = (following != preceding) & is_filled[..., 1:] & is_filled[..., :-1]
    level_count = np.unique(following[is_edge]).size
    if level_count < _FEWEST_GREY_LEVELS:
        return True
    has_few_edges = np.count_nonzero(is_edge) < _ATLAS_EDGE_SHARE * np.count_nonzero(is_filled)
    return bool(level_count < _ATLAS_LEVELS and has_few_edges)
