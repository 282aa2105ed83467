"""A small table as a notebook shows it."""

import html
from collections.abc import Sequence
from dataclasses import dataclass

NO_VALUE = "–"
# Jupyter would otherwise typeset what stands between two dollar signs in a name.
_NOT_MATHEMATICS = "tex2jax_ignore mathjax_ignore"


def rounded(value: float | None, decimals: int) -> str:
    return NO_VALUE if value is None else f"{value:z.{decimals}f}"


@dataclass(frozen=True, kw_only=True)
class DisplayTable:
    """All of it is plain text. The first cell of a row names it."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    notes: Sequence[str] = ()

    def as_html(self) -> str:
        headings = "".join(f'<th scope="col">{html.escape(heading)}</th>' for heading in self.headings)
        lines = [f'<div class="{_NOT_MATHEMATICS}">']
        if self.caption:
            lines.append(f"<p>{html.escape(self.caption)}</p>")
        lines.append(f"<table><thead><tr>{headings}</tr></thead><tbody>")
        for name, *values in self.rows:
            cells = "".join(f"<td>{html.escape(value)}</td>" for value in values)
            lines.append(f'<tr><th scope="row">{html.escape(name)}</th>{cells}</tr>')
        lines.append("</tbody></table>")
        lines += [f"<p>{html.escape(note)}</p>" for note in self.notes]
        return "\n".join([*lines, "</div>"])
