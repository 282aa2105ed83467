"""Says which path is which team."""

from collections.abc import Collection, Sequence
from pathlib import Path

from ..base import limits
from ..base.errors import ChallengeEvalError
from ..base.files import PathLike, existing_path
from ..base.names import fold_name, natural_order
from ..results.record import OBSERVER
from .submissions import find_teams, team_name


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
    return dict(sorted(teams, key=lambda team: natural_order(team[0])))


def _check_names_differ(teams: Sequence[tuple[str, Path]]) -> None:
    owners: dict[str, PathLike] = {OBSERVER: "--second-observer"}
    for name, path in teams:
        if fold_name(name) in owners:
            raise ChallengeEvalError(
                f"{owners[fold_name(name)]} and {path} would both be the team {name!r}. Rename or remove "
                "one, or name them as in --prediction TEAM=PATH."
            )
        owners[fold_name(name)] = path
