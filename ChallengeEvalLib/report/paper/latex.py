"""The paper's tables as a LaTeX document, in which users' names stay text."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from ..text import printable
from .tables import NAME_COLUMNS, PaperTable

FIRST_LINE = "% Made with ChallengeEval. Compile it twice. A later run writes it again, so edit a copy."
_PREAMBLE = (
    r"\documentclass[a4paper]{article}",
    r"\usepackage[T1]{fontenc}",
    r"\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}",
    r"\usepackage[margin=2cm]{geometry}",
    r"\usepackage{array,booktabs,longtable}",
    r"\setlength{\tabcolsep}{4pt}",
)
_ESCAPES = str.maketrans(
    {
        **{letter: f"\\{letter}" for letter in "#$%&{}"},
        **{letter: f"{{{letter}}}" for letter in "[]*"},  # which a row's end or a rule would take in
        "_": r"\_\allowbreak{}",
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "`": r"\textasciigrave{}",
        "–": r"\textendash{}",
        "−": r"\ensuremath{-}",
    }
)
_LIGATURES = re.compile(r"([-,'])(?=\1)")  # two hyphens would become a dash
_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi "
    "chi psi omega"
)
_GREEK = dict(zip("αβγδεζηθικλμνξπρστυφχψω", _GREEK_NAMES.split(), strict=True))
_LONGEST_UNWRAPPED = 20  # characters of a name. With more in both columns, a table would pass the margin
_WRAPPED_COLUMN = r">{\raggedright\arraybackslash}p{3.2cm}"


def latex_document(tables: Sequence[PaperTable], methods: Sequence[str]) -> str:
    """It compiles as it is. The columns line up from the second run of pdfLaTeX."""
    lines = []
    for table in tables:
        lines += [*_table(table), ""]
    lines += [r"\section*{Methods}", r"\sloppy", "\n\n".join(map(_escaped, methods))]
    body = "\n".join(lines)
    return "\n".join(
        [FIRST_LINE, *_PREAMBLE, *_stand_ins(body), r"\begin{document}", "", body, r"\end{document}", ""]
    )


def _escaped(text: str) -> str:
    composed = unicodedata.normalize("NFC", printable(text))
    return _LIGATURES.sub(r"\1{}", composed.translate(_ESCAPES))


def _table(table: PaperTable) -> Iterator[str]:
    name_columns = ""
    for position in range(NAME_COLUMNS):
        longest = max(len(ascii(row[position])) for row in table.rows)  # a letter may become its code
        name_columns += "l" if longest <= _LONGEST_UNWRAPPED else _WRAPPED_COLUMN
    headings = [r"\toprule", _row(table.headings), r"\midrule"]
    yield rf"\begin{{longtable}}{{{name_columns}{'r' * (len(table.headings) - NAME_COLUMNS)}}}"
    yield rf"\caption{{{_escaped(table.caption)}.}} \\"
    yield from [*headings, r"\endfirsthead", *headings, r"\endhead", r"\bottomrule", r"\endfoot"]
    yield from map(_row, table.rows)
    yield r"\end{longtable}"
    for note in table.notes:
        yield rf"{{\footnotesize\noindent {_escaped(note)}\par}}"


def _row(cells: Sequence[str]) -> str:
    numbers = [cell.replace("-", "−") for cell in cells[NAME_COLUMNS:]]
    return " & ".join(map(_escaped, [*cells[:NAME_COLUMNS], *numbers])) + r" \\"


def _stand_ins(body: str) -> list[str]:
    """pdfLaTeX stops at a letter that it has no font for. Such a one is printed as its code instead."""
    lines = []
    for letter in sorted({letter for letter in body if not letter.isascii()}):
        code = f"{ord(letter):04X}"
        stand_in = rf"\ensuremath{{\{_GREEK[letter]}}}" if letter in _GREEK else rf"[U+{code}]\allowbreak"
        lines.append(
            rf"\ifcsname u8:\detokenize{{{letter}}}\endcsname\else"
            rf"\DeclareUnicodeCharacter{{{code}}}{{{stand_in}}}\fi"
        )
    if not lines:
        return []
    return [r"\ifdefined\DeclareUnicodeCharacter % only pdfLaTeX needs these", *lines, r"\fi"]
