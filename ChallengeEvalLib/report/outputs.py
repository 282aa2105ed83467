"""Writes a results folder."""

import importlib.util
from collections.abc import Callable, Sequence
from pathlib import Path

from ..analysis.evaluation import Evaluation
from ..analysis.ranking import Analysis
from ..base.files import write_text
from ..results.record import PairResult
from ..results.storage import save_results
from ..scoring.thumbnail import Thumbnail
from .spreadsheets import ranking_rows, write_analyses, write_csv, write_spreadsheets

HTML_PACKAGES = ("jinja2", "matplotlib")  # Slicer bundles neither
_TABLES = (
    "scores.csv",
    "regions.csv",
    "findings.csv",
    "leaderboard.csv",
    "summary.csv",
    "outliers.csv",
    "significance.csv",
    "subgroups.csv",
    "decisive-cases.csv",
)
_PAGES = (
    "report.html",
    "team-reports/*.html",
    "figures/box-*.svg",
    "figures/heat-map.svg",
    "figures/rank-stability.svg",
    "figures/significance-*.svg",
)
_OUTDATED = 'id="outdated"'
_PAGE_NOTICE = (
    f'<p {_OUTDATED} style="padding: 14px; border: 3px solid #b4470a; color: #b4470a; font-size: 18px">'
    "<b>Outdated.</b> The results have changed since this page was written. Do not quote its numbers.</p>"
)
_FIGURE_NOTICE = f'<text {_OUTDATED} x="30%" y="50%" font-size="36" fill="#b4470a">Outdated</text>'


def missing_html_packages() -> list[str]:
    return [name for name in HTML_PACKAGES if importlib.util.find_spec(name) is None]


def write_outputs(
    evaluation: Evaluation, out: Path, pictures: Callable[[PairResult], Thumbnail | None] | None
) -> None:
    """Writes the record, the tables and, given `pictures`, the pages. Each file appears whole or not at all.

    An earlier run's files must not pass for this run's. They are removed, except for pages that are wanted
    but cannot be written again for lack of a package: those stay, marked as outdated.
    """
    lacks_packages = bool(pictures and missing_html_packages())
    for path in _earlier_files(out, _TABLES):
        path.unlink()
    for path in _earlier_files(out, _PAGES):
        if lacks_packages:
            _mark_as_outdated(path)
        else:
            path.unlink()
    save_results(evaluation.results, out)
    write_spreadsheets(evaluation, out)
    if pictures and not lacks_packages:
        from .pages import write_pages

        write_pages(evaluation, pictures, out)


def write_table_outputs(name: str, analyses: dict[str, Analysis], out: Path, with_html: bool) -> None:
    write_csv(out / "ranking.csv", ranking_rows(analyses))
    write_analyses(analyses, out)
    if with_html:
        from .pages import write_table_page

        write_table_page(name, analyses, out)


def has_current_report(out: Path) -> bool:
    page = out / "report.html"
    return page.is_file() and _OUTDATED not in page.read_text(encoding="utf-8")


def _earlier_files(out: Path, patterns: Sequence[str]) -> list[Path]:
    if not (out / "results.json").is_file():
        return []
    return [path for pattern in patterns for path in out.glob(pattern)]


def _mark_as_outdated(path: Path) -> None:
    """Puts a notice at the top of a page or a figure, once."""
    text = path.read_text(encoding="utf-8")
    if _OUTDATED in text:
        return
    if path.suffix == ".svg":
        write_text(path, text.replace("</svg>", f"{_FIGURE_NOTICE}</svg>"))
    else:
        write_text(path, text.replace("<body>", f"<body>{_PAGE_NOTICE}", 1))
