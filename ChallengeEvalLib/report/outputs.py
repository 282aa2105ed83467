"""Writes a results folder."""

import importlib.util
from collections.abc import Iterable
from pathlib import Path

from ..analysis.evaluation import Evaluation
from ..analysis.ranking import Analysis
from ..base.files import write_text
from ..results.storage import has_results, save_results
from .evaluation_tables import EVALUATION_TABLES
from .file_names import PAGE_AND_FIGURE_PATTERNS, REPORT
from .ranking_tables import ANALYSIS_TABLES, RANKING_TABLE, ranking_rows
from .spreadsheets import write_csv
from .thumbnails import ThumbnailLoader

HTML_PACKAGES = ("jinja2", "matplotlib")  # Slicer bundles neither, so `pages` is imported only when needed

_OUTDATED_MARK = 'id="outdated"'
_PAGE_NOTICE = (
    f'<p {_OUTDATED_MARK} style="padding: 14px; border: 3px solid #b4470a; color: #b4470a; font-size: 18px">'
    "<b>Outdated.</b> The results have changed since this page was written. Do not quote its numbers.</p>"
)
_FIGURE_NOTICE = f'<text {_OUTDATED_MARK} x="30%" y="50%" font-size="36" fill="#b4470a">Outdated</text>'


def missing_html_packages() -> list[str]:
    """The packages that the pages need and that are not installed."""
    return [name for name in HTML_PACKAGES if importlib.util.find_spec(name) is None]


def write_outputs(evaluation: Evaluation, out: Path, load_thumbnail: ThumbnailLoader | None) -> None:
    """Writes the record, the tables and, given `load_thumbnail`, the pages. Each appears whole or not at all.

    An earlier run's files must not pass for this run's. They are removed, except for pages that are wanted
    but cannot be written again for lack of a package: those stay, marked as outdated.
    """
    lacks_packages = load_thumbnail is not None and bool(missing_html_packages())
    if has_results(out):
        _retire_earlier_files(out, keep_pages=lacks_packages)

    save_results(evaluation.results, out)
    for name, rows_of in EVALUATION_TABLES.items():
        write_csv(out / name, rows_of(evaluation))
    task = evaluation.results.protocol.name
    _write_analysis_tables({task: evaluation.analysis}, out)

    if load_thumbnail is not None and not lacks_packages:
        from .pages import write_pages

        write_pages(evaluation, load_thumbnail, out)


def write_table_outputs(name: str, analyses: dict[str, Analysis], out: Path, with_html: bool) -> None:
    """Writes the ranking of each task in a user's own table, whose file is called `name`."""
    write_csv(out / RANKING_TABLE, ranking_rows(analyses))
    _write_analysis_tables(analyses, out)
    if with_html:
        from .pages import write_table_page

        write_table_page(name, analyses, out)


def has_current_report(out: Path) -> bool:
    """Whether the folder has a report that is not marked as outdated."""
    page = out / REPORT
    if not page.is_file():
        return False
    return _OUTDATED_MARK not in page.read_text(encoding="utf-8")


def _write_analysis_tables(analyses: dict[str, Analysis], out: Path) -> None:
    for name, rows_of in ANALYSIS_TABLES.items():
        write_csv(out / name, rows_of(analyses))


def _retire_earlier_files(out: Path, *, keep_pages: bool) -> None:
    for path in _matching_files(out, [*EVALUATION_TABLES, *ANALYSIS_TABLES]):
        path.unlink()
    for path in _matching_files(out, PAGE_AND_FIGURE_PATTERNS):
        if keep_pages:
            _mark_as_outdated(path)
        else:
            path.unlink()


def _matching_files(out: Path, patterns: Iterable[str]) -> list[Path]:
    paths: list[Path] = []
    for pattern in patterns:
        paths += out.glob(pattern)
    return paths


def _mark_as_outdated(path: Path) -> None:
    """Puts a notice on a page or a figure, once."""
    text = path.read_text(encoding="utf-8")
    if _OUTDATED_MARK in text:
        return
    if path.suffix == ".svg":
        marked = text.replace("</svg>", f"{_FIGURE_NOTICE}</svg>")
    else:
        marked = text.replace("<body>", f"<body>{_PAGE_NOTICE}", 1)
    write_text(path, marked)
