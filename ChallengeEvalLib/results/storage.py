"""Saves the record as `results.json`, and opens that of any release."""

import json
from pathlib import Path

from ..base.errors import ChallengeEvalError
from ..base.files import PathLike, existing_path, write_text
from ..base.parsing import build
from ..protocols.checks import check_protocol
from .migrations import upgrade_record
from .record import FORMAT_VERSION, Results

FILE_NAME = "results.json"


def save_results(results: Results, folder: Path) -> None:
    write_text(
        folder / FILE_NAME, json.dumps(results, default=vars, allow_nan=False, separators=(",", ":")) + "\n"
    )


def has_results(folder: Path) -> bool:
    return (folder / FILE_NAME).is_file()


def results_if_any(folder: Path) -> Results | None:
    return load_results(folder) if has_results(folder) else None


def results_folder(source: PathLike) -> Path:
    """The folder itself, or the one that holds this `results.json`."""
    path = existing_path(source)
    return path if path.is_dir() else path.parent


def load_results(path: PathLike) -> Results:
    """Opens a results folder, or its `results.json`."""
    path = Path(path)
    if path.is_dir():
        path = path / FILE_NAME
    results = _read_record(path)
    check_protocol(results.protocol, path.name)
    if not _has_every_pair(results):
        raise ChallengeEvalError(f"{path}: it lacks a pair for each team and case. Run 'evaluate' again.")
    return results


def _read_record(path: Path) -> Results:
    try:
        content = json.loads(path.read_bytes())
        if content["format_version"] > FORMAT_VERSION:
            raise ChallengeEvalError(f"{path}: it was written by a newer ChallengeEval. Upgrade to open it.")
        return build(Results, upgrade_record(content))
    except OSError as error:
        raise ChallengeEvalError(f"{path}: {error.strerror}. Give a folder that 'evaluate' wrote.") from None
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ChallengeEvalError(f"{path}: it is not a ChallengeEval record ({error}).") from None


def _has_every_pair(results: Results) -> bool:
    """Whether the pairs run through all teams, and through all cases for each."""
    expected = []
    for team in results.teams:
        expected += [(team.team, case.case) for case in results.cases]
    found = [(pair.team, pair.case) for pair in results.pairs]
    return bool(expected) and found == expected
