"""Writes the files for authors."""

from pathlib import Path

from ...analysis.evaluation import Evaluation
from ...base.files import write_text
from ...protocols.protocol import Method
from .. import method
from ..file_names import HTML_TABLES, LATEX_TABLES, METHODS
from ..text import printable
from .latex import latex_document
from .tables import paper_tables
from .word import html_document


def paper_file_names(*, with_html: bool) -> list[str]:
    return [METHODS, LATEX_TABLES, HTML_TABLES] if with_html else [METHODS, LATEX_TABLES]


def _own_prose(prose: Method) -> list[str]:
    paragraphs = []
    if prose.stated:
        paragraphs.append(f"The organisers state these rules. {' '.join(prose.stated)}")
    if prose.ours:
        paragraphs.append(f"They left these open, which were decided as follows. {' '.join(prose.ours)}")
    if prose.citation:
        paragraphs.append(prose.citation)
    return paragraphs


def write_paper_files(evaluation: Evaluation, out: Path, *, with_html: bool) -> None:
    tables = paper_tables(evaluation)
    paragraphs = [*method.paragraphs(evaluation), *_own_prose(evaluation.results.protocol.method)]
    methods = list(map(printable, paragraphs))
    write_text(out / METHODS, "\n\n".join(methods) + "\n")
    write_text(out / LATEX_TABLES, latex_document(tables, methods))
    if with_html:
        write_text(out / HTML_TABLES, html_document(tables, methods))
