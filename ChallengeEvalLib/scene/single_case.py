"""One case from files or from scene nodes, scored by the same call as the command makes."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import ChallengeEvalError
from ..evaluation.case_job import Settings
from ..evaluation.opening import OpenCase, open_result
from ..evaluation.request import Request, plan
from ..files import safe_name
from ..geometry.grid import Grid
from ..geometry.orientation import standard_grid
from ..io.cases import attach_images, find_cases
from ..io.listing import list_path
from ..io.names import prefixes, stem_of, without_role
from ..io.writing import write_labels, write_volume
from ..labelling.matching import folded
from ..pipeline import evaluate, output_folder
from ..protocols.protocol import Protocol
from ..results import FILE_NAME, Results, load_results
from .reading import read_labels, read_volume, stored_grid


@dataclass(frozen=True)
class SingleCase:
    reference: Path
    prediction: Path
    images: Path | None
    protocol: Protocol
    threshold: float | None
    snapshot: tempfile.TemporaryDirectory[str] | None = None  # holds the files that were made from nodes

    @classmethod
    def of_nodes(
        cls,
        reference: Any,
        prediction: Any,
        images: Sequence[Any],
        protocol: Protocol,
        threshold: float | None,
    ) -> "SingleCase":
        snapshot = tempfile.TemporaryDirectory(prefix="challenge-eval-", ignore_cleanup_errors=True)
        folder = Path(snapshot.name)
        case = without_role(_file_stem(reference)) or "case"
        for image in images:
            write_volume(read_volume(image, True), folder / "images" / f"{case}_{_file_stem(image)}.nrrd")
        return cls(
            write_labels(read_labels(reference), folder / "reference", case),
            write_labels(read_labels(prediction), folder / "prediction", _file_stem(prediction)),
            folder / "images" if images else None,
            protocol,
            threshold,
            snapshot,
        )

    def open(self) -> OpenCase:
        request = Request(self.reference, [("", self.prediction)], self.protocol, images=self.images)
        if (count := len(plan(request, Settings(self.protocol)).jobs)) > 1:
            raise ChallengeEvalError(
                f"{self.reference.name} holds {count} cases. Choose one file, or use the Review tab."
            )
        results = self._evaluate(None)
        return open_result(results, results.pairs[0].team, results.pairs[0].case)

    def export(self, out: Path) -> None:
        """Nodes are saved in `out/inputs`, so that the results can be opened again."""
        out, exported = output_folder(out), self
        if (out / FILE_NAME).exists() and _names(load_results(out)) != _names(self._evaluate(None)):
            raise ChallengeEvalError(
                f"{out}: it holds other results, which would be lost. Choose another folder."
            )
        if self.snapshot:
            source, target = Path(self.snapshot.name), out / "inputs"
            if target.exists() and not (out / FILE_NAME).exists():
                raise ChallengeEvalError(f"{target}: its files could be replaced. Choose another folder.")
            shutil.copytree(source, target, dirs_exist_ok=True)
            reference, prediction = (
                target / path.relative_to(source) for path in (self.reference, self.prediction)
            )
            exported = replace(
                self, reference=reference, prediction=prediction, images=self.images and target / "images"
            )
        exported._evaluate(out)

    def _evaluate(self, out: Path | None) -> Results:
        return evaluate(
            self.reference,
            self.prediction,
            out=out,
            protocol=self.protocol,
            threshold=self.threshold,
            images=self.images,
        ).results


def has_images_named_for(reference: Path, images: Path) -> bool:
    """Whether a name or a DICOM UID ties any of these images to this reference."""
    index = find_cases(reference, None, (), (), [])
    entries = list_path(images, confined=False).entries
    return len(attach_images(index, entries, modalities=())) < len(entries)


def images_of(reference: Any, volumes: Sequence[Any]) -> list[Any]:
    """Those of `volumes` that are this reference's images: they lie on the grid that it was drawn on.

    Where patients share a grid, names decide. Where none lies on it, the scene's only volume is taken.
    """
    drawn_on = reference.GetNodeReference("referenceImageGeometryRef")
    grid = stored_grid(reference)
    on_grid = [
        volume for volume in volumes if volume is drawn_on or _share_lattice(stored_grid(volume), grid)
    ]
    case = folded(without_role(stem_of(reference.GetName())))
    named = [volume for volume in on_grid if volume is drawn_on or case in dict(prefixes(volume.GetName()))]
    if named == [drawn_on]:  # its other contrasts may be named in any way
        named = on_grid
    return named or on_grid or (list(volumes) if len(volumes) == 1 else [])


def _file_stem(node: Any) -> str:
    """Slicer leaves the extension in the name of a segmentation that it loads from NIfTI."""
    return safe_name(stem_of(node.GetName()))


def _share_lattice(first: Grid | None, second: Grid | None) -> bool:
    return bool(first and second and standard_grid(first).offset_in(standard_grid(second)) is not None)


def _names(results: Results) -> list[tuple[str, str]]:
    return [(pair.team, pair.case) for pair in results.pairs]
