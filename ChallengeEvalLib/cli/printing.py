"""Prints lines, tables and findings."""

from collections import Counter
from collections.abc import Collection, Sequence

from ..base.findings import Finding
from ..report.evaluation_tables import FINDINGS_TABLE
from ..report.text import printable

MOST_ROWS = 24  # of a table that a file holds in full
_LONGEST_NAME = 22
_COLUMN_GAP = "  "
_MOST_PER_CODE = 3


def say(text: str = "") -> None:
    """Prints at once, without control characters: names from a stranger's ZIP must not steer the terminal."""
    lines = map(printable, text.split("\n"))
    print("\n".join(lines), flush=True)


def warn(text: str) -> None:
    say(f"warning: {text}")


def fitted(name: str) -> str:
    """A name for a table. It loses its middle, since long names tend to differ at their end."""
    if len(name) <= _LONGEST_NAME:
        return name
    half = _LONGEST_NAME // 2
    return f"{name[: half - 1]}…{name[-half:]}"


def print_table(
    rows: Sequence[Sequence[str]], *, left_aligned: Collection[int], notes: Sequence[str] = ()
) -> None:
    """Prints the rows, the notes and an empty line. Columns are aligned right, except at these positions."""
    widths = []
    for cells_of_column in zip(*rows, strict=True):
        widths.append(max(map(len, cells_of_column)))
    for row in rows:
        padded = []
        for position, cell in enumerate(row):
            if position in left_aligned:
                padded.append(cell.ljust(widths[position]))
            else:
                padded.append(cell.rjust(widths[position]))
        say(_COLUMN_GAP.join(padded).rstrip())
    for note in notes:
        say(note)
    say()


def print_findings(findings: Sequence[Finding], *, most_per_code: int | None = _MOST_PER_CODE) -> None:
    """Prints errors, then notes, then warnings. Those past `most_per_code` are only counted."""
    counts: Counter[str] = Counter()
    for finding in sorted(findings, key=lambda finding: finding.severity):
        counts[finding.code] += 1
        if most_per_code is None or counts[finding.code] <= most_per_code:
            say(f"{finding.severity} [{finding.code}] {finding.message}")
    if most_per_code is None:
        return
    for code, count in counts.items():
        if count > most_per_code:
            say(f"... and {count - most_per_code} more [{code}] in {FINDINGS_TABLE}")
