"""Says which path is which team."""

from collections.abc import Collection, Sequence
from pathlib import Path

from ..base import limits
from ..base.errors import ChallengeEvalError
from ..base.files import PathLike, existing_path
from ..base.names import fold_name, natural_order
from ..formats.sources import is_folder_or_zip, is_junk, is_output
from ..results.record import OBSERVER
from .file_names import stem_of


def team_name(path: Path) -> str:
    """A folder's name, or that of a ZIP or a mask file without its extension."""
    if path.is_dir():
        return path.name
    if is_folder_or_zip(path):
        return path.stem
    return stem_of(path.name)


def folders_and_zips_in(folder: Path) -> list[Path]:
    """Those directly in it, sorted, without hidden ones and this program's outputs. A file has none."""
    if not folder.is_dir():
        return []
    paths = []
    for path in sorted(folder.iterdir()):
        if is_folder_or_zip(path) and not is_junk(path.name) and not is_output(path):
            paths.append(path)
    return paths


def find_teams(folder: Path, leave_out: Collection[Path]) -> list[tuple[str, Path]]:
    """The name and path of each folder or ZIP in a folder of submissions. Raises if there is none."""
    paths = [path for path in folders_and_zips_in(folder) if path not in leave_out]
    if not paths:
        raise ChallengeEvalError(
            f"{folder}: --submissions must be a folder with a folder or ZIP for each team."
        )
    return [(team_name(path), path) for path in paths]


def name_teams(
    predictions: Sequence[tuple[str, PathLike]], submissions: PathLike | None, other_inputs: Collection[Path]
) -> dict[str, Path]:
    """Each team's path, sorted by name.

    A prediction without a name takes its path's. In `submissions`, each folder or ZIP is a team, unless it is
    among `other_inputs`.
    """
    teams = []
    for name, given in predictions:
        path = existing_path(given)
        teams.append((name.strip() or team_name(path), path))
    if submissions is not None:
        teams += find_teams(existing_path(submissions), other_inputs)
    if not teams:
        raise ChallengeEvalError("There is nothing to score. Give --prediction or --submissions.")
    limits.check_count("The submissions", len(teams), limits.MAX_TEAMS, "teams")
    _check_names_differ(teams)
    paths = dict(teams)
    return {name: paths[name] for name in sorted(paths, key=natural_order)}


def _check_names_differ(teams: Sequence[tuple[str, Path]]) -> None:
    owners: dict[str, PathLike] = {OBSERVER: "--second-observer"}
    for name, path in teams:
        if fold_name(name) in owners:
            raise ChallengeEvalError(
                f"{owners[fold_name(name)]} and {path} would both be the team {name!r}. Rename or remove "
                "one, or name them as in --prediction TEAM=PATH."
            )
        owners[fold_name(name)] = path
