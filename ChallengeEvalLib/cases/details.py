"""The tables given as `--cases` and `--teams`."""

from dataclasses import replace
from pathlib import Path

from ..base.errors import ChallengeEvalError
from ..base.files import PathLike, existing_path
from ..base.findings import Code, Finding
from ..base.names import fold_name
from ..formats.tables import read_table
from . import file_names
from .case import Study

SUBJECT = "subject"


def read_details(
    path: str | Path | None, key: str, known: list[str], findings: list[Finding]
) -> dict[str, dict[str, str]]:
    """By case or team, its cells under their headings."""
    if path is None:
        return {}
    table = read_table(existing_path(path), [key])
    # A spreadsheet turns the id 01 into 1, and people paste file names.
    lookup = {_loose(name): name for name in known}
    lookup = lookup if len(lookup) == len(known) else {}
    exact = {fold_name(name): name for name in known}
    details: dict[str, dict[str, str]] = {}
    unknown = []
    for line, cells in table.rows:
        name = exact.get(fold_name(cells[key])) or lookup.get(_loose(cells[key]))
        row = {SUBJECT if k == SUBJECT else title: cells[k] for k, title in table.columns.items() if k != key}
        if name is None:
            unknown.append(cells[key] or f"line {line}")
        elif details.setdefault(name, row) != row:
            raise ChallengeEvalError(
                f"{table.name}, line {line}: {key} {name} is listed twice. Keep one row."
            )
    if not details:
        raise ChallengeEvalError(f"{table.name}: no row names a {key} of this run ({', '.join(known):.200}).")
    for words, listed in (
        ("rows fit no", unknown),
        ("there is no row for", [n for n in known if n not in details]),
    ):
        if listed:
            findings.append(
                Code.TABLE_MISMATCH.finding(f"{table.name}: {words} {key}: {', '.join(listed):.400}.")
            )
    # Siemens and SIEMENS are one vendor, and P1 and p1 one subject.
    spellings: dict[tuple[str, str], str] = {}
    return {
        name: {title: spellings.setdefault((title, fold_name(c)), c) for title, c in details[name].items()}
        if key == "case"
        else details[name]
        for name in known
        if name in details
    }


def _loose(name: str) -> str:
    name = fold_name(file_names.without_role(file_names.stem_of(name))).removesuffix(".zip")
    return name.removesuffix(".0").lstrip("0") if name.removesuffix(".0").isdecimal() else name


def add_details(study: Study, case_table: PathLike | None, team_table: PathLike | None) -> Study:
    """Gives cases and teams their rows of these tables."""
    findings = list(study.findings)
    of_cases = read_details(case_table, "case", [case.id for case in study.cases], findings)
    of_teams = read_details(team_table, "team", [team.team for team in study.teams], findings)
    return Study(
        cases=tuple(replace(case, details=of_cases.get(case.id, {})) for case in study.cases),
        teams=tuple(replace(team, details=of_teams.get(team.team, {})) for team in study.teams),
        findings=tuple(findings),
    )
