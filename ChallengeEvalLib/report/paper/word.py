"""The paper's tables as HTML that pastes into Word: plain markup, with each style on its own cell."""

from collections.abc import Iterator, Sequence
from html import escape

from .tables import NAME_COLUMNS, PaperTable

_FONT = "font-family:'Times New Roman',serif;font-size:10pt"
_RULE = "1pt solid #000"


def html_document(tables: Sequence[PaperTable], methods: Sequence[str]) -> str:
    lines = [
        "<!DOCTYPE html>",
        '<html lang="en"><head><meta charset="utf-8">',
        '<meta name="generator" content="Made with ChallengeEval">',
        "<title>Tables and methods</title></head>",
        "<body>",
    ]
    for number, table in enumerate(tables, start=1):
        lines.append(_paragraph(f"<b>Table {number}.</b> {escape(table.caption)}."))
        lines += _table(table)
        lines += [_paragraph(escape(note)) for note in table.notes]
    lines.append(_paragraph("<b>Methods</b>"))
    lines += [_paragraph(escape(paragraph)) for paragraph in methods]
    return "\n".join([*lines, "</body></html>", ""])


def _paragraph(markup: str) -> str:
    return f'<p style="{_FONT}">{markup}</p>'


def _table(table: PaperTable) -> Iterator[str]:
    yield f'<table width="100%" cellspacing="0" cellpadding="2" style="border-collapse:collapse;{_FONT}">'
    yield f"<thead>{_row('th', table.headings, f'border-top:{_RULE};border-bottom:{_RULE}')}</thead>"
    yield "<tbody>"
    *rows, last = table.rows
    for cells in rows:
        yield _row("td", cells)
    yield _row("td", last, f"border-bottom:{_RULE}")
    yield "</tbody></table>"


def _row(tag: str, cells: Sequence[str], rules: str = "") -> str:
    style = f' style="{rules}"' if rules else ""
    markup = []
    for position, cell in enumerate(cells):
        side = "left" if position < NAME_COLUMNS else "right"
        markup.append(f'<{tag} align="{side}"{style}>{escape(cell)}</{tag}>')
    return f"<tr>{''.join(markup)}</tr>"
