"""Writes the files for authors."""

from pathlib import Path

from ...analysis.evaluation import Evaluation
from ...base.files import write_text
from ..file_names import HTML_TABLES, LATEX_TABLES, METHODS
from ..method import methods_paragraph
from ..text import printable
from .latex import latex_document
from .tables import paper_tables
from .word import html_document


def paper_file_names(*, with_html: bool) -> list[str]:
    return [METHODS, LATEX_TABLES, HTML_TABLES] if with_html else [METHODS, LATEX_TABLES]


def write_paper_files(evaluation: Evaluation, out: Path, *, with_html: bool) -> None:
    tables = paper_tables(evaluation)
    methods = printable(methods_paragraph(evaluation))
    write_text(out / METHODS, f"{methods}\n")
    write_text(out / LATEX_TABLES, latex_document(tables, methods))
    if with_html:
        write_text(out / HTML_TABLES, html_document(tables, methods))
